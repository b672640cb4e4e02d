package io.mcgd.data;

import io.mcgd.base.WireNamed;

/** The order of day and month in a date such as 01/02/2024. */
public enum DateOrder implements WireNamed {
    UNKNOWN("unknown"),
    DAY_FIRST("dmy"),
    MONTH_FIRST("mdy");

    private final String wireName;

    DateOrder(String wireName) {
        this.wireName = wireName;
    }

    @Override
    public String getWireName() {
        return wireName;
    }
}
