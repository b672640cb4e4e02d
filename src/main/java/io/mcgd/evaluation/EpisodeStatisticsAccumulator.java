package io.mcgd.evaluation;

import io.mcgd.math.DecayingMean;
import io.mcgd.math.Winsorizer;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.List;

/** Accumulates the counts and moving averages of {@link EpisodeStatistics}. */
public final class EpisodeStatisticsAccumulator implements Checkpointed {
    private final WinsorizedMean returns = new WinsorizedMean(100);
    private final WinsorizedMean lengths = new WinsorizedMean(100);
    private final WinsorizedMean values = new WinsorizedMean(1000);
    private final WinsorizedMean squaredErrors = new WinsorizedMean(1000);
    private long endedCount;
    private long cutTraceCount;

    /** A moving average of winsorized values, which restarts after an incident. */
    private record WinsorizedMean(DecayingMean mean, Winsorizer winsorizer) {
        WinsorizedMean(int windowSize) {
            this(DecayingMean.withWindow(windowSize), new Winsorizer());
        }

        void add(double value) {
            double bounded = winsorizer.addAndWinsorize(value);
            if (winsorizer.hasIncidentEnded()) {
                mean.clear();
            }
            mean.add(bounded);
        }

        double get() {
            return mean.isEmpty() ? Double.NaN : mean.get();
        }
    }

    public void recordStep(double value, double tdError) {
        values.add(value);
        squaredErrors.add(tdError * tdError);
    }

    /**
     * Counts an episode that has ended.
     *
     * @param isUnbroken whether every step of the episode was seen; only then are its return and length averaged
     */
    public void recordEpisodeEnd(boolean isUnbroken, double totalReward, long length) {
        endedCount++;
        if (isUnbroken) {
            returns.add(totalReward);
            lengths.add((double) length);
        }
    }

    public void recordTraceCut() {
        cutTraceCount++;
    }

    public EpisodeStatistics getStatistics() {
        return new EpisodeStatistics(
                endedCount, cutTraceCount, returns.get(), lengths.get(), values.get(), Math.sqrt(squaredErrors.get()));
    }

    @Override
    public int getStateVersion() {
        return 3;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        for (WinsorizedMean average : List.of(returns, lengths, values, squaredErrors)) {
            DecayingMean mean = average.mean();
            if (serializer.getSectionVersion() >= 3) {
                serializer.readOrWriteSection("winsorizer", average.winsorizer());
            }
            if (serializer.getSectionVersion() >= 2) {
                mean.serialize(serializer);
            } else {
                // Version 1 has the count first, and NaN as the mean of no values.
                long count = serializer.readOrWrite(0L);
                double value = serializer.readOrWrite(0.0);
                mean.set(count, count == 0 ? 0 : value);
            }
        }
        endedCount = serializer.readOrWrite(endedCount);
        cutTraceCount = serializer.readOrWrite(cutTraceCount);
    }
}
