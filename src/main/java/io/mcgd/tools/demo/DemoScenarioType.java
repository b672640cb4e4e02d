package io.mcgd.tools.demo;

import io.mcgd.base.WireNamed;
import io.mcgd.tools.sim.Autoregressive;

/** The values of {@code demo --scenario}. */
public enum DemoScenarioType implements WireNamed {
    AUTOREGRESSIVE("ar"),
    DRIFT("drift"),
    CART_POLE("cartpole");

    private static final long SEED = 1;

    private final String wireName;

    DemoScenarioType(String wireName) {
        this.wireName = wireName;
    }

    @Override
    public String getWireName() {
        return wireName;
    }

    /** Returns the wire name, which picocli lists in help and completion. */
    @Override
    public String toString() {
        return wireName;
    }

    /** The record rates are low enough for a user to follow the training progress. */
    DemoScenario createScenario() {
        return switch (this) {
            case AUTOREGRESSIVE -> SupervisedDemoScenario.createStationary(new Autoregressive(SEED), 200);
            case DRIFT -> SupervisedDemoScenario.createDrifting(SEED, 1500);
            case CART_POLE -> new CartPoleDemoScenario(SEED, 1000);
        };
    }
}
