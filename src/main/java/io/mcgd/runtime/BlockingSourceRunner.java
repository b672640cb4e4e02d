package io.mcgd.runtime;

import io.mcgd.data.Batch;
import io.mcgd.data.Chunk;
import io.mcgd.data.Decoder;
import io.mcgd.data.FieldTyper;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads a blocking source, such as a file, on a dedicated thread and passes its chunks through a {@link DecodeQueue}.
 */
public final class BlockingSourceRunner {
    private static final Duration POLL_TIMEOUT = Duration.ofMillis(100);

    private BlockingSourceRunner() {}

    /**
     * Passes each batch to {@code sink} in order, until {@code source} ends or {@code stopRequested} returns true.
     *
     * @param source returns null at the end of the input
     */
    public static void run(
            Supplier<@Nullable Chunk> source,
            Supplier<Decoder> decoderFactory,
            FieldTyper typer,
            BooleanSupplier stopRequested,
            Consumer<Batch> sink)
            throws InterruptedException {
        Chunk endMarker = (decoder, batch) -> {};
        AtomicBoolean ended = new AtomicBoolean();
        try (DecodeQueue<Chunk> queue = new DecodeQueue<>(decoderFactory)) {
            FutureTask<Boolean> readerTask = new FutureTask<>(() -> {
                try {
                    for (Chunk chunk = source.get(); chunk != null; chunk = source.get()) {
                        queue.submit(chunk, () -> typer);
                    }
                } finally {
                    queue.submit(endMarker, () -> typer);
                }
                return true;
            });
            Thread.ofPlatform().name("read").daemon().start(readerTask);
            try {
                while (!ended.get() && !stopRequested.getAsBoolean()) {
                    queue.consumeNext(POLL_TIMEOUT, (chunk, batch) -> {
                        ended.set(chunk.equals(endMarker));
                        sink.accept(batch);
                        while (chunk.hasUndecodedRecords() && !stopRequested.getAsBoolean()) {
                            queue.decodeNow(chunk, typer, batch);
                            sink.accept(batch);
                        }
                    });
                }
                if (ended.get()) {
                    DecodeQueue.awaitResult(readerTask);
                }
            } finally {
                readerTask.cancel(true);
            }
        }
    }
}
