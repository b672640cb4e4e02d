package io.mcgd.kafka.train;

import static org.apache.kafka.common.protocol.ApiKeys.END_TXN;
import static org.apache.kafka.common.protocol.ApiKeys.FETCH;
import static org.apache.kafka.common.protocol.ApiKeys.INIT_PRODUCER_ID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.mcgd.kafka.KafkaAdmin;
import io.mcgd.kafka.KafkaClientFactory;
import io.mcgd.kafka.KafkaErrors;
import io.mcgd.state.StoredState;
import io.mcgd.tools.broker.TestKafka;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Tests fencing races, which a proxy makes deterministic. */
@Timeout(300)
class FencingTest {
    private static TestKafkaCluster testCluster;

    private final JobConfig job =
            InProcessTrainer.createJob(TestKafka.createUniqueName("events"), Duration.ofMillis(100));
    private final TopicPartition input = new TopicPartition(job.topic(), 0);
    private final List<AutoCloseable> resources = new ArrayList<>();

    @BeforeAll
    static void startBroker(@TempDir Path directory) throws Exception {
        testCluster = new TestKafkaCluster(directory, 1);
    }

    @AfterAll
    static void stopBroker() throws IOException {
        testCluster.close();
    }

    @BeforeEach
    void populateTopic() {
        testCluster.direct.send(job.topic(), InProcessTrainer.generateRecords(0, 100));
    }

    @AfterEach
    void closeClients() throws Exception {
        for (AutoCloseable resource : resources) {
            resource.close();
        }
    }

    @Test
    void successorSeesAllCommitsBeforeFencing() {
        TransactionalCommitter oldOwner = createOwner("old");
        commitOffset(oldOwner, 10);
        FaultInjectingProxy.RequestInterceptor initInterceptor =
                testCluster.proxy.addInterceptor("new", INIT_PRODUCER_ID, FaultInjectingProxy.Direction.REQUEST);
        Future<TransactionalCommitter.RestoredState> restoredState = runAsync(createCommitter("new")::fenceAndRestore);
        initInterceptor.awaitIntercept();

        commitOffset(oldOwner, 20);
        initInterceptor.forwardMessage();

        assertThat(KafkaErrors.awaitResult(restoredState).nextOffset().offset()).isEqualTo(20);
    }

    @Test
    void inFlightZombieCommitFailsAfterSuccessorRestores() {
        TransactionalCommitter oldOwner = createOwner("old");
        commitOffset(oldOwner, 10);
        FaultInjectingProxy.RequestInterceptor commitInterceptor =
                testCluster.proxy.addInterceptor("old", END_TXN, FaultInjectingProxy.Direction.REQUEST);
        Future<Long> lateCommit = runAsync(() -> commitOffset(oldOwner, 20));
        commitInterceptor.awaitIntercept();

        assertThat(createCommitter("new").fenceAndRestore().nextOffset().offset())
                .isEqualTo(10);
        commitInterceptor.forwardMessage();

        assertThatThrownBy(() -> KafkaErrors.awaitResult(lateCommit)).isInstanceOf(KafkaException.class);
        assertThat(createCommitter("newer").fenceAndRestore().nextOffset().offset())
                .isEqualTo(10);
    }

    /** There is no open transaction for the successor to wait for, so only fencing can stop this commit. */
    @Test
    void resumedZombieCannotCommitAfterFailover() {
        TransactionalCommitter oldOwner = createOwner("old");
        commitOffset(oldOwner, 10);
        TransactionalCommitter successor = createOwner("new");

        assertThatThrownBy(() -> commitOffset(oldOwner, 20)).isInstanceOf(KafkaException.class);

        commitOffset(successor, 15);
        assertThat(createCommitter("newer").fenceAndRestore().nextOffset().offset())
                .isEqualTo(15);
    }

    @Test
    void foreignOpenTransactionDoesNotHideCheckpoint() {
        TransactionalCommitter oldOwner = createOwner("old");
        commitOffset(oldOwner, 10);
        Producer<byte[], byte[]> foreign =
                registerResource(createClientFactory("foreign").createTransactionalProducer(job.name() + "-foreign"));
        foreign.initTransactions();
        foreign.beginTransaction();
        KafkaErrors.awaitResult(
                foreign.send(new ProducerRecord<>(job.name() + ".checkpoints", new byte[1], new byte[1])));
        commitOffset(oldOwner, 20);

        FaultInjectingProxy.RequestInterceptor fetchInterceptor =
                testCluster.proxy.addInterceptor("new", FETCH, FaultInjectingProxy.Direction.REPLY);
        Future<TransactionalCommitter.RestoredState> restoredState = runAsync(createCommitter("new")::fenceAndRestore);
        fetchInterceptor.awaitIntercept();
        foreign.abortTransaction();
        fetchInterceptor.forwardMessage();

        assertThat(KafkaErrors.awaitResult(restoredState).nextOffset().offset()).isEqualTo(20);
    }

    @Test
    void retentionOfUnreadRecordsStopsRunningJob() {
        FaultInjectingProxy.RequestInterceptor fetchInterceptor =
                testCluster.proxy.addInterceptor("slow", FETCH, FaultInjectingProxy.Direction.REQUEST);
        InProcessTrainer instance = registerResource(
                new InProcessTrainer(new TestKafka(testCluster.address), job, Map.of("client.id", "slow")));
        fetchInterceptor.awaitIntercept();
        instance.awaitStatus(it -> it.getCommitStatistics().count() > 0);

        testCluster.direct.callAdmin(admin -> admin.deleteRecords(Map.of(input, RecordsToDelete.beforeOffset(40)))
                .all());
        fetchInterceptor.forwardMessage();

        await().atMost(TestKafka.TIMEOUT).until(() -> instance.hasEnded() || instance.predictionCount.get() > 0);
        assertThatThrownBy(instance::stop).hasMessageContainingAll("offsets 0 to 39", "--accept-gaps");
    }

    @Test
    void failedCommitIsRetriedFromCheckpoint() {
        InProcessTrainer instance = registerResource(new InProcessTrainer(testCluster.direct, job));
        instance.awaitStatus(it -> it.getLatestPublication().isPresent());
        // Smaller than any dead letter.
        setDeadLetterSizeLimit("100");
        testCluster.direct.send(job.topic(), List.of("not JSON"));
        assertThatThrownBy(() -> {
                    await().atMost(Duration.ofSeconds(20)).until(instance::hasEnded);
                    instance.awaitResult();
                })
                .hasMessageContaining("Kafka rejected the request");
        setDeadLetterSizeLimit("1000000");

        InProcessTrainer successor = registerResource(new InProcessTrainer(
                testCluster.direct, new JobConfig(job.name(), job.topic(), job.config(), job.interval(), true)));

        assertThat(successor.awaitResult().getStatistics().getRejectedCount()).isEqualTo(1);
        assertThat(testCluster.direct.readValues(job.name() + ".rejected")).hasSize(1);
    }

    private void setDeadLetterSizeLimit(String maxMessageBytes) {
        testCluster.direct.setTopicConfig(job.name() + ".rejected", "max.message.bytes", maxMessageBytes);
    }

    private TransactionalCommitter createOwner(String clientId) {
        TransactionalCommitter committer = createCommitter(clientId);
        committer.fenceAndRestore();
        return committer;
    }

    private TransactionalCommitter createCommitter(String clientId) {
        KafkaAdmin admin = registerResource(KafkaAdmin.connect(createClientFactory(clientId)));
        JobTopics topics = new JobTopics(admin, job);
        topics.createTopics();
        return registerResource(new TransactionalCommitter(
                new JobStore(admin, job, topics), input, KafkaClientFactory.TRANSACTION_TIMEOUT));
    }

    /** Commits with the metadata of a consumer that never joined, so that the group coordinator does not fence it. */
    private long commitOffset(TransactionalCommitter committer, long nextOffset) {
        try (Consumer<byte[], ByteBuffer> nonMember =
                createClientFactory("outsider").createGroupConsumer(job.name(), 1)) {
            return committer.commit(
                    new PartitionProcessor.CommitPayload(
                            StoredState.of(new byte[1]), Optional.empty(), new byte[0], List.of()),
                    Map.of(input, new OffsetAndMetadata(nextOffset)),
                    nonMember.groupMetadata());
        }
    }

    /** Uses a unique client id, so that no interceptor left by another test matches. */
    private static KafkaClientFactory createClientFactory(String clientId) {
        return new KafkaClientFactory(testCluster.address, Map.of("client.id", TestKafka.createUniqueName(clientId)));
    }

    private <T extends AutoCloseable> T registerResource(T resource) {
        resources.add(resource);
        return resource;
    }

    private static <T> Future<T> runAsync(Callable<T> callable) {
        FutureTask<T> task = new FutureTask<>(callable);
        new Thread(task).start();
        return task;
    }
}
