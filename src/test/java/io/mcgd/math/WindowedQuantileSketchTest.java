package io.mcgd.math;

import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.state.StateSerializer;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WindowedQuantileSketchTest {
    private static final int WINDOW_SIZE = 1 << 18;

    private final Random random = new Random(1);
    private final WindowedQuantileSketch sketch = new WindowedQuantileSketch(WINDOW_SIZE);

    private void addGaussians(int count, double mean, double deviation) {
        for (int i = 0; i < count; i++) {
            sketch.add(random.nextGaussian(mean, deviation));
        }
    }

    @Test
    void gaussianValuesAreUnchanged() {
        addGaussians(20, 1e6, 1);
        for (int i = 0; i < 100_000; i++) {
            double value = random.nextGaussian(1e6, 1);
            assertThat(sketch.addAndWinsorize(value)).isEqualTo(value);
        }
        assertThat(sketch.getHighQuantile() - 1e6).isBetween(3.0, 5.0);
        assertThat(sketch.getLowQuantile() - 1e6).isBetween(-5.0, -3.0);
    }

    @Test
    void shortBurstIsBounded() {
        addGaussians(5000, 0, 1);
        for (int i = 0; i < 32; i++) {
            assertThat(sketch.addAndWinsorize(1e100)).isLessThan(40);
        }
        assertThat(sketch.addAndWinsorize(-1e100)).isGreaterThan(-40);
    }

    @Test
    void outlierAmongFirstValuesIsForgotten() {
        assertThat(sketch.addAndWinsorize(1e9)).isEqualTo(1e9);
        addGaussians(3, 0, 1);
        assertThat(sketch.getHighQuantile()).isLessThan(4);
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 1000, 20_000})
    void rareValueCountsInFullFromItsThirdOccurrence(int period) {
        for (int i = 1; i <= 4 * WINDOW_SIZE; i++) {
            double value = i % period == 0 ? 1e6 : 0;
            double winsorized = sketch.addAndWinsorize(value);
            if (value > 0) {
                assertThat(winsorized).as("value %d", i).isEqualTo(i < 3 * period ? 0 : value);
            }
        }
    }

    @Test
    void permanentChangeIsAccepted() {
        addGaussians(50_000, 0, 1);
        addGaussians(65, 1000, 1);
        assertThat(sketch.winsorize(1000)).isEqualTo(1000);
    }

    @Test
    void incidentIsForgottenAfterAFewTimesItsLength() {
        for (int trial = 0; trial < 200; trial++) {
            int length = 50 << random.nextInt(8);
            sketch.clear();
            addGaussians(random.nextInt(30_000), 0, 1);
            addGaussians(length, 0, 1000);
            addGaussians(8 * length, 0, 1);
            assertThat(sketch.getRange())
                    .as("trial %d, length %d", trial, length)
                    .isLessThan(10);
        }
    }

    @Test
    void valuesLeaveTheWindow() {
        addGaussians(2 * WINDOW_SIZE, 0, 1000);
        addGaussians(WINDOW_SIZE, 0, 1);
        assertThat(sketch.getRange()).isLessThan(12);
        assertThat(sketch.getCount()).isBetween(WINDOW_SIZE, 2 * WINDOW_SIZE);
    }

    @Test
    void restoredSketchContinuesIdentically() {
        addGaussians(1234, 0, 1);
        WindowedQuantileSketch restored = new WindowedQuantileSketch(WINDOW_SIZE);
        StateSerializer.load(StateSerializer.save(sketch), restored);
        for (int i = 0; i < 5000; i++) {
            double value = 1 / random.nextGaussian();
            assertThat(restored.addAndWinsorize(value)).isEqualTo(sketch.addAndWinsorize(value));
        }
    }
}
