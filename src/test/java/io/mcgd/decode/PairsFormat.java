package io.mcgd.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.mcgd.data.Decoder;
import io.mcgd.data.FieldMapping;
import java.util.function.Supplier;

/** A line format that only the tests register: space-separated {@code name=value} pairs. */
public final class PairsFormat implements InputFormat {
    @Override
    public String getWireName() {
        return "pairs";
    }

    @Override
    public Supplier<Decoder> createDecoders(FieldMapping fieldMapping) {
        return () -> new RecordDecoder(fieldMapping) {
            @Override
            protected void readRecord(FieldNode root, byte[] bytes, int from, int to) {
                builder.beginSample();
                for (String pair : new String(bytes, from, to - from, UTF_8).split(" ", -1)) {
                    int separatorIndex = pair.indexOf('=');
                    if (separatorIndex < 0) {
                        throw InvalidRecordException.malformed("expected name=value, not " + pair);
                    }
                    builder.addText(
                            root.getChild(pair.substring(0, separatorIndex)), pair.substring(separatorIndex + 1));
                }
                builder.endSample();
            }
        };
    }
}
