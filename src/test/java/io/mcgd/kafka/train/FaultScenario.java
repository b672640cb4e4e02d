package io.mcgd.kafka.train;

import static io.mcgd.kafka.train.FaultInjectingProxy.Direction.REPLY;
import static io.mcgd.kafka.train.FaultInjectingProxy.Direction.REQUEST;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.kafka.common.protocol.ApiKeys.END_TXN;
import static org.apache.kafka.common.protocol.ApiKeys.INIT_PRODUCER_ID;
import static org.apache.kafka.common.protocol.ApiKeys.PRODUCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.kafka.KafkaErrors;
import java.io.IOException;
import java.time.Duration;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.protocol.ApiKeys;

/** The faults that can be injected into a running job. Each starts and ends with two running instances. */
enum FaultScenario {
    KILL_WHILE_TRAINING,
    KILL_WHILE_RESTORING,
    KILL_BETWEEN_WRITES,
    KILL_BEFORE_THE_COMMIT,
    KILL_AFTER_THE_COMMIT,
    ZOMBIE_COMMITS_LATE,
    ZOMBIE_FENCES_ITS_SUCCESSOR,
    MEMBER_LEAVES_AND_JOINS,
    COMMIT_LOST,
    COMMIT_REPLY_LOST,
    COMMIT_REPLY_LATE,
    WRITE_REPLY_LOST,
    ABORTED_INPUT,
    CHECKPOINT_LEADER_KILLED,
    TRANSACTION_COORDINATOR_KILLED,
    GROUP_COORDINATOR_KILLED,
    ALL_BROKERS_KILLED;

    /** Exceeds the instances' max.block.ms, session timeout and max.poll.interval.ms. */
    private static final Duration OUTAGE_DURATION = Duration.ofSeconds(6);

    /** Injects the fault, and returns once the job has made progress again. */
    void inject(FaultInjectionHarness harness, Random random) throws Exception {
        KafkaErrors.sleep(Duration.ofMillis(random.nextInt(200)));
        switch (this) {
            case KILL_WHILE_TRAINING -> replaceInstance(harness, findActiveInstance(harness));
            case KILL_WHILE_RESTORING -> killOnIntercept(harness, interceptFailover(harness, REPLY));
            case KILL_BETWEEN_WRITES -> killOnIntercept(harness, intercept(harness, PRODUCE, REPLY));
            case KILL_BEFORE_THE_COMMIT -> killOnIntercept(harness, intercept(harness, END_TXN, REQUEST));
            case KILL_AFTER_THE_COMMIT -> killOnIntercept(harness, intercept(harness, END_TXN, REPLY));
            case ZOMBIE_COMMITS_LATE -> suspendOnIntercept(harness, intercept(harness, END_TXN, REQUEST));
            case ZOMBIE_FENCES_ITS_SUCCESSOR -> suspendOnIntercept(harness, interceptFailover(harness, REQUEST));
            case MEMBER_LEAVES_AND_JOINS -> {
                assertThat(harness.stopInstance(findActiveInstance(harness))).isZero();
                harness.startInstance();
            }
            case COMMIT_LOST -> dropMessage(intercept(harness, END_TXN, REQUEST));
            case COMMIT_REPLY_LOST -> dropMessage(intercept(harness, END_TXN, REPLY));
            case COMMIT_REPLY_LATE -> {
                FaultInjectingProxy.RequestInterceptor interceptor = intercept(harness, END_TXN, REPLY);
                interceptor.awaitIntercept();
                // The producer times out on a commit that has succeeded.
                harness.awaitProgress();
                interceptor.forwardMessage();
            }
            case WRITE_REPLY_LOST -> dropMessage(intercept(harness, PRODUCE, REPLY));
            case ABORTED_INPUT -> abortInput(harness);
            case CHECKPOINT_LEADER_KILLED -> killLeader(harness, harness.jobName + ".checkpoints");
            case TRANSACTION_COORDINATOR_KILLED -> killLeader(harness, "__transaction_state");
            case GROUP_COORDINATOR_KILLED -> killLeader(harness, "__consumer_offsets");
            case ALL_BROKERS_KILLED -> killAllBrokers(harness);
        }
        harness.awaitProgress();
    }

    private static FaultInjectingProxy.RequestInterceptor intercept(
            FaultInjectionHarness harness, ApiKeys api, FaultInjectingProxy.Direction direction) {
        return harness.testCluster.proxy.addInterceptor(harness.jobName, api, direction);
    }

    /** Returns the id of an instance that is committing. It has finished starting, so it handles SIGTERM. */
    private static String findActiveInstance(FaultInjectionHarness harness) {
        FaultInjectingProxy.RequestInterceptor interceptor = intercept(harness, END_TXN, REPLY);
        interceptor.forwardMessage();
        return interceptor.awaitIntercept();
    }

    /** Kills an active instance, and intercepts the InitProducerId message with which its successor fences it. */
    private static FaultInjectingProxy.RequestInterceptor interceptFailover(
            FaultInjectionHarness harness, FaultInjectingProxy.Direction direction) throws IOException {
        harness.killInstance(findActiveInstance(harness));
        FaultInjectingProxy.RequestInterceptor interceptor = harness.testCluster.proxy.addInterceptor(
                harness.getRunningInstanceIds().get(0), INIT_PRODUCER_ID, direction);
        interceptor.awaitIntercept();
        harness.startInstance();
        return interceptor;
    }

    private static void replaceInstance(FaultInjectionHarness harness, String instanceId) throws IOException {
        harness.killInstance(instanceId);
        harness.startInstance();
    }

    private static void killOnIntercept(
            FaultInjectionHarness harness, FaultInjectingProxy.RequestInterceptor interceptor) throws IOException {
        replaceInstance(harness, interceptor.awaitIntercept());
        interceptor.dropMessage();
    }

    /** Suspends the client, and forwards its request after the other instance has taken over and committed. */
    private static void suspendOnIntercept(
            FaultInjectionHarness harness, FaultInjectingProxy.RequestInterceptor interceptor) throws Exception {
        String zombieId = interceptor.awaitIntercept();
        harness.sendSignal(zombieId, "STOP");
        harness.awaitProgress();
        interceptor.forwardMessage();
        harness.sendSignal(zombieId, "CONT");
    }

    private static void dropMessage(FaultInjectingProxy.RequestInterceptor interceptor) {
        interceptor.awaitIntercept();
        interceptor.dropMessage();
    }

    private static void abortInput(FaultInjectionHarness harness) {
        try (Producer<byte[], byte[]> producer =
                harness.admin.getClientFactory().createTransactionalProducer(harness.topic)) {
            producer.initTransactions();
            producer.beginTransaction();
            KafkaErrors.awaitResult(
                    producer.send(new ProducerRecord<>(harness.topic, 0, null, "{\"x\":1,\"y\":99}".getBytes(UTF_8))));
            producer.abortTransaction();
        }
    }

    /**
     * Kills the leader of {@code topic} during a transaction. The job must make progress before the broker restarts.
     */
    private static void killLeader(FaultInjectionHarness harness, String topic) throws IOException {
        harness.testCluster.awaitFullReplication();
        int leader = harness.testCluster.findLeader(topic);
        FaultInjectingProxy.RequestInterceptor interceptor = intercept(harness, END_TXN, REQUEST);
        interceptor.awaitIntercept();
        harness.testCluster.killBroker(leader);
        interceptor.forwardMessage();
        harness.awaitProgress();
        harness.testCluster.startBroker(leader);
    }

    private static void killAllBrokers(FaultInjectionHarness harness) throws IOException {
        harness.testCluster.awaitFullReplication();
        // An instance that starts during an outage exits.
        harness.awaitMembers();
        FaultInjectingProxy.RequestInterceptor interceptor = intercept(harness, PRODUCE, REPLY);
        interceptor.awaitIntercept();
        IntStream.range(0, harness.testCluster.getBrokerCount()).forEach(harness.testCluster::killBroker);
        interceptor.dropMessage();
        KafkaErrors.sleep(OUTAGE_DURATION);
        for (int id = 0; id < harness.testCluster.getBrokerCount(); id++) {
            harness.testCluster.startBroker(id);
        }
        harness.testCluster.awaitFullReplication();
    }
}
