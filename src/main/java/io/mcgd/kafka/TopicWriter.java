package io.mcgd.kafka;

import static io.mcgd.base.InputException.require;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** Sends records to a topic in order, and fails after the first record that Kafka rejects. */
public final class TopicWriter implements AutoCloseable {
    private final String topic;
    private final String operationDescription;
    private final Producer<byte[], byte[]> producer;
    private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();

    /**
     * Creates the topic if it is missing.
     *
     * @param partitionCount the required number of partitions, or null to accept any number and create a new topic with
     *     one
     * @param configuration the configuration of a new topic
     */
    public TopicWriter(
            KafkaAdmin admin, String topic, @Nullable Integer partitionCount, Map<String, String> configuration) {
        this.topic = topic;
        operationDescription =
                "write to topic " + topic + " at " + admin.getClientFactory().getBootstrapServers();
        int requestedCount = requireNonNullElse(partitionCount, 1);
        require(requestedCount > 0, "--partitions must be 1 or more, not %d.", requestedCount);
        try {
            int actualCount = requireNonNull(admin.ensureTopics(
                                    List.of(new KafkaAdmin.TopicSpec(topic, requestedCount, configuration)), 1)
                            .get(topic))
                    .partitions()
                    .size();
            require(
                    partitionCount == null || actualCount == requestedCount,
                    "--partitions is %d, but topic %s exists and has %d.",
                    requestedCount,
                    topic,
                    actualCount);
        } catch (KafkaException e) {
            throw KafkaErrors.toFatalException(operationDescription, e);
        }
        producer = admin.getClientFactory().createBulkProducer();
    }

    /** Records with the same key go to one partition; records without a key are distributed in batches. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback has the outcome.
    public void send(byte @Nullable [] key, byte @Nullable [] value) {
        try {
            producer.send(new ProducerRecord<>(topic, key, value), this::recordSendResult);
        } catch (KafkaException e) {
            recordSendResult(null, e);
        }
        throwIfFailed();
    }

    private void recordSendResult(@Nullable RecordMetadata unused, @Nullable Exception exception) {
        if (exception != null) {
            failure.compareAndSet(null, exception);
        }
    }

    /** Blocks until Kafka has acknowledged every record. */
    @Override
    public void close() {
        try {
            if (failure.get() == null) {
                producer.flush();
            }
        } finally {
            producer.close(Duration.ZERO);
        }
        throwIfFailed();
    }

    private void throwIfFailed() {
        Exception exception = failure.get();
        if (exception != null) {
            throw KafkaErrors.toFatalException(operationDescription, new KafkaException(exception));
        }
    }
}
