package io.mcgd.decode.sparse;

import io.mcgd.data.FieldMapping;
import io.mcgd.data.HashedName;
import io.mcgd.data.RejectionReason;
import io.mcgd.decode.ByteScanner;
import io.mcgd.decode.CalendarFeatures;
import io.mcgd.decode.ConfluentWireFormat;
import io.mcgd.decode.DecimalParser;
import io.mcgd.decode.FieldNode;
import io.mcgd.decode.InputLimits;
import io.mcgd.decode.InvalidRecordException;
import io.mcgd.decode.RecordDecoder;

/** Base class for Vowpal Wabbit and LIBSVM lines: whitespace-separated tokens, with features written as name:value. */
abstract class SparseLineDecoder extends RecordDecoder {
    /** True if no option refers to a field, in which case features need no field lookup. */
    private final boolean allFieldsPlain;

    SparseLineDecoder(FieldMapping fieldMapping) {
        super(fieldMapping);
        allFieldsPlain = fieldMapping.ignored().isEmpty()
                && fieldMapping.categorical().isEmpty()
                && fieldMapping.crosses().isEmpty()
                && fieldMapping.key() == null
                && fieldMapping.weight() == null;
    }

    abstract void readLine(FieldNode root, byte[] bytes, int from, int to);

    @Override
    protected final void readRecord(FieldNode root, byte[] bytes, int from, int to) {
        ConfluentWireFormat.rejectIfFramed(bytes, from, to);
        int end = ByteScanner.trimEnd(bytes, from, to);
        if (ByteScanner.find(bytes, from, end, '\n') < end) {
            throw InvalidRecordException.malformed("a record must be one line");
        }
        if (!ByteScanner.isUtf8(bytes, from, end)) {
            throw InvalidRecordException.malformed("the line is not UTF-8 text; save or send it as UTF-8");
        }
        builder.beginSample();
        readLine(root, bytes, from, end);
        builder.endSample();
    }

    static int findTokenEnd(byte[] bytes, int from, int to) {
        return ByteScanner.find(bytes, from, to, ' ', '\t', '\t');
    }

    /** Adds the feature name:value, with the value multiplied by {@code scale}. */
    final void addNameValuePair(
            FieldNode root, HashedName prefix, byte[] bytes, int from, int colon, int to, double scale) {
        builder.countValues(1);
        double value = scale * DecimalParser.parseOrNaN(bytes, colon + 1, to);
        if (allFieldsPlain && !Double.isNaN(value)) {
            InputLimits.checkNameLength(colon - from);
            builder.addNamedNumber(prefix, bytes, from, colon, value);
        } else if (Double.isNaN(value)) {
            addTextValue(resolveField(root, prefix, bytes, from, colon), bytes, colon + 1, to);
        } else if (scale == 1) {
            builder.addText(resolveField(root, prefix, bytes, from, colon), bytes, colon + 1, to);
        } else {
            builder.addNumber(resolveField(root, prefix, bytes, from, colon), value);
        }
    }

    /**
     * In Vowpal Wabbit, name:text is a categorical feature, but a value with a numeric prefix must be a valid number.
     */
    private void addTextValue(FieldNode field, byte[] bytes, int from, int to) {
        int digitsStart = from < to && bytes[from] == ',' ? from + 1 : from;
        if (field.role == FieldNode.Role.FEATURE
                && DecimalParser.findNumberEnd(bytes, digitsStart, to) > digitsStart
                && CalendarFeatures.parse(bytes, from, to) == null) {
            builder.reject(
                    RejectionReason.BAD_VALUE,
                    "the value " + ByteScanner.quote(bytes, from, to) + " of " + field.name.text()
                            + " is not a number such as 1.5; if it is a category, name the field in --categorical");
        } else {
            builder.addText(field, bytes, from, to);
        }
    }

    /**
     * Adds a token without a colon, which is a categorical feature. In name=value, name is the field that options refer
     * to.
     */
    final void addBareToken(FieldNode root, HashedName prefix, byte[] bytes, int from, int to, double scale) {
        builder.countValues(1);
        if (scale != 1) {
            builder.addNumber(resolveField(root, prefix, bytes, from, to), scale);
        } else if (allFieldsPlain) {
            builder.addNamedCategory(prefix, bytes, from, to);
        } else {
            int equalsIndex = ByteScanner.find(bytes, from, to, '=');
            FieldNode field = resolveField(root, prefix, bytes, from, equalsIndex);
            if (field.isKey || (field.role != FieldNode.Role.FEATURE && field.role != FieldNode.Role.CATEGORY)) {
                builder.addText(field, bytes, Math.min(equalsIndex + 1, to), to);
            } else {
                builder.addCategory(field, prefix, bytes, from, to);
            }
        }
    }

    private static FieldNode resolveField(FieldNode root, HashedName prefix, byte[] bytes, int from, int to) {
        return root.getChild(prefix.text() + ByteScanner.decodeUtf8(bytes, from, to));
    }
}
