package io.mcgd.data;

import io.mcgd.state.Checkpointed;
import java.util.function.Consumer;

/**
 * A stateful transformation of a stream of samples, such as adding lags or pairing features with a later label. Its state
 * depends only on the samples and their order, so a stage that needs time uses {@link Sample#eventTime}.
 */
public interface SampleStage extends Checkpointed {
    /** Takes the next sample, and passes any number of samples to {@code next}. Each is valid only during that call. */
    void process(Sample sample, Consumer<Sample> next);
}
