package io.mcgd.snapshot;

import static io.mcgd.base.InputException.require;

import com.alibaba.fastjson2.JSONArray;
import com.alibaba.fastjson2.JSONObject;
import io.mcgd.config.TrainingConfig;
import io.mcgd.features.FeatureConfig;
import io.mcgd.features.FeatureIndex;
import io.mcgd.features.FeatureSpace;
import io.mcgd.features.FeatureSpaceSize;
import io.mcgd.math.WeightStore;
import io.mcgd.model.ParameterLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Encodes and decodes the large parts of a snapshot's JSON: features and layers. */
final class ModelCodec {
    private ModelCodec() {}

    static JSONObject encode(ServedModel model) {
        if (!Double.isFinite(model.computeWeightNorm())) {
            throw new IllegalArgumentException("a snapshot's weights must be finite");
        }
        return JSONObject.of(
                "features", encodeFeatures(model.features()),
                "layers", model.layers().stream().map(ModelCodec::encodeLayer).toList());
    }

    private static JSONObject encodeFeatures(FeatureSpace space) {
        List<String> names = space.getFeatureIndex().getNames();
        int[] numericIndices =
                IntStream.range(0, names.size()).filter(space::isNumeric).toArray();
        FeatureSpaceSize size = space.getFeatureIndex().getSize();
        Stream<String> placeholders = IntStream.range(names.size(), size.getFeatureCount() - size.hashedCount())
                .mapToObj(index -> FeatureIndex.PLACEHOLDER_PREFIX + index);
        JSONObject json = new JSONObject()
                .fluentPut("names", Stream.concat(names.stream(), placeholders).toList())
                .fluentPut("hashed", size.hashedCount())
                .fluentPut("dense", space.getDenseCount())
                .fluentPut("numbers", numericIndices)
                .fluentPut("centers", encodeValues(numericIndices, space::getCenter))
                .fluentPut("factors", encodeValues(numericIndices, space::getFactor))
                .fluentPut("limits", encodeValues(numericIndices, space::getClipLimit));
        if (space.hasImplicitValueUse()) {
            json.put("implicit_values", true);
        }
        if (space.hasCategoryFrequencies()) {
            json.put(
                    "frequencies",
                    encodeValues(IntStream.range(0, names.size()).toArray(), space::getCategoryFrequency));
        }
        return json;
    }

    private static String encodeValues(int[] featureIndices, IntToDoubleFunction valueAtIndex) {
        return DoubleArrayCodec.encode(
                IntStream.of(featureIndices).mapToDouble(valueAtIndex).toArray());
    }

    private static JSONObject encodeLayer(WeightStore matrix) {
        String weights = DoubleArrayCodec.encode(matrix.toArray());
        return JSONObject.of("rows", matrix.getRowCount(), "columns", matrix.getColumnCount(), "weights", weights);
    }

    static ServedModel decode(JSONObject json, TrainingConfig config) {
        FeatureSpace space = decodeFeatures(json.getJSONObject("features"), config.getFeatureConfig());
        List<String> classes = toStringList(json.getJSONArray("classes"));
        ParameterLayout layout = config.getModel().getLayout();
        List<WeightStore> layers = new ArrayList<>();
        for (int layer = 0; layer < layout.getLayerCount(); layer++) {
            double[] weights = DoubleArrayCodec.decode(
                    json.getJSONArray("layers").getJSONObject(layer).getString("weights"));
            int rowCount = layout.getRowCount(layer, space.getFeatureIndex().getFeatureCount());
            int columnCount = layout.getColumnCount(layer, Math.max(1, classes.size()));
            require(
                    weights.length == (long) rowCount * columnCount,
                    "snapshot layers[%d].weights has %d values; expected rows (%d) x columns (%d).",
                    layer,
                    weights.length,
                    rowCount,
                    columnCount);
            layers.add(WeightStore.of(weights, rowCount, columnCount));
        }
        return new ServedModel(space, config.getModel(), classes, layers);
    }

    private static FeatureSpace decodeFeatures(JSONObject json, FeatureConfig config) {
        FeatureSpace space = new FeatureSpace(config);
        List<String> names = toStringList(json.getJSONArray("names"));
        int hashedCount = json.getIntValue("hashed");
        int nameCount = names.size();
        while (hashedCount > 0 && names.get(nameCount - 1).startsWith(FeatureIndex.PLACEHOLDER_PREFIX)) {
            nameCount--;
        }
        names.subList(0, nameCount).forEach(space.getFeatureIndex()::add);
        if (hashedCount > 0) {
            space.getFeatureIndex().enableOverflow();
        }
        require(
                space.getFeatureIndex().getSize().nameCount() == nameCount
                        && space.getFeatureIndex().getSize().hashedCount() == hashedCount
                        && space.getFeatureIndex().getFeatureCount() == names.size() + hashedCount,
                "snapshot features.names and features.hashed are inconsistent with settings.max-features.");
        space.setDenseCount(json.getIntValue("dense"));
        JSONArray numericIndices = json.getJSONArray("numbers");
        double[] centers = DoubleArrayCodec.decode(json.getString("centers"));
        double[] factors = DoubleArrayCodec.decode(json.getString("factors"));
        double[] limits = DoubleArrayCodec.decode(json.getString("limits"));
        for (int i = 0; i < numericIndices.size(); i++) {
            int featureIndex = Objects.checkIndex(numericIndices.getIntValue(i), nameCount);
            space.setScaling(featureIndex, centers[i], factors[i]);
            require(
                    limits[i] >= FeatureSpace.DEFAULT_CLIP_LIMIT,
                    "the snapshot's clip limit for feature %s is below the minimum.",
                    names.get(featureIndex));
            space.setClipLimit(featureIndex, limits[i]);
        }
        require(
                IntStream.rangeClosed(1, space.getDenseCount()).allMatch(space::isNumeric),
                "snapshot features.numbers has no scaling parameters for a dense feature.");
        if (json.getBooleanValue("implicit_values")) {
            space.markImplicitValueUse();
        }
        if (json.containsKey("frequencies")) {
            space.setCategoryFrequencies(DoubleArrayCodec.decode(json.getString("frequencies")));
        }
        return space;
    }

    private static List<String> toStringList(JSONArray array) {
        return array.stream().map(String.class::cast).toList();
    }
}
