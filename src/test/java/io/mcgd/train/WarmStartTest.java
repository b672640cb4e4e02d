package io.mcgd.train;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.mcgd.client.Answer;
import io.mcgd.client.Model;
import io.mcgd.evaluation.Score;
import io.mcgd.snapshot.SnapshotCodec;
import io.mcgd.snapshot.SnapshotFixtures;
import io.mcgd.snapshot.TrainedModelFixture;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests training that is initialized from a snapshot. */
class WarmStartTest {
    private final Random random = new Random(5);

    private List<String> generateRecords(String options, int count) {
        return TrainerHarness.createRecords(count, i -> {
            double x = random.nextGaussian();
            double z = x + random.nextGaussian();
            int colour = random.nextInt(5);
            double signal = 2 * x - z + colour - 2 + (options.contains("hidden") ? Math.abs(z) : 0);
            double y = signal + 0.3 * random.nextGaussian();
            Object label = options.contains("multiclass")
                    ? (Object) Math.signum(Math.rint(y / 2))
                    : options.contains("binary") ? (Object) (y > 0) : (Object) (y + 50);
            double scale = options.contains("mcgd") ? 1 : 500;
            return TrainerHarness.createRecord(
                    "x", scale * (x + 2), "z", i % 50 == 7 ? null : z, "c", "c" + colour, "y", label);
        });
    }

    private static TrainerHarness createWarmStartedHarness(TrainerHarness pretrained, String options) {
        TrainerHarness harness = new TrainerHarness(options);
        harness.trainer.initializeFrom(SnapshotFixtures.of(1, 5000, pretrained.config, pretrained.buildServedModel()));
        return harness;
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "task=regression",
                "task=binary",
                "task=multiclass",
                "task=regression hidden=8,8",
                "task=multiclass hidden=8",
                "task=binary optimizer=mcgd",
                "task=binary optimizer=mcgd hidden=4"
            })
    void servesInitialModelImmediatelyAndRetainsAccuracy(String options) {
        TrainerHarness pretrained = new TrainerHarness(options).train(generateRecords(options, 5000));
        List<String> nextRecords = generateRecords(options, 200);
        List<String> heldOut = generateRecords(options, 900);

        TrainerHarness warmStarted =
                createWarmStartedHarness(pretrained, options).train(nextRecords);

        List<double[]> expected = pretrained.predictRecords(pretrained.buildServedModel(), nextRecords);
        assertThat(warmStarted.livePredictions.get(0)).containsExactly(expected.get(0), within(1e-9));
        for (int i = 0; i < nextRecords.size(); i++) {
            assertThat(warmStarted.servedPredictions.get(i)).containsExactly(expected.get(i), within(1e-9));
        }
        double lossBefore =
                createWarmStartedHarness(pretrained, options).train(heldOut).getOverallMean(Score.SERVED_LOSS);
        double lossAfter =
                createWarmStartedHarness(warmStarted, options).train(heldOut).getOverallMean(Score.SERVED_LOSS);
        assertThat(lossAfter).isLessThan(1.3 * lossBefore);
        assertThat(warmStarted.getOverallMean(Score.LIVE_LOSS))
                .isLessThan(new TrainerHarness(options).train(nextRecords).getOverallMean(Score.LIVE_LOSS));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "task=binary hidden=8", "task=multiclass", "hidden=8", "format=vw", "loss=absolute"})
    void fewSamplesKeepInitialModel(String options) {
        IncidentStream stream = new IncidentStream(options, 3);
        TrainerHarness pretrained = stream.createHarness().train(stream.generateRecords(8000, Incident.NONE));
        List<String> heldOut = stream.generateRecords(500, Incident.NONE);
        double initialLoss = stream.computeServedLoss(pretrained, heldOut);

        for (int count : new int[] {2, 3, 5, 10, 20, 20, 20}) {
            TrainerHarness warmStarted =
                    stream.createWarmStartedHarness(pretrained).train(stream.generateRecords(count, Incident.NONE));
            assertThat(stream.computeServedLoss(warmStarted, heldOut)).isLessThan(1.04 * initialLoss);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"task=value", "task=value discount=0.5", "task=control", "task=control hidden=4"})
    void loadsValuesOfTdModel(String options) {
        TrainedModelFixture pretrained = new TrainedModelFixture(options);
        TrainerHarness warmStarted = createWarmStartedHarness(pretrained.harness, options + " label=reward");
        String probe = pretrained.probes.get(0);

        warmStarted.train(List.of(probe));

        assertThat(warmStarted.servedPredictions.get(0))
                .containsExactly(new double[] {pretrained.harness.predict(probe)}, within(1e-9));
        Model modelBefore = new Model(pretrained.decodeSnapshot());
        Model modelAfter = new Model(SnapshotCodec.decode(warmStarted.encodeSnapshot()));
        assertThat(extractValue(modelAfter.predict(probe)))
                .isCloseTo(extractValue(modelBefore.predict(probe)), withinPercentage(25));
    }

    private static double extractValue(Answer answer) {
        return answer.values().isEmpty() ? answer.value() : answer.values().get(2);
    }

    @Test
    void continuesTrainingAfterCheckpointRestore() {
        TrainerHarness warmStarted =
                createWarmStartedHarness(new TrainerHarness("").train(generateRecords("", 5000)), "");
        warmStarted.trainer =
                TrainerCheckpoints.restore(warmStarted.config, TrainerCheckpoints.save(warmStarted.trainer));

        warmStarted.train(TrainerHarness.createRecords(
                20_000, i -> TrainerHarness.createRecord("x", 1000 + 100 * (i % 7), "z", 0, "c", "c0", "y", -(i % 7))));

        assertThat(warmStarted.predict(TrainerHarness.createRecord("x", 1300, "z", 0, "c", "c0")))
                .isCloseTo(-3, within(0.3));
    }
}
