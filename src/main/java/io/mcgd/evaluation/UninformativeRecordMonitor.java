package io.mcgd.evaluation;

import io.mcgd.base.WireNamed;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.List;
import java.util.Optional;

/**
 * Detects that the recent records taught the model nothing. It counts such records, and halves the count at each
 * informative one. The threshold grows with their usual share, so that a stream with few labels is healthy.
 */
public final class UninformativeRecordMonitor implements Checkpointed {
    private static final int MIN_RECORD_COUNT = 500;

    /** The threshold, as a multiple of the mean number of records for each informative one. */
    private static final double GAP_FACTOR = 20;

    /** Why a record taught nothing. */
    public enum Cause implements WireNamed {
        REJECTED("rejected", "were rejected"),
        UNLABELLED("unlabelled", "have no label"),
        ZERO_WEIGHT("zero_weight", "have a weight of 0"),
        NO_FEATURES("no_features", "have no features");

        private final String wireName;
        private final String description;

        Cause(String wireName, String description) {
            this.wireName = wireName;
            this.description = description;
        }

        @Override
        public String getWireName() {
            return wireName;
        }
    }

    private Cause lastCause = Cause.REJECTED;
    private long recentCount;
    private long uninformativeCount;
    private long informativeCount;

    public void recordInformative() {
        informativeCount++;
        recentCount >>= 1;
    }

    public void recordUninformative(Cause cause) {
        lastCause = cause;
        uninformativeCount++;
        recentCount++;
    }

    /** Returns why the recent records taught nothing; empty if they were informative. */
    Optional<String> findReason() {
        double meanGap = 1 + (double) (uninformativeCount - recentCount) / (double) Math.max(1, informativeCount);
        return recentCount >= Math.max(MIN_RECORD_COUNT, GAP_FACTOR * meanGap)
                ? Optional.of("the recent records " + lastCause.description)
                : Optional.empty();
    }

    @Override
    public void serialize(StateSerializer serializer) {
        lastCause = serializer.readOrWrite(lastCause, List.of(Cause.values()));
        recentCount = serializer.readOrWrite(recentCount);
        uninformativeCount = serializer.readOrWrite(uninformativeCount);
        informativeCount = serializer.readOrWrite(informativeCount);
    }
}
