package io.mcgd.cli;

import static io.mcgd.base.InputException.require;
import static java.util.Objects.requireNonNull;

import io.mcgd.client.Model;
import io.mcgd.client.ModelFile;
import io.mcgd.client.ModelProvider;
import io.mcgd.client.SnapshotHistory;
import io.mcgd.kafka.KafkaAdmin;
import io.mcgd.kafka.SnapshotRepository;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.snapshot.SnapshotFile;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Options that select a model: a snapshot file, or a snapshot that a job has published. */
final class ModelSource {
    @Option(
            names = "--model",
            paramLabel = "FILE",
            description = "A snapshot, as train --model-out or export writes it.")
    private @Nullable Path file;

    @Mixin
    private KafkaOptions kafka = new KafkaOptions();

    @Option(names = "--name", paramLabel = "JOB", description = "Instead of --model, the job whose model to use.")
    private @Nullable String jobName;

    @Option(
            names = "--model-version",
            paramLabel = "N",
            description = "One of the job's versions. Default: the newest.")
    private @Nullable Long version;

    KafkaOptions getKafkaOptions() {
        return kafka;
    }

    /** Returns whether the options select a job rather than a single model. */
    boolean isJob() {
        return file == null && version == null;
    }

    /** Returns the paths of the files that this source reads. */
    Stream<String> getInputFiles() {
        return Stream.ofNullable(file).map(Path::toString);
    }

    String getDisplayName() {
        return file != null ? file.toString() : "job " + jobName;
    }

    Snapshot readSnapshot() {
        validateOptions();
        Long requestedVersion = version;
        return file != null
                ? SnapshotFile.read(file)
                : queryHistory(history ->
                        requestedVersion == null ? history.readLatest() : history.readVersion(requestedVersion));
    }

    <T> T queryHistory(Function<SnapshotHistory, T> query) {
        return withRepository(it -> it.queryHistory(query));
    }

    /** Returns a provider that tracks updates of the file or the job, or a fixed model if --model-version is set. */
    ModelProvider openModelProvider() {
        validateOptions();
        if (version != null) {
            return ModelProvider.of(new Model(readSnapshot()));
        }
        return file != null ? new ModelFile(file) : withRepository(SnapshotRepository::createModelClient);
    }

    private <T> T withRepository(Function<SnapshotRepository, T> action) {
        validateOptions();
        try (KafkaAdmin admin = kafka.connect()) {
            return action.apply(new SnapshotRepository(admin, requireNonNull(jobName)));
        }
    }

    private void validateOptions() {
        require(file != null || jobName != null, "give --model FILE, or --bootstrap and --name.");
        require(file == null || jobName == null, "give either --model or --name, not both.");
        require(
                file == null || version == null,
                "--model-version needs --bootstrap and --name, as a file has one version.");
    }
}
