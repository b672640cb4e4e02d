package io.mcgd.client;

import io.mcgd.base.InputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Provides the model in a file and reloads it whenever the file changes. If the file becomes corrupt or missing, the
 * last valid model stays in use.
 */
public final class ModelFile implements ModelProvider {
    private static final Logger LOG = LoggerFactory.getLogger(ModelFile.class);

    /** The file is polled, because a WatchService misses changes on network mounts and Kubernetes symlink swaps. */
    private static final Duration POLL_INTERVAL = Duration.ofMillis(200);

    private final Path file;
    private final ScheduledExecutorService poller = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("model-file").daemon().factory());
    private List<?> fingerprint;
    private volatile Model model;

    /** @throws InputException if {@code file} is initially missing or corrupt */
    @SuppressWarnings("FutureReturnValueIgnored") // The task handles its failures.
    public ModelFile(Path file) {
        this.file = file;
        fingerprint = readFingerprint();
        model = Model.read(file);
        poller.scheduleWithFixedDelay(this::reloadIfChanged, 0, POLL_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Returns the file key, modification time and size; empty unless {@code file} resolves to a regular file. */
    private List<?> readFingerprint() {
        try {
            BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
            return attributes.isRegularFile()
                    ? Arrays.asList(attributes.fileKey(), attributes.lastModifiedTime(), attributes.size())
                    : List.of();
        } catch (IOException unreadable) {
            return List.of();
        }
    }

    private void reloadIfChanged() {
        List<?> currentFingerprint = readFingerprint();
        if (currentFingerprint.isEmpty() || currentFingerprint.equals(fingerprint)) {
            return;
        }
        fingerprint = currentFingerprint;
        try {
            model = Model.read(file);
        } catch (InputException e) {
            LOG.warn("Keeping the model in use: {}", e.getMessage());
        }
    }

    @Override
    public Optional<Model> model() {
        return Optional.of(model);
    }

    @Override
    public void close() {
        poller.shutdown();
    }
}
