package io.mcgd.diagnostics.convergence;

import io.mcgd.diagnostics.gradient.ReferenceModel;
import io.mcgd.math.SparseVector;
import io.mcgd.math.WeightStore;
import io.mcgd.model.DenseGradient;
import io.mcgd.model.Gradient;
import io.mcgd.model.ParameterLayout;
import io.mcgd.model.WeightFlattener;
import io.mcgd.state.StateSerializer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * Converts the loss gradient into the gradient mapping {@code (x - Proj(x - stepSize * g)) / stepSize}, where g
 * includes the L2 penalty. The mapping is zero at the optimum of the constrained, penalised problem.
 */
public final class GradientMapping {
    private final ParameterLayout layout;
    private final WeightFlattener flattener;
    private final Consumer<double[]> projector;
    private final double l2;
    private final boolean hasIntercept;

    /** Exact sums, because a projection cannot be computed on a sketch. */
    private final DenseGradient gradientSum;

    /** @param projector projects the weights of all layers, concatenated, onto the feasible set in place */
    public GradientMapping(ParameterLayout layout, Consumer<double[]> projector, double l2, boolean hasIntercept) {
        this.layout = layout;
        this.projector = projector;
        this.l2 = l2;
        this.hasIntercept = hasIntercept;
        flattener = new WeightFlattener(layout, hasIntercept);
        gradientSum = new DenseGradient(layout);
    }

    /** Whether the all-zero model is in the feasible set. */
    public boolean isZeroFeasible() {
        double[] zero = {0};
        projector.accept(zero);
        return zero[0] == 0;
    }

    void clear() {
        gradientSum.clear();
    }

    void add(ReferenceModel reference) {
        gradientSum.resizeLike(reference.getWeights());
        reference.getGradient().addTo(gradientSum);
    }

    /** Adds to {@code sketch} the gradient mapping minus the mean gradient over {@code sampleCount} samples. */
    void addCorrection(ReferenceModel reference, int sampleCount, double stepSize, Gradient sketch) {
        List<WeightStore> sums = gradientSum.getLayers();
        double[] flatSums = flattener.flatten(sums).clone();
        double[] weights = flattener.flatten(reference.getWeights());
        double[] updatedWeights = new double[weights.length];
        Arrays.setAll(updatedWeights, i -> (1 - stepSize * l2) * weights[i] - stepSize * flatSums[i] / sampleCount);
        projector.accept(updatedWeights);
        SparseVector unitVector = new SparseVector();
        for (int layer = 0, i = 0; layer < sums.size(); layer++) {
            double[] correction = new double[sums.get(layer).getColumnCount()];
            for (int row = 0; row < sums.get(layer).getRowCount(); row++) {
                if (row == layout.getDisabledInterceptRow(layer, hasIntercept)) {
                    continue;
                }
                for (int column = 0; column < correction.length; column++, i++) {
                    correction[column] = (weights[i] - updatedWeights[i]) / stepSize - flatSums[i] / sampleCount;
                }
                unitVector.reset(0);
                unitVector.add(row, 1);
                sketch.add(layer, unitVector, correction);
            }
        }
    }

    void serialize(StateSerializer serializer) {
        gradientSum.serialize(serializer);
    }
}
