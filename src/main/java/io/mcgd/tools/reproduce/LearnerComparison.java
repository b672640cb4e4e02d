package io.mcgd.tools.reproduce;

import io.mcgd.learner.LinearMcgd;
import io.mcgd.objective.ScalarLoss;
import io.mcgd.optim.McgdRule;
import io.mcgd.tools.sim.Scenario;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.function.LongConsumer;
import java.util.function.ToDoubleFunction;

/** Trains several learners on one stream, and records a learning curve for each. */
final class LearnerComparison {
    private static final int UNWEIGHTED = -1;

    /** One learner in the comparison. */
    static final class Candidate {
        private final LinearMcgd learner;
        private final List<Runnable> measurements = new ArrayList<>();
        private int stride = 1;
        private int weightFieldIndex = UNWEIGHTED;

        private Candidate(LinearMcgd learner) {
            this.learner = learner;
        }

        /** Trains only on the last of every {@code samplesPerStep} samples. */
        Candidate setStride(int samplesPerStep) {
            stride = samplesPerStep;
            return this;
        }

        void setWeightFieldIndex(int fieldIndex) {
            weightFieldIndex = fieldIndex;
        }

        LearningCurve trackAverage(ToDoubleFunction<double[]> excessLoss) {
            return trackCurve(() -> excessLoss.applyAsDouble(learner.average()));
        }

        LearningCurve trackIterate(ToDoubleFunction<double[]> excessLoss) {
            return trackCurve(() -> excessLoss.applyAsDouble(learner.iterate()));
        }

        private LearningCurve trackCurve(DoubleSupplier excessLoss) {
            LearningCurve curve = new LearningCurve();
            measurements.add(() -> curve.add(excessLoss.getAsDouble()));
            return curve;
        }
    }

    private final Scenario scenario;
    private final List<Candidate> candidates = new ArrayList<>();

    LearnerComparison(Scenario scenario) {
        this.scenario = scenario;
    }

    Candidate addCandidate(McgdRule rule, ScalarLoss loss) {
        Candidate candidate = new Candidate(new LinearMcgd(scenario.getFeatureCount(), loss, rule));
        candidates.add(candidate);
        return candidate;
    }

    void run(long sampleCount) {
        run(sampleCount, readCount -> {});
    }

    /**
     * Reads up to {@code sampleCount} samples, and after each one calls {@code listener} with the number read so far.
     */
    void run(long sampleCount, LongConsumer listener) {
        long readCount = 0;
        for (int pointIndex = 0; LearningCurve.getSampleCountAt(pointIndex) <= sampleCount; pointIndex++) {
            for (long nextMeasurementCount = LearningCurve.getSampleCountAt(pointIndex);
                    readCount < nextMeasurementCount; ) {
                trainCandidates(scenario.next(), ++readCount);
                listener.accept(readCount);
            }
            candidates.forEach(candidate -> candidate.measurements.forEach(Runnable::run));
        }
    }

    private void trainCandidates(double[] record, long sampleNumber) {
        double[] features = Arrays.copyOf(record, scenario.getFeatureCount());
        for (Candidate candidate : candidates) {
            if (sampleNumber % candidate.stride == 0) {
                double weight = candidate.weightFieldIndex == UNWEIGHTED ? 1 : record[candidate.weightFieldIndex];
                candidate.learner.step(features, record[features.length], weight);
            }
        }
    }
}
