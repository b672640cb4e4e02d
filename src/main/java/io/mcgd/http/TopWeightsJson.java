package io.mcgd.http;

import com.alibaba.fastjson2.JSONObject;
import io.mcgd.features.FeatureSpace;
import io.mcgd.math.WeightStore;
import io.mcgd.metrics.WeightRanking;
import io.mcgd.snapshot.ServedModel;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** Encodes the features with the largest weights in a model as JSON. */
final class TopWeightsJson {
    private static final int MAX_FEATURES = 8;

    private TopWeightsJson() {}

    /**
     * For a linear model with one output, each weight is reported per unit of the raw field. Otherwise it is the norm
     * of the feature's outgoing weights.
     */
    static JSONObject encodeTopWeights(ServedModel model) {
        WeightStore firstLayer = model.layers().getFirst();
        FeatureSpace space = model.features();
        List<String> names = space.getFeatureIndex().getNames();
        boolean signed = model.layers().size() == 1 && firstLayer.getColumnCount() == 1;
        // Index 0 is the intercept, and the indices after the named features are hash buckets.
        IntStream namedFeatures = IntStream.range(1, Math.min(names.size(), firstLayer.getRowCount()));
        IntToDoubleFunction featureNorm = featureIndex -> WeightRanking.computeFeatureNorm(model, featureIndex);
        List<JSONObject> topFeatures = WeightRanking.findLargest(namedFeatures, featureNorm, MAX_FEATURES).stream()
                .map(featureIndex -> {
                    double norm = featureNorm.applyAsDouble(featureIndex);
                    double factor = space.isNumeric(featureIndex) ? space.getFactor(featureIndex) : 1;
                    double weight = signed ? factor * firstLayer.get(featureIndex, 0) : norm;
                    return JSONObject.of("feature", names.get(featureIndex), "weight", weight, "norm", norm);
                })
                .toList();
        return JSONObject.of("signed", signed, "top", topFeatures);
    }
}
