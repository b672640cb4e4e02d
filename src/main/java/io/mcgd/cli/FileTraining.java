package io.mcgd.cli;

import static io.mcgd.base.InputException.require;

import io.mcgd.config.Options;
import io.mcgd.config.TrainingConfig;
import io.mcgd.data.Rejection;
import io.mcgd.data.RejectionReason;
import io.mcgd.decode.InputFormats;
import io.mcgd.evaluation.TrainingStatistics;
import io.mcgd.file.FileTrainer;
import io.mcgd.file.InputFile;
import io.mcgd.runtime.JobStatus;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.train.TaskDefinitions;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import picocli.CommandLine;

/** Connects a {@link FileTrainer} to the field checks, outputs and status display of {@code train}. */
final class FileTraining {
    private FileTraining() {}

    static void run(
            String inputPath,
            TrainingConfig config,
            Optional<Snapshot> initialSnapshot,
            OutputOptions outputOptions,
            StatusOptions statusOptions,
            CommandLine command)
            throws InterruptedException {
        FileTrainer trainer = new FileTrainer(config, initialSnapshot);
        try (InputFile input = InputFile.open(inputPath, InputFormats.get(config.get(Options.FORMAT)))) {
            FieldReferenceValidator fieldValidator = new FieldReferenceValidator(config);
            input.matchColumns(fieldValidator.getReferencedFields());
            fieldValidator.validateColumns(input.getColumns(), inputPath);
            try (TrainingOutputs outputs = outputOptions.open(List.of(inputPath))) {
                command.getErr().println(TaskDefinitions.describeTraining(config));
                BooleanSupplier stopRequested = ShutdownHandler.enableGracefulStop();
                JobStatus jobStatus = new JobStatus();
                SchemaReporter schemaReporter = new SchemaReporter(command.getErr());
                StatusOptions.Display display = statusOptions.startDisplay(jobStatus, FileTrainer.JOB_NAME, null);
                try (display) {
                    trainer.train(input, fieldValidator.getFieldMapping(), jobStatus, outputs, stopRequested, () -> {
                        outputs.flush();
                        fieldValidator.warnOnce(jobStatus.getProcessReadCount());
                        schemaReporter.update(jobStatus.getSchema(), jobStatus.getProcessReadCount());
                    });
                }
                schemaReporter.reportNewTypes(jobStatus.getSchema());

                boolean isStopped = stopRequested.getAsBoolean();
                ShutdownHandler.requireNotInterrupted(input, "no model or report was written");
                TrainingStatistics statistics = trainer.getStatistics();
                Optional<String> failure =
                        isStopped ? Optional.empty() : findFailure(trainer, input, outputs, fieldValidator);
                if (!isStopped && failure.isEmpty()) {
                    fieldValidator
                            .getTransitionValidator()
                            .ifPresent(validator -> validator.requireUsableFields(statistics.getRejectedCount() > 0));
                    // With --init, a rare positive class can legitimately be absent from an additional file.
                    if (initialSnapshot.isEmpty()) {
                        fieldValidator.requirePositiveLabelSeen();
                    }
                }
                Optional<Snapshot> snapshot = trainer.buildSnapshot();
                outputs.writeResults(
                        config,
                        statistics,
                        snapshot.filter(_ -> failure.isEmpty()),
                        statistics.trainedCount() > 0 && snapshot.isEmpty(),
                        Stream.concat(fieldValidator.getWarnings().stream(), trainer.getMemoryWarning().stream())
                                .toList(),
                        command);
                require(failure.isEmpty(), "%s.", failure.orElse(""));
            }
        }
    }

    /** Returns why the run must not write a model: it trained on nothing, or rejected most of its input. */
    private static Optional<String> findFailure(
            FileTrainer trainer, InputFile input, TrainingOutputs outputs, FieldReferenceValidator fieldValidator) {
        TrainingStatistics statistics = trainer.getStatistics();
        String unreadFields = fieldValidator
                .getTransitionValidator()
                .flatMap(TransitionFieldValidator::describeUnreadFields)
                .map(fields -> "; " + fields)
                .orElse("");
        if (statistics.trainedCount() == 0) {
            return Optional.of("nothing was learned from %s: %s%s"
                    .formatted(
                            input.getName(), trainer.getNoTrainingReason().orElse("it has no samples"), unreadFields));
        }
        if (2 * statistics.getRejectedCount() <= statistics.getReadCount()) {
            return Optional.empty();
        }
        RejectionReason mainReason = Collections.max(
                        statistics.rejectionCounts().entrySet(), Map.Entry.comparingByValue())
                .getKey();
        Rejection example = outputs.getFirstRejection(mainReason);
        return Optional.of(String.format(
                Locale.ROOT,
                "%,d of the %,d samples in %s were rejected, so no model was written; at position %d, %s%s",
                statistics.getRejectedCount(),
                statistics.getReadCount(),
                input.getName(),
                example.position(),
                example.cause().replaceAll("\\p{Cntrl}", " ").replaceFirst("\\.$", ""),
                unreadFields));
    }
}
