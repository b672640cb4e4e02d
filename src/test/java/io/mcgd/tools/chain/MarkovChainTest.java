package io.mcgd.tools.chain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Random;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Tests the chain analysis on random and numerically difficult chains. */
class MarkovChainTest {
    private static MarkovChain createWeightedChain(int size, ToDoubleBiFunction<Integer, Integer> weight) {
        double[][] weights = IntStream.range(0, size)
                .mapToObj(i -> IntStream.range(0, size)
                        .mapToDouble(j -> weight.applyAsDouble(i, j))
                        .toArray())
                .toArray(double[][]::new);
        return MarkovChain.ofWeights(MarkovChain.createIndexNames(size), weights);
    }

    @Test
    void randomChainsSatisfyLemmaAndHaveExactMixingTime() {
        Random random = new Random(1);
        for (int trial = 0; trial < 100; trial++) {
            MarkovChain chain =
                    createWeightedChain(2 + random.nextInt(40), (i, j) -> Math.pow(random.nextDouble(), 20));
            MixingTimeCalculator calculator = new MixingTimeCalculator(chain);
            MixingLemma lemma = MixingLemma.of(chain);
            long mixingTime = calculator.computeMixingTime(1e-6).orElseThrow();
            assertThat(calculator.computeDistance(mixingTime).totalVariation()).isLessThanOrEqualTo(1e-6);
            assertThat(
                            mixingTime == 1
                                    ? 1
                                    : calculator.computeDistance(mixingTime - 1).totalVariation())
                    .isGreaterThan(1e-6);
            assertThat(calculator.computeDistance(mixingTime).deviation())
                    .isLessThan(lemma.computeBound(mixingTime).orElseThrow());
            assertThat(Math.pow(lemma.spectrum().lambda2(), (double) mixingTime))
                    .isLessThan(2e-6);
        }
    }

    @Test
    void oneWayRingHasOrthogonalComplexEigenvectors() {
        MixingLemma lemma =
                MixingLemma.of(createWeightedChain(60, (i, j) -> j == (i + 1) % 60 ? 4 : i.equals(j) ? 1 : 0));
        assertThat(lemma.spectrum().lambda2())
                .isCloseTo(Math.sqrt(0.68 + 0.32 * Math.cos(Math.PI / 30)), within(1e-12));
        assertThat(lemma.computeConstant()).hasValueCloseTo(Math.sqrt(59) * 60, within(1e-8));
    }

    @Test
    void repeatedEigenvalueIsNotTreatedAsDefective() {
        MixingLemma lemma = MixingLemma.of(createWeightedChain(90, (i, j) -> j % 3 == (i + 1) % 3 ? 8 : 1));
        assertThat(lemma.spectrum().lambda2()).isCloseTo(0.7, within(1e-12));
        assertThat(lemma.computeConstant()).hasValueCloseTo(Math.sqrt(89) * 90, within(0.1));
    }

    @Test
    void nearlyDecomposableChainRetainsPrecision() {
        MarkovChain chain = new MarkovChain(new double[][] {{1 - 1e-13, 1e-13}, {3e-13, 1 - 3e-13}});
        assertThat(chain.getStationaryDistribution()).containsExactly(new double[] {0.75, 0.25}, within(1e-14));
        assertThat((double)
                        new MixingTimeCalculator(chain).computeMixingTime(0.01).orElseThrow())
                .isCloseTo(Math.log(75) / 4e-13, withinPercentage(1e-6));
        assertThat(new MixingTimeCalculator(new MarkovChain(new double[][] {{1, 1e-30}, {1e-30, 1}}))
                        .computeMixingTime(0.01))
                .isEmpty();
    }

    @Test
    void detectsReversibilityDespiteProbabilityUnderflow() {
        MarkovChain chain =
                createWeightedChain(200, (i, j) -> j == Math.min(i + 1, 199) ? 999 : j == Math.max(i - 1, 0) ? 1 : 0);
        assertThat(chain.isReversible()).isTrue();
        assertThat(chain.getStationaryDistribution()[199]).isCloseTo(1 - 1 / 999.0, within(1e-12));
        assertThat(Spectrum.of(chain).lambda2())
                .isCloseTo(2 * Math.sqrt(0.000999) * Math.cos(Math.PI / 200), within(1e-12));
    }

    @Test
    void singleStateChainHasZeroMixingTime() {
        MarkovChain chain = new MarkovChain(new double[][] {{1}});
        assertThat(new MixingTimeCalculator(chain).computeMixingTime(0.01)).hasValue(0);
        assertThat(MixingLemma.of(chain).computeLag(5)).hasValue(0);
    }
}
