package io.mcgd.tools.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.mcgd.tools.chain.MarkovChain;
import io.mcgd.tools.chain.TransitionCounts;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the statistical properties of the random-walk, least-squares and XOR scenarios. */
class ScenariosTest {
    private static List<double[]> generateRecords(Scenario scenario, int count) {
        return Stream.generate(scenario::next).limit(count).toList();
    }

    private static double computeMean(List<double[]> records, ToDoubleFunction<double[]> value) {
        return records.stream().mapToDouble(value).average().orElseThrow();
    }

    private static double computeLagOneMeanProduct(List<double[]> records, ToDoubleFunction<double[]> value) {
        return IntStream.range(1, records.size())
                .mapToDouble(t -> value.applyAsDouble(records.get(t)) * value.applyAsDouble(records.get(t - 1)))
                .average()
                .orElseThrow();
    }

    @ParameterizedTest
    @CsvSource({
        "SIMPLE, true, false", "MAX_DEGREE, true, true", "METROPOLIS, true, true",
        "NON_REVERSIBLE, false, false", "ONE_WAY_RING, false, true", "TWO_WAY_RING, true, true"
    })
    void walkHasExpectedReversibilityAndUniformity(RandomWalkType walk, boolean reversible, boolean uniform) {
        for (int seed = 0; seed < 20; seed++) {
            MarkovChain chain = walk.createChain(20, seed);
            assertThat(chain.isReversible()).isEqualTo(reversible);
            assertThat(DoubleStream.of(chain.getStationaryDistribution())
                            .allMatch(probability -> Math.abs(probability - 0.05) < 1e-12))
                    .isEqualTo(uniform);
            assertThat(walk.createChain(4, seed).size()).isEqualTo(4);
        }
    }

    @Test
    void walkMatchesMatrixAndImportanceWeightsEqualiseNodes() {
        MarkovChain chain = RandomWalkType.NON_REVERSIBLE.createChain(8, 3);
        List<double[]> records = generateRecords(new RandomWalkScenario(chain, 2, 1, 3), 200_000);
        TransitionCounts counts = new TransitionCounts();
        records.forEach(record -> counts.recordState("", Integer.toString((int) record[3])));
        double[][] observed = counts.estimateChain().chain().getTransitionMatrix();
        for (int node = 0; node < 8; node++) {
            int currentNode = node;
            assertThat(observed[node]).containsExactly(chain.getTransitionMatrix()[node], within(0.02));
            assertThat(computeMean(records, record -> record[3] == currentNode ? record[4] : 0))
                    .isCloseTo(1 / 8.0, within(0.005));
        }
    }

    @Test
    void optimalWalkWeightsMinimiseLoss() {
        RandomWalkScenario scenario = new RandomWalkScenario(RandomWalkType.SIMPLE.createChain(20, 1), 10, 1, 1);
        double[] optimalWeights = scenario.getOptimalWeights().orElseThrow();
        for (int i = 0; i < 20; i++) {
            double[] perturbed = optimalWeights.clone();
            perturbed[i / 2] += i % 2 == 0 ? 1e-5 : -1e-5;
            assertThat(scenario.computeLoss(perturbed)).isGreaterThan(scenario.computeLoss(optimalWeights));
        }
        RandomWalkScenario underdetermined = new RandomWalkScenario(RandomWalkType.SIMPLE.createChain(4, 1), 10, 1, 1);
        assertThat(underdetermined.computeLoss(
                        underdetermined.getOptimalWeights().orElseThrow()))
                .isLessThan(1e-20);
    }

    @Test
    void leastSquaresHasConfiguredAutocorrelationAndNoise() {
        Scenario scenario = new LeastSquares(3, 0.8, 2, -0.5, 1);
        double[] weights = scenario.getOptimalWeights().orElseThrow();
        ToDoubleFunction<double[]> residual = record -> record[3] - RandomVectors.dot(weights, record);
        List<double[]> records = generateRecords(scenario, 200_000);
        assertThat(computeMean(records, record -> record[1] * record[1])).isCloseTo(1, within(0.03));
        assertThat(computeLagOneMeanProduct(records, record -> record[1])).isCloseTo(0.8, within(0.03));
        assertThat(computeMean(records, record -> Math.pow(residual.applyAsDouble(record), 2)))
                .isCloseTo(4, within(0.1));
        assertThat(computeLagOneMeanProduct(records, residual)).isCloseTo(-0.5 * 4, within(0.1));
    }

    @Test
    void xorLinearGradientVanishesAtZero() {
        List<double[]> records = generateRecords(new Xor(0.5, 1), 200_000);
        assertThat(computeMean(records, record -> record[2] - 0.5)).isCloseTo(0, within(0.01));
        assertThat(computeMean(records, record -> (record[2] - 0.5) * record[0]))
                .isCloseTo(0, within(0.01));
        assertThat(computeMean(records, record -> (record[2] - 0.5) * record[1]))
                .isCloseTo(0, within(0.01));
        assertThat(computeMean(records, record -> record[0] * record[1] < 0 ? record[2] : 1 - record[2]))
                .isCloseTo(0.95, within(0.005));
    }
}
