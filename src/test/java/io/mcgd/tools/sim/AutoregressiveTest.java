package io.mcgd.tools.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** Tests the dynamics, label noise and JSON encoding of the autoregressive scenario. */
class AutoregressiveTest {
    private static final int SAMPLE_COUNT = 40_000;

    @Test
    void eachFeatureIsDampedLagOfPreviousFeature() {
        Autoregressive process = new Autoregressive(3);
        double[] deviations = process.computeStandardDeviations();
        double[] previous = process.next();
        assertThat(Arrays.copyOfRange(previous, 1, 50)).containsOnly(0);
        for (int step = 0; step < 100; step++) {
            double[] current = process.next();
            for (int i = 1; i < 50; i++) {
                double damping = deviations[i] / deviations[i - 1];
                assertThat(damping).isBetween(0.8, 0.99);
                assertThat(current[i]).isCloseTo(damping * previous[i - 1], within(1e-6));
            }
            previous = current;
        }
        process.restart();
        assertThat(Arrays.copyOfRange(process.next(), 1, 50)).containsOnly(0);
    }

    @Test
    void noiseHasUnitVarianceAndFlipRateIsTwentyPercent() {
        Autoregressive process = new Autoregressive(4);
        double[] normal = process.getNormal();
        double sumOfSquares = 0;
        double flipCount = 0;
        for (int step = 0; step < SAMPLE_COUNT; step++) {
            double[] record = process.next();
            sumOfSquares += record[0] * record[0];
            flipCount += (RandomVectors.dot(normal, record) > 0) == (record[50] == 1) ? 0 : 1;
        }
        assertThat(sumOfSquares / SAMPLE_COUNT).isCloseTo(1, within(0.03));
        assertThat(flipCount / SAMPLE_COUNT).isCloseTo(0.2, within(0.01));
    }

    @Test
    void jsonValuesEqualArrayValues() {
        Scenario jsonScenario = new Autoregressive(5);
        Scenario arrayScenario = new Autoregressive(5);
        for (int step = 0; step < 200; step++) {
            JSONObject record = JSON.parseObject(jsonScenario.nextJson());
            assertThat(record.keySet()).containsExactlyElementsOf(jsonScenario.getFieldNames());
            assertThat(record.values().stream()
                            .mapToDouble(it -> Double.parseDouble(it.toString()))
                            .toArray())
                    .containsExactly(arrayScenario.next());
        }
    }
}
