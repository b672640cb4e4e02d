package io.mcgd.tools.chain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import java.util.OptionalDouble;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the chain analysis against the reference values in golden.json. */
class GoldenChainsTest {
    private static JSONObject readGoldenFile() {
        return JSON.parseObject(GoldenChainsTest.class.getResource("/golden.json"));
    }

    private static JSONObject readGoldenChain(String chainName) {
        return readGoldenFile().getJSONObject("chains").getJSONObject(chainName);
    }

    private static MarkovChain createChain(JSONObject golden) {
        return new MarkovChain(golden.getObject("P", double[][].class));
    }

    @ParameterizedTest
    @ValueSource(strings = {"reversible", "nonReversible", "defective"})
    void stationaryDistributionAndMixingMatchGoldenValues(String name) {
        JSONObject golden = readGoldenChain(name);
        MarkovChain chain = createChain(golden);
        assertThat(chain.getStationaryDistribution())
                .containsExactly(golden.getObject("stationary", double[].class), within(1e-12));
        assertThat(chain.isReversible()).isEqualTo(golden.getBoolean("reversible"));
        assertThat(chain.computeAutocorrelationTime(new double[] {0, 1, 2}))
                .isCloseTo(golden.getDouble("tauOfStateIndex"), within(1e-12));
        MixingTimeCalculator calculator = new MixingTimeCalculator(chain);
        JSONObject mixingTimes = golden.getJSONObject("mixingTime");
        assertThat(mixingTimes.keySet())
                .allSatisfy(epsilon -> assertThat(calculator.computeMixingTime(Double.parseDouble(epsilon)))
                        .hasValue(mixingTimes.getLong(epsilon)));
        assertThat(golden.getJSONObject("tvDistance").keySet()).allSatisfy(k -> {
            MixingTimeCalculator.Distance distance = calculator.computeDistance(Long.parseLong(k));
            assertThat(distance.totalVariation())
                    .isCloseTo(golden.getJSONObject("tvDistance").getDouble(k), within(1e-12));
            assertThat(distance.deviation())
                    .isCloseTo(golden.getJSONObject("maxDeviation").getDouble(k), within(1e-12));
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"reversible", "nonReversible"})
    void diagonalisableChainLemmaMatchesGoldenValues(String name) {
        JSONObject golden = readGoldenChain(name);
        MixingLemma lemma = MixingLemma.of(createChain(golden));
        assertThat(lemma.spectrum().lambda2()).isCloseTo(golden.getDouble("absLambda2"), within(1e-12));
        assertThat(lemma.computeRate()).isCloseTo(golden.getDouble("lambdaP"), within(1e-12));
        assertThat(lemma.computeSlowdownFactor()).isCloseTo(golden.getDouble("psi"), within(1e-12));
        assertThat(lemma.computeConstant())
                .hasValueCloseTo(golden.getJSONObject("lemma1").getDouble("C_P"), within(1e-12));
        JSONObject lags = golden.getJSONObject("lag");
        assertThat(lags.keySet())
                .allSatisfy(k -> assertThat(lemma.computeLag(Long.parseLong(k)))
                        .hasValue(lags.getJSONObject(k).getLong("corrected")));
    }

    @Test
    void defectiveChainHasStartStepButNoConstant() {
        JSONObject golden = readGoldenChain("defective");
        MixingLemma lemma = MixingLemma.of(createChain(golden));
        assertThat(lemma.spectrum().lambda2()).isCloseTo(golden.getDouble("absLambda2"), within(1e-6));
        assertThat(lemma.computeConstant()).isEmpty();
        assertThat(lemma.computeMaxStartStep())
                .isEqualTo(golden.getJSONObject("lemma1").getDouble("K_P_corrected"));
    }

    @Test
    void boundFailsAtPublishedStartStepAndHoldsAtCorrectedStep() {
        JSONObject golden = readGoldenFile().getJSONObject("lemma1Counterexample");
        int size = golden.getIntValue("M");
        double selfLoopProbability = golden.getDouble("a");
        double[][] rows = new double[size][size];
        for (int i = 0; i < size; i++) {
            rows[i][i] += selfLoopProbability;
            rows[i][Math.min(i + 1, size - 1)] += (1 - selfLoopProbability) * golden.getDouble("p");
            rows[i][0] += (1 - selfLoopProbability) * (1 - golden.getDouble("p"));
        }
        MixingTimeCalculator calculator = new MixingTimeCalculator(new MarkovChain(rows));
        assertThat(calculator.computeDistance(golden.getLong("K_P_printed")).deviation())
                .isCloseTo(golden.getDouble("trueDeviationAtPrintedK"), within(1e-12))
                .isGreaterThan(golden.getDouble("boundAtPrintedK"));
        MixingLemma exact = new MixingLemma(size, new Spectrum(selfLoopProbability, OptionalDouble.empty()));
        assertThat(exact.computeMaxStartStep()).isEqualTo(golden.getDouble("K_P_corrected"));
        assertThat(calculator
                        .computeDistance((long) exact.computeMaxStartStep())
                        .deviation())
                .isLessThan(1e-14);
    }
}
