package io.mcgd.kafka.train;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import io.mcgd.config.Options;
import io.mcgd.data.Batch;
import io.mcgd.data.Decoder;
import io.mcgd.decode.InputFormats;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.snapshot.SnapshotCodec;
import io.mcgd.task.TrainingListener;
import io.mcgd.tools.broker.TestKafka;
import io.mcgd.train.Trainer;
import io.mcgd.train.TrainerCheckpoints;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Verifies everything that a finished job has committed against its input, reading both from Kafka. */
record ExactlyOnceVerifier(TestKafka kafka, JobConfig job, int partitionCount) {
    /** The key of an input record that must be rejected. */
    static final String INVALID_KEY = "bad";

    static final List<String> INVALID_RECORDS = Arrays.asList("{\"x\":1,\"y\":", null, "{\"x\":1,\"y\":\"much\"}");

    void verifyJob() {
        Map<Integer, List<ConsumerRecord<String, String>>> input =
                kafka.readRecords(job.topic()).stream().collect(groupingBy(ConsumerRecord::partition));
        Map<Integer, List<ConsumerRecord<String, byte[]>>> checkpoints =
                kafka.readRecords(job.name() + ".checkpoints", new ByteArrayDeserializer()).stream()
                        .collect(groupingBy(ConsumerRecord::partition));
        List<JSONObject> deadLetters = kafka.readValues(job.name() + ".rejected").stream()
                .map(JSON::parseObject)
                .toList();
        assertThat(input).hasSize(partitionCount);
        input.forEach((partition, records) -> {
            verifyLearner(
                    partition,
                    records,
                    decodeCheckpoints(new TopicPartition(job.topic(), partition), checkpoints.get(partition)));
            assertThat(deadLetters.stream()
                            .filter(it -> it.getIntValue("partition") == partition)
                            .map(it -> it.getLong("offset")))
                    .as("dead letters of partition %d", partition)
                    .isEqualTo(records.stream()
                            .filter(it -> INVALID_KEY.equals(it.key()))
                            .map(ConsumerRecord::offset)
                            .toList());
        });
        List<Snapshot> published = readModels(".snapshots");
        verifyModels(published, input);
        assertThat(published.get(published.size() - 1).sampleCount())
                .isEqualTo(input.values().stream()
                        .mapToLong(records -> countValidRecordsBefore(Long.MAX_VALUE, records))
                        .sum());
        if (partitionCount > 1) {
            decodeCheckpoints(new TopicPartition(job.name() + ".updates", 0), checkpoints.get(partitionCount));
            readModels(".updates").stream()
                    .collect(groupingBy(it -> it.offsets().keySet()))
                    .values()
                    .forEach(updates -> verifyModels(updates, input));
        }
    }

    /** Also asserts that the sequence numbers are consecutive, with no duplicate or gap. */
    private static List<Checkpoint> decodeCheckpoints(
            TopicPartition source, List<ConsumerRecord<String, byte[]>> records) {
        List<Checkpoint> checkpoints = new ArrayList<>();
        ByteArrayOutputStream parts = new ByteArrayOutputStream();
        for (ConsumerRecord<String, byte[]> record : records) {
            if (record.key().contains("/")) {
                parts.writeBytes(record.value());
            } else {
                checkpoints.add(
                        Checkpoint.decode(parts.size() > 0 ? parts.toByteArray() : record.value(), source.partition()));
                parts.reset();
            }
        }
        assertThat(checkpoints).map(Checkpoint::sequence).isEqualTo(createSequence(checkpoints.size()));
        assertThat(checkpoints).map(it -> it.getNextOffset(source).offset()).isSorted();
        return checkpoints;
    }

    private void verifyLearner(
            int partition, List<ConsumerRecord<String, String>> records, List<Checkpoint> checkpoints) {
        Trainer referenceTrainer = new Trainer(job.config());
        Decoder decoder = InputFormats.get(job.config().get(Options.FORMAT))
                .createDecoders(job.config().getFieldMapping())
                .get();
        int readCount = 0;
        for (Checkpoint checkpoint : checkpoints) {
            Batch batch = new Batch();
            batch.setTyper(referenceTrainer.getTyper());
            for (;
                    readCount < records.size()
                            && records.get(readCount).offset()
                                    < checkpoint
                                            .getNextOffset(new TopicPartition(job.topic(), partition))
                                            .offset();
                    readCount++) {
                ConsumerRecord<String, String> record = records.get(readCount);
                decoder.decode(
                        record.offset(),
                        record.key().getBytes(UTF_8),
                        record.value() == null
                                ? null
                                : ByteBuffer.wrap(record.value().getBytes(UTF_8)),
                        batch);
            }
            referenceTrainer.train(batch, TrainingListener.NONE);
            Trainer restoredTrainer = new PartitionLearner(
                            job, InProcessTrainer.createInputIdentity(partitionCount), partition, checkpoint.state())
                    .getTrainer();
            String description = "checkpoint " + checkpoint.sequence() + " of partition " + partition;
            assertThat(restoredTrainer.getStatistics().getReadCount())
                    .as(description)
                    .isEqualTo(readCount);
            assertThat(restoredTrainer.getStatistics().trainedCount())
                    .as(description)
                    .isEqualTo(referenceTrainer.getStatistics().trainedCount());
            // Merged weights depend on timing.
            assertThat(partitionCount > 1
                            || Arrays.equals(
                                    TrainerCheckpoints.save(restoredTrainer),
                                    TrainerCheckpoints.save(referenceTrainer)))
                    .as("%s equals an uninterrupted run", description)
                    .isTrue();
        }
        assertThat(readCount).isEqualTo(records.size());
    }

    private static void verifyModels(List<Snapshot> models, Map<Integer, List<ConsumerRecord<String, String>>> input) {
        assertThat(models).map(Snapshot::version).isEqualTo(createSequence(models.size()));
        assertThat(models).map(Snapshot::sampleCount).isSorted();
        for (Snapshot model : models) {
            assertThat(model.sampleCount())
                    .isEqualTo(model.offsets().entrySet().stream()
                            .mapToLong(offsetEntry ->
                                    countValidRecordsBefore(offsetEntry.getValue(), input.get(offsetEntry.getKey())))
                            .sum());
        }
    }

    private static long countValidRecordsBefore(long offset, List<ConsumerRecord<String, String>> records) {
        return records.stream()
                .filter(it -> it.offset() < offset && !INVALID_KEY.equals(it.key()))
                .count();
    }

    private List<Snapshot> readModels(String suffix) {
        return kafka.readRecords(job.name() + suffix, new ByteArrayDeserializer()).stream()
                .filter(it -> StartOffsetMessage.decode(it.value()).isEmpty()
                        && !it.key().endsWith(Merger.SAMPLE_KEY_SUFFIX))
                .map(it -> SnapshotCodec.decode(it.value()))
                .toList();
    }

    private static List<Long> createSequence(int last) {
        return LongStream.rangeClosed(1, last).boxed().toList();
    }
}
