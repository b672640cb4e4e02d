package io.mcgd.cli;

import io.mcgd.config.PredictionType;
import io.mcgd.features.FeatureIndex;
import io.mcgd.features.FeatureSpace;
import io.mcgd.math.WeightStore;
import io.mcgd.metrics.WeightRanking;
import io.mcgd.snapshot.DiagnosticsSummary;
import io.mcgd.snapshot.ServedModel;
import io.mcgd.snapshot.Snapshot;
import java.util.Locale;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Formats a model's settings, largest weights and confidence intervals for {@code inspect}. */
final class ModelSummaryFormatter {
    private ModelSummaryFormatter() {}

    static String formatSummary(Snapshot snapshot, int maxRows) {
        ServedModel model = snapshot.model();
        FeatureIndex index = model.features().getFeatureIndex();
        String options = snapshot.config().getSettings().entrySet().stream()
                .map(option -> option.getKey() + "=" + option.getValue())
                .collect(Collectors.joining(" "));
        TextTableFormatter overview = new TextTableFormatter()
                .add("model", "version " + snapshot.version() + " of job " + snapshot.job())
                .add("settings", options)
                .add(
                        "features",
                        index.getNames().size() + " named, " + index.getSize().hashedCount() + " hash buckets")
                .add(
                        "weights",
                        String.valueOf(model.layers().stream()
                                .mapToLong(layer -> (long) layer.getRowCount() * layer.getColumnCount())
                                .sum()));
        snapshot.schema()
                .describe(Math.max(maxRows, SchemaReporter.MAX_NAMES_PER_TYPE))
                .forEach(line -> overview.add("fields", line));
        snapshot.schema().getWarnings().forEach(warning -> overview.add("warning", warning));
        String weightTable = model.getLayout().hiddenSizes().isEmpty()
                ? formatWeights(snapshot, maxRows)
                : formatFeatureNorms(model, maxRows);
        return overview + "\n\n" + weightTable + "\n\n"
                + formatIntervals(snapshot.getCombinedSummary().diagnostics(), maxRows);
    }

    private static String formatWeights(Snapshot snapshot, int maxRows) {
        ServedModel model = snapshot.model();
        FeatureSpace space = model.features();
        WeightStore layer = model.layers().getFirst();
        String outputHeader =
                snapshot.config().getPredictionType() == PredictionType.ACTION_VALUES ? "action" : "class";
        TextTableFormatter table = new TextTableFormatter()
                .add(
                        "feature",
                        "weight",
                        "per unit",
                        space.getConfig().standardized() ? "within" : "",
                        model.classes().isEmpty() ? "" : outputHeader);
        double[] weights = layer.toArray();
        for (int weightIndex :
                WeightRanking.findLargest(IntStream.range(0, weights.length), i -> Math.abs(weights[i]), maxRows)) {
            int featureIndex = weightIndex / layer.getColumnCount();
            double weight = weights[weightIndex];
            table.add(
                    getFeatureName(space, featureIndex),
                    formatNumber(weight),
                    formatNumber(space.isNumeric(featureIndex) ? weight * space.getFactor(featureIndex) : Double.NaN),
                    space.getConfig().standardized() ? formatClipRange(space, featureIndex) : "",
                    model.classes().isEmpty() ? "" : model.classes().get(weightIndex % layer.getColumnCount()));
        }
        String scalingNote = space.getConfig().standardized()
                ? " (numeric features are standardized, and clipped to the range under 'within')"
                : "";
        return "Largest weights" + scalingNote + ":\n" + table;
    }

    private static String formatClipRange(FeatureSpace space, int featureIndex) {
        if (!space.isNumeric(featureIndex) || space.getFactor(featureIndex) == 0) {
            return "-";
        }
        double halfWidth = space.getClipLimit(featureIndex) / space.getFactor(featureIndex);
        return formatNumber(space.getCenter(featureIndex) - halfWidth) + " to "
                + formatNumber(space.getCenter(featureIndex) + halfWidth);
    }

    private static String formatFeatureNorms(ServedModel model, int maxRows) {
        IntToDoubleFunction featureNorm = featureIndex -> WeightRanking.computeFeatureNorm(model, featureIndex);
        TextTableFormatter table = new TextTableFormatter().add("feature", "norm");
        WeightRanking.findLargest(IntStream.range(0, model.layers().getFirst().getRowCount()), featureNorm, maxRows)
                .forEach(featureIndex -> table.add(
                        getFeatureName(model.features(), featureIndex),
                        formatNumber(featureNorm.applyAsDouble(featureIndex))));
        return "Features by the norm of their outgoing weights:\n" + table;
    }

    private static String formatIntervals(DiagnosticsSummary diagnostics, int maxRows) {
        if (diagnostics.intervals().isEmpty()) {
            return new TextTableFormatter()
                    .add("No confidence intervals: " + diagnostics.missingIntervalsReason() + ".")
                    .toString();
        }
        TextTableFormatter table = new TextTableFormatter().add("feature", "weight", "low", "high");
        diagnostics.intervals().stream()
                .limit(maxRows)
                .forEach(it -> table.add(
                        it.feature(),
                        formatNumber(it.weight()),
                        formatNumber(it.lowerBound()),
                        formatNumber(it.upperBound())));
        String omissionNote = diagnostics.missingIntervalsReason().isEmpty()
                ? ""
                : "\n"
                        + new TextTableFormatter()
                                .add("No other intervals: " + diagnostics.missingIntervalsReason() + ".");
        return "95% confidence intervals, per unit of the field:\n" + table + omissionNote;
    }

    private static String getFeatureName(FeatureSpace space, int featureIndex) {
        return space.getFeatureIndex().isNamed(featureIndex)
                ? space.getFeatureIndex().getNames().get(featureIndex)
                : "(hash bucket " + featureIndex + ")";
    }

    static String formatNumber(double value) {
        return Double.isNaN(value) ? "-" : String.format(Locale.ROOT, "%.5g", value);
    }
}
