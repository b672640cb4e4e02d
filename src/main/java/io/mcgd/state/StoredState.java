package io.mcgd.state;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;

/** Serialized state: an immutable byte sequence, held in chunks so that prepending a header copies nothing. */
public final class StoredState {
    private final List<ByteBuffer> chunks;
    private final boolean format1;

    private StoredState(List<ByteBuffer> chunks, boolean format1) {
        this.chunks = chunks;
        this.format1 = format1;
    }

    /** Wraps the remaining bytes of {@code chunks}, in order. The caller must not modify them afterwards. */
    public static StoredState of(List<ByteBuffer> chunks) {
        return new StoredState(chunks.stream().map(ByteBuffer::slice).toList(), false);
    }

    public static StoredState of(byte[] bytes) {
        return of(List.of(ByteBuffer.wrap(bytes)));
    }

    /** Wraps state of checkpoint format 1, which has no section headers. It can be loaded, but not written again. */
    public static StoredState ofFormat1(ByteBuffer bytes) {
        return new StoredState(List.of(bytes.slice()), true);
    }

    boolean isFormat1() {
        return format1;
    }

    /** Returns independent views of the chunks. */
    public List<ByteBuffer> getChunks() {
        return chunks.stream().map(ByteBuffer::slice).toList();
    }

    public int size() {
        return Math.toIntExact(chunks.stream().mapToLong(ByteBuffer::limit).sum());
    }

    /** Returns a copy of the bytes from index {@code from}, inclusive, to {@code to}, exclusive. */
    public byte[] copyRange(int from, int to) {
        Objects.checkFromToIndex(from, to, size());
        byte[] bytes = new byte[to - from];
        int chunkStart = 0;
        for (ByteBuffer chunk : chunks) {
            int start = Math.max(from, chunkStart);
            int end = Math.min(to, chunkStart + chunk.limit());
            if (start < end) {
                chunk.get(start - chunkStart, bytes, start - from, end - start);
            }
            chunkStart += chunk.limit();
        }
        return bytes;
    }

    public byte[] toByteArray() {
        return copyRange(0, size());
    }

    /** Returns all bytes in one buffer, which is a view if there is only one chunk. */
    ByteBuffer toByteBuffer() {
        return chunks.size() == 1 ? chunks.getFirst().slice() : ByteBuffer.wrap(toByteArray());
    }
}
