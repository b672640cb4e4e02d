package io.mcgd.features;

import io.mcgd.data.Rejection;
import io.mcgd.data.RejectionReason;
import io.mcgd.data.Sample;
import io.mcgd.data.SampleStage;
import io.mcgd.state.StateSerializer;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;

/**
 * Adds the recent labels of each key to its samples. Training and scoring share this stage, so they agree on when a label
 * becomes a lag.
 *
 * @param <H> the state of one key
 */
public final class LagStage<H extends LabelHistory> implements SampleStage {
    private final LagFeatureAppender appender;
    private final LruKeyedState<H> histories;
    private final ToDoubleFunction<Sample> labelEncoder;
    private final boolean isForecast;
    private final boolean recordsGaps;
    private double lastLabel = Double.NaN;

    /** Creates a stage in which every record counts. */
    public LagStage(
            LagFeatureAppender appender,
            LruKeyedState<H> histories,
            ToDoubleFunction<Sample> labelEncoder,
            boolean isForecast) {
        this(appender, histories, labelEncoder, isForecast, true);
    }

    /**
     * Creates the stage.
     *
     * @param labelEncoder returns the number or the class index of a labelled sample; NaN if the class is unknown
     * @param isForecast whether samples predict a later label, in which case their own label is their newest lag
     * @param countsEveryRecord whether a record without a usable label becomes a missing lag; otherwise it is skipped, as in release 0.1.0
     */
    public LagStage(
            LagFeatureAppender appender,
            LruKeyedState<H> histories,
            ToDoubleFunction<Sample> labelEncoder,
            boolean isForecast,
            boolean countsEveryRecord) {
        this.appender = appender;
        this.histories = histories;
        this.labelEncoder = labelEncoder;
        this.isForecast = isForecast;
        recordsGaps = countsEveryRecord && appender.hasLags();
    }

    @Override
    public void process(Sample sample, Consumer<Sample> next) {
        process(sample, histories.get(sample.key), next);
    }

    /** Processes {@code sample} with {@code history} in place of the stored history of its key. */
    public void process(Sample sample, LabelHistory history, Consumer<Sample> next) {
        if (isForecast) {
            recordLabel(sample, history);
        }
        lastLabel = history.getNewestKnown();
        next.accept(appender.appendLagFeatures(sample, history));
        if (!isForecast) {
            recordLabel(sample, history);
        }
    }

    private void recordLabel(Sample sample, LabelHistory history) {
        if (sample.isLabelled()) {
            history.push(labelEncoder.applyAsDouble(sample));
        } else if (recordsGaps) {
            history.push(Double.NaN);
        }
    }

    /** Records a step of {@code key} that is not passed on and has no usable label. */
    public void recordGap(String key) {
        if (recordsGaps) {
            histories.get(key).push(Double.NaN);
        }
    }

    /**
     * Returns whether a rejected sample stands for a step of the trajectory {@code sample.key}. An empty record is no step,
     * and a record whose key field could not be read has no known trajectory.
     */
    public static boolean isLostStep(Sample rejectedSample, boolean hasKeyField) {
        Rejection rejection = rejectedSample.rejection;
        return (rejection == null || rejection.reason() != RejectionReason.EMPTY)
                && !(hasKeyField && rejectedSample.key.isEmpty());
    }

    /** Returns the newest known lag of the sample that was last passed on, even if lags are no features; NaN if it has none. */
    public double getLastLabel() {
        return lastLabel;
    }

    public LruKeyedState<H> getHistories() {
        return histories;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        histories.serialize(serializer);
    }
}
