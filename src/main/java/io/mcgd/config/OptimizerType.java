package io.mcgd.config;

import io.mcgd.base.WireNamed;

/** The values of {@code --optimizer}. */
public enum OptimizerType implements WireNamed {
    /** The task's self-tuning optimizer, on standardized features. */
    AUTO("auto"),
    /** The paper's iteration, on raw features. */
    MCGD("mcgd");

    private final String wireName;

    OptimizerType(String wireName) {
        this.wireName = wireName;
    }

    @Override
    public String getWireName() {
        return wireName;
    }
}
