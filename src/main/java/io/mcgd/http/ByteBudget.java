package io.mcgd.http;

/**
 * Limits the total size of a set of buffers. Large buffers may use three quarters of the limit, so that they cannot
 * starve small ones. Thread-safe.
 */
final class ByteBudget {
    static final int MAX_SMALL_BYTES = 64 << 10;

    private final long maxBytes;
    private long smallBytes;
    private long largeBytes;

    ByteBudget(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    /**
     * Accounts for a buffer that grows from {@code oldSize} to {@code newSize}, or returns false if it does not fit. One
     * large buffer of any size fits while there is no other.
     */
    synchronized boolean tryResize(int oldSize, int newSize) {
        add(oldSize, -1);
        boolean fits = newSize > MAX_SMALL_BYTES
                ? largeBytes == 0 || largeBytes + newSize <= maxBytes / 4 * 3
                : smallBytes + newSize <= maxBytes / 4;
        add(fits ? newSize : oldSize, 1);
        return fits;
    }

    synchronized void release(int size) {
        add(size, -1);
    }

    private void add(long size, int sign) {
        if (size > MAX_SMALL_BYTES) {
            largeBytes += sign * size;
        } else {
            smallBytes += sign * size;
        }
    }
}
