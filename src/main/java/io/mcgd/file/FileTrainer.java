package io.mcgd.file;

import static java.util.Objects.requireNonNullElse;

import io.mcgd.config.TrainingConfig;
import io.mcgd.data.Chunk;
import io.mcgd.data.FieldMapping;
import io.mcgd.evaluation.TrainingStatistics;
import io.mcgd.runtime.BlockingSourceRunner;
import io.mcgd.runtime.JobStatus;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.task.TrainingListener;
import io.mcgd.train.Trainer;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Trains one model on the records of an {@link InputFile}, in order. */
public final class FileTrainer {
    /** The job name in the snapshot and the status of a file run. */
    public static final String JOB_NAME = "file";

    private static final int PARTITION = 0;

    private final TrainingConfig config;
    private final Trainer trainer;
    private final long initialVersion;
    private final long initialSampleCount;

    public FileTrainer(TrainingConfig config, Optional<Snapshot> initialSnapshot) {
        this.config = config;
        trainer = new Trainer(config);
        initialSnapshot.ifPresent(trainer::initializeFrom);
        initialVersion = initialSnapshot.map(Snapshot::version).orElse(0L);
        initialSampleCount = initialSnapshot.map(Snapshot::sampleCount).orElse(0L);
    }

    /**
     * Trains until {@code input} ends or {@code stopRequested} returns true.
     *
     * @param afterBatch runs on the calling thread after each batch, once {@code jobStatus} includes its statistics
     */
    public void train(
            InputFile input,
            FieldMapping fieldMapping,
            JobStatus jobStatus,
            TrainingListener listener,
            BooleanSupplier stopRequested,
            Runnable afterBatch)
            throws InterruptedException {
        jobStatus.setNotReadyReason(null);
        TrainingListener statusListener = jobStatus.wrapListener(PARTITION, listener);
        // Reading runs ahead of training, and chunks become batches in order.
        Queue<Double> fractionsRead = new ConcurrentLinkedQueue<>();
        Supplier<@Nullable Chunk> source = () -> {
            Chunk chunk = input.readChunk();
            fractionsRead.add(chunk == null && input.isRegularFile() ? 1 : input.getFractionRead());
            return chunk;
        };
        BlockingSourceRunner.run(
                source, input.createDecoderSupplier(fieldMapping), trainer.getTyper(), stopRequested, batch -> {
                    trainer.train(batch, statusListener);
                    jobStatus.updateStatistics(PARTITION, trainer.getStatistics());
                    jobStatus.setSchema(trainer.getSchema());
                    afterBatch.run();
                    jobStatus.offerModel(trainer::buildServedModel);
                    // A full batch is followed by the rest of its chunk.
                    jobStatus.setFractionDone(requireNonNullElse(
                            batch.isFull() ? fractionsRead.peek() : fractionsRead.poll(), Double.NaN));
                    jobStatus.setNotReadyReason(trainer.getNoTrainingReason().orElse(null));
                });
    }

    public TrainingStatistics getStatistics() {
        return trainer.getStatistics();
    }

    /** Returns a warning if features were ignored because the model had reached its memory bound. */
    public Optional<String> getMemoryWarning() {
        return trainer.getModel().getMemoryWarning();
    }

    public Optional<String> getNoTrainingReason() {
        return trainer.getNoTrainingReason();
    }

    /** Returns the successor of the initial snapshot, or empty if there is no model to serve. */
    public Optional<Snapshot> buildSnapshot() {
        return trainer.buildServedModel()
                .map(model -> new Snapshot(
                        initialVersion + 1,
                        JOB_NAME,
                        Instant.now(),
                        initialSampleCount + getStatistics().trainedCount(),
                        "",
                        Map.of(),
                        config,
                        trainer.getSchema(),
                        model,
                        Map.of(PARTITION, trainer.getSummary())));
    }
}
