package io.mcgd.tools.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.snapshot.SnapshotFixtures;
import io.mcgd.tools.sim.DriftScenario;
import io.mcgd.train.TrainerHarness;
import java.util.function.LongToDoubleFunction;
import org.junit.jupiter.api.Test;

/** Tests the held-out evaluation of the supervised demo scenarios. */
class SupervisedDemoScenarioTest {
    @Test
    void driftConsumerEvaluatesAgainstCurrentTrueWeights() {
        DemoScenario scenario = SupervisedDemoScenario.createDrifting(1, 1);
        TrainerHarness harness = new TrainerHarness("task=regression")
                .train(TrainerHarness.createRecords(2000, i -> new String(scenario.nextRecord(), UTF_8)));
        LongToDoubleFunction lossAtSampleCount = sampleCount -> Double.parseDouble(scenario.evaluateSnapshot(
                        SnapshotFixtures.of(1, sampleCount, harness.config, harness.buildServedModel()))
                .split("[ ,]", -1)[2]);

        assertThat(lossAtSampleCount.applyAsDouble(2000))
                .isLessThan(0.8 * lossAtSampleCount.applyAsDouble(DriftScenario.DEFAULT_PERIOD + 1));
    }
}
