package io.mcgd.data;

import io.mcgd.base.WireNamed;

/** The values of {@code --typing}: what determines how a value is parsed. */
public enum Typing implements WireNamed {
    /** The type of its field in the job's schema. */
    FIELD("field"),
    /** The value alone, as snapshot format 1 specifies. */
    VALUE("value");

    private final String wireName;

    Typing(String wireName) {
        this.wireName = wireName;
    }

    @Override
    public String getWireName() {
        return wireName;
    }
}
