package io.mcgd.format.avro;

import io.mcgd.data.Batch;
import io.mcgd.data.Chunk;
import io.mcgd.data.Decoder;
import java.nio.ByteBuffer;

/**
 * A block of records from an Avro container file. The records are not delimited, so a block is decoded as a unit.
 *
 * @param firstRecordNumber the 1-based number, within the file, of the block's first record
 * @param bytes the record count as an int, followed by the records
 */
record AvroBlock(long firstRecordNumber, ByteBuffer bytes) implements Chunk {
    static AvroBlock of(long firstRecordNumber, int recordCount, ByteBuffer records) {
        ByteBuffer bytes = ByteBuffer.allocate(Integer.BYTES + records.remaining());
        return new AvroBlock(
                firstRecordNumber, bytes.putInt(recordCount).put(records).flip());
    }

    @Override
    public void decodeInto(Decoder decoder, Batch batch) {
        decoder.decode(firstRecordNumber, null, bytes, batch);
    }
}
