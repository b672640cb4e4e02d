package io.mcgd.metrics;

import com.alibaba.fastjson2.JSONObject;
import io.mcgd.diagnostics.ConvergenceStatistics;
import io.mcgd.diagnostics.convergence.GradientNorm;
import io.mcgd.evaluation.BaselineComparison;
import io.mcgd.evaluation.EpisodeStatistics;
import io.mcgd.evaluation.TrainingStatistics;
import io.mcgd.evaluation.TrainingStatistics.ScoreSource;
import java.util.function.ToDoubleFunction;

/**
 * Encodes training statistics as JSON for the report and the status page. Unknown and non-finite values are written as
 * null.
 */
public final class StatisticsJson {
    private StatisticsJson() {}

    public static JSONObject encodeOverall(TrainingStatistics statistics) {
        return encodeStatistics(
                statistics,
                TrainingStatistics.ScoreMeans::overall,
                BaselineComparison.ofSamplesAfterFirstHorizon(statistics));
    }

    public static JSONObject encodeRecent(TrainingStatistics statistics) {
        return encodeStatistics(
                statistics, TrainingStatistics.ScoreMeans::recent, BaselineComparison.ofRecentSamples(statistics));
    }

    private static JSONObject encodeStatistics(
            TrainingStatistics statistics,
            ToDoubleFunction<TrainingStatistics.ScoreMeans> meanSelector,
            BaselineComparison comparison) {
        ConvergenceStatistics convergence = statistics.convergence();
        JSONObject json = new JSONObject()
                .fluentPut(
                        "samples",
                        new JSONObject()
                                .fluentPut("read", statistics.getReadCount())
                                .fluentPut("trained", statistics.trainedCount())
                                .fluentPut("unlabelled", statistics.unlabelledCount())
                                .fluentPut("rejected", statistics.getRejectedCount()))
                .fluentPut(
                        "loss",
                        encodeBySource(statistics, source -> meanSelector.applyAsDouble(statistics.getLoss(source))))
                .fluentPut(statistics.isClassification() ? "accuracy" : "mae", encodeBySource(statistics, source -> {
                    double error = meanSelector.applyAsDouble(statistics.getError(source));
                    return statistics.isClassification() ? 1 - error : error;
                }))
                .fluentPut("comparison", encodeComparison(statistics, comparison))
                .fluentPut("status", convergence.status().getWireName())
                .fluentPut("drift_events", convergence.driftEventCount())
                .fluentPut(
                        "last_drift_at", convergence.driftEventCount() > 0 ? convergence.lastDriftSampleCount() : null)
                .fluentPut("mixing", encodeAutocorrelation(convergence))
                .fluentPut("gradient", encodeGradientNorm(convergence))
                .fluentPut("step_sum", convergence.stepSizeSum());
        if (!convergence.statusReason().isEmpty()) {
            json.put("status_reason", convergence.statusReason());
        }
        return statistics.task().learnsFromTransitions()
                ? json.fluentPut("episodes", encodeEpisodes(statistics.episodes()))
                : json;
    }

    private static JSONObject encodeBySource(TrainingStatistics statistics, ToDoubleFunction<ScoreSource> score) {
        JSONObject json = new JSONObject();
        statistics.getScoreSources().forEach(source -> json.put(source.getWireName(), score.applyAsDouble(source)));
        return json;
    }

    private static JSONObject encodeComparison(TrainingStatistics statistics, BaselineComparison comparison) {
        JSONObject gain = new JSONObject();
        JSONObject beatsBaselines = new JSONObject();
        for (ScoreSource source : ScoreSource.LEARNED) {
            gain.put(source.getWireName(), comparison.computeRelativeGain(source));
            beatsBaselines.put(
                    source.getWireName(), comparison.isAvailable() ? comparison.beatsBaselines(source) : null);
        }
        return new JSONObject()
                .fluentPut("by", statistics.comparisonMetric().getLabel())
                .fluentPut("loss", encodeBySource(statistics, comparison::getLoss))
                .fluentPut("gain", gain)
                .fluentPut("beats_baselines", beatsBaselines);
    }

    private static JSONObject encodeAutocorrelation(ConvergenceStatistics convergence) {
        return new JSONObject()
                .fluentPut(
                        "autocorrelation_time",
                        convergence.autocorrelationTime().samples())
                .fluentPut("effective_samples", convergence.getEffectiveSampleSize())
                .fluentPut("lower_bound", convergence.autocorrelationTime().isLowerBound());
    }

    private static JSONObject encodeGradientNorm(ConvergenceStatistics convergence) {
        GradientNorm gradient = convergence.gradientNorm();
        return new JSONObject()
                .fluentPut("squared_norm", gradient.squaredNorm())
                .fluentPut("standard_error", gradient.standardError())
                .fluentPut("tolerance", gradient.getTolerance())
                .fluentPut("least_upper_bound", convergence.minGradientBound());
    }

    private static JSONObject encodeEpisodes(EpisodeStatistics episodes) {
        return new JSONObject()
                .fluentPut("ended", episodes.endedCount())
                .fluentPut("cut_traces", episodes.cutTraceCount())
                .fluentPut("mean_return", episodes.meanReturn())
                .fluentPut("mean_length", episodes.meanLength())
                .fluentPut("mean_value", episodes.meanValue())
                .fluentPut("td_error", episodes.tdError());
    }
}
