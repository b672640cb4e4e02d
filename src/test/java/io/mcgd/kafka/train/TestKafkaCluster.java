package io.mcgd.kafka.train;

import static org.awaitility.Awaitility.await;

import io.mcgd.cli.CliProcessLauncher;
import io.mcgd.tools.broker.TestKafka;
import java.io.IOException;
import java.io.StringReader;
import java.io.Writer;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import kafka.Kafka;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.common.Uuid;

/** A cluster of broker processes on loopback. Trainers connect through the proxy; the test connects directly. */
final class TestKafkaCluster implements AutoCloseable {
    /** Broker processes are short-lived, and several start concurrently. */
    private static final List<String> FAST_STARTUP_JVM_OPTIONS = List.of("-XX:TieredStopAtLevel=1", "-Xmx400m");

    private static final AtomicInteger PORT_ATTEMPT_COUNT = new AtomicInteger();
    private static final String HOST_PREFIX = "127.0.0.1:";

    /** Kafka's defaults, except for those that would only slow the test. */
    private static final String PROPERTIES = """
            process.roles=broker,controller
            controller.listener.names=CONTROLLER
            inter.broker.listener.name=DIRECT
            listener.security.protocol.map=CONTROLLER:PLAINTEXT,DIRECT:PLAINTEXT,CLIENTS:PLAINTEXT
            offsets.topic.num.partitions=1
            transaction.state.log.num.partitions=1
            group.initial.rebalance.delay.ms=0
            group.min.session.timeout.ms=1000
            group.consumer.min.session.timeout.ms=1000
            group.consumer.session.timeout.ms=3000
            group.consumer.min.heartbeat.interval.ms=100
            group.consumer.heartbeat.interval.ms=300
            broker.heartbeat.interval.ms=500
            broker.session.timeout.ms=4000
            log.cleaner.dedupe.buffer.size=2097152
            # Keeps every checkpoint for ExactlyOnceVerifier.
            log.cleaner.min.compaction.lag.ms=86400000
            """;

    private record Ports(int controller, int direct, int clients) {}

    final FaultInjectingProxy proxy = new FaultInjectingProxy();
    final TestKafka direct;

    /** The bootstrap address for trainers, which goes through the proxy. */
    final String address;

    private final Path directory;
    private final Process[] processes;

    TestKafkaCluster(Path directory, int brokerCount) throws Exception {
        this(directory, brokerCount, Map.of());
    }

    /** @param overrides broker properties; if there are any, the client listener, CLIENTS, bypasses the proxy */
    TestKafkaCluster(Path directory, int brokerCount, Map<String, String> overrides) throws Exception {
        this.directory = directory;
        processes = new Process[brokerCount];
        List<Ports> ports = new ArrayList<>();
        List<String> advertised = new ArrayList<>();
        for (int brokerId = 0; brokerId < brokerCount; brokerId++) {
            ports.add(new Ports(findFreePort(), findFreePort(), findFreePort()));
            int clientPort = ports.get(brokerId).clients();
            advertised.add(HOST_PREFIX + (overrides.isEmpty() ? proxy.listenAndForwardTo(clientPort) : clientPort));
        }
        String clusterId = Uuid.randomUuid().toString();
        for (int brokerId = 0; brokerId < brokerCount; brokerId++) {
            writeBrokerConfig(brokerId, ports, advertised.get(brokerId), overrides);
            TestKafka.formatStorage(directory.resolve("data" + brokerId), brokerId, clusterId);
            startBroker(brokerId);
        }
        address = String.join(",", advertised);
        direct = new TestKafka(
                ports.stream().map(it -> HOST_PREFIX + it.direct()).collect(Collectors.joining(",")));
        awaitFullReplication();
    }

    /**
     * Chooses a port below the ephemeral range, where an outgoing connection could take it while its broker is down.
     */
    private static int findFreePort() {
        while (true) {
            int port = 20_000
                    + (int) ((ProcessHandle.current().pid() * 50 + PORT_ATTEMPT_COUNT.incrementAndGet()) % 10_000);
            try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (IOException portInUse) {
                // Try the next port.
            }
        }
    }

    private void writeBrokerConfig(int brokerId, List<Ports> allPorts, String advertised, Map<String, String> overrides)
            throws IOException {
        Ports ports = allPorts.get(brokerId);
        Properties properties = new Properties();
        properties.load(new StringReader(PROPERTIES));
        properties.putAll(Map.of(
                "node.id", "" + brokerId,
                "log.dirs", directory.resolve("data" + brokerId).toString(),
                "listeners",
                        "CONTROLLER://%s%d,DIRECT://%s%d,CLIENTS://%s%d"
                                .formatted(
                                        HOST_PREFIX,
                                        ports.controller(),
                                        HOST_PREFIX,
                                        ports.direct(),
                                        HOST_PREFIX,
                                        ports.clients()),
                "advertised.listeners", "DIRECT://" + HOST_PREFIX + ports.direct() + ",CLIENTS://" + advertised,
                "controller.quorum.voters",
                        IntStream.range(0, allPorts.size())
                                .mapToObj(voter -> voter + "@" + HOST_PREFIX
                                        + allPorts.get(voter).controller())
                                .collect(Collectors.joining(",")),
                "offsets.topic.replication.factor", "" + allPorts.size(),
                "transaction.state.log.replication.factor", "" + allPorts.size(),
                "transaction.state.log.min.isr", "" + Math.max(1, allPorts.size() - 1)));
        properties.putAll(overrides);
        try (Writer out = Files.newBufferedWriter(directory.resolve(brokerId + ".properties"))) {
            properties.store(out, null);
        }
    }

    int getBrokerCount() {
        return processes.length;
    }

    void startBroker(int brokerId) throws IOException {
        processes[brokerId] = CliProcessLauncher.launch(
                directory.resolve("broker" + brokerId + ".log"),
                FAST_STARTUP_JVM_OPTIONS,
                Kafka.class,
                List.of(directory.resolve(brokerId + ".properties").toString()));
    }

    void killBroker(int brokerId) {
        processes[brokerId].destroyForcibly().onExit().join();
    }

    int findLeader(String topic) {
        return await().atMost(TestKafka.TIMEOUT)
                .ignoreExceptions()
                .until(
                        () -> direct.callAdmin(admin ->
                                        admin.describeTopics(List.of(topic)).allTopicNames())
                                .get(topic)
                                .partitions()
                                .get(0)
                                .leader()
                                .id(),
                        brokerId -> brokerId >= 0);
    }

    /** Waits until every broker is up and in sync, so that any one may be killed. */
    void awaitFullReplication() {
        await().atMost(TestKafka.TIMEOUT.multipliedBy(2))
                .pollInterval(Duration.ofMillis(500))
                .ignoreExceptions()
                .until(() -> {
                    try (Admin admin = Admin.create(Map.of("bootstrap.servers", direct.address()))) {
                        Set<String> topics = admin.listTopics(new ListTopicsOptions().listInternal(true))
                                .names()
                                .get();
                        return admin.describeCluster().nodes().get().size() == getBrokerCount()
                                && admin.describeTopics(topics).allTopicNames().get().values().stream()
                                        .flatMap(topic -> topic.partitions().stream())
                                        .allMatch(partition -> partition.isr().size() == getBrokerCount());
                    }
                });
    }

    @Override
    public void close() throws IOException {
        IntStream.range(0, getBrokerCount()).forEach(this::killBroker);
        proxy.close();
    }
}
