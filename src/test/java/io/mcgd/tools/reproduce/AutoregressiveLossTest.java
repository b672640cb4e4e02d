package io.mcgd.tools.reproduce;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.mcgd.objective.BinaryLoss;
import io.mcgd.tools.sim.Autoregressive;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the exact expected loss on the autoregressive process. */
class AutoregressiveLossTest {
    @ParameterizedTest
    @CsvSource({"LOGISTIC, 0.562708", "SIGMOID_SQUARED, 0.090888"})
    void matchesKnownMinimumAndMonteCarloEstimate(BinaryLoss loss, double expectedMinLoss) {
        assertThat(AutoregressiveLoss.computeMinLoss(loss)).isCloseTo(expectedMinLoss, within(1e-6));
        Autoregressive process = new Autoregressive(1);
        AutoregressiveLoss exactLoss = new AutoregressiveLoss(process, loss);
        assertThat(exactLoss.computeExcessLoss(new double[50]))
                .isCloseTo(loss.value(0, 1) - expectedMinLoss, within(1e-6));

        double[] weights = process.getNormal();
        Arrays.setAll(weights, i -> 3 * weights[i] + (i % 2 == 0 ? 0.2 : -0.1));
        double monteCarloLoss = Stream.generate(process::next)
                .limit(300_000)
                .mapToDouble(record -> loss.value(
                        IntStream.range(0, 50)
                                .mapToDouble(i -> weights[i] * record[i])
                                .sum(),
                        record[50]))
                .average()
                .orElseThrow();
        assertThat(exactLoss.computeExcessLoss(weights) + expectedMinLoss)
                .isCloseTo(monteCarloLoss, withinPercentage(0.7));
    }
}
