package io.mcgd.decode;

import io.mcgd.data.Batch;
import io.mcgd.data.Chunk;
import io.mcgd.data.Decoder;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Complete records of a text file, stored as ranges of one byte array. */
public final class TextChunk implements Chunk {
    private static final int INITIAL_CAPACITY = 512;

    private final byte[] bytes;
    private int[] starts = new int[INITIAL_CAPACITY];
    private int[] ends = new int[INITIAL_CAPACITY];
    private long[] lineNumbers = new long[INITIAL_CAPACITY];
    private int size;
    private int decodedCount;

    TextChunk(byte[] bytes) {
        this.bytes = bytes;
    }

    void add(int from, int to, long lineNumber) {
        if (size == starts.length) {
            starts = Arrays.copyOf(starts, 2 * size);
            ends = Arrays.copyOf(ends, 2 * size);
            lineNumbers = Arrays.copyOf(lineNumbers, 2 * size);
        }
        starts[size] = from;
        ends[size] = to;
        lineNumbers[size++] = lineNumber;
    }

    /** Removes the last record, and returns it as a chunk of its own. */
    public TextChunk removeLast() {
        size--;
        TextChunk last = new TextChunk(bytes);
        last.add(starts[size], ends[size], lineNumbers[size]);
        return last;
    }

    /** Returns the array that holds all records, which must not be modified. */
    public byte[] getBytes() {
        return bytes;
    }

    public int getStart(int index) {
        return starts[index];
    }

    public int getEnd(int index) {
        return ends[index];
    }

    public int size() {
        return size;
    }

    public long getLineNumber(int index) {
        return lineNumbers[index];
    }

    public boolean contains(char character) {
        return size > 0 && ByteScanner.find(bytes, starts[0], ends[size - 1], character) < ends[size - 1];
    }

    public byte[] getRecord(int index) {
        return Arrays.copyOfRange(bytes, starts[index], ends[index]);
    }

    public List<byte[]> getRecords() {
        return IntStream.range(0, size).mapToObj(this::getRecord).toList();
    }

    @Override
    public void decodeInto(Decoder decoder, Batch batch) {
        int index = decodedCount;
        for (; index < size && (index == decodedCount || !batch.isFull()); index++) {
            decoder.decode(
                    lineNumbers[index],
                    null,
                    ByteBuffer.wrap(bytes, starts[index], ends[index] - starts[index]),
                    batch);
        }
        decodedCount = index;
    }

    @Override
    public boolean hasUndecodedRecords() {
        return decodedCount < size;
    }

    @Override
    public void rewind() {
        decodedCount = 0;
    }
}
