package io.mcgd.decode.json;

import com.alibaba.fastjson2.JSONObject;
import io.mcgd.data.Decoder;
import io.mcgd.data.FieldMapping;
import io.mcgd.decode.FileContent;
import io.mcgd.decode.InputFormat;
import io.mcgd.decode.RecordFileReader;
import io.mcgd.decode.TextChunker;
import io.mcgd.decode.TextFileReader;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Supplier;

/** JSON objects: one per line, in one array, or pretty-printed. */
public final class JsonFormat implements InputFormat {
    @Override
    public String getWireName() {
        return "json";
    }

    @Override
    public List<String> getFileExtensions() {
        return List.of("json", "jsonl", "ndjson");
    }

    @Override
    public Supplier<Decoder> createDecoders(FieldMapping fieldMapping) {
        return () -> new JsonDecoder(fieldMapping);
    }

    @Override
    public RecordFileReader openFile(FileContent file) throws IOException {
        TextChunker chunker = file.openText();
        return new TextFileReader(this, chunker, JsonSplitter.selectSplitter(chunker, file.getName()));
    }

    /** A field has one value, so only the first category of each field is included. */
    @Override
    public Optional<Object> createTestRecord(Map<String, OptionalDouble> features) {
        JSONObject record = new JSONObject();
        features.forEach((name, value) -> {
            int separatorIndex = name.indexOf('=');
            if (value.isPresent()) {
                record.put(name, value.getAsDouble());
            } else if (separatorIndex >= 0) {
                record.putIfAbsent(name.substring(0, separatorIndex), name.substring(separatorIndex + 1));
            }
        });
        return Optional.of(record);
    }
}
