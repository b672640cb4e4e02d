package io.mcgd.math;

import static io.mcgd.math.MatrixFixtures.TOLERANCE;
import static io.mcgd.math.MatrixFixtures.captureOutput;
import static io.mcgd.math.MatrixFixtures.computeProduct;
import static io.mcgd.math.MatrixFixtures.sampleGaussians;
import static io.mcgd.math.MatrixFixtures.sampleInput;
import static io.mcgd.math.MatrixFixtures.sampleMatrix;
import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.state.StateSerializer;
import io.mcgd.state.StoredState;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the copy-on-write view against an eager copy. */
class CopyOnWriteMatrixTest {
    private static final int ROW_COUNT = 12;

    private final Random random = new Random(1);
    private final WeightStore live = sampleMatrix(random, ROW_COUNT, 2);
    private CopyOnWriteMatrix frozen = createView();

    private CopyOnWriteMatrix createView() {
        return new CopyOnWriteMatrix(WeightStore.create(0, 2), CopyOnWriteMatrix.RowSource.of(live));
    }

    @ParameterizedTest
    @CsvSource({"0, false", "2, false", "20, false", "2, true"})
    void productsEqualThoseOfCopyAtLastFreeze(int eagerRowCount, boolean restoresAfterEachStep) {
        for (int freezeCount = 0; freezeCount < 5; freezeCount++) {
            frozen.freeze(ROW_COUNT, eagerRowCount);
            WeightStore expected = live.copy();
            for (int step = 0; step < 5; step++) {
                SparseVector x = sampleInput(random, 1 + random.nextInt(ROW_COUNT), ROW_COUNT);
                assertThat(captureOutput(frozen::multiply, x, 2))
                        .containsExactly(computeProduct(expected, x), TOLERANCE);
                live.addOuterProduct(x, sampleGaussians(random, 2));
                if (restoresAfterEachStep) {
                    StoredState state = StateSerializer.save(frozen::serialize);
                    frozen = createView();
                    StateSerializer.load(state, frozen::serialize);
                }
            }
        }
    }

    @Test
    void onlyEagerAndAccessedRowsAreCopied() {
        frozen.freeze(ROW_COUNT, 2);

        assertThat(frozen.get(7, 1)).isEqualTo(live.get(7, 1));
        assertThat(IntStream.range(0, ROW_COUNT).filter(frozen::isCopied)).containsExactly(0, 1, 7);
    }

    @Test
    void rowsAndColumnsAddedAfterFreezeReadAsZero() {
        frozen.freeze(4, 0);
        frozen.copyAllRows();
        double expected = live.get(3, 1);
        live.clear();
        live.set(4, 1, 5);
        frozen.appendColumnPerGroup(1);

        assertThat(new double[] {frozen.get(3, 1), frozen.get(3, 2), frozen.get(4, 1)})
                .containsExactly(expected, 0, 0);
    }
}
