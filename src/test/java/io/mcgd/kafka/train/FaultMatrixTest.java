package io.mcgd.kafka.train;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Injects faults into trainer processes on three real brokers. After a failure their logs are kept in the directory
 * that JUnit reports.
 */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "needs signals")
class FaultMatrixTest {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    static Path directory;

    private static TestKafkaCluster cluster;

    @BeforeAll
    static void startBrokers() throws Exception {
        cluster = new TestKafkaCluster(directory, 3);
    }

    @AfterAll
    static void stopBrokers() throws IOException {
        cluster.close();
    }

    @Test
    void singlePartitionCheckpointsMatchUninterruptedRun() throws Exception {
        // Only randomFaults injects these three, which would add a minute here.
        Set<FaultScenario> slowFaults = Set.of(
                FaultScenario.TRANSACTION_COORDINATOR_KILLED,
                FaultScenario.GROUP_COORDINATOR_KILLED,
                FaultScenario.ALL_BROKERS_KILLED);
        runFaults(
                1,
                "classic",
                Stream.of(FaultScenario.values())
                        .filter(it -> !slowFaults.contains(it))
                        .toList(),
                new Random(1));
    }

    @Test
    void multiplePartitionsAndMergerCountEachRecordOnce() throws Exception {
        runFaults(
                3,
                "consumer",
                List.of(FaultScenario.KILL_BEFORE_THE_COMMIT, FaultScenario.ZOMBIE_COMMITS_LATE),
                new Random(2));
    }

    /** The soak test: run with -Dfaults=200, and with -Dseed=N to repeat a schedule. */
    @ParameterizedTest
    @CsvSource({"1, classic", "3, classic", "1, consumer", "3, consumer"})
    @EnabledIfSystemProperty(named = "faults", matches = "\\d+")
    void randomFaults(int partitionCount, String protocol) throws Exception {
        long seed = Long.getLong("seed", System.currentTimeMillis());
        System.out.println("Seed " + seed);
        Random random = new Random(seed + Objects.hash(partitionCount, protocol));
        runFaults(
                partitionCount,
                protocol,
                random.ints(Integer.getInteger("faults") / 4, 0, FaultScenario.values().length)
                        .mapToObj(List.of(FaultScenario.values())::get)
                        .toList(),
                random);
    }

    private static void runFaults(int partitionCount, String protocol, List<FaultScenario> faults, Random random)
            throws Exception {
        cluster.awaitFullReplication();
        try (FaultInjectionHarness harness = new FaultInjectionHarness(cluster, directory, partitionCount, protocol)) {
            harness.startInstance();
            harness.startInstance();
            harness.awaitProgress();
            for (FaultScenario fault : faults) {
                long startNanos = System.nanoTime();
                fault.inject(harness, random);
                System.out.printf("%s: progress after %.1f s%n", fault, (System.nanoTime() - startNanos) / 1e9);
            }
            cluster.awaitFullReplication();
            harness.finishAndVerify();
            assertIsSafelyReplicated(harness);
            System.out.printf(
                    "Verified %d faults on %d partitions with the %s protocol%n",
                    faults.size(), partitionCount, protocol);
        }
    }

    private static void assertIsSafelyReplicated(FaultInjectionHarness harness) {
        List<String> topics = Stream.of(".checkpoints", ".snapshots", ".rejected")
                .map(it -> harness.jobName + it)
                .toList();
        assertThat(harness.admin.describeTopics(topics).values())
                .hasSize(3)
                .allSatisfy(it -> assertThat(it.partitions().get(0).replicas()).hasSize(3));
        assertThat(harness.admin.describeConfigs(topics).values())
                .hasSize(3)
                .allSatisfy(
                        it -> assertThat(it.get("min.insync.replicas").value()).isEqualTo("2"));
    }
}
