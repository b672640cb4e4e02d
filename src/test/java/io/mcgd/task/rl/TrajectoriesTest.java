package io.mcgd.task.rl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.alibaba.fastjson2.JSONObject;
import io.mcgd.base.InputException;
import io.mcgd.data.Rejection;
import io.mcgd.evaluation.EpisodeStatistics;
import io.mcgd.train.TrainerCheckpoints;
import io.mcgd.train.TrainerHarness;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests how records are assembled into transitions: episodes, keys, gaps, invalid input and restarts. */
class TrajectoriesTest {
    static Stream<String> provideAlgorithmOptions() {
        return Stream.of("", "lambda=0.9", "lambda=0.9 replay=0", "hidden=8", "lambda=0.9 step=0.3 decay=0");
    }

    private static TrainerHarness createValueHarness(String options) {
        return TdLearningTest.createHarness("task=value " + options);
    }

    /** Trains on {@code records}, which use single quotes in place of double quotes. */
    private static TrainerHarness trainOnRecords(TrainerHarness harness, String... records) {
        return harness.train(
                Stream.of(records).map(record -> record.replace('\'', '"')).toList());
    }

    private static double predictValue(TrainerHarness harness, String state) {
        return harness.predict(TrainerHarness.createRecord("obs", state));
    }

    @ParameterizedTest
    @MethodSource("provideAlgorithmOptions")
    void truncationBootstrapsAndTerminationDoesNot(String options) {
        ToDoubleFunction<String> valueWithEndFlag = flag -> predictValue(
                createValueHarness(options)
                        .train(TrainerHarness.createRecords(
                                5000,
                                i -> TrainerHarness.createRecord(
                                        "obs", "a", "reward", 1, "next_obs", "a", flag, i % 5 == 4))),
                "a");

        assertThat(valueWithEndFlag.applyAsDouble("truncated")).isCloseTo(10, within(0.1));
        assertThat(valueWithEndFlag.applyAsDouble("terminated")).isLessThan(3.9);
    }

    @ParameterizedTest
    @MethodSource("provideAlgorithmOptions")
    void supportsInterleavedActorsWithOrWithoutNextObs(String options) {
        Random random = new Random(1);
        for (IntPredicate isActorA :
                List.<IntPredicate>of(i -> i % 2 == 0, i -> random.nextBoolean(), i -> i / 50 % 3 == 0)) {
            for (String nextField : List.of("next_obs", "unused")) {
                TrainerHarness harness = createValueHarness(options).train(TrainerHarness.createRecords(6000, i -> {
                    String actor = isActorA.test(i) ? "a" : "b";
                    return TrainerHarness.createRecord(
                            "env", actor, "obs", actor, "reward", actor.equals("a") ? 1 : 0, nextField, actor);
                }));

                assertThat(predictValue(harness, "a")).isCloseTo(10, within(0.2));
                assertThat(predictValue(harness, "b")).isCloseTo(0, within(0.2));
                assertThat(harness.trainer.getStatistics().episodes().cutTraceCount())
                        .isZero();
            }
        }
    }

    /**
     * With lambda 1, discount 1 and step size 1, the last reward propagates to the first state unless the trace was
     * cut.
     */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'next_obs':'b' | {'env':2,'obs':'c','reward':0} | ''     | 0
            'next_obs':'b' | {'env':2,'reward':'much'}      | ''     | 0
            'next_obs':'b' | {'env':2,'obs':                | ''     | 0
            't':4          | {'env':2,'obs':                | 't':5, | 0
            'x':0          | {'env':2,'reward':'much'}      | ''     | 0
            'next_obs':'c' | {'env':2,'obs':'c','reward':0} | ''     | 1
            't':4          | {'env':2,'obs':'c','reward':0} | 't':6, | 1
            'next_obs':'b' | {'reward':'much','env':1}      | ''     | 1
            'next_obs':'b' | {'env':1,'reward':1}           | ''     | 1
            'x':0          | {'env':1,'obs':                | ''     | 1
            """)
    void gapOrRejectedTransitionCutsTraceOfItsKey(
            String firstFields, String middleRecord, String lastFields, int expectedCutCount) {
        TrainerHarness harness = trainOnRecords(
                createValueHarness("discount=1 lambda=1 step=1 decay=0 no-intercept=true"),
                "{'env':1,'obs':'a','reward':0," + firstFields + "}",
                middleRecord,
                "{'env':1," + lastFields.replace("''", "") + "'obs':'b','reward':7,'terminated':true}",
                "{'env':3,'obs':'a','reward':0,'terminated':true}");

        assertThat(harness.trainer.getStatistics().episodes().cutTraceCount()).isEqualTo(expectedCutCount);
        assertThat(harness.livePredictions.get(harness.livePredictions.size() - 1))
                .containsExactly(expectedCutCount == 0 ? 7 : 0);
    }

    @Test
    void truncationWithoutNextObsDoesNotBootstrapFromNextEpisode() {
        TrainerHarness harness = trainOnRecords(
                createValueHarness(""),
                "{'obs':0,'reward':1,'truncated':true}",
                "{'obs':1,'reward':100,'terminated':true}",
                "{'obs':2,'reward':1}",
                "{'obs':1,'truncated':true}",
                "{'obs':0,'reward':2,'terminated':true}");

        assertThat(predictValue(harness, "0")).isEqualTo(2);
        assertThat(predictValue(harness, "2")).isEqualTo(91);
        assertThat(harness.trainer.getStatistics().unlabelledCount()).isEqualTo(2);
        assertThat(harness.trainer.getStatistics().getReadCount()).isEqualTo(5);
    }

    @Test
    void meanReturnAndLengthExcludeInterruptedEpisodes() {
        TrainerHarness harness = trainOnRecords(
                createValueHarness("discount=0"),
                "{'env':1,'t':0,'obs':0,'reward':1,'next_obs':1}",
                "{'env':2,'t':7,'obs':2,'reward':50,'terminated':true}",
                "{'env':1,'t':1,'obs':1,'reward':2,'next_obs':0,'truncated':true}",
                "{'env':1,'t':0,'obs':0,'reward':1,'next_obs':1}",
                "{'env':1,'t':2,'obs':1,'reward':2,'terminated':true}",
                "{'env':2,'t':0,'obs':3,'reward':5,'terminated':true}");

        assertThat(harness.trainer.getStatistics().episodes())
                .usingRecursiveComparison()
                .withEqualsForType((a, b) -> Math.abs(a - b) < 1e-9, Double.class)
                .isEqualTo(new EpisodeStatistics(4, 1, 4, 1.5, 0.5, Math.sqrt((1 + 2500 + 4 + 25) / 6.0)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            task=control           | 'obs':1                                  | needs an action from 0 to 999
            task=control actions=2 | 'obs':1,'action':2                       | needs an action from 0 to 1
            task=control           | 'obs':1,'action':1e12                    | needs an action from 0 to 999
            task=control           | 'obs':1,'action':0.5                     | not a non-negative integer
            task=control           | 'obs':1,'action':[1]                     | holds an object or an array
            task=value             | 'state':1                                | has no obs
            task=value             | 'obs':1,'terminated':'soon'              | not true or false
            task=value             | 'obs':1,'done':true                      | set terminated, or truncated
            task=value             | 'obs':1,'target_prob':1                  | needs an action_prob
            task=value             | 'obs':1,'target_prob':-1,'action_prob':1 | not a probability
            task=value             | 'obs':1,'next_obs':[0.5]                 | must be discrete states
            task=value             | 'obs':0.5                                | put a continuous value in an array
            task=value             | 'obs':1,'next_obs':1.5                   | next_obs holds '1.5'
            task=value             | 'obs':[1],'next_obs':[1e999]             | is infinite
            task=value tiles=1,1   | 'obs':[1,null]                           | of 2 numbers, not 1
            """)
    void invalidTransitionIsRejectedWithCause(String options, String fields, String expectedCause) {
        TrainerHarness harness = trainOnRecords(TdLearningTest.createHarness(options), "{'reward':1," + fields + "}");

        assertThat(harness.rejections)
                .singleElement()
                .extracting(Rejection::cause)
                .asString()
                .contains(expectedCause);
        assertThat(harness.trainer.buildServedModel()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            task=regression                         | --discount needs --task value or control
            task=value discount=1.5                 | --discount must be from 0 to 1
            task=value lambda=NaN                   | --lambda must be from 0 to 1
            task=value lags=2                       | are not supported with --task value
            task=value loss=huber                   | needs --loss squared
            task=value actions=2                    | --actions needs --task control
            task=value tiles=0                      | --tiles must be finite and above 0
            task=control format=vw                  | needs JSON, CSV or Avro
            task=control lambda=0.5 replay=0        | --lambda needs --replay
            task=control lambda=0.5 optimizer=mcgd  | --lambda needs --replay
            """)
    void invalidOptionsAreRejectedByName(String options, String expectedMessage) {
        assertThatThrownBy(() -> TdLearningTest.createHarness(options))
                .isInstanceOf(InputException.class)
                .hasMessageContaining(expectedMessage);
    }

    @ParameterizedTest
    @CsvSource({"%d.0, %d.0", "%d, %d.0", "%de0, %d"})
    void integerStateIsIndependentOfNumberFormat(String observationFormat, String nextObservationFormat) {
        String recordTemplate =
                "{\"obs\":" + observationFormat + ",\"reward\":%d,\"next_obs\":" + nextObservationFormat + "}";

        TrainerHarness harness = createValueHarness("discount=0.5")
                .train(TrainerHarness.createRecords(
                        300, i -> recordTemplate.formatted(i % 3 - 1, i % 3 == 1 ? 7 : 0, (i + 1) % 3 - 1)));

        assertThat(TdLearningTest.predictStates(harness, harness.buildServedModel(), 3, state -> state - 1.0))
                .containsExactly(new double[] {4, 8, 2}, within(1e-9));
        assertThat(harness.buildServedModel().features().getFeatureIndex().getNames())
                .containsExactly("?intercept", "obs=-1", "obs=0", "obs=1");
    }

    @Test
    void tileCodingTreatsScalarObservationAsContinuous() {
        TrainerHarness harness = trainOnRecords(
                createValueHarness("tiles=1"),
                "{'obs':0,'reward':1,'next_obs':0.5}",
                "{'obs':0.5,'reward':1,'next_obs':3.0}");

        assertThat(harness.rejections).isEmpty();
        assertThat(harness.buildServedModel().features().getFeatureIndex().getNames())
                .contains("obs")
                .doesNotContain("obs=0", "obs=3");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            ""        | 0         | 1         | 1
            ""        | 'a'       | 'b'       | 1
            ""        | 1         | 1.0       | 0
            ""        | 1         | null      | 0
            ""        | {'id':1}  | {'id':1}  | 0
            key=actor | 0         | 1         | 0
            """)
    void unkeyedTransitionDoesNotBootstrapFromOtherEnv(
            String options, String firstEnv, String secondEnv, int expectedRejectionCount) {
        TrainerHarness harness = trainOnRecords(
                new TrainerHarness("task=value label=reward " + options),
                "{'env':" + firstEnv + ",'obs':0,'reward':1}");
        harness.trainer = TrainerCheckpoints.restore(harness.config, TrainerCheckpoints.save(harness.trainer));
        trainOnRecords(harness, "{'env':" + secondEnv + ",'obs':1,'reward':0}");

        assertThat(harness.rejections)
                .hasSize(expectedRejectionCount)
                .allMatch(it -> it.cause().contains("give --key env"));
        assertThat(predictValue(harness, "0")).isEqualTo(1 - expectedRejectionCount);
    }

    @Test
    void featuresComeOnlyFromObservation() {
        TrainerHarness harness = trainOnRecords(
                createValueHarness("ignore=obs.noise"),
                "{'env':1,'episode':3,'action':[0.2],'obs':{'x':1.5,'noise':2,'on':'ice'},'reward':1,"
                        + "'next_obs':{'x':2,'noise':3,'on':'sand'}}");

        assertThat(harness.trainer
                        .getModel()
                        .getFeatureScaler()
                        .getFeatureSpace()
                        .getFeatureIndex()
                        .getNames())
                .containsExactly("?intercept", "obs.x", "obs.on=ice", "obs.on=sand");
    }

    @ParameterizedTest
    @CsvSource({
        "task=value, false",
        "task=control, false",
        "task=value lambda=0.9, false",
        "task=value tiles=2, true",
        "task=value hidden=4, true",
        "task=value lambda=0.9 radius=3, true",
        "task=control, true",
        "'task=control hidden=6,4', true",
        "task=control hidden=4 step=0.01, false"
    })
    void restartMidEpisodePreservesModel(String options, boolean useVectors) {
        List<String> records = new ArrayList<>();
        for (RandomMdp.LoggedTransition transition : new RandomMdp(12, 0.9, 1, 1).generateLog(1500, 1)) {
            JSONObject json = transition.toJson();
            for (String field : useVectors ? List.of("obs", "next_obs") : List.<String>of()) {
                json.put(field, new double[] {json.getIntValue(field), json.getIntValue(field) % 3});
            }
            json.remove(transition.key() % 2 == 0 ? "next_obs" : "t");
            if (records.size() > 700) {
                json.fluentPut("action_prob", 0.5).put("target_prob", 0.3 * (1 + transition.action()));
            }
            records.add(records.size() % 97 == 96 ? "{" : json.toString());
        }
        TrainerHarness uninterrupted = TdLearningTest.createHarness("memory=300 horizon=100 " + options)
                .train(records);

        TrainerHarness restarted = TdLearningTest.createHarness("memory=300 horizon=100 " + options);
        for (int from = 0, to = 1; from < records.size(); from = to, to = Math.min(records.size(), to + 1 + to / 8)) {
            restarted.train(records.subList(from, to));
            restarted.trainer =
                    TrainerCheckpoints.restore(restarted.config, TrainerCheckpoints.save(restarted.trainer));
        }

        assertThat(restarted.encodeSnapshot()).isEqualTo(uninterrupted.encodeSnapshot());
        assertThat(restarted.servedPredictions).usingRecursiveComparison().isEqualTo(uninterrupted.servedPredictions);
        assertThat(restarted.trainer.getStatistics()).isEqualTo(uninterrupted.trainer.getStatistics());
        assertThat(uninterrupted.trainer.getStatistics().episodes().cutTraceCount())
                .isPositive();
    }

    @Test
    void stateSizeIsBoundedInKeyAndStepCount() {
        TrainerHarness harness = createValueHarness("memory=100 max-keys=50");
        IntFunction<String> recordFactory =
                i -> TrainerHarness.createRecord("env", i / 3, "obs", new double[] {i % 7}, "reward", 1);
        int initialSize = TrainerCheckpoints.save(
                        harness.train(TrainerHarness.createRecords(3000, recordFactory)).trainer)
                .length;

        assertThat(TrainerCheckpoints.save(harness.train(TrainerHarness.createRecords(30_000, recordFactory)).trainer))
                .hasSizeLessThan(initialSize * 3 / 2);
        assertThat(harness.trainer.getStatistics().evictedKeyCount()).isGreaterThan(10_000);
    }
}
