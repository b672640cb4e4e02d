package io.mcgd.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.mcgd.base.JobFailedException;
import io.mcgd.config.TrainingConfig;
import io.mcgd.data.Rejection;
import io.mcgd.data.RejectionReason;
import io.mcgd.data.Sample;
import io.mcgd.evaluation.TrainingStatistics;
import io.mcgd.file.JsonLinesWriter;
import io.mcgd.file.OutputFile;
import io.mcgd.scoring.Prediction;
import io.mcgd.scoring.SnapshotEncoder;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.task.TrainingListener;
import java.io.PrintWriter;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** Streams a run's predictions and rejections, and writes the model, the report and the summary when the run ends. */
final class TrainingOutputs implements TrainingListener, AutoCloseable {
    private static final int MAX_REPORTED_REJECTIONS = 100;

    private final @Nullable OutputFile modelFile;
    private final @Nullable OutputFile reportFile;
    private final @Nullable JsonLinesWriter predictionWriter;
    private final @Nullable JsonLinesWriter rejectionWriter;
    private final List<Rejection> firstRejections = new ArrayList<>();
    private final Map<RejectionReason, Rejection> firstRejectionsByReason = new EnumMap<>(RejectionReason.class);
    private final LabelOrderDetector labelOrder = new LabelOrderDetector();
    private final boolean usesStandardOutput;
    private final long startNanos = System.nanoTime();

    TrainingOutputs(
            @Nullable OutputFile modelFile,
            @Nullable OutputFile reportFile,
            @Nullable OutputFile predictionsFile,
            @Nullable OutputFile rejectedFile) {
        usesStandardOutput = Stream.of(modelFile, reportFile, predictionsFile, rejectedFile)
                .anyMatch(file -> file != null && file.isStandardOutput());
        this.modelFile = modelFile;
        this.reportFile = reportFile;
        this.predictionWriter = predictionsFile == null ? null : JsonLinesWriter.openDirect(predictionsFile);
        this.rejectionWriter = rejectedFile == null ? null : JsonLinesWriter.openDirect(rejectedFile);
    }

    @Override
    public void onPredicted(Prediction live, Prediction served) {
        if (predictionWriter != null) {
            live.writeTo(predictionWriter.beginLine().writeFieldName("live"));
            served.writeTo(predictionWriter.writeFieldName("served"));
            predictionWriter.endLine();
        }
    }

    @Override
    public void onTrained(Sample sample, double surprisal) {
        labelOrder.observeLabel(sample);
    }

    @Override
    public void onRejected(Rejection rejection) {
        if (firstRejections.size() < MAX_REPORTED_REJECTIONS) {
            firstRejections.add(removeRecord(rejection));
        }
        if (!firstRejectionsByReason.containsKey(rejection.reason())) {
            firstRejectionsByReason.put(rejection.reason(), removeRecord(rejection));
        }
        if (rejectionWriter != null) {
            rejectionWriter.beginLine().writeFieldName("position").writeInt64(rejection.position());
            rejectionWriter
                    .writeFieldName("reason")
                    .writeString(rejection.reason().getWireName());
            rejectionWriter.writeFieldName("cause").writeString(rejection.cause());
            rejectionWriter
                    .writeFieldName("record")
                    .writeString(UTF_8.decode(rejection.record().duplicate()).toString());
            rejectionWriter.endLine();
        }
    }

    private static Rejection removeRecord(Rejection rejection) {
        return new Rejection(rejection.position(), rejection.reason(), rejection.cause(), ByteBuffer.allocate(0));
    }

    /** Returns this run's first rejection for {@code reason}, which must have occurred. */
    Rejection getFirstRejection(RejectionReason reason) {
        return requireNonNull(firstRejectionsByReason.get(reason));
    }

    /** Flushes the prediction and rejection files. */
    void flush() {
        Stream.of(predictionWriter, rejectionWriter).filter(Objects::nonNull).forEach(JsonLinesWriter::flush);
    }

    /**
     * Writes the results of a clean stop.
     *
     * @throws JobFailedException after writing the report, if the model has diverged
     */
    void writeResults(
            TrainingConfig config,
            TrainingStatistics statistics,
            Optional<Snapshot> snapshot,
            boolean diverged,
            List<String> warnings,
            CommandLine command) {
        flush();
        if (modelFile != null && snapshot.isPresent()) {
            modelFile.writeAtomically(SnapshotEncoder.encode(snapshot.get()));
        }
        if (reportFile != null) {
            reportFile.writeAtomically(
                    TrainingReportWriter.encodeReport(config, statistics, diverged, firstRejections));
        }
        if (diverged) {
            throw new JobFailedException(
                    "the model diverged; lower --step, bound the weights with --radius, or use --optimizer auto.");
        }
        PrintWriter out = usesStandardOutput ? command.getErr() : command.getOut();
        TrainingSummaryFormatter.formatLines(
                        config,
                        statistics,
                        Duration.ofNanos(System.nanoTime() - startNanos),
                        firstRejectionsByReason,
                        labelOrder.isSorted(statistics.isClassification()))
                .forEach(out::println);
        warnings.forEach(warning -> out.println("Warning: " + warning));
    }

    @Override
    public void close() {
        Stream.of(predictionWriter, rejectionWriter).filter(Objects::nonNull).forEach(JsonLinesWriter::close);
    }
}
