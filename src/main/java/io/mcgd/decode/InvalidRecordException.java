package io.mcgd.decode;

import io.mcgd.data.RejectionReason;

/** Rejects an entire record. A decoder always catches it, so it has no stack trace. */
public final class InvalidRecordException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public final RejectionReason reason;
    public final String description;

    public InvalidRecordException(RejectionReason reason, String description) {
        super(description, null, false, false);
        this.reason = reason;
        this.description = description;
    }

    public static InvalidRecordException malformed(String description) {
        return new InvalidRecordException(RejectionReason.MALFORMED, description);
    }
}
