package io.mcgd.task.rl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.mcgd.config.MemoryBudget;
import io.mcgd.merge.MergedModelApplier;
import io.mcgd.merge.ParameterAverager;
import io.mcgd.scoring.GreedyPolicy;
import io.mcgd.snapshot.ServedModel;
import io.mcgd.snapshot.SnapshotCodec;
import io.mcgd.tools.sim.CartPoleActors;
import io.mcgd.train.TaskDefinitions;
import io.mcgd.train.TrainerHarness;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests value and control jobs against exact solutions. */
class TdLearningTest {
    private static double computeMean(double[] values) {
        return Arrays.stream(values).average().orElseThrow();
    }

    private static double computeMax(double[] values) {
        return Arrays.stream(values).max().orElseThrow();
    }

    static TrainerHarness createHarness(String options) {
        return new TrainerHarness("label=reward key=env discount=0.9 " + options);
    }

    private static List<String> toRecords(List<RandomMdp.LoggedTransition> log) {
        return log.stream().map(transition -> transition.toJson().toString()).toList();
    }

    static double[] predictStates(
            TrainerHarness harness, ServedModel model, int stateCount, IntFunction<Object> observation) {
        return harness
                .predictRecords(
                        model,
                        TrainerHarness.createRecords(
                                stateCount, state -> TrainerHarness.createRecord("obs", observation.apply(state))))
                .stream()
                .mapToDouble(prediction -> prediction[0])
                .toArray();
    }

    private static double[] predictStates(TrainerHarness harness, RandomMdp mdp) {
        return predictStates(harness, harness.buildServedModel(), mdp.stateCount, state -> state);
    }

    private static double computeOptimalActionFraction(
            RandomMdp mdp, List<RandomMdp.LoggedTransition> log, double[] actions) {
        double[] values = mdp.computeExactValues(TdLearningTest::computeMax);
        return log.stream()
                .mapToDouble(transition -> {
                    double regret = values[transition.state()]
                            - mdp.computeActionValues(transition.state(), values)[(int) actions[transition.state()]];
                    return regret <= 0.01 * Math.abs(values[transition.state()]) ? 1 : 0;
                })
                .average()
                .orElseThrow();
    }

    @ParameterizedTest
    @CsvSource({"10, 1e-6", "200, 1", "1000, 1e6"})
    void tabularErrorMatchesEmpiricalModel(int stateCount, double rewardScale) {
        RandomMdp mdp = new RandomMdp(stateCount, 0.97, rewardScale, stateCount);
        List<RandomMdp.LoggedTransition> log = mdp.generateLog(30_000, 1);
        double[] exactValues = mdp.computeExactValues(TdLearningTest::computeMean);

        double[] learnedValues =
                predictStates(createHarness("task=value discount=0.97").train(toRecords(log)), mdp);

        assertThat(RandomMdp.computeRelativeError(log, learnedValues, exactValues))
                .isLessThan(1.1 * RandomMdp.computeRelativeError(log, mdp.computeEmpiricalValues(log), exactValues));
    }

    @ParameterizedTest
    @CsvSource({"'', 0.97", "replay=8, 0.9", "hidden=32, 0.9", "step=1 decay=0.3 no-intercept=true, 0.9"})
    void controlFindsOptimalActionsFromRandomPolicy(String options, double minOptimalFraction) {
        RandomMdp mdp = new RandomMdp(15, 0.9, 1, 2);
        List<RandomMdp.LoggedTransition> log = mdp.generateLog(30_000, 1);

        double[] actions =
                predictStates(createHarness("task=control " + options).train(toRecords(log)), mdp);

        assertThat(computeOptimalActionFraction(mdp, log, actions)).isGreaterThan(minOptimalFraction);
    }

    @ParameterizedTest
    @CsvSource({"'', 0.02", "lambda=0, 0.02", "hidden=16, 0.04"})
    void illConditionedObservationsGiveSameValues(String options, double tolerance) {
        RandomMdp mdp = new RandomMdp(8, 0.9, 1000, 3);
        List<RandomMdp.LoggedTransition> log = mdp.generateLog(15_000, 1);
        IntFunction<Object> thermometerEncoding = state -> IntStream.range(0, 7)
                .mapToDouble(i -> 1e5 + (state > i ? Math.pow(10, i - 3) : 0))
                .toArray();

        TrainerHarness harness =
                createHarness("task=value " + options).train(toRecordsWithObservations(log, thermometerEncoding));

        assertThat(RandomMdp.computeRelativeError(
                        log,
                        predictStates(harness, harness.buildServedModel(), 8, thermometerEncoding),
                        mdp.computeEmpiricalValues(log)))
                .isLessThan(tolerance);
    }

    private static List<String> toRecordsWithObservations(
            List<RandomMdp.LoggedTransition> log, IntFunction<Object> observation) {
        return log.stream()
                .map(transition -> transition
                        .toJson()
                        .fluentPut("obs", observation.apply(transition.state()))
                        .fluentPut("next_obs", observation.apply(Math.max(0, transition.nextState())))
                        .toString())
                .toList();
    }

    @Test
    void tileCodingFitsNonlinearValues() {
        RandomMdp mdp = new RandomMdp(16, 0.9, 1, 4);
        List<RandomMdp.LoggedTransition> log = mdp.generateLog(15_000, 1);
        IntFunction<Object> gridPosition = state -> new double[] {state % 4, 100.0 * (state >> 2)};

        ToDoubleFunction<String> error = options -> {
            TrainerHarness harness =
                    createHarness("task=value " + options).train(toRecordsWithObservations(log, gridPosition));
            return RandomMdp.computeRelativeError(
                    log,
                    predictStates(harness, harness.buildServedModel(), 16, gridPosition),
                    mdp.computeEmpiricalValues(log));
        };

        assertThat(error.applyAsDouble("tiles=2,200")).isLessThan(error.applyAsDouble("") / 3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "lambda=0.8", "lambda=0", "hidden=16"})
    void evaluatesTargetPolicyOffPolicy(String options) {
        RandomMdp mdp = new RandomMdp(10, 0.9, 1, 5);
        List<RandomMdp.LoggedTransition> log = mdp.generateLog(30_000, 1);
        double[] targetPolicy = {0.8, 0.2, 0};
        double[] exactValues = mdp.computeExactValues(values -> 0.8 * values[0] + 0.2 * values[1]);

        TrainerHarness harness = createHarness("task=value " + options)
                .train(log.stream()
                        .map(transition -> transition
                                .toJson()
                                .fluentPut("action_prob", 1.0 / 3)
                                .fluentPut("target_prob", targetPolicy[transition.action()])
                                .toString())
                        .toList());

        double uncorrectedError =
                RandomMdp.computeRelativeError(log, mdp.computeExactValues(TdLearningTest::computeMean), exactValues);
        assertThat(RandomMdp.computeRelativeError(log, predictStates(harness, mdp), exactValues))
                .isLessThan(0.04)
                .isLessThan(uncorrectedError / 2);
    }

    @Test
    void mcgdMatchesReferenceTdLambdaWithPerKeyTraces() {
        RandomMdp mdp = new RandomMdp(6, 0.9, 1, 6);
        List<RandomMdp.LoggedTransition> log = mdp.generateLog(2000, 1);

        TrainerHarness harness = createHarness("task=value lambda=0.7 step=0.3 decay=0.5 no-intercept=true box=-4,4")
                .train(toRecords(log));

        double[] values = new double[6];
        double[][] traces = new double[4][6];
        for (int k = 0; k < log.size(); k++) {
            RandomMdp.LoggedTransition transition = log.get(k);
            assertThat(harness.livePredictions.get(k)[0]).isCloseTo(values[transition.state()], within(0.005));
            double[] trace = traces[transition.key()];
            Arrays.setAll(
                    trace,
                    s -> (transition.timeStep() == 0 ? 0 : 0.9 * 0.7 * trace[s]) + (s == transition.state() ? 1 : 0));
            double error = transition.reward()
                    + (transition.nextState() < 0 ? 0 : 0.9 * values[transition.nextState()])
                    - values[transition.state()];
            double stepSize = 0.3 / Math.sqrt(k + 1);
            Arrays.setAll(values, s -> Math.max(-4, Math.min(4, values[s] + stepSize * error * trace[s])));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"task=value lambda=0.5", "task=value hidden=8", "task=control hidden=8,8"})
    void valuesScaleLinearlyWithRewards(String options) {
        TrainerHarness small =
                createHarness(options).train(toRecords(new RandomMdp(10, 0.9, 0x1p-20, 7).generateLog(1000, 1)));
        TrainerHarness large =
                createHarness(options).train(toRecords(new RandomMdp(10, 0.9, 0x1p20, 7).generateLog(1000, 1)));

        assertThat(large.trainer.getStatistics().episodes().meanValue())
                .isNotZero()
                .isEqualTo(0x1p40 * small.trainer.getStatistics().episodes().meanValue());
    }

    @Test
    void negativeRewardsDoNotFavourUnvisitedActionsOrStates() {
        TrainerHarness harness = createHarness("task=control")
                .train(List.of(
                                "{'obs':'a','action':0,'reward':-1,'next_obs':'unexplored','truncated':true}",
                                "{'obs':'a','action':2,'reward':-1,'next_obs':'b'}",
                                "{'obs':'b','action':2,'reward':-5,'next_obs':'a'}",
                                "{'obs':'a','action':2,'reward':-1,'next_obs':'b'}",
                                "{'obs':'b','action':3,'reward':-2,'terminated':true}")
                        .stream()
                        .map(record -> record.replace('\'', '"'))
                        .toList());

        assertThat(harness.predict("{\"obs\":\"a\"}")).isEqualTo(2);
        assertThat(harness.predict("{\"obs\":\"b\"}")).isEqualTo(3);
    }

    @Test
    void smallMemoryTracksChangeBeforeDriftDetection() {
        List<String> records = TrainerHarness.createRecords(
                1800, i -> TrainerHarness.createRecord("obs", 0, "reward", i < 900 ? 1 : 3, "next_obs", 0));

        assertThat(createHarness("task=value").train(records).predict("{\"obs\":0}"))
                .isCloseTo(20, within(0.1));
        assertThat(createHarness("task=value memory=100").train(records).predict("{\"obs\":0}"))
                .isCloseTo(30, within(0.1));
    }

    @ParameterizedTest
    @CsvSource({"0, 0.001", "[0], 0.3"})
    void rareLargeRewardIsNotClipped(String observation, double tolerance) {
        String recordTemplate = "{\"obs\":" + observation + ",\"reward\":%s,\"terminated\":true}";

        TrainerHarness harness = createHarness("task=value")
                .train(TrainerHarness.createRecords(20_000, i -> recordTemplate.formatted(i % 2000 == 100 ? 1e9 : 1)));

        assertThat(harness.predict(recordTemplate.formatted(0)) / (1e9 / 2000)).isCloseTo(1, within(tolerance));
    }

    @Test
    void undiscountedCostsGiveNoPositiveValues() {
        RandomWalkMdp walk = new RandomWalkMdp(RandomWalkMdp.ONE_HOT);

        TrainerHarness harness = createHarness("task=control discount=1").train(walk.generateLog(6000, 0.5, -1e6));

        assertThat(walk.predictActionValues(harness, 2)).containsExactly(new double[] {0, 0}, within(1.0));
        assertThat(walk.predictActionValues(harness, 4)).containsExactly(new double[] {0, -1e6}, within(1.0));
    }

    @ParameterizedTest
    @CsvSource({
        "task=value discount=0, The schedules meet the convex MCGD theorem",
        "task=control discount=0, The schedules meet the convex MCGD theorem",
        "task=value discount=0 decay=0, The schedules do not meet",
        "task=value discount=0 replay=2, Replayed steps do not follow the chain",
        "task=value, TD learning is a semi-gradient method"
    })
    void theoremAppliesOnlyAtZeroDiscount(String options, String expectedCoverage) {
        assertThat(TaskDefinitions.describeTraining(createHarness("optimizer=mcgd " + options).config))
                .contains(expectedCoverage);
    }

    @ParameterizedTest
    @ValueSource(strings = {"task=value", "task=value lambda=0.5", "task=control", "task=control hidden=32"})
    void partitionsContinueTrainingAfterMerge(String options) {
        RandomMdp mdp = new RandomMdp(15, 0.9, 1, 2);
        List<RandomMdp.LoggedTransition> log = mdp.generateLog(20_000, 1);
        TrainerHarness first = createHarness(options);
        TrainerHarness second = createHarness(options);
        ServedModel merged = null;

        for (int from = 0; from < log.size(); from += 2000) {
            Map<Boolean, List<RandomMdp.LoggedTransition>> parts = log.subList(from, from + 2000).stream()
                    .collect(Collectors.partitioningBy(transition -> transition.key() < 2));
            ServedModel firstModel = first.train(toRecords(parts.get(true))).buildServedModel();
            ServedModel secondModel = second.train(toRecords(parts.get(false))).buildServedModel();
            merged = new ParameterAverager(MemoryBudget.forTopic(first.config, 2)).merge(firstModel, secondModel, 0.5);
            MergedModelApplier.apply(first.trainer, firstModel, merged);
            MergedModelApplier.apply(second.trainer, secondModel, merged);
        }

        double[] predictions = predictStates(first, requireNonNull(merged), mdp.stateCount, state -> state);
        if (options.contains("control")) {
            assertThat(computeOptimalActionFraction(mdp, log, predictions)).isGreaterThan(0.9);
        } else {
            assertThat(RandomMdp.computeRelativeError(log, predictions, mdp.computeEmpiricalValues(log)))
                    .isLessThan(0.03);
        }
    }

    @Test
    void closedLoopTrainingSolvesCartPole() {
        TrainerHarness harness = createHarness("task=control discount=0.99 hidden=64,64");
        CartPoleActors actors = new CartPoleActors(1);
        GreedyPolicy policy = null;
        double meanEpisodeLength = 0;

        for (int round = 0; round < 24 && meanEpisodeLength < 200; round++) {
            GreedyPolicy behaviourPolicy = policy;
            harness.train(TrainerHarness.createRecords(2500, i -> new String(actors.nextJson(behaviourPolicy), UTF_8)));
            policy = new GreedyPolicy(SnapshotCodec.decode(harness.encodeSnapshot()));
            meanEpisodeLength = CartPoleActors.computeMeanReturn(policy, 20, round);
        }

        assertThat(meanEpisodeLength)
                .as("mean episode length (about 22 steps under a random policy)")
                .isGreaterThanOrEqualTo(200);
    }
}
