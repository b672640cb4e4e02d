package io.mcgd.diagnostics;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.mcgd.data.Batch;
import io.mcgd.data.HashedName;
import io.mcgd.data.Sample;
import io.mcgd.diagnostics.gradient.GradientSample;
import io.mcgd.diagnostics.gradient.LearnerView;
import io.mcgd.math.SparseVector;
import io.mcgd.math.WeightStore;
import io.mcgd.model.Mlp;
import io.mcgd.objective.RegressionLosses;
import io.mcgd.snapshot.TrainingStatus;
import io.mcgd.task.TrainingListener;
import io.mcgd.train.Trainer;
import io.mcgd.train.TrainerHarness;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Prints the CPU time per sample of the diagnostics alone and of the trainer that includes them. Excluded from the
 * default test run.
 */
class DiagnosticsCost {
    private static final int FEATURE_COUNT = 50;
    private static final int SAMPLE_COUNT = 4_000_000;
    private static final int DISTINCT_ROW_COUNT = 4096;

    private static double measureNanosPerSample(Runnable task) {
        ThreadMXBean threadBean = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long startNanos = threadBean.getCurrentThreadCpuTime();
        task.run();
        return (double) (threadBean.getCurrentThreadCpuTime() - startNanos) / SAMPLE_COUNT;
    }

    @Test
    void printCostPerSample() {
        Random random = new Random(1);
        SparseVector[] rows = Stream.generate(() ->
                        SparseVector.of(random.doubles(FEATURE_COUNT + 1, -1, 1).toArray()))
                .limit(DISTINCT_ROW_COUNT)
                .toArray(SparseVector[]::new);
        double[] labels = random.doubles(SAMPLE_COUNT, -1, 1).toArray();
        Batch batch = new Batch();
        for (SparseVector row : rows) {
            Sample sample = batch.add(0, ByteBuffer.allocate(0));
            IntStream.range(0, FEATURE_COUNT).forEach(i -> sample.numbers.add(HashedName.of("x" + i), row.values[i]));
            sample.close();
        }
        LearnerView constantLearner = new LearnerView() {
            private final double[] outputs = new double[1];

            @Override
            public List<WeightStore> copyServedWeights() {
                return List.of(WeightStore.create(FEATURE_COUNT + 1, 1));
            }

            @Override
            public double[] getOutputs() {
                return outputs;
            }

            @Override
            public double getStepSize() {
                return 1;
            }
        };
        for (int round = 0; round < 2; round++) {
            Diagnostics diagnostics =
                    new Diagnostics(constantLearner, Mlp.LINEAR, new RegressionLosses.Squared(), true, 0, null);
            GradientSample gradientSample = new GradientSample();
            double diagnosticsNanos = measureNanosPerSample(() -> {
                for (int i = 0; i < SAMPLE_COUNT; i++) {
                    diagnostics.observe(gradientSample.setLabelled("", rows[i % DISTINCT_ROW_COUNT], labels[i], 1));
                    diagnostics.completeStep();
                }
            });
            Trainer trainer = new TrainerHarness("").trainer;
            double trainerNanos = measureNanosPerSample(() -> {
                for (int from = 0; from + DISTINCT_ROW_COUNT <= SAMPLE_COUNT; from += DISTINCT_ROW_COUNT) {
                    for (int i = 0; i < DISTINCT_ROW_COUNT; i++) {
                        batch.get(i).label = labels[from + i];
                    }
                    trainer.train(batch, TrainingListener.NONE);
                }
            });
            assertThat(diagnostics.getStatus()).isEqualTo(TrainingStatus.CONVERGED);
            System.out.printf(
                    "  diagnostics %.0f ns a sample, whole trainer %.0f ns%n", diagnosticsNanos, trainerNanos);
        }
    }
}
