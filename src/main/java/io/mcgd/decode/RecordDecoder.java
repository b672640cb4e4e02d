package io.mcgd.decode;

import io.mcgd.data.Batch;
import io.mcgd.data.Decoder;
import io.mcgd.data.FieldMapping;
import io.mcgd.data.Rejection;
import io.mcgd.data.RejectionReason;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Base class of the per-record decoders. Rejects empty and oversized records, and rolls back the samples of an invalid
 * record.
 */
public abstract class RecordDecoder implements Decoder {
    protected final SampleBuilder builder;

    protected RecordDecoder(FieldMapping fieldMapping) {
        builder = new SampleBuilder(fieldMapping);
    }

    /** Passes the record's values to {@link #builder}, or throws {@link InvalidRecordException}. */
    protected abstract void readRecord(FieldNode root, byte[] bytes, int from, int to);

    @Override
    @SuppressWarnings("ByteBufferBackingArray") // The offset and the position are both taken into account.
    public final void decode(long position, byte @Nullable [] key, @Nullable ByteBuffer value, Batch batch) {
        if (value == null) {
            batch.reject(new Rejection(
                    position, RejectionReason.EMPTY, "the record is a tombstone", ByteBuffer.allocate(0)));
            return;
        }
        int initialSize = batch.size();
        int from = value.arrayOffset() + value.position();
        int to = from + value.remaining();

        FieldNode root = builder.startRecord(position, key, value, batch);
        try {
            InputLimits.checkRecordSize(to - from);
            if (ByteScanner.trimStart(value.array(), from, to) == to) {
                throw new InvalidRecordException(RejectionReason.EMPTY, "the record is empty");
            }
            readRecord(root, value.array(), from, to);
        } catch (InvalidRecordException e) {
            batch.truncate(initialSize);
            batch.reject(new Rejection(position, e.reason, e.description, value), builder.recordKey);
        }
    }
}
