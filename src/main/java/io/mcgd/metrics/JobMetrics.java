package io.mcgd.metrics;

import io.mcgd.data.RejectionReason;
import io.mcgd.runtime.JobStatus;
import io.mcgd.runtime.JobStatus.Publication;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/**
 * The {@code mcgd_} metrics. Each reads the {@link JobStatus} when scraped, so they add no work to the training thread.
 */
final class JobMetrics implements MeterBinder {
    private final JobStatus jobStatus;
    private final String jobName;

    JobMetrics(JobStatus jobStatus, String jobName) {
        this.jobStatus = jobStatus;
        this.jobName = jobName;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        // Prometheus reserves the label "job" for its own scrape configuration.
        buildGauge("mcgd.job.info", "The job's name.", () -> 1)
                .tag("name", jobName)
                .register(registry);
        buildGauge(
                        "mcgd.ready",
                        "1 while the job is ready to train, else 0.",
                        () -> jobStatus.getNotReadyReason().isEmpty() ? 1 : 0)
                .register(registry);
        bindInputMetrics(registry);
        new LearningMetrics(jobStatus, registry).bindMetrics();
        bindOutputMetrics(registry);
    }

    private void bindInputMetrics(MeterRegistry registry) {
        buildSampleCounter("trained", JobStatus::getProcessTrainedCount).register(registry);
        buildSampleCounter("unlabelled", it -> (double) it.getProcessCount(JobStatus.ProcessCounter.UNLABELLED))
                .register(registry);
        buildSampleCounter("rejected", JobStatus::getProcessRejectedCount).register(registry);
        for (RejectionReason reason : RejectionReason.values()) {
            FunctionCounter.builder("mcgd.rejections", jobStatus, it -> (double) it.getProcessRejectedCount(reason))
                    .description("Samples that this process rejected, by reason.")
                    .tag("reason", reason.getWireName())
                    .register(registry);
        }
        buildCounter(
                        "mcgd.evicted.keys",
                        "Trajectory keys that this process evicted at the --max-keys limit.",
                        jobStatus,
                        JobStatus.ProcessCounter.EVICTED_KEYS)
                .register(registry);
        buildGauge(
                        "mcgd.consumer.lag.offsets",
                        "Consumer lag of this process's partitions, in offsets.",
                        jobStatus::getLag)
                .register(registry);
        buildGauge(
                        "mcgd.last.record.age.seconds",
                        "Time since the last record, or since startup if there has been none.",
                        () -> getSecondsSince(jobStatus.getLastRecordTime()))
                .register(registry);
    }

    private void bindOutputMetrics(MeterRegistry registry) {
        buildGauge(
                        "mcgd.weight.norm",
                        "Euclidean norm of the newest snapshot's weights.",
                        createPublicationSupplier(Publication::weightNorm))
                .register(registry);
        buildGauge("mcgd.snapshot.version", "Version of the newest snapshot.", createPublicationSupplier(it ->
                        (double) it.version()))
                .register(registry);
        buildGauge(
                        "mcgd.snapshot.age.seconds",
                        "Time since the newest snapshot.",
                        createPublicationSupplier(it -> getSecondsSince(it.time())))
                .register(registry);
        FunctionTimer.builder(
                        "mcgd.commit.duration",
                        jobStatus,
                        it -> it.getCommitStatistics().count(),
                        it -> (double) it.getCommitStatistics().totalDuration().toNanos(),
                        TimeUnit.NANOSECONDS)
                .description("Time that this process spent committing transactions.")
                .register(registry);
    }

    private FunctionCounter.Builder<JobStatus> buildSampleCounter(String outcome, ToDoubleFunction<JobStatus> count) {
        return FunctionCounter.builder("mcgd.samples", jobStatus, count)
                .description("Samples that this process read, by outcome.")
                .tag("outcome", outcome);
    }

    private Supplier<Number> createPublicationSupplier(Function<Publication, Double> property) {
        return () -> jobStatus.getLatestPublication().map(property).orElse(Double.NaN);
    }

    static FunctionCounter.Builder<JobStatus> buildCounter(
            String name, String help, JobStatus jobStatus, JobStatus.ProcessCounter count) {
        return FunctionCounter.builder(name, jobStatus, it -> (double) it.getProcessCount(count))
                .description(help);
    }

    static Gauge.Builder<Supplier<Number>> buildGauge(String name, String help, Supplier<Number> value) {
        return Gauge.builder(name, value).description(help);
    }

    private static double getSecondsSince(Instant time) {
        return Math.max(0, Duration.between(time, Instant.now()).toMillis() / 1e3);
    }
}
