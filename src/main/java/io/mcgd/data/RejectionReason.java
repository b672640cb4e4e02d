package io.mcgd.data;

import io.mcgd.base.WireNamed;

/** The reason that a record was rejected. The set is small and fixed, so that it can be used as a metric label. */
public enum RejectionReason implements WireNamed {
    /** A tombstone, or a record with no bytes. */
    EMPTY("empty"),
    /** Not a valid record in the job's input format. */
    MALFORMED("malformed"),
    /** Exceeds a limit on size, nesting depth or value count. */
    TOO_LARGE("too_large"),
    BAD_LABEL("bad_label"),
    BAD_VALUE("bad_value"),
    BAD_WEIGHT("bad_weight");

    /** The name in checkpoints, reports, metrics and dead letters. */
    private final String wireName;

    RejectionReason(String wireName) {
        this.wireName = wireName;
    }

    @Override
    public String getWireName() {
        return wireName;
    }
}
