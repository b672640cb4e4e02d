package io.mcgd.metrics;

import static io.mcgd.metrics.JobMetrics.buildCounter;
import static io.mcgd.metrics.JobMetrics.buildGauge;

import io.mcgd.diagnostics.ConvergenceStatistics;
import io.mcgd.evaluation.BaselineComparison;
import io.mcgd.evaluation.TrainingStatistics;
import io.mcgd.evaluation.TrainingStatistics.ScoreSource;
import io.mcgd.runtime.JobStatus;
import io.mcgd.runtime.JobStatus.ProcessCounter;
import io.mcgd.snapshot.TrainingStatus;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Metrics of training quality: scores, convergence diagnostics and episode statistics. */
final class LearningMetrics {
    private final JobStatus jobStatus;
    private final MeterRegistry registry;

    LearningMetrics(JobStatus jobStatus, MeterRegistry registry) {
        this.jobStatus = jobStatus;
        this.registry = registry;
    }

    void bindMetrics() {
        for (ScoreSource source : ScoreSource.values()) {
            bindScores(source);
        }
        ScoreSource.LEARNED.forEach(this::bindComparison);
        bindTrainingStatus();
        bindAutocorrelation();
        bindGradient();
        bindEpisodes();
    }

    private void bindScores(ScoreSource source) {
        Stream.of(
                        buildStatisticsGauge(
                                "mcgd.loss",
                                "Moving average of the loss over about 1,000 samples.",
                                it -> it.getDisplayedLoss(source).recent()),
                        buildStatisticsGauge(
                                "mcgd.lifetime.loss",
                                "Mean loss over the job's lifetime.",
                                it -> it.getDisplayedLoss(source).overall()),
                        buildStatisticsGauge(
                                "mcgd.compared.loss",
                                "Moving average of the metric that compares models with baselines.",
                                it -> it.getComparisonScore(source).recent()),
                        buildStatisticsGauge(
                                "mcgd.accuracy.ratio",
                                "Moving average of the classification accuracy over about 1,000 samples.",
                                it -> it.isClassification()
                                        ? 1 - it.getError(source).recent()
                                        : Double.NaN),
                        buildStatisticsGauge(
                                "mcgd.mean.absolute.error",
                                "Moving average of the absolute error over about 1,000 samples.",
                                it -> it.isClassification()
                                        ? Double.NaN
                                        : it.getError(source).recent()))
                .forEach(gauge -> gauge.tag("model", source.getWireName()).register(registry));
    }

    private void bindComparison(ScoreSource source) {
        buildStatisticsGauge(
                        "mcgd.beats.baselines", "1 while the model's recent loss beats both baselines, else 0.", it -> {
                            BaselineComparison comparison = BaselineComparison.ofRecentSamples(it);
                            return !comparison.isAvailable() ? Double.NaN : comparison.beatsBaselines(source) ? 1 : 0;
                        })
                .tag("model", source.getWireName())
                .register(registry);
    }

    private void bindTrainingStatus() {
        for (TrainingStatus status : TrainingStatus.values()) {
            buildStatisticsGauge(
                            "mcgd.verdict",
                            "1 for the worst verdict among this process's partitions, else 0.",
                            it -> it.trainedCount() > 0 && it.convergence().status() == status ? 1 : 0)
                    .tag("verdict", status.getWireName())
                    .register(registry);
        }
        buildCounter(
                        "mcgd.drift.events",
                        "Drift events that this process detected.",
                        jobStatus,
                        ProcessCounter.DRIFT_EVENTS)
                .register(registry);
    }

    private void bindAutocorrelation() {
        registerGauge(
                "mcgd.trained.samples",
                "Samples trained on in this process's partitions, over the job's lifetime.",
                it -> (double) it.trainedCount());
        registerGauge(
                "mcgd.effective.samples",
                "Effective sample size of the samples trained on.",
                it -> it.convergence().getEffectiveSampleSize());
        registerGauge(
                "mcgd.autocorrelation.time.samples",
                "Integrated autocorrelation time, in samples.",
                it -> it.convergence().autocorrelationTime().samples());
        registerGauge(
                "mcgd.autocorrelation.resolved",
                "0 while the autocorrelation time is only a lower bound, else 1.",
                it -> it.convergence().autocorrelationTime().isLowerBound() ? 0 : 1);
    }

    private void bindGradient() {
        Map.<String, ToDoubleFunction<ConvergenceStatistics>>of(
                        "unbiased", it -> it.gradientNorm().squaredNorm(),
                        "upper_bound", it -> it.gradientNorm().getUpperBound(),
                        "least_upper_bound", ConvergenceStatistics::minGradientBound,
                        "tolerance", it -> it.gradientNorm().getTolerance())
                .forEach((statisticName, value) -> buildStatisticsGauge(
                                "mcgd.squared.gradient.norm",
                                "Squared norm of the mean gradient at a frozen served model.",
                                it -> value.applyAsDouble(it.convergence()))
                        .tag("figure", statisticName)
                        .register(registry));
        registerGauge("mcgd.step.size", "The size of the next gradient step.", TrainingStatistics::stepSize);
        registerGauge(
                "mcgd.cumulative.step.size",
                "The sum of all step sizes so far.",
                it -> it.convergence().stepSizeSum());
    }

    private void bindEpisodes() {
        buildCounter("mcgd.episodes", "Episodes that ended in this process.", jobStatus, ProcessCounter.EPISODES)
                .register(registry);
        buildCounter(
                        "mcgd.cut.traces",
                        "Trajectories truncated by a gap or a rejected transition.",
                        jobStatus,
                        ProcessCounter.CUT_TRACES)
                .register(registry);
        registerGauge(
                "mcgd.episode.return",
                "Moving average of the undiscounted return over about 100 episodes.",
                it -> it.episodes().meanReturn());
        registerGauge(
                "mcgd.episode.length.steps",
                "Moving average of the episode length over about 100 episodes.",
                it -> it.episodes().meanLength());
        registerGauge(
                "mcgd.mean.value",
                "Moving average of the predicted value over about 1,000 observations.",
                it -> it.episodes().meanValue());
        registerGauge(
                "mcgd.td.error",
                "Root mean square of the TD error over about 1,000 transitions.",
                it -> it.episodes().tdError());
    }

    private void registerGauge(String name, String help, ToDoubleFunction<TrainingStatistics> value) {
        buildStatisticsGauge(name, help, value).register(registry);
    }

    private Gauge.Builder<Supplier<Number>> buildStatisticsGauge(
            String name, String help, ToDoubleFunction<TrainingStatistics> value) {
        return buildGauge(name, help, () -> value.applyAsDouble(jobStatus.getStatistics()));
    }
}
