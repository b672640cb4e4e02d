package io.mcgd.train;

import static io.mcgd.train.TrainerHarness.createRecord;
import static io.mcgd.train.TrainerHarness.createRecords;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests that the default learner recovers from incidents, and that it does not mistake rare values for them. */
class IncidentRecoveryTest {
    private static final List<String> OPTIONS =
            List.of("task=regression", "task=binary", "task=multiclass", "hidden=4", "loss=absolute", "format=vw");

    private final Random random = new Random(3);

    /** Each kind of incident for regression, and a third of them under the other options, at a random position and with a random length. */
    static Stream<Arguments> generateIncidents() {
        Random source = new Random(Long.getLong("seed", 1));
        return OPTIONS.stream()
                .flatMap(options -> Stream.of(Incident.values())
                        .filter(incident -> incident != Incident.NONE)
                        .filter(_ -> options.equals("task=regression") || source.nextInt(3) == 0)
                        .filter(incident ->
                                !incident.needsNumericLabel() || !options.matches("task=(binary|multiclass)"))
                        .map(incident ->
                                Arguments.of(options, incident, source.nextInt(4) == 0 ? 0 : source.nextInt(8000), (int)
                                        Math.pow(2000, Math.sqrt(source.nextDouble())))));
    }

    @ParameterizedTest
    @MethodSource("generateIncidents")
    void recoversFromIncident(String options, Incident incident, int start, int length) {
        IncidentStream stream = new IncidentStream(options, start + length);
        List<String> laterRecords = stream.generateRecords(15_000, Incident.NONE);
        List<String> heldOut = stream.generateRecords(900, Incident.NONE);

        TrainerHarness harness = stream.createHarness()
                .train(stream.generateRecords(start, Incident.NONE))
                .train(stream.generateRecords(length, incident))
                .train(laterRecords);

        assertThat(stream.computeServedLoss(harness, heldOut))
                .as("%s, %s of %d records from record %d", options, incident, length, start)
                .isLessThan(
                        1.1 * stream.computeServedLoss(stream.createHarness().train(laterRecords), heldOut));
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.MATCH_ALL, names = "(LARGE|SMALL|OFFSET)_.*")
    void adaptsToPermanentChangeOfUnitsAcrossRestarts(Incident change) {
        IncidentStream stream = new IncidentStream("", 1);
        List<String> changedRecords = stream.generateRecords(10_000, change);
        List<String> heldOut = stream.generateRecords(900, change);
        List<String> allRecords = new ArrayList<>(stream.generateRecords(10_000, Incident.NONE));
        allRecords.addAll(changedRecords);

        TrainerHarness harness = stream.createHarness().trainWithRestarts(allRecords);

        assertThat(stream.computeServedLoss(harness, heldOut))
                .isLessThan(
                        1.05 * stream.computeServedLoss(stream.createHarness().train(changedRecords), heldOut));
        assertThat(TrainerCheckpoints.save(harness.trainer))
                .isEqualTo(TrainerCheckpoints.save(stream.createHarness().train(allRecords).trainer));
    }

    @ParameterizedTest
    @CsvSource({"1000", "100", "10", "0.001"})
    void recoversFromTemporaryUnitOfZeroMeanField(double factor) {
        TrainerHarness harness = new TrainerHarness("").train(createRecords(32_000, i -> {
            double x = random.nextGaussian();
            return createRecord(
                    "x", i >= 10_000 && i < 12_000 ? factor * x : x, "y", 2 * x + 0.1 * random.nextGaussian());
        }));

        assertThat(harness.predict(createRecord("x", 1))).isCloseTo(2, within(0.02));
    }

    @Test
    void idlePrefixDoesNotBiasLaterModel() {
        TrainerHarness harness = new TrainerHarness("").train(createRecords(15_000, i -> {
            double a = random.nextGaussian(50, 10);
            return i < 10_000
                    ? createRecord("a", 0, "y", 0)
                    : createRecord("a", a, "y", 95 + 0.3 * a + 0.1 * random.nextGaussian());
        }));

        assertThat(harness.predict(createRecord("a", 70))).isCloseTo(116, within(0.1));
    }

    @Test
    void learningContinuesAfterOutlyingWeight() {
        TrainerHarness harness = new TrainerHarness("weight=w").train(createRecords(24_000, i -> {
            double x = random.nextGaussian();
            return createRecord(
                    "x", x, "w", i == 4000 ? 1e9 : 1, "y", (i <= 4000 ? 2 : -2) * x + 0.1 * random.nextGaussian());
        }));

        assertThat(harness.predict(createRecord("x", 1))).isCloseTo(-2, within(0.05));
    }

    @ParameterizedTest
    @CsvSource({"0, 0, 1", "1, 0, 1", "1, 1, 1", "0, 1, 100"})
    void rareLargeLabelsAndWeightsAreUnbiased(double logDeviation, double noiseRange, double rareWeight) {
        double[] sums = new double[2];
        TrainerHarness harness = new TrainerHarness("weight=w").train(createRecords(100_000, _ -> {
            boolean isRare = random.nextInt(1000) == 0;
            double label =
                    isRare ? 1e4 * Math.exp(logDeviation * random.nextGaussian()) : noiseRange * random.nextDouble();
            double weight = isRare ? rareWeight : 1;
            sums[0] += weight * label;
            sums[1] += weight;
            return createRecord("x", random.nextGaussian(), "w", weight, "y", label);
        }));

        assertThat(harness.predict(createRecord("x", 0))).isCloseTo(sums[0] / sums[1], withinPercentage(15));
    }
}
