package io.mcgd.state;

import io.mcgd.base.WireNamed;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** Writes state into chunks of growing size, so that no byte is copied after it has been written. */
final class StateWriter extends StateSerializer {
    private static final int MIN_CHUNK_BYTES = 256;
    private static final int MAX_CHUNK_BYTES = 256 << 10;

    private final List<ByteBuffer> fullChunks = new ArrayList<>();
    private ByteBuffer chunk = allocateChunk(MIN_CHUNK_BYTES);
    private long fullChunkBytes;
    private int sectionVersion = 1;

    StoredState finish() {
        fullChunks.add(chunk.flip());
        return StoredState.of(fullChunks);
    }

    @Override
    public boolean isLoading() {
        return false;
    }

    @Override
    public int getSectionVersion() {
        return sectionVersion;
    }

    @Override
    public void readOrWriteSection(String id, Checkpointed part) {
        int outerVersion = sectionVersion;
        readOrWrite(id);
        sectionVersion = readOrWrite(part.getStateVersion());
        readOrWrite(0L);
        ByteBuffer lengthChunk = chunk;
        int lengthIndex = chunk.position() - Long.BYTES;
        long start = getPosition();
        part.serialize(this);
        lengthChunk.putLong(lengthIndex, getPosition() - start);
        sectionVersion = outerVersion;
    }

    @Override
    public long readOrWrite(long value) {
        reserve(1, Long.BYTES);
        chunk.putLong(value);
        return value;
    }

    @Override
    public byte[] readOrWrite(byte[] values) {
        readOrWrite(values.length);
        for (int from = 0; from < values.length; ) {
            int count = reserve(values.length - from, 1);
            chunk.put(values, from, count);
            from += count;
        }
        return values;
    }

    @Override
    public int[] readOrWrite(int[] values) {
        readOrWrite(values.length);
        for (int value : values) {
            reserve(1, Integer.BYTES);
            chunk.putInt(value);
        }
        return values;
    }

    @Override
    public double[] readOrWrite(double[] values, int length) {
        readOrWrite(length);
        for (int from = 0; from < length; ) {
            int count = reserve(length - from, Double.BYTES);
            chunk.asDoubleBuffer().put(values, from, count);
            chunk.position(chunk.position() + count * Double.BYTES);
            from += count;
        }
        return values;
    }

    @Override
    int readOrWriteLength(int length, int elementBytes) {
        return readOrWrite(length);
    }

    @Override
    public <T extends WireNamed> T readOrWrite(T value, List<T> values) {
        readOrWrite(value.getWireName());
        return value;
    }

    private long getPosition() {
        return fullChunkBytes + chunk.position();
    }

    /** Starts a new chunk unless one element fits, and returns how many of {@code count} elements fit. */
    private int reserve(int count, int elementBytes) {
        if (chunk.remaining() < elementBytes) {
            fullChunkBytes += chunk.position();
            fullChunks.add(chunk.flip());
            chunk = allocateChunk(Math.min(MAX_CHUNK_BYTES, 2 * chunk.capacity()));
        }
        return Math.min(count, chunk.remaining() / elementBytes);
    }

    private static ByteBuffer allocateChunk(int capacity) {
        return ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN);
    }
}
