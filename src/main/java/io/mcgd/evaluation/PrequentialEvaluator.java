package io.mcgd.evaluation;

import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;

/** Holds a trainer's sample counters and its prequential (test-then-train) scores. */
public final class PrequentialEvaluator implements Checkpointed {
    private final SampleCounters counters = new SampleCounters();
    private final ScoreAccumulator scores = new ScoreAccumulator();

    private final UninformativeRecordMonitor recordMonitor = new UninformativeRecordMonitor();
    private final long horizon;

    public PrequentialEvaluator(long horizon) {
        this.horizon = horizon;
    }

    public SampleCounters getCounters() {
        return counters;
    }

    public ScoreAccumulator getScores() {
        return scores;
    }

    public UninformativeRecordMonitor getRecordMonitor() {
        return recordMonitor;
    }

    /** Returns {@code statistics}, without the status {@code CONVERGED} unless the served model is fit to use. */
    public TrainingStatistics reviseStatus(TrainingStatistics statistics) {
        return recordMonitor
                .findReason()
                .or(() -> ServedLossCheck.findReason(statistics))
                .map(reason ->
                        statistics.withConvergence(statistics.convergence().revokeConvergence(reason)))
                .orElse(statistics);
    }

    /** Counts a trained sample, and returns whether it ends a horizon. */
    public boolean countTrainedSample() {
        counters.recordTrained();
        return counters.getTrainedCount() % horizon == 0;
    }

    /** Returns true during the first horizon, when the served model has not been trained on any sample. */
    public boolean isInFirstHorizon() {
        return counters.getTrainedCount() < horizon;
    }

    /**
     * Starts scoring a sample, and records the scores of the live and served models.
     *
     * @param inFirstHorizon the value of {@link #isInFirstHorizon} when the predictions were made
     */
    public void recordModelScores(
            double weight,
            boolean inFirstHorizon,
            double liveLoss,
            double liveError,
            double servedLoss,
            double servedError) {
        scores.beginSample(weight, inFirstHorizon);
        scores.add(Score.LIVE_LOSS, liveLoss);
        scores.add(Score.LIVE_ERROR, liveError);
        scores.add(Score.SERVED_LOSS, servedLoss);
        scores.add(Score.SERVED_ERROR, servedError);
    }

    @Override
    public int getStateVersion() {
        return 2;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        serializer.readOrWriteSection("counters", counters);
        serializer.readOrWriteSection("scores", scores);
        if (serializer.getSectionVersion() >= 2) {
            serializer.readOrWriteSection("uninformative-records", recordMonitor);
        }
    }
}
