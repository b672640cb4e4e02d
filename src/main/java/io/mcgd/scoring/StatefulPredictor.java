package io.mcgd.scoring;

import static java.util.Objects.requireNonNull;

import io.mcgd.config.MemoryBudget;
import io.mcgd.config.Options;
import io.mcgd.config.TrainingConfig;
import io.mcgd.data.FieldTyper;
import io.mcgd.data.Sample;
import io.mcgd.data.Typing;
import io.mcgd.features.ClassIndex;
import io.mcgd.features.LabelHistory;
import io.mcgd.features.LagFeatureAppender;
import io.mcgd.features.LagStage;
import io.mcgd.features.LruKeyedState;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.state.StateSerializer;
import io.mcgd.state.StoredState;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Scores samples with one snapshot and keeps a label history per key. Labels are used only as lag features. Not
 * thread-safe; a result is valid until the next call.
 */
public final class StatefulPredictor {
    private final TrainingConfig config;
    private final Predictor predictor;
    private final ClassIndex classes;
    private final LagStage<LabelHistory> lagStage;
    private final Consumer<Sample> sampleConsumer;
    private final int lagCount;
    private final Snapshot snapshot;
    private final FieldTyper typer;
    private @Nullable MissingFieldFinder missingFieldFinder;
    private @Nullable Sample lastSample;

    public StatefulPredictor(Snapshot snapshot) {
        this(snapshot, createLabelHistories(snapshot.config()));
    }

    private StatefulPredictor(Snapshot snapshot, LruKeyedState<LabelHistory> labelHistories) {

        this.snapshot = snapshot;
        typer = new SnapshotTyper(snapshot);
        config = snapshot.config();
        lagCount = config.get(Options.LAGS);
        predictor = new Predictor(snapshot);
        classes = new ClassIndex(snapshot.model().classes());
        lagStage = new LagStage<>(
                new LagFeatureAppender(
                        config.getLagFields(), config.getPredictionType().hasNamedOutputs() ? classes : null),
                labelHistories,
                this::encodeLabel,
                config.get(Options.AHEAD) > 0,
                config.get(Options.TYPING) == Typing.FIELD);
        sampleConsumer = this::predict;
        predictor.getLastPrediction().setMissingFieldSource(this::findMissingFields);
    }

    /** Returns the field types under which this predictor's records must be decoded. */
    public FieldTyper getTyper() {
        return typer;
    }

    private Prediction predict(Sample sampleWithLags) {
        lastSample = sampleWithLags;
        return predictor.predict(sampleWithLags);
    }

    private List<String> findMissingFields() {
        if (missingFieldFinder == null) {
            missingFieldFinder = new MissingFieldFinder(snapshot);
        }
        return missingFieldFinder.findMissingFields(requireNonNull(lastSample));
    }

    private static LruKeyedState<LabelHistory> createLabelHistories(TrainingConfig config) {
        int lagCount = config.get(Options.LAGS);
        return new LruKeyedState<>(MemoryBudget.computeMaxKeyCount(config, 1), () -> new LabelHistory(lagCount));
    }

    /**
     * Returns a predictor for {@code nextSnapshot}, which inherits the label histories if its settings and classes are
     * compatible.
     */
    public StatefulPredictor createSuccessor(Snapshot nextSnapshot) {
        StatefulPredictor successor = new StatefulPredictor(nextSnapshot, lagStage.getHistories());
        return successor.canUseHistories(describeHistories(), classes.getLabels())
                ? successor
                : new StatefulPredictor(nextSnapshot);
    }

    /** Lists the settings that determine the contents of the label histories. */
    private List<String> describeHistories() {
        return Stream.of(Options.TASK, Options.LABEL, Options.POSITIVE, Options.KEY, Options.LAGS, Options.MAX_KEYS)
                .map(option -> config.getSettings().getOrDefault(option.name(), ""))
                .toList();
    }

    /** Histories hold class indices, so {@code historyClasses} must be a prefix of this predictor's classes. */
    private boolean canUseHistories(List<String> historySettings, List<String> historyClasses) {
        List<String> ownClasses = classes.getLabels();
        return historySettings.equals(describeHistories())
                && ownClasses.size() >= historyClasses.size()
                && ownClasses.subList(0, historyClasses.size()).equals(historyClasses);
    }

    /** Returns whether a prediction depends on earlier samples. */
    public boolean hasLags() {
        return lagCount > 0;
    }

    public byte[] saveHistories() {
        return StateSerializer.save(this::serializeHistories).toByteArray();
    }

    /**
     * Loads the result of {@link #saveHistories} into a predictor that has scored nothing. Like {@link
     * #createSuccessor}, it ignores the histories of an incompatible model.
     */
    public void loadHistories(byte[] savedHistories) {
        StateSerializer.loadPrefix(StoredState.of(savedHistories), this::serializeHistories);
    }

    private void serializeHistories(StateSerializer serializer) {
        if (canUseHistories(serializer.readOrWrite(describeHistories()), serializer.readOrWrite(classes.getLabels()))) {
            serializer.readOrWriteSection("lags", lagStage);
        }
    }

    /** Scores the next sample of a stream. Earlier samples with the same key supply any lag features that it lacks. */
    public Prediction score(Sample sample) {
        return lagCount == 0
                ? predict(sample)
                : score(sample, lagStage.getHistories().get(sample.key));
    }

    /** Records a stream's rejected sample, whose label becomes a missing lag. */
    public void onSampleRejected(Sample rejectedSample) {
        if (LagStage.isLostStep(rejectedSample, config.has(Options.KEY))) {
            lagStage.recordGap(rejectedSample.key);
        }
    }

    /** Scores {@code sample} as the first of its trajectory, without reading or updating the label histories. */
    public Prediction scoreStateless(Sample sample) {
        return lagCount == 0 ? predict(sample) : score(sample, new LabelHistory(lagCount));
    }

    private Prediction score(Sample sample, LabelHistory history) {
        lagStage.process(sample, history, sampleConsumer);
        return predictor.getLastPrediction();
    }

    private double encodeLabel(Sample sample) {
        String className = sample.className;
        if (className == null) {
            return sample.label;
        }
        int classIndex = classes.indexOf(className);
        return classIndex == ClassIndex.UNKNOWN ? Double.NaN : classIndex;
    }
}
