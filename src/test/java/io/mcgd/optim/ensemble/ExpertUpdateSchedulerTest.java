package io.mcgd.optim.ensemble;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;

/** Tests when the scheduler pauses and resumes expert updates. */
class ExpertUpdateSchedulerTest {
    private final ExpertUpdateScheduler scheduler = new ExpertUpdateScheduler();

    /**
     * Returns the fraction of samples that update every expert, while the full ensemble reduces the loss by {@code
     * lossReduction}.
     */
    private double measureFullUpdateFraction(int sampleCount, double lossReduction) {
        int fullUpdateCount = 0;
        for (int i = 0; i < sampleCount; i++) {
            scheduler.advance();
            fullUpdateCount += scheduler.shouldUpdateAllExperts() ? 1 : 0;
            if (scheduler.shouldRecordLosses()) {
                scheduler.recordLosses(1 - lossReduction, 1.5, 1);
            }
        }
        return fullUpdateCount / (double) sampleCount;
    }

    @Test
    void expertsPauseOnlyOnStationaryStreamWithoutLossReduction() {
        assertThat(measureFullUpdateFraction(200_000, 0)).isOne();
        assertThat(measureFullUpdateFraction(100_000, 0.001)).isCloseTo(64 / 701.0, within(0.01));
    }

    @Test
    void expertsThatReduceLossNeverPause() {
        assertThat(measureFullUpdateFraction(400_000, 0.003)).isOne();
    }

    @Test
    void lossReductionDuringBurstResumesExperts() {
        measureFullUpdateFraction(300_000, 0);
        measureFullUpdateFraction(3000, 0.1);

        assertThat(measureFullUpdateFraction(10_000, 0.1)).isOne();
    }

    @Test
    void driftResumesAllExpertUpdates() {
        measureFullUpdateFraction(300_000, 0);
        scheduler.restart();

        assertThat(measureFullUpdateFraction(200_000, 0)).isOne();
    }
}
