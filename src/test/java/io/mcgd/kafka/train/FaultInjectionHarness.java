package io.mcgd.kafka.train;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.mcgd.cli.CliProcessLauncher;
import io.mcgd.cli.Main;
import io.mcgd.client.SnapshotFollower;
import io.mcgd.kafka.KafkaAdmin;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.tools.broker.TestKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** Runs a multi-process job on a continuously growing topic, for fault injection. */
final class FaultInjectionHarness implements AutoCloseable {
    /** Also the prefix of every instance's client id. */
    final String jobName = TestKafka.createUniqueName("job") + "x";

    final String topic = TestKafka.createUniqueName("events");
    final TestKafkaCluster testCluster;
    final KafkaAdmin admin;

    private final Path directory;
    private final int partitionCount;
    private final String groupProtocol;
    private final Map<String, Process> instances = new LinkedHashMap<>();
    private final Producer<byte[], byte[]> producer;
    private final ScheduledExecutorService producerScheduler = Executors.newSingleThreadScheduledExecutor();
    private final SnapshotFollower follower;
    private int startedCount;
    private int sentCount;

    /** @param groupProtocol the consumer's group.protocol: classic or consumer */
    FaultInjectionHarness(TestKafkaCluster testCluster, Path directory, int partitionCount, String groupProtocol) {
        this.testCluster = testCluster;
        this.directory = directory;
        this.partitionCount = partitionCount;
        this.groupProtocol = groupProtocol;
        admin = testCluster.direct.connect();
        admin.ensureTopics(
                List.of(new KafkaAdmin.TopicSpec(topic, partitionCount, Map.of())), testCluster.getBrokerCount());
        producer = admin.getClientFactory().createBulkProducer();
        follower = SnapshotFollower.start(admin.getClientFactory().getConnectionConfig(), jobName);
        var _ = producerScheduler.scheduleWithFixedDelay(this::produceRecords, 0, 50, TimeUnit.MILLISECONDS);
    }

    /** Sends one record to each partition. Every seventh record is invalid, and has the key "bad". */
    private void produceRecords() {
        for (int partition = 0; partition < partitionCount; partition++) {
            boolean isInvalid = ++sentCount % 7 == 0;
            String value = isInvalid
                    ? ExactlyOnceVerifier.INVALID_RECORDS.get(
                            sentCount / 7 % ExactlyOnceVerifier.INVALID_RECORDS.size())
                    : InProcessTrainer.generateRecords(sentCount, sentCount + 1).get(0);
            boolean oversized = isInvalid && sentCount % 700 == 0;
            sendRecord(
                    partition,
                    isInvalid ? ExactlyOnceVerifier.INVALID_KEY : "good",
                    oversized ? "[" + "7".repeat(200_000) : value);
        }
    }

    private void sendRecord(int partition, String key, String value) {
        var _ = producer.send(new ProducerRecord<>(
                topic, partition, key.getBytes(UTF_8), value == null ? null : value.getBytes(UTF_8)));
    }

    List<TopicPartition> getInputPartitions() {
        return IntStream.range(0, partitionCount)
                .mapToObj(it -> new TopicPartition(topic, it))
                .toList();
    }

    void startInstance() throws IOException {
        launchInstance(jobName + startedCount++);
    }

    private void launchInstance(String instanceId) throws IOException {
        String arguments =
                "train --task regression --label y --port 0 --snapshot-every 300ms --bootstrap %s --topic %s --name %s -X client.id=%s -X max.block.ms=4000 -X max.poll.interval.ms=5000 -X %s"
                        .formatted(
                                testCluster.address,
                                topic,
                                jobName,
                                instanceId,
                                groupProtocol.equals("classic")
                                        ? "session.timeout.ms=2000"
                                        : "group.protocol=consumer");
        instances.put(
                instanceId,
                CliProcessLauncher.launch(
                        getLogFile(instanceId), List.of("-Xmx256m"), Main.class, List.of(arguments.split(" "))));
    }

    private Path getLogFile(String instanceId) {
        return directory.resolve(instanceId + ".log");
    }

    List<String> getRunningInstanceIds() {
        return List.copyOf(instances.keySet());
    }

    void killInstance(String instanceId) throws IOException {
        assertAlive();
        instances.remove(instanceId).destroyForcibly().onExit().join();
    }

    /** Sends SIGTERM, and returns the exit status. */
    int stopInstance(String instanceId) {
        Process process = instances.get(instanceId);
        process.destroy();
        int status = process.onExit().orTimeout(1, TimeUnit.MINUTES).join().exitValue();
        instances.remove(instanceId);
        return status;
    }

    void sendSignal(String instanceId, String signal) throws Exception {
        assertThat(new ProcessBuilder(
                                "sh",
                                "-c",
                                "kill -" + signal + " "
                                        + instances.get(instanceId).pid())
                        .start()
                        .waitFor())
                .isZero();
    }

    /** Waits until the published model's offsets exceed the topic's current end offsets. */
    void awaitProgress() {
        Map<TopicPartition, Long> endOffsets = await().atMost(TestKafka.TIMEOUT)
                .ignoreExceptions()
                .until(() -> admin.fetchEndOffsets(getInputPartitions()), Objects::nonNull);
        await("a model beyond " + endOffsets)
                .atMost(TestKafka.TIMEOUT.multipliedBy(2))
                .failFast(this::assertAlive)
                .until(() -> {
                    Map<Integer, Long> publishedOffsets =
                            follower.getLatest().map(Snapshot::offsets).orElse(Map.of());
                    return getInputPartitions().stream()
                            .allMatch(it -> publishedOffsets.getOrDefault(it.partition(), 0L) > endOffsets.get(it));
                });
    }

    /** Waits until every running instance has joined the consumer group. */
    void awaitMembers() {
        await().atMost(TestKafka.TIMEOUT)
                .pollInterval(Duration.ofMillis(300))
                .failFast(this::assertAlive)
                .ignoreExceptions()
                .until(() -> testCluster
                        .direct
                        .callAdmin(admin ->
                                admin.describeConsumerGroups(List.of(jobName)).all())
                        .get(jobName)
                        .members()
                        .stream()
                        .map(member -> member.clientId())
                        .toList()
                        .containsAll(getRunningInstanceIds()));
    }

    /**
     * Restarts an instance that exited because the cluster was unreachable at startup. Any other exit fails the test.
     */
    private void assertAlive() throws IOException {
        for (String instanceId : getRunningInstanceIds()) {
            if (!instances.get(instanceId).isAlive()) {
                String log = Files.readString(getLogFile(instanceId));
                assertThat(log)
                        .as("%s exited unexpectedly", instanceId)
                        .containsPattern("mcgd: (no Kafka broker answered|cannot (start job|create topic))");
                Files.delete(getLogFile(instanceId));
                launchInstance(instanceId);
            }
        }
    }

    /** Stops the producer and the job, and verifies everything that the job has committed. */
    void finishAndVerify() throws Exception {
        awaitProgress();
        producerScheduler.shutdown();
        assertThat(producerScheduler.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
        producer.flush();
        Map<TopicPartition, Long> endOffsets = admin.fetchEndOffsets(getInputPartitions());
        await().atMost(TestKafka.TIMEOUT)
                .failFast(this::assertAlive)
                .ignoreExceptions()
                .until(() -> admin.fetchGroupOffsets(jobName).entrySet().containsAll(endOffsets.entrySet()));
        for (String instanceId : getRunningInstanceIds()) {
            killInstance(instanceId);
        }
        // Killed instances may have left open transactions, which a final run aborts or completes.
        JobConfig finalJob = new JobConfig(jobName, topic, InProcessTrainer.CONFIG, Duration.ofSeconds(1), true);
        try (InProcessTrainer instance =
                new InProcessTrainer(testCluster.direct, finalJob, Map.of("group.protocol", groupProtocol))) {
            instance.awaitResult();
        }
        new ExactlyOnceVerifier(testCluster.direct, finalJob, partitionCount).verifyJob();
    }

    @Override
    public void close() {
        instances.values().forEach(process -> process.destroyForcibly().onExit().join());
        producerScheduler.shutdownNow();
        producer.close(Duration.ZERO);
        follower.close();
        admin.close();
    }
}
