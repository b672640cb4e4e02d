package io.mcgd.kafka.train;

import io.mcgd.data.Batch;
import io.mcgd.data.Chunk;
import io.mcgd.data.Decoder;
import io.mcgd.kafka.ConsumerRecordDecoder;
import io.mcgd.runtime.BufferLimits;
import io.mcgd.runtime.DecodeQueue;
import io.mcgd.runtime.JobStatus;
import io.mcgd.task.TrainingListener;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/** Passes polled records to their processors, and runs the decoder threads for those that train on samples. */
final class RecordDispatcher implements AutoCloseable {
    /** Small enough for a decoded chunk to stay in the CPU cache. */
    private static final int MAX_CHUNK_BYTES = 256 << 10;

    private static final int MAX_CHUNK_RECORDS = 2048;

    /** Consecutive records of one partition. Each {@link #decodeInto} continues until the batch is full. */
    private static final class RecordChunk implements Chunk {
        final SessionPipeline pipeline;
        final PartitionLearner learner;
        final RecordRange range;
        final long byteCount;
        int decodedCount;

        RecordChunk(SessionPipeline pipeline, PartitionLearner learner, RecordRange range, long byteCount) {
            this.pipeline = pipeline;
            this.learner = learner;
            this.range = range;
            this.byteCount = byteCount;
        }

        @Override
        public void decodeInto(Decoder decoder, Batch batch) {
            List<ConsumerRecord<byte[], ByteBuffer>> records = range.records();
            int index = decodedCount;
            while (index < records.size() && !batch.isFull()) {
                ConsumerRecordDecoder.decodeRecord(records.get(index++), decoder, batch);
            }
            decodedCount = index;
        }

        @Override
        public boolean hasUndecodedRecords() {
            return decodedCount < range.records().size();
        }

        @Override
        public void rewind() {
            decodedCount = 0;
        }
    }

    private final DecodeQueue<RecordChunk> queue;
    private final PartitionTaskManager taskManager;
    private final JobStatus jobStatus;
    private final TrainingListener listener;
    private final Map<Integer, DeduplicatingListener> listenersByPartition = new HashMap<>();
    private long queuedBytes;
    private boolean hasDiscardedBuffer;

    RecordDispatcher(
            Supplier<Decoder> decoderFactory,
            PartitionTaskManager taskManager,
            JobStatus jobStatus,
            TrainingListener listener) {
        this.queue = new DecodeQueue<>(decoderFactory);
        this.taskManager = taskManager;
        this.jobStatus = jobStatus;
        this.listener = listener;
    }

    /** Returns whether the next poll may wait. After a discard, waiting would only fetch the same records again. */
    boolean isIdle() {
        return queue.isEmpty() && !hasDiscardedBuffer;
    }

    /**
     * Leaves the last chunks decoding during the next poll. If {@code polled} is empty, trains on one pending chunk.
     */
    void dispatchRecords(ConsumerRecords<byte[], ByteBuffer> polled) throws InterruptedException {
        hasDiscardedBuffer = false;
        // Buffer first, because dispatching one partition's records can rewind another partition.
        for (PartitionTask task : taskManager.getTasks()) {
            PartitionSession session = task.getSession();
            // The next offset also advances without records, past transaction markers and aborted records.
            OffsetAndMetadata nextOffset = polled.nextOffsets().get(task.getSource());
            if (session != null && nextOffset != null) {
                session.bufferRecords(polled.records(task.getSource()), nextOffset);
            }
        }
        for (PartitionTask task : taskManager.getTasks()) {
            PartitionSession session = task.getSession();
            if (session == null) {
                continue;
            }
            RecordRange range = session.takeRecordsBefore(task.getOffsetLimit());
            if (range != null) {
                session.getProcessor().processRecords(range, new SessionPipeline(task, session));
            }
            if (polled.nextOffsets().containsKey(task.getSource())) {
                hasDiscardedBuffer |= task.limitBufferedRecords(session);
            }
        }
        if (polled.isEmpty()) {
            queue.consumeNext(Duration.ZERO, this::trainOnChunk);
        }
    }

    private void submitChunk(RecordChunk chunk) throws InterruptedException {
        while (!queue.hasCapacity()
                || (!queue.isEmpty() && queuedBytes + chunk.byteCount > BufferLimits.DECODE_QUEUE_BYTES)) {
            queue.consumeNext(Duration.ZERO, this::trainOnChunk);
        }
        queuedBytes += chunk.byteCount;
        queue.submit(chunk, chunk.learner.getTrainer()::getTyper);
    }

    private void trainOnChunk(RecordChunk chunk, Batch batch) {
        queuedBytes -= chunk.byteCount;
        // The records of a discarded pipeline are read again.
        while (!chunk.pipeline.isDiscarded()) {
            if (chunk.learner.isFull()) {
                chunk.pipeline.task.rewind(chunk.pipeline.session);
                return;
            }
            trainOnBatch(chunk, batch);
            if (!chunk.hasUndecodedRecords()) {
                return;
            }
            queue.decodeNow(chunk, chunk.learner.getTrainer().getTyper(), batch);
        }
    }

    private void trainOnBatch(RecordChunk chunk, Batch batch) {
        PartitionLearner learner = chunk.learner;
        int partition = chunk.pipeline.task.getSource().partition();
        DeduplicatingListener deduplicator = listenersByPartition.computeIfAbsent(
                partition, _ -> new DeduplicatingListener(jobStatus.wrapListener(partition, listener)));
        learner.train(batch, deduplicator.resumeFrom(learner.getTrainer().getStatistics()));
        chunk.pipeline.markApplied(chunk.range.getOffsetAfter(chunk.decodedCount));
        jobStatus.updateStatistics(partition, learner.getTrainer().getStatistics());
        jobStatus.setSchema(learner.getTrainer().getSchema());
    }

    @Override
    public void close() {
        queue.close();
    }

    private final class SessionPipeline implements PartitionProcessor.Pipeline {
        private final PartitionTask task;
        private final PartitionSession session;
        private final int rewindCount;

        SessionPipeline(PartitionTask task, PartitionSession session) {
            this.task = task;
            this.session = session;
            rewindCount = session.getRewindCount();
        }

        @SuppressWarnings("ReferenceEquality")
        boolean isDiscarded() {
            return task.getSession() != session || session.getRewindCount() != rewindCount;
        }

        @Override
        public void markApplied(OffsetAndMetadata nextOffset) {
            session.setAppliedOffset(nextOffset);
        }

        @Override
        public void submitForTraining(RecordRange range, PartitionLearner learner) throws InterruptedException {
            List<ConsumerRecord<byte[], ByteBuffer>> records = range.records();
            int toIndex = 0;
            do {
                int fromIndex = toIndex;
                long byteCount = 0;
                while (toIndex < records.size()
                        && byteCount < MAX_CHUNK_BYTES
                        && toIndex - fromIndex < MAX_CHUNK_RECORDS) {
                    ConsumerRecord<byte[], ByteBuffer> record = records.get(toIndex++);
                    byteCount += Math.max(0, record.serializedKeySize()) + Math.max(0, record.serializedValueSize());
                }
                RecordRange chunkRange =
                        new RecordRange(records.subList(fromIndex, toIndex), range.getOffsetAfter(toIndex));
                submitChunk(new RecordChunk(this, learner, chunkRange, byteCount));
            } while (toIndex < records.size() && !isDiscarded());
        }
    }
}
