package io.mcgd.config;

import io.mcgd.base.WireNamed;

/** The values of {@code --scaling}. */
public enum Scaling implements WireNamed {
    /** Numeric features are centred, scaled and clipped, with indicators for missing values. */
    STANDARD("standard"),
    NONE("none");

    private final String wireName;

    Scaling(String wireName) {
        this.wireName = wireName;
    }

    @Override
    public String getWireName() {
        return wireName;
    }
}
