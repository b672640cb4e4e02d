package io.mcgd.tools.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.mcgd.base.InputException;
import io.mcgd.base.JobFailedException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;

/**
 * An in-process Apache Kafka broker and KRaft controller, bound to loopback only. Its data persists across restarts,
 * even on a different port.
 */
public final class EmbeddedBroker implements AutoCloseable {
    private static final String HOST = "127.0.0.1";
    private static final String CONTROLLER = "CONTROLLER";
    private static final int NODE_ID = 1;

    private static final Map<String, String> SINGLE_NODE_PROPERTIES = Map.of(
            "process.roles", "broker,controller",
            "offsets.topic.replication.factor", "1",
            "transaction.state.log.replication.factor", "1",
            "transaction.state.log.min.isr", "1",
            "share.coordinator.state.topic.replication.factor", "1",
            "share.coordinator.state.topic.min.isr", "1");

    /** Kafka's defaults are for a cluster; with them, startup, the first group join and a restart each take seconds. */
    private static final Map<String, String> TUNING_PROPERTIES = Map.of(
            "offsets.topic.num.partitions", "1",
            "transaction.state.log.num.partitions", "1",
            "group.initial.rebalance.delay.ms", "0",
            "group.min.session.timeout.ms", "1000",
            "broker.heartbeat.interval.ms", "500",
            "broker.session.timeout.ms", "6000",
            "log.cleaner.dedupe.buffer.size", "8388608",
            "log.retention.check.interval.ms", "30000",
            "socket.send.buffer.bytes", "-1",
            "socket.receive.buffer.bytes", "-1");

    private final KafkaRaftServer server;
    private final FileChannel lock;
    private final int port;

    private EmbeddedBroker(KafkaRaftServer server, FileChannel lock, int port) {
        this.server = server;
        this.lock = lock;
        this.port = port;
    }

    /**
     * Starts a broker that stores its data in {@code directory}, and returns once it accepts requests.
     *
     * @param port the listener port, or 0 for any free port
     */
    public static EmbeddedBroker start(int port, Path directory) {
        int brokerPort;
        int controllerPort;
        // Bind both sockets at once, so that the ports differ. Checking here also avoids the long stack traces that
        // Kafka logs for a port in use.
        try (ServerSocket brokerSocket = bindSocket(port);
                ServerSocket controllerSocket = bindSocket(0)) {
            brokerPort = brokerSocket.getLocalPort();
            controllerPort = controllerSocket.getLocalPort();
        } catch (IOException | IllegalArgumentException e) {
            throw new InputException("cannot listen on " + HOST + ":" + port + ": " + e.getMessage() + ".", e);
        }
        FileChannel lock = lockDirectory(directory);
        Path dataDirectory = directory.toAbsolutePath().resolve("kafka");
        try {
            if (!Files.exists(dataDirectory.resolve("meta.properties"))) {
                formatStorage(dataDirectory, NODE_ID, Uuid.randomUuid().toString());
            }
            KafkaRaftServer server =
                    new KafkaRaftServer(buildConfig(brokerPort, controllerPort, dataDirectory), Time.SYSTEM);
            server.startup();
            return new EmbeddedBroker(server, lock, brokerPort);
        } catch (Exception e) {
            releaseLock(lock);
            throw new JobFailedException("the broker could not start in " + directory + ": " + e.getMessage(), e);
        }
    }

    /** Returns the bootstrap address, as HOST:PORT. */
    public String getAddress() {
        return HOST + ":" + port;
    }

    public int getPort() {
        return port;
    }

    @Override
    public void close() {
        server.shutdown();
        server.awaitShutdown();
        releaseLock(lock);
    }

    private static ServerSocket bindSocket(int port) throws IOException {
        return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
    }

    /**
     * Kafka acquires its own lock only after its controller has written to the directory, so a separate lock is needed.
     */
    private static FileChannel lockDirectory(Path directory) {
        try {
            Path file = Files.createDirectories(directory).resolve("broker.lock");
            FileChannel channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            if (!tryLock(channel)) {
                channel.close();
                throw new InputException("another broker is using " + directory + ".");
            }
            return channel;
        } catch (IOException e) {
            throw new InputException(
                    "cannot store the broker's data in " + directory + ": it is not a writable directory.", e);
        }
    }

    private static boolean tryLock(FileChannel channel) throws IOException {
        try {
            return channel.tryLock() != null;
        } catch (OverlappingFileLockException lockedByThisJvm) {
            return false;
        }
    }

    private static void releaseLock(FileChannel lock) {
        try {
            lock.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void formatStorage(Path dataDirectory, int nodeId, String clusterId) throws Exception {
        new Formatter()
                .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
                .setNodeId(nodeId)
                .setClusterId(clusterId)
                .setControllerListenerName(CONTROLLER)
                .addDirectory(dataDirectory.toString())
                .setMetadataLogDirectory(dataDirectory.toString())
                .run();
    }

    private static KafkaConfig buildConfig(int port, int controllerPort, Path dataDirectory) {
        String brokerListener = "PLAINTEXT://" + HOST + ":" + port;
        String controllerAddress = HOST + ":" + controllerPort;
        Map<String, String> properties = new HashMap<>(SINGLE_NODE_PROPERTIES);
        properties.putAll(TUNING_PROPERTIES);
        properties.put("node.id", String.valueOf(NODE_ID));
        properties.put("log.dirs", dataDirectory.toString());
        properties.put("listeners", brokerListener + "," + CONTROLLER + "://" + controllerAddress);
        properties.put("advertised.listeners", brokerListener);
        properties.put("controller.listener.names", CONTROLLER);
        properties.put("controller.quorum.voters", NODE_ID + "@" + controllerAddress);
        return new KafkaConfig(properties, false);
    }
}
