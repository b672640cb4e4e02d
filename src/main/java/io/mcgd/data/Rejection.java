package io.mcgd.data;

import java.nio.ByteBuffer;

/**
 * A record, or one of its samples, that was excluded from training.
 *
 * @param position the offset in a partition, or the line number in a file
 * @param record the record's bytes, which must not be modified
 */
public record Rejection(long position, RejectionReason reason, String cause, ByteBuffer record) {}
