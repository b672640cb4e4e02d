package io.mcgd.format.avro;

import static java.util.Objects.requireNonNull;

import io.mcgd.data.Batch;
import io.mcgd.data.Decoder;
import io.mcgd.data.FieldMapping;
import io.mcgd.data.Rejection;
import io.mcgd.decode.FieldNode;
import io.mcgd.decode.InvalidRecordException;
import io.mcgd.decode.SampleBuilder;
import java.nio.ByteBuffer;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Decodes the records of an {@link AvroBlock}. */
final class AvroBlockDecoder implements Decoder {
    private static final ByteBuffer EMPTY_RECORD = ByteBuffer.allocate(0);

    private final Schema schema;
    private final SampleBuilder builder;
    private final AvroReader reader;
    private FieldNode root;

    AvroBlockDecoder(Schema schema, FieldMapping fieldMapping) {
        this.schema = schema;
        builder = new SampleBuilder(fieldMapping);
        reader = new AvroReader(builder);
        root = FieldNode.createRoot(fieldMapping);
    }

    @Override
    @SuppressWarnings("ByteBufferBackingArray") // A block spans its entire backing array.
    public void decode(long firstRecordNumber, byte @Nullable [] key, @Nullable ByteBuffer block, Batch batch) {
        int recordCount = requireNonNull(block).getInt(0);
        int initialSize = batch.size();
        int decodedCount = 0;
        reader.setInput(block.array(), Integer.BYTES, block.limit());
        try {
            for (; decodedCount < recordCount; decodedCount++) {
                root = root.resetIfOversized();
                builder.startRecord(firstRecordNumber + decodedCount, null, EMPTY_RECORD, batch);
                reader.readSample(schema, root);
            }
            if (reader.getRemainingByteCount() > 0) {
                throw AvroReader.createMismatchException();
            }
        } catch (InvalidRecordException e) {
            // Record boundaries are unknown after a malformed record. Surplus bytes do not identify that record, so
            // they
            // reject the whole block.
            int retainedCount = decodedCount < recordCount ? decodedCount : 0;
            batch.truncate(initialSize + retainedCount);
            String cause = e.description + ", which loses records " + (firstRecordNumber + retainedCount) + " to "
                    + (firstRecordNumber + recordCount - 1) + " of the block";
            for (int i = retainedCount; i < recordCount; i++) {
                batch.reject(new Rejection(firstRecordNumber + i, e.reason, cause, EMPTY_RECORD));
            }
        }
    }
}
