package io.mcgd.train;

import io.mcgd.evaluation.Score;
import io.mcgd.snapshot.SnapshotFixtures;
import java.util.List;
import java.util.Random;

/** Generates records of two correlated numeric fields and a category, for the task and the format of given options. */
final class IncidentStream {
    private static final double NOISE_DEVIATION = 1;

    private final String options;
    private final Random random;

    IncidentStream(String options, long seed) {
        this.options = options;
        random = new Random(seed);
    }

    TrainerHarness createHarness() {
        return new TrainerHarness(options + (options.contains("format=vw") ? "" : " weight=w"));
    }

    List<String> generateRecords(int count, Incident incident) {
        return TrainerHarness.createRecords(count, _ -> {
            Incident.Row row = sampleRow();
            incident.corrupt(row);
            return formatRow(row);
        });
    }

    private Incident.Row sampleRow() {
        Incident.Row row = new Incident.Row();
        double a = random.nextGaussian();
        double b = 0.6 * a + 0.8 * random.nextGaussian();
        row.a = 50 + 10 * a;
        row.b = 5 + b;
        row.category = random.nextInt(8);
        double value = 3 * a - 2 * b + (row.category - 3.5) / 2 + NOISE_DEVIATION * random.nextGaussian();
        if (options.contains("binary")) {
            row.label = value > 0 ? 1 : 0;
        } else {
            row.label = options.contains("multiclass") ? Math.clamp(Math.round(value / 3 + 1), 0, 2) : 95 + value;
        }
        return row;
    }

    private String formatRow(Incident.Row row) {
        boolean isMissing = Double.isNaN(row.a);
        return options.contains("format=vw")
                ? row.label + " " + row.weight + " | " + (isMissing ? "" : "a:" + row.a) + " b:" + row.b + " c"
                        + row.category
                : "{\"a\":" + (isMissing ? null : row.a) + ",\"b\":" + row.b + ",\"c\":\"c" + row.category + "\",\"w\":"
                        + row.weight + ",\"y\":" + row.label + "}";
    }

    /** Returns the loss of the model that {@code harness} would publish now on {@code records}, fewer than a horizon. */
    double computeServedLoss(TrainerHarness harness, List<String> records) {
        return createWarmStartedHarness(harness).train(records).getOverallMean(Score.SERVED_LOSS);
    }

    TrainerHarness createWarmStartedHarness(TrainerHarness pretrained) {
        TrainerHarness harness = createHarness();
        harness.trainer.initializeFrom(SnapshotFixtures.of(1, 5000, pretrained.config, pretrained.buildServedModel()));
        return harness;
    }
}
