package io.mcgd.extension;

import io.mcgd.math.SparseVector;
import io.mcgd.model.Activations;
import io.mcgd.model.DifferentiableParameters;
import io.mcgd.model.Gradient;
import io.mcgd.model.Model;
import io.mcgd.model.ModelFamily;
import io.mcgd.model.ParameterLayout;
import io.mcgd.model.Parameters;
import java.util.List;

/** A toy model family with one hidden layer, whose units are the squares of their inputs. */
public final class QuadraticModelFamily implements ModelFamily {
    @Override
    public String getWireName() {
        return "quadratic";
    }

    @Override
    public Model createModel(List<Integer> hiddenSizes) {
        return new QuadraticModel(new ParameterLayout(hiddenSizes.isEmpty() ? List.of(4) : hiddenSizes.subList(0, 1)));
    }

    private record QuadraticModel(ParameterLayout layout) implements Model {
        @Override
        public ParameterLayout getLayout() {
            return layout;
        }

        @Override
        public void forward(Parameters weights, SparseVector features, Activations activations, double[] outputs) {
            activations.setFeatures(features);
            // The buffer of the unit gradients holds the values before squaring until the backward pass.
            double[] projections = activations.getUnitGradient(0);
            weights.multiply(0, features, projections);
            SparseVector input = activations.getInput(1);
            layout.prepareInput(1, features, input);
            for (int unit = 0; unit < projections.length; unit++) {
                input.values[unit] = projections[unit] * projections[unit];
            }
            weights.multiply(1, input, outputs);
        }

        @Override
        public void backward(
                DifferentiableParameters weights, Activations activations, double[] outputGradient, Gradient gradient) {
            double[] unitGradient = activations.getUnitGradient(0);
            for (int unit = 0; unit < unitGradient.length; unit++) {
                unitGradient[unit] *= 2 * weights.computeInputGradient(1, unit, outputGradient);
            }
            gradient.add(0, activations.getInput(0), unitGradient);
            gradient.add(1, activations.getInput(1), outputGradient);
        }
    }
}
