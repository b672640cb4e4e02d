package io.mcgd.kafka.train;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import io.mcgd.math.CounterBasedRandom;
import io.mcgd.snapshot.ServedModel;
import io.mcgd.train.TrainerHarness;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Seeded datasets from six machines with different feature distributions. All records of a machine go to one partition.
 */
enum HeterogeneousDataset {
    /** All machines have the same distribution. */
    IID("task=binary"),
    /** Each machine has its own feature means and variances, and therefore its own positive rate. */
    COVARIATE_SHIFT("task=binary"),
    /** Each machine also has its own label offset, which only its name explains. */
    OBSERVED_GROUP_EFFECT("task=regression categorical=machine"),
    /** The same label offsets without the name, so that only the feature ranges correlate with them. */
    LATENT_GROUP_EFFECT("task=regression"),
    /** Each machine has mostly two of the six classes. */
    LABEL_SKEW("task=multiclass"),
    /** Each machine has a single class. */
    DISJOINT_CLASSES("task=multiclass"),
    /** As {@link #DISJOINT_CLASSES}, with a hidden layer. */
    DISJOINT_CLASSES_MLP("task=multiclass hidden=16"),
    /** The classes are not linearly separable, and each machine covers part of the plane. */
    NONLINEAR_BOUNDARY("task=binary hidden=16"),
    /**
     * Thousands of rare tokens also affect the label, and each machine has its own frequent tokens and label offset.
     */
    SPARSE_TOKENS("task=binary"),
    /** The MCGD optimizer on the data of {@link #COVARIATE_SHIFT}. */
    COVARIATE_SHIFT_MCGD("task=binary optimizer=mcgd step=0.5 decay=0.55");

    static final int MACHINE_COUNT = 6;
    private static final int FEATURE_COUNT = 8;
    private static final int VOCABULARY_SIZE = 2000;

    final String options;

    HeterogeneousDataset(String options) {
        this.options = options + (options.contains("machine") ? "" : " ignore=machine");
    }

    /** Record i belongs to machine {@code i % MACHINE_COUNT}. */
    List<String> generateRecords(int recordCount, long seed) {
        Random parameterRandom = new Random(7);
        double[] weights = parameterRandom.doubles(FEATURE_COUNT, -1, 1).toArray();
        double[][] means = new double[MACHINE_COUNT][];
        Arrays.setAll(
                means,
                machine -> parameterRandom.doubles(FEATURE_COUNT, -1.5, 1.5).toArray());
        Random random = new Random(seed);
        return TrainerHarness.createRecords(
                recordCount, i -> generateRecord(i % MACHINE_COUNT, weights, means, random));
    }

    private String generateRecord(int machine, double[] weights, double[][] means, Random random) {
        int clusterIndex = this != LABEL_SKEW
                ? machine
                : random.nextInt(10) == 0
                        ? random.nextInt(MACHINE_COUNT)
                        : (machine + random.nextInt(2)) % MACHINE_COUNT;
        double[] x = new double[FEATURE_COUNT];
        double margin = 0;
        for (int j = 0; j < FEATURE_COUNT; j++) {
            x[j] = this == IID
                    ? random.nextGaussian()
                    : means[clusterIndex][j] + (0.7 + 0.15 * clusterIndex) * random.nextGaussian();
            margin += weights[j] * x[j];
        }
        JSONObject words = new JSONObject();
        for (int field = 0; this == SPARSE_TOKENS && field < FEATURE_COUNT; field++) {
            int word = ((int) Math.pow(VOCABULARY_SIZE, random.nextDouble()) + field % 2 * machine * 300)
                    % VOCABULARY_SIZE;
            words.put("field" + field, "word" + word);
            margin += CounterBasedRandom.sampleUniform(0, field, word) + 2 * means[machine][0] / FEATURE_COUNT;
        }
        Object label = switch (this) {
            case OBSERVED_GROUP_EFFECT, LATENT_GROUP_EFFECT -> margin + 2 * means[machine][0] + random.nextGaussian();
            case LABEL_SKEW, DISJOINT_CLASSES, DISJOINT_CLASSES_MLP -> "class" + clusterIndex;
            default ->
                random.nextDouble() < 1 / (1 + Math.exp(this == NONLINEAR_BOUNDARY ? -x[0] * x[1] : -margin)) ? 1 : 0;
        };
        return TrainerHarness.createRecord("machine", "m" + machine, "x", x, "words", words, "y", label);
    }

    /**
     * Returns the held-out loss of {@code mergedModel} divided by that of a single learner trained on {@code records}
     * in order.
     */
    double computeRelativeLoss(ServedModel mergedModel, List<String> records) {
        TrainerHarness singleLearner = new TrainerHarness(options).train(records);
        return computeHeldOutLoss(singleLearner, mergedModel)
                / computeHeldOutLoss(singleLearner, singleLearner.buildServedModel());
    }

    private double computeHeldOutLoss(TrainerHarness harness, ServedModel model) {
        List<String> heldOut = generateRecords(12_000, -1);
        List<double[]> predictions = harness.predictRecords(model, heldOut);
        return IntStream.range(0, heldOut.size())
                .mapToDouble(i -> {
                    JSONObject record = JSON.parseObject(heldOut.get(i));
                    double[] p = predictions.get(i);
                    return switch (this) {
                        case OBSERVED_GROUP_EFFECT, LATENT_GROUP_EFFECT ->
                            Math.pow(p[0] - record.getDoubleValue("y"), 2);
                        case LABEL_SKEW, DISJOINT_CLASSES, DISJOINT_CLASSES_MLP ->
                            -Math.log(p[model.classes().indexOf(record.getString("y"))]);
                        default -> -Math.log(record.getIntValue("y") == 1 ? p[0] : 1 - p[0]);
                    };
                })
                .average()
                .orElseThrow();
    }
}
