package io.mcgd.tools.reproduce;

import io.mcgd.base.WireNamed;

/** The experiments, each at the size that docs/experiments.md reports. */
public enum Experiment implements WireNamed {
    SGD("sgd"),
    NOISE("noise"),
    WALKS("walks"),
    ERRORS("errors");

    private final String wireName;

    Experiment(String wireName) {
        this.wireName = wireName;
    }

    @Override
    public String getWireName() {
        return wireName;
    }

    public ExperimentReport run(int seedCount) {
        return switch (this) {
            case SGD -> new SgdComparison(seedCount, 1 << 20, SgdComparison.listAllMethods()).buildReport();
            case NOISE -> NoiseComparison.buildReport(seedCount, 1 << 18);
            case WALKS -> new WalkComparison(seedCount, 1 << 16).buildReport();
            case ERRORS -> new ErrorComparison(seedCount, 1 << 15, ErrorComparison.listAllMethods()).buildReport();
        };
    }

    /** Returns the wire name, which picocli lists in help and completion. */
    @Override
    public String toString() {
        return wireName;
    }
}
