package io.mcgd.scoring;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONArray;
import com.alibaba.fastjson2.JSONReader;
import com.alibaba.fastjson2.JSONWriter;
import io.mcgd.base.InputException;
import io.mcgd.decode.InputFormat;
import io.mcgd.features.FeatureSpace;
import io.mcgd.snapshot.Snapshot;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * Generates records with a snapshot's predictions for them, against which another implementation can be verified. The
 * records are synthesized from the model's feature names, so no training record is published.
 */
public final class TestVectors {
    private static final int MAX_FEATURES = 64;

    /** Keeps the vectors small, whatever the names. */
    private static final int MAX_NAME_LENGTH = 1024;

    /**
     * Offsets from a feature's center, in multiples of its clip limit: one beyond the limit, and one well within it.
     */
    private static final double CLIPPED_OFFSET = 2.5;

    private static final double UNCLIPPED_OFFSET = 1 / FeatureSpace.DEFAULT_CLIP_LIMIT;

    private TestVectors() {}

    public static JSONArray generate(Snapshot snapshot) {
        FeatureSpace space = snapshot.model().features();
        InputFormat format = RecordPredictor.getScoringFormat(snapshot.config());
        RecordPredictor predictor = new RecordPredictor(snapshot);
        JSONArray vectors = new JSONArray();
        for (Map<String, OptionalDouble> features : List.of(
                generateFeatures(space, 1, UNCLIPPED_OFFSET, false),
                generateFeatures(space, 2, -CLIPPED_OFFSET, true),
                Map.<String, OptionalDouble>of())) {
            Optional<Object> testRecord = format.createTestRecord(features);
            if (testRecord.isEmpty()) {
                continue;
            }
            Object record = testRecord.get();
            try (JSONWriter json = JSONWriter.ofUTF8()) {
                json.startObject();
                predictor.score(
                        record.toString().getBytes(UTF_8),
                        (sample, prediction) -> PredictionJsonWriter.writePrediction(prediction, json));
                json.endObject();
                vectors.add(JSON.parseObject(json.getBytes(), JSONReader.Feature.DisableReferenceDetect)
                        .fluentPut("record", record));
            } catch (InputException rejected) {
                // Omit this vector: a name is at the length limit or a value is at the magnitude limit.
            }
        }
        return vectors;
    }

    /**
     * Returns values for the first {@code MAX_FEATURES} features. A numeric feature is included at every {@code
     * stride}-th index, about {@code relativeOffset} clip limits from its center. A category has no value.
     */
    private static Map<String, OptionalDouble> generateFeatures(
            FeatureSpace space, int stride, double relativeOffset, boolean useUnseenCategories) {
        List<String> names = space.getFeatureIndex().getNames();
        Map<String, OptionalDouble> features = new LinkedHashMap<>();
        for (int featureIndex = 1; featureIndex < Math.min(names.size(), MAX_FEATURES); featureIndex++) {
            String name = names.get(featureIndex);
            boolean isDerived = name.contains("*")
                    || name.endsWith(FeatureSpace.MISSING_SUFFIX)
                    || name.endsWith(FeatureSpace.PRESENT_SUFFIX);
            if (isDerived || name.length() > MAX_NAME_LENGTH) {
                continue;
            }
            if (!space.isNumeric(featureIndex)) {
                features.put(useUnseenCategories ? name + "-unseen" : name, OptionalDouble.empty());
            } else if ((featureIndex - 1) % stride == 0) {
                double scale = space.getFactor(featureIndex) > 0 ? 1 / space.getFactor(featureIndex) : 1;
                features.put(
                        name,
                        OptionalDouble.of(space.getCenter(featureIndex)
                                + scale
                                        * space.getClipLimit(featureIndex)
                                        * relativeOffset
                                        * (0.5 + 1.0 / featureIndex)));
            }
        }
        return features;
    }
}
