package io.mcgd.evaluation;

import io.mcgd.math.Winsorizer;
import io.mcgd.objective.Link;
import io.mcgd.objective.ScalarLoss;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Scores two baselines that use no features: the best constant (or class prior), and the last label of the same key.
 * Under a loss whose best constant is not the mean, the second adds the best constant offset to that label. Both learn
 * from winsorized labels and weights.
 */
public final class BaselineEvaluator implements Checkpointed {
    private final Link link;
    private final @Nullable ConstantBaseline constantBaseline;
    private final @Nullable ConstantBaseline repeatOffset;
    private final Winsorizer labels = new Winsorizer();
    private final double[] prediction = new double[1];

    /**
     * For classification, the total sample weight of each class. For regression, element 0 is the weighted sum of the
     * labels.
     */
    private double[] totals = new double[2];

    private double totalWeight;
    private double repeatCount;
    private double labelPairCount;
    private int majorityClass;

    /**
     * Creates the baselines for a task.
     *
     * @param trainingLoss null unless {@link ComparisonMetric#usesTrainingLoss}
     */
    public BaselineEvaluator(Link link, @Nullable ScalarLoss trainingLoss) {
        this.link = link;
        constantBaseline = trainingLoss == null ? null : new ConstantBaseline(trainingLoss);
        repeatOffset = trainingLoss == null ? null : new ConstantBaseline(trainingLoss);
    }

    /**
     * Completes the current sample of {@code scores} with both baselines' scores, then updates the baselines with {@code target}.
     *
     * @param lastLabel the key's previous label, or NaN if it has none
     */
    public void scoreSample(
            double target, double lastLabel, double sampleWeight, int classCount, ScoreAccumulator scores) {
        double boundedWeight = scores.getBoundedWeight();
        if (scores.hasWeightIncidentEnded()) {
            clearEstimates();
        }
        if (link == Link.IDENTITY) {
            scoreRegression(target, lastLabel, scores);
            if (sampleWeight > 0) {
                updateRegression(target, lastLabel, boundedWeight, scores);
            }
        } else {
            scoreClassification((int) target, lastLabel, boundedWeight, Math.max(2, classCount), scores);
        }
        totalWeight += boundedWeight;
        scores.endSample(link == Link.IDENTITY);
    }

    private void scoreRegression(double target, double lastLabel, ScoreAccumulator scores) {
        double mean = totalWeight > 0 ? totals[0] / totalWeight : 0;
        double prior = constantBaseline == null ? mean : constantBaseline.getValue();
        prediction[0] = prior;
        scores.add(Score.PRIOR_LOSS, link.computeLoss(prediction, 1, target));
        scores.add(Score.PRIOR_ERROR, link.computeError(prediction, 1, target));
        prediction[0] =
                Double.isNaN(lastLabel) ? prior : lastLabel + (repeatOffset == null ? 0 : repeatOffset.getValue());
        scores.add(Score.REPEAT_LOSS, link.computeLoss(prediction, 1, target));
        scores.add(Score.REPEAT_ERROR, link.computeError(prediction, 1, target));
        if (constantBaseline != null) {
            scores.add(Score.PRIOR_TRAINING_LOSS, constantBaseline.loss.value(prior, target));
            scores.add(Score.REPEAT_TRAINING_LOSS, constantBaseline.loss.value(prediction[0], target));
        }
    }

    private void updateRegression(double target, double lastLabel, double sampleWeight, ScoreAccumulator scores) {
        double boundedTarget = labels.addAndWinsorize(target);
        if (labels.hasIncidentEnded()) {
            clearEstimates();
            scores.restartRecentMeans();
        }
        totals[0] += sampleWeight * boundedTarget;
        if (constantBaseline != null) {
            constantBaseline.add(boundedTarget, sampleWeight);
        }
        if (repeatOffset != null && !Double.isNaN(lastLabel)) {
            repeatOffset.add(boundedTarget - labels.winsorize(lastLabel), sampleWeight);
        }
    }

    private void clearEstimates() {
        Arrays.fill(totals, 0);
        totalWeight = 0;
        if (constantBaseline != null && repeatOffset != null) {
            constantBaseline.clear();
            repeatOffset.clear();
        }
    }

    /**
     * The last-label baseline gives {@code lastLabel} the observed label repeat rate as its probability, and divides
     * the remainder equally among the other classes.
     */
    private void scoreClassification(
            int target, double lastLabel, double sampleWeight, int classCount, ScoreAccumulator scores) {
        if (classCount > totals.length) {
            totals = Arrays.copyOf(totals, classCount);
        }
        double priorLoss = -Math.log((totals[target] + 0.5) / (totalWeight + 0.5 * classCount));
        double repeatLoss = priorLoss;
        if (!Double.isNaN(lastLabel)) {
            double repeatRate = (repeatCount + 0.5) / (labelPairCount + 1);
            repeatLoss = -Math.log(lastLabel == target ? repeatRate : (1 - repeatRate) / (classCount - 1));
            repeatCount += lastLabel == target ? 1 : 0;
            labelPairCount++;
        }
        scores.add(Score.PRIOR_LOSS, priorLoss);
        scores.add(Score.PRIOR_ERROR, majorityClass == target ? 0 : 1);
        scores.add(Score.REPEAT_LOSS, repeatLoss);
        scores.add(Score.REPEAT_ERROR, (Double.isNaN(lastLabel) ? majorityClass : lastLabel) == target ? 0 : 1);
        totals[target] += sampleWeight;
        majorityClass = totals[target] > totals[majorityClass] ? target : majorityClass;
    }

    @Override
    public int getStateVersion() {
        return 2;
    }

    @Override
    public void serialize(StateSerializer serializer) {
        totals = serializer.readOrWrite(totals);
        totalWeight = serializer.readOrWrite(totalWeight);
        repeatCount = serializer.readOrWrite(repeatCount);
        labelPairCount = serializer.readOrWrite(labelPairCount);
        majorityClass = serializer.readOrWrite(majorityClass);
        if (constantBaseline != null) {
            constantBaseline.serialize(serializer);
        }
        if (serializer.getSectionVersion() >= 2) {
            serializer.readOrWriteSection("labels", labels);
            if (repeatOffset != null) {
                repeatOffset.serialize(serializer);
            }
        }
    }
}
