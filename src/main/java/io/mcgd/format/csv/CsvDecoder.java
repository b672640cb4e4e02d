package io.mcgd.format.csv;

import io.mcgd.data.FeatureList;
import io.mcgd.data.FieldMapping;
import io.mcgd.decode.DecimalSeparator;
import io.mcgd.decode.FieldNode;
import io.mcgd.decode.RecordDecoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decodes the rows of one CSV file. */
final class CsvDecoder extends RecordDecoder implements CsvRowTokenizer.CellHandler {
    private final List<String> columns;
    private final FieldNode[] fields;
    private final FeatureList names = new FeatureList();
    private final int[] plainRunLengths;
    private final CsvRowTokenizer tokenizer;
    private @Nullable FieldNode boundRoot;
    private int plainFeatureCount;

    CsvDecoder(CsvLayout layout, FieldMapping fieldMapping) {
        super(fieldMapping);
        builder.setDecimalComma(layout.decimalSeparator() == DecimalSeparator.COMMA);
        columns = layout.columns();
        fields = new FieldNode[columns.size()];
        plainRunLengths = new int[fields.length + 1];
        tokenizer = new CsvRowTokenizer(layout, this);
    }

    @Override
    protected void readRecord(FieldNode root, byte[] bytes, int from, int to) {
        if (!root.equals(boundRoot) || root.getPlainFeatureCount() != plainFeatureCount) {
            bindColumns(root);
        }
        builder.beginSample();
        builder.countValues(fields.length);
        tokenizer.splitRow(bytes, from, to);
        builder.endSample();
    }

    /** Finds the runs of columns whose types are settled as numeric, which are read in bulk. */
    private void bindColumns(FieldNode root) {
        names.truncate(0);
        for (int column = 0; column < fields.length; column++) {
            fields[column] = root.getChild(columns.get(column));
            names.add(fields[column].name, 0);
        }
        for (int column = fields.length - 1; column >= 0; column--) {
            plainRunLengths[column] = fields[column].isPlainFeature ? 1 + plainRunLengths[column + 1] : 0;
        }
        boundRoot = root;
        plainFeatureCount = root.getPlainFeatureCount();
    }

    @Override
    public int getNumericRunLength(int column) {
        return plainRunLengths[column];
    }

    @Override
    public void onNumbers(int column, double[] values, int count) {
        builder.addPlainNumbers(names, column, values, count);
    }

    @Override
    public void onText(int column, byte[] bytes, int from, int to) {
        builder.addText(fields[column], bytes, from, to);
    }
}
