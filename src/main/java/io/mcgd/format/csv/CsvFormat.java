package io.mcgd.format.csv;

import io.mcgd.base.InputException;
import io.mcgd.data.Decoder;
import io.mcgd.data.FieldMapping;
import io.mcgd.decode.FileContent;
import io.mcgd.decode.InputFormat;
import io.mcgd.decode.InputFormats;
import io.mcgd.decode.RecordFileReader;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;

/** Delimited rows below a header. A row has no field names of its own, so rows are sent to a topic as JSON. */
public final class CsvFormat implements InputFormat {
    @Override
    public String getWireName() {
        return "csv";
    }

    @Override
    public List<String> getFileExtensions() {
        return List.of("csv", "tsv");
    }

    @Override
    public Supplier<Decoder> createDecoders(FieldMapping fieldMapping) {
        throw new InputException(
                "CSV rows on a topic have no header to name their fields; 'mcgd feed' sends them as JSON.");
    }

    @Override
    public RecordFileReader openFile(FileContent file) throws IOException {
        return new CsvFileReader(file.openText(), file.getName());
    }

    @Override
    public InputFormat getTopicFormat() {
        return InputFormats.JSON;
    }
}
