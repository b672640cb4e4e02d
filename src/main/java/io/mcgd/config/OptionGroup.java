package io.mcgd.config;

/** The headings under which {@code train --help} lists the options of a model, in order. */
public enum OptionGroup {
    TASK("Task and label"),
    FEATURES("Fields and features"),
    MODEL("Model and loss"),
    TRAJECTORIES("Value and control tasks"),
    MCGD("The paper's iteration (each implies --optimizer mcgd)");

    private final String heading;

    OptionGroup(String heading) {
        this.heading = heading;
    }

    public String getHeading() {
        return heading;
    }
}
