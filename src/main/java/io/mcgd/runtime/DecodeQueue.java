package io.mcgd.runtime;

import static java.util.Objects.requireNonNullElseGet;

import io.mcgd.data.Batch;
import io.mcgd.data.Chunk;
import io.mcgd.data.Decoder;
import io.mcgd.data.FieldTyper;
import java.time.Duration;
import java.util.Iterator;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/**
 * A bounded queue that decodes chunks on worker threads and returns them in submission order. One thread may submit
 * while another consumes, or one thread may do both.
 */
public final class DecodeQueue<C extends Chunk> implements AutoCloseable {
    /** More decoder threads than this would produce samples faster than any learner consumes them. */
    private static final int MAX_THREADS = 6;

    /** The version of a batch that would have changed the field types. */
    private static final long FAILED_SPECULATION = -1;

    private record PendingChunk<C>(C chunk, Supplier<FieldTyper> typer, FutureTask<SpeculativeBatch> batch) {}

    /** The batch is valid only while its {@link FieldTyper} has {@code typerVersion}. */
    private record SpeculativeBatch(Batch batch, long typerVersion) {}

    private final ExecutorService workers;
    private final ThreadLocal<Decoder> decoders;
    /** Apart from the consumer thread's speculative decoder, so that neither discards its cached fields. */
    private final Decoder sequentialDecoder;

    private final BlockingQueue<PendingChunk<C>> pending;
    private final Queue<Batch> batchPool = new ConcurrentLinkedQueue<>();

    /**
     * Creates the queue and its thread pool.
     *
     * @param decoderFactory called once for each decoding thread, and once more
     */
    public DecodeQueue(Supplier<Decoder> decoderFactory) {
        int threadCount = Math.clamp(Runtime.getRuntime().availableProcessors() - 1, 1, MAX_THREADS);
        decoders = ThreadLocal.withInitial(decoderFactory);
        sequentialDecoder = decoderFactory.get();
        pending = new ArrayBlockingQueue<>(4 * (threadCount + 1));
        workers = Executors.newFixedThreadPool(
                threadCount, Thread.ofPlatform().name("decode").daemon().factory());
    }

    public boolean hasCapacity() {
        return pending.remainingCapacity() > 0;
    }

    /**
     * Submits {@code chunk} for decoding, blocking while the queue is full.
     *
     * @param typer returns the current typer of the chunk's source, on any thread
     */
    public void submit(C chunk, Supplier<FieldTyper> typer) throws InterruptedException {
        FutureTask<SpeculativeBatch> batch = new FutureTask<>(() -> decodeSpeculatively(chunk, typer));
        workers.execute(batch);
        pending.put(new PendingChunk<>(chunk, typer, batch));
    }

    private SpeculativeBatch decodeSpeculatively(C chunk, Supplier<FieldTyper> typer) {
        Batch batch = requireNonNullElseGet(batchPool.poll(), Batch::new);
        long version = typer.get().getVersion();
        batch.setTyper(typer.get().getSpeculativeView());
        try {
            chunk.decodeInto(decoders.get(), batch);
            return new SpeculativeBatch(batch, version);
        } catch (FieldTyper.SpeculationFailedException e) {
            return new SpeculativeBatch(batch, FAILED_SPECULATION);
        }
    }

    /**
     * Passes the oldest chunk to {@code consumer} once it is decoded. The batch is valid only during the call.
     *
     * @param timeout how long to wait for a chunk to be submitted
     * @return false if no chunk was submitted within {@code timeout}
     */
    public boolean consumeNext(Duration timeout, BiConsumer<C, Batch> consumer) throws InterruptedException {
        PendingChunk<C> oldest = pending.poll(timeout.toNanos(), TimeUnit.NANOSECONDS);
        if (oldest == null) {
            return false;
        }
        runTasksUntilDone(oldest.batch);
        SpeculativeBatch speculation = awaitResult(oldest.batch);
        Batch batch = speculation.batch;
        FieldTyper typer = oldest.typer.get();
        if (speculation.typerVersion != typer.getVersion()) {
            oldest.chunk.rewind();
            decodeNow(oldest.chunk, typer, batch);
        }
        batch.prefetch();
        consumer.accept(oldest.chunk, batch);
        batch.truncate(0);
        batchPool.add(batch);
        return true;
    }

    /** Decodes {@code chunk} on the consumer thread, and replaces the contents of {@code batch} with its samples. */
    public void decodeNow(C chunk, FieldTyper typer, Batch batch) {
        batch.truncate(0);
        batch.setTyper(typer);
        chunk.decodeInto(sequentialDecoder, batch);
    }

    /**
     * Runs pending decode tasks on the consumer thread instead of blocking, so that each core has one busy thread. A
     * {@link FutureTask} runs at most once.
     */
    private void runTasksUntilDone(FutureTask<SpeculativeBatch> oldest) {
        oldest.run();
        for (Iterator<PendingChunk<C>> iterator = pending.iterator(); !oldest.isDone() && iterator.hasNext(); ) {
            iterator.next().batch.run();
        }
    }

    /** Waits for the result of {@code future}, and rethrows its failure on the calling thread. */
    static <V> V awaitResult(Future<V> future) throws InterruptedException {
        try {
            return future.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(e);
        }
    }

    public boolean isEmpty() {
        return pending.isEmpty();
    }

    @Override
    public void close() {
        workers.shutdownNow();
    }
}
