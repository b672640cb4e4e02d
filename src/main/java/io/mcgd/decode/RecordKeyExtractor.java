package io.mcgd.decode;

import io.mcgd.data.Batch;
import io.mcgd.data.Decoder;
import io.mcgd.data.FieldMapping;
import io.mcgd.data.TargetType;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Extracts a record's key by decoding the record, so that the key is identical to the one that a trainer would use. */
public final class RecordKeyExtractor {
    private final Decoder decoder;
    private final Batch batch = new Batch();

    public RecordKeyExtractor(InputFormat format, String keyField) {
        FieldMapping fieldMapping =
                new FieldMapping(TargetType.CLASS, null, null, null, keyField, List.of(), List.of(), List.of());
        decoder = format.createDecoders(fieldMapping).get();
    }

    /** Returns the first non-empty key among the record's samples, or null. */
    public @Nullable String extractKey(byte[] record) {
        batch.truncate(0);
        decoder.decode(0, null, ByteBuffer.wrap(record), batch);
        for (int i = 0; i < batch.size(); i++) {
            if (!batch.get(i).key.isEmpty()) {
                return batch.get(i).key;
            }
        }
        return null;
    }
}
