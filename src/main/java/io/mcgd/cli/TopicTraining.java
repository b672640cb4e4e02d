package io.mcgd.cli;

import static io.mcgd.base.InputException.require;
import static java.util.Objects.requireNonNullElse;

import io.mcgd.base.InputException;
import io.mcgd.base.JobFailedException;
import io.mcgd.config.Options;
import io.mcgd.config.TrainingConfig;
import io.mcgd.data.Decoder;
import io.mcgd.decode.InputFormats;
import io.mcgd.kafka.KafkaAdmin;
import io.mcgd.kafka.train.JobConfig;
import io.mcgd.kafka.train.JobResult;
import io.mcgd.kafka.train.StartOffsetSpec;
import io.mcgd.kafka.train.StoredJob;
import io.mcgd.kafka.train.TopicTrainer;
import io.mcgd.runtime.JobStatus;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.train.TaskDefinitions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Holds the Kafka options of {@code train}, and runs topic training. */
final class TopicTraining {
    private static final Logger LOG = LoggerFactory.getLogger(TopicTraining.class);

    @Mixin
    private KafkaOptions kafka = new KafkaOptions();

    @Mixin
    private SchemaOptions schemaOptions = new SchemaOptions();

    @Option(names = "--topic", paramLabel = "TOPIC", description = "The Kafka topic to train on.")
    private @Nullable String topic;

    @Option(
            names = "--name",
            paramLabel = "JOB",
            description = "Names the job and its topics. A job of that name is resumed, with its stored options.")
    private @Nullable String jobName;

    @Option(names = "--until-end", description = "Stops at the end offsets read at startup.")
    private boolean untilEnd;

    @Option(
            names = "--snapshot-every",
            paramLabel = "TIME",
            description = "How often to commit and publish while samples arrive. Default: 1s.")
    private Duration snapshotInterval = Duration.ofSeconds(1);

    @Option(
            names = "--from",
            paramLabel = "WHERE",
            description =
                    "Where a new job starts: earliest, latest, a time such as 2027-01-05T10:00:00Z, an offset, PARTITION:OFFSET,... or init, for where the --init model stopped. Default: earliest.")
    private String from = "earliest";

    @Option(
            names = "--accept-gaps",
            description = "Continues when retention has deleted unread records, and records the gap in JOB.rejected.")
    private boolean acceptGaps;

    @Option(
            names = "--publish-as",
            paramLabel = "JOB",
            description = "Takes over another job's snapshot topic, so that its consumers follow this one.")
    private @Nullable String publishAs;

    private StartOffsetSpec resolveStartOffsets(Optional<Snapshot> initialSnapshot) {
        if (!from.equals("init")) {
            return new StartOffsetSpec(from);
        }
        return initialSnapshot
                .filter(model -> !model.offsets().isEmpty())
                .map(StartOffsetSpec::new)
                .orElseThrow(
                        () -> new InputException("--from init needs --init with a model that was trained on a topic."));
    }

    boolean isSpecified() {
        return kafka.isSpecified() || topic != null;
    }

    /**
     * Resumes the job if it has a committed checkpoint, and otherwise starts it.
     *
     * @param givenOptions the model options of the command, by name
     * @param newJobConfig called only for a new job, because the options of a resumed job may be incomplete
     */
    void run(
            Map<String, String> givenOptions,
            Supplier<TrainingConfig> newJobConfig,
            Optional<Snapshot> initialSnapshot,
            OutputOptions outputOptions,
            StatusOptions statusOptions,
            CommandLine command) {
        String name = jobName;
        if (name == null) {
            throw new InputException("training on Kafka needs --name, under which the job is resumed.");
        }
        StartOffsetSpec startOffsets = resolveStartOffsets(initialSnapshot);
        BooleanSupplier stopRequested = ShutdownHandler.enableGracefulStop();
        try (KafkaAdmin admin = kafka.connect()) {
            Optional<StoredJob> storedJob = StoredJob.find(admin, name, requireNonNullElse(publishAs, name));
            JobConfig job = new JobConfig(
                    name,
                    Optional.ofNullable(topic)
                            .or(() -> storedJob.map(StoredJob::topic))
                            .orElseThrow(() -> new InputException("job " + name
                                    + " has no committed checkpoint to resume from, and a new job needs --topic.")),
                    storedJob.map(it -> it.config().resumeWith(givenOptions)).orElseGet(newJobConfig),
                    snapshotInterval,
                    untilEnd,
                    initialSnapshot,
                    startOffsets,
                    acceptGaps,
                    requireNonNullElse(
                            publishAs, storedJob.map(StoredJob::publishAs).orElse(name)));
            if (storedJob.isPresent()) {
                requireSchemaOptions(job);
                logStoredOptions(job, givenOptions);
            }
            train(admin, job, stopRequested, outputOptions, statusOptions, command);
        }
    }

    /** The schema options are not stored, because they name a local file or a URL that may contain credentials. */
    private void requireSchemaOptions(JobConfig resumedJob) {
        require(
                !resumedJob.config().get(Options.FORMAT).equals("avro") || schemaOptions.isSpecified(),
                "job %s cannot resume: it has --format avro, and its schema options are not stored; give --schema FILE or --schema-registry URL.",
                resumedJob.name());
    }

    /** Logs the options that the job was started with and that this command omits. */
    private void logStoredOptions(JobConfig resumedJob, Map<String, String> givenOptions) {
        Map<String, String> options = new TreeMap<>(resumedJob.config().getSettings());
        resumedJob.config().getDefaultedNames().forEach(options::remove);
        givenOptions.keySet().forEach(options::remove);
        // The command supplies the default format, so the job stores it as a given option.
        options.remove(Options.FORMAT.name(), InputFormats.JSON.getWireName());
        if (topic == null) {
            options.put("topic", resumedJob.topic());
        }
        if (publishAs == null && !resumedJob.publishAs().equals(resumedJob.name())) {
            options.put("publish-as", resumedJob.publishAs());
        }
        if (!options.isEmpty()) {
            LOG.info(
                    "Resuming job {} with its stored options: {}.",
                    resumedJob.name(),
                    options.entrySet().stream()
                            .map(option -> "--" + option.getKey() + "=" + option.getValue())
                            .collect(Collectors.joining(" ")));
        }
    }

    private void train(
            KafkaAdmin admin,
            JobConfig job,
            BooleanSupplier stopRequested,
            OutputOptions outputOptions,
            StatusOptions statusOptions,
            CommandLine command) {
        TrainingConfig config = job.config();
        FieldReferenceValidator fieldValidator = new FieldReferenceValidator(config);
        Supplier<Decoder> decoders = schemaOptions.createDecoderSupplier(
                InputFormats.get(config.get(Options.FORMAT)), fieldValidator.getFieldMapping());
        JobStatus jobStatus = new JobStatus();
        SchemaReporter schemaReporter = new SchemaReporter(command.getErr());
        try (TrainingOutputs outputs = outputOptions.open(List.of())) {
            JobResult result;
            try (var _ = statusOptions.startDisplay(
                            jobStatus, job.name(), untilEnd ? null : StatusOptions.DEFAULT_PORT);
                    TopicTrainer trainer = new TopicTrainer(admin, job, decoders, jobStatus, outputs)) {
                command.getErr().println(TaskDefinitions.describeTraining(config));
                result = trainer.run(stopRequested, () -> {
                    outputs.flush();
                    fieldValidator.warnOnce(jobStatus.getProcessReadCount());
                    schemaReporter.update(jobStatus.getSchema(), jobStatus.getProcessReadCount());
                });
            }
            schemaReporter.reportNewTypes(jobStatus.getSchema());
            outputs.writeResults(
                    config,
                    result.getStatistics(),
                    result.snapshot(),
                    result.hasDiverged(),
                    fieldValidator.getWarnings(),
                    command);
            if (!stopRequested.getAsBoolean()) {
                requireModel(job, result);
            }
        }
    }

    /** The --init model is an acceptable result, unless the topic had records and none was usable. */
    private static void requireModel(JobConfig job, JobResult result) {
        require(
                result.getStatistics().trainedCount() > 0
                        || (result.snapshot().isPresent()
                                && result.getUntrainedReason().isEmpty()),
                "nothing was learned from topic %s: %s.",
                job.topic(),
                result.getUntrainedReason().orElse("it has no samples"));
        if (result.snapshot().isEmpty()) {
            throw new JobFailedException("the newest snapshot of " + job.publishAs()
                    + " is missing or is another job's; run job " + job.name() + " again.");
        }
    }
}
