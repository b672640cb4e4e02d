package io.mcgd.scoring;

import io.mcgd.config.PredictionType;
import io.mcgd.data.Sample;
import io.mcgd.features.FeatureEncoder;
import io.mcgd.model.Activations;
import io.mcgd.model.DifferentiableParameters;
import io.mcgd.model.Model;
import io.mcgd.model.Parameters;
import io.mcgd.snapshot.ServedModel;
import io.mcgd.snapshot.Snapshot;

/** Scores samples with one snapshot, exactly as the trainer's served model would. Not thread-safe. */
public final class Predictor {
    private final FeatureEncoder encoder;
    private final Model architecture;
    private final Parameters weights;
    private final Activations activations;
    private final double[] outputs;
    private final Prediction prediction;

    public Predictor(Snapshot snapshot) {
        this(snapshot.model(), snapshot.config().getPredictionType());
    }

    public Predictor(ServedModel model, PredictionType type) {
        encoder = new FeatureEncoder(model.features());
        architecture = model.architecture();
        weights = DifferentiableParameters.of(model.layers());
        activations = new Activations(architecture.getLayout());
        outputs = new double[model.getOutputCount()];
        prediction = new Prediction(type, model.classes());
    }

    /** The result is valid until the next call. */
    public Prediction predict(Sample sample) {
        prediction.setOutputs(computeOutputs(sample), outputs.length);
        return prediction;
    }

    /** Returns the outputs before the link function. The array is valid until the next call. */
    public double[] computeOutputs(Sample sample) {
        architecture.forward(weights, encoder.encode(sample), activations, outputs);
        return outputs;
    }

    Prediction getLastPrediction() {
        return prediction;
    }
}
