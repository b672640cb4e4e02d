package io.mcgd.optim.ensemble;

import static io.mcgd.math.MatrixFixtures.TOLERANCE;
import static io.mcgd.math.MatrixFixtures.sampleGaussians;
import static io.mcgd.math.MatrixFixtures.sampleInput;
import static io.mcgd.state.CheckpointAssertions.assertResumesIdentically;
import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.math.SparseVector;
import io.mcgd.math.WeightStore;
import io.mcgd.optim.DiagonalPreconditioner;
import io.mcgd.optim.NewtonPreconditioner;
import org.junit.jupiter.api.Test;

/** Tests the batched step against closed forms, for a preconditioner whose inverse Hessian is diag(1/2, 1/4). */
class NewtonMiniBatchTest {
    private final NewtonPreconditioner newton = createPreconditioner();
    private final NewtonMiniBatch batch = new NewtonMiniBatch(2);
    private final WeightStore weights = WeightStore.create(2, 3);

    private static NewtonPreconditioner createPreconditioner() {
        DiagonalPreconditioner diagonal = new DiagonalPreconditioner();
        diagonal.grow(2);
        diagonal.computeDirection(SparseVector.of(1, Math.sqrt(3)), 1);
        NewtonPreconditioner preconditioner = new NewtonPreconditioner(NewtonPreconditioner.NO_INTERCEPT);
        preconditioner.grow(2);
        preconditioner.initializeFromPrior(diagonal, 100);
        return preconditioner;
    }

    @Test
    void singleSampleTakesImplicitNewtonStep() {
        batch.add(SparseVector.of(2, 4), new double[] {99, 2, -6}, 1, 0.5, 1.5);
        batch.flush(newton, weights, 1);

        // The Newton direction is (1, 1) and the leverage is 6, so the divisor is 1 + 1.5 * 6.
        assertThat(weights.toArray()).containsExactly(new double[] {0, -0.1, 0.3, 0, -0.1, 0.3}, TOLERANCE);
    }

    @Test
    void everyFullBatchTakesOneStepDampedByTheLeverageSum() {
        for (int batchCount = 1; batchCount <= 2; batchCount++) {
            for (int n = 1; n <= 64; n++) {
                assertThat(batch.add(SparseVector.of(2, 4), new double[] {1, 0}, 0, 1, 1 / 64.0))
                        .isEqualTo(n == 64);
            }
            batch.flush(newton, weights, 0);
            batch.flush(newton, weights, 0);

            double expected = -batchCount * 64 / (1 + 64 * 6.0);
            assertThat(weights.toArray()).containsExactly(new double[] {expected, 0, 0, expected, 0, 0}, TOLERANCE);
        }
    }

    @Test
    void resumesIdentically() {
        assertResumesIdentically(() -> new NewtonMiniBatch(2), 70, (subject, random, step) -> {
            if (step == 10) {
                subject.addOutput();
            }
            WeightStore update = WeightStore.create(2, 3);
            if (subject.add(sampleInput(random, 2, 2), sampleGaussians(random, 3), 0, 1, 1)) {
                subject.flush(newton, update, 0);
            }
            return update.toArray();
        });
    }
}
