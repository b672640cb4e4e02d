package io.mcgd.cli;

import io.mcgd.config.Options;
import io.mcgd.config.TrainingConfig;
import io.mcgd.data.Rejection;
import io.mcgd.data.RejectionReason;
import io.mcgd.diagnostics.ConvergenceStatistics;
import io.mcgd.diagnostics.convergence.AutocorrelationTime;
import io.mcgd.evaluation.BaselineComparison;
import io.mcgd.evaluation.ComparisonMetric;
import io.mcgd.evaluation.EpisodeStatistics;
import io.mcgd.evaluation.Score;
import io.mcgd.evaluation.TrainingStatistics;
import io.mcgd.evaluation.TrainingStatistics.ScoreSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/** Formats the summary that is printed at the end of a training run. */
final class TrainingSummaryFormatter {
    private TrainingSummaryFormatter() {}

    static List<String> formatLines(
            TrainingConfig config,
            TrainingStatistics statistics,
            Duration elapsed,
            Map<RejectionReason, Rejection> firstRejections,
            boolean isSortedByLabel) {
        List<String> lines = new ArrayList<>();
        lines.add(format(
                "Trained on %,d of %,d samples (%,d unlabelled, %,d rejected); this run took %.1f s.",
                statistics.trainedCount(),
                statistics.getReadCount(),
                statistics.unlabelledCount(),
                statistics.getRejectedCount(),
                elapsed.toMillis() / 1e3));
        statistics
                .rejectionCounts()
                .forEach((reason, count) -> lines.add(format(
                        "Rejected as %s: %,d%s",
                        reason.getWireName(),
                        count,
                        Optional.ofNullable(firstRejections.get(reason))
                                .map(first -> format(
                                        "; the first, at position %d: %s",
                                        first.position(), first.cause().replaceAll("\\p{Cntrl}", " ")))
                                .orElse(""))));
        if (statistics.evictedKeyCount() > 0 && config.usesKeyHistory()) {
            lines.add(format(
                    "Trajectories were evicted %,d times; increase --max-keys to retain them.",
                    statistics.evictedKeyCount()));
        }
        if (statistics.getScore(Score.LIVE_LOSS).weight() > 0) {
            addScores(lines, config, statistics);
            addComparisons(lines, statistics, config.get(Options.LAGS) == 0 && !isSortedByLabel);
            if (isSortedByLabel) {
                lines.add(
                        "The input is sorted by label, so the model favours the last labels and the scores are misleading. Shuffle the records, unless this is their order in time.");
            }
            addEpisodes(lines, statistics.episodes());
            addConvergence(lines, statistics.convergence());
        }
        return lines;
    }

    private static void addScores(List<String> lines, TrainingConfig config, TrainingStatistics statistics) {
        boolean isPastFirstHorizon = statistics.getLoss(ScoreSource.LIVE).isPastFirstHorizon();
        ToDoubleFunction<TrainingStatistics.ScoreMeans> meanSelector = isPastFirstHorizon
                ? TrainingStatistics.ScoreMeans::afterFirstHorizon
                : TrainingStatistics.ScoreMeans::overall;
        lines.add(
                isPastFirstHorizon
                        ? format("Scores after the first horizon of %,d samples:", config.get(Options.HORIZON))
                        : format(
                                "The run is too short to evaluate a model that is served for %,d samples; see --horizon."
                                        + " Scores over all samples:",
                                config.get(Options.HORIZON)));
        // The second column already shows the absolute error or the accuracy, so the first uses another metric.
        ComparisonMetric primaryMetric = switch (statistics.comparisonMetric()) {
            case ABSOLUTE_ERROR -> ComparisonMetric.SQUARED_ERROR;
            case ERROR_RATE -> ComparisonMetric.LOG_LOSS;
            default -> statistics.comparisonMetric();
        };
        String errorHeader = statistics.isClassification()
                ? "accuracy"
                : statistics.task().learnsFromTransitions() ? "|TD error|" : "MAE";
        lines.add(format("%-17s %16s %11s", "", primaryMetric.getLabel(), errorHeader));
        for (ScoreSource source : statistics.getScoreSources()) {
            double meanError = meanSelector.applyAsDouble(statistics.getError(source));
            lines.add(format(
                    "%-17s %16.5g %11s",
                    getDisplayName(source, statistics),
                    meanSelector.applyAsDouble(
                            primaryMetric.usesTrainingLoss()
                                    ? statistics.getComparisonScore(source)
                                    : statistics.getLoss(source)),
                    statistics.isClassification()
                            ? format("%.1f%%", 100 * (1 - meanError))
                            : format("%.5g", meanError)));
        }
    }

    private static String getDisplayName(ScoreSource source, TrainingStatistics statistics) {
        return switch (source) {
            case LIVE -> "live model";
            case SERVED -> "served model";
            case PRIOR ->
                statistics.isClassification()
                        ? "class prior"
                        : statistics.comparisonMetric().usesTrainingLoss() ? "best constant" : "running mean";
            case REPEAT_LAST -> "repeat last label";
        };
    }

    private static void addComparisons(List<String> lines, TrainingStatistics statistics, boolean suggestsLags) {
        for (ScoreSource source : ScoreSource.LEARNED) {
            List<String> unbeatenBaselines =
                    BaselineComparison.ofSamplesAfterFirstHorizon(statistics).getUnbeatenBaselines(source).stream()
                            .map(baseline -> baseline == ScoreSource.PRIOR
                                    ? "the " + getDisplayName(baseline, statistics)
                                    : "repeating the last label" + (suggestsLags ? " (try --lags 3)" : ""))
                            .toList();
            if (!unbeatenBaselines.isEmpty()) {
                lines.add(format(
                        "By %s, the %s does not beat %s.",
                        statistics.comparisonMetric().getLabel(),
                        getDisplayName(source, statistics),
                        String.join(" or ", unbeatenBaselines)));
            }
        }
    }

    private static void addEpisodes(List<String> lines, EpisodeStatistics episodes) {
        if (!Double.isNaN(episodes.meanReturn())) {
            lines.add(format(
                    "%,d episodes ended; recent episodes have a mean return of %.4g and a mean length of %.1f steps.",
                    episodes.endedCount(), episodes.meanReturn(), episodes.meanLength()));
        }
        if (episodes.cutTraceCount() > 0) {
            lines.add(
                    format("Gaps or rejected transitions truncated a trajectory %,d times.", episodes.cutTraceCount()));
        }
    }

    private static void addConvergence(List<String> lines, ConvergenceStatistics convergence) {
        String driftDescription = convergence.driftEventCount() == 0
                ? "no drift was found"
                : format(
                        "drift events: %,d, the last at sample %,d",
                        convergence.driftEventCount(), convergence.lastDriftSampleCount());
        lines.add("Verdict: " + convergence.describeStatus() + "; " + driftDescription + ".");
        AutocorrelationTime autocorrelationTime = convergence.autocorrelationTime();
        if (autocorrelationTime.isKnown()) {
            lines.add(format(
                    "The autocorrelation time is %s %.1f, so the effective sample size is %s %,.0f.",
                    autocorrelationTime.isLowerBound() ? "at least" : "about",
                    autocorrelationTime.samples(),
                    autocorrelationTime.isLowerBound() ? "at most" : "about",
                    convergence.getEffectiveSampleSize()));
        }
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would put Error Prone on the class path.
    private static String format(String format, Object... arguments) {
        return String.format(Locale.ROOT, format, arguments);
    }
}
