package io.mcgd.kafka.train;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.contentOf;
import static org.awaitility.Awaitility.await;

import io.mcgd.base.InputException;
import io.mcgd.cli.CliProcessLauncher;
import io.mcgd.cli.Main;
import io.mcgd.client.SnapshotFollower;
import io.mcgd.kafka.KafkaAdmin;
import io.mcgd.kafka.KafkaClientFactory;
import io.mcgd.tools.broker.TestKafka;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tests against a broker that requires TLS, SCRAM and ACLs, as a user with exactly the permissions that docs/kafka.md
 * lists.
 */
@Timeout(300)
class SecurityTest {
    private static final String PASSWORD = "correct-horse-battery";
    private static final String STORE_PASSWORD = "staple-of-the-store";
    private static final List<String> PAGES = List.of("/", "/status.json", "/metrics");
    private static final String TOPIC = "events";

    @TempDir
    static Path directory;

    private static TestKafkaCluster cluster;

    @BeforeAll
    static void startBroker() throws Exception {
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        assertThat(new ProcessBuilder(
                                keytool,
                                "-genkeypair",
                                "-keyalg",
                                "EC",
                                "-dname",
                                "CN=broker",
                                "-ext",
                                "san=ip:127.0.0.1",
                                "-storepass",
                                STORE_PASSWORD,
                                "-keystore",
                                getKeystorePath())
                        .start()
                        .waitFor())
                .isZero();
        cluster = new TestKafkaCluster(
                directory,
                1,
                Map.of(
                        "listener.security.protocol.map", "CONTROLLER:PLAINTEXT,DIRECT:PLAINTEXT,CLIENTS:SASL_SSL",
                        "sasl.enabled.mechanisms", "SCRAM-SHA-512",
                        "listener.name.clients.scram-sha-512.sasl.jaas.config",
                                "org.apache.kafka.common.security.scram.ScramLoginModule required;",
                        "ssl.keystore.location", getKeystorePath(),
                        "ssl.keystore.password", STORE_PASSWORD,
                        "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                        "super.users", "User:ANONYMOUS"));
        ScramCredentialInfo scram = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096);
        cluster.direct.callAdmin(admin -> admin.alterUserScramCredentials(
                        List.of(new UserScramCredentialUpsertion("mcgd", scram, PASSWORD)))
                .all());
        cluster.direct.callAdmin(admin -> admin.createAcls(List.of(
                        createAllowAcl(AclOperation.READ, ResourceType.TOPIC, TOPIC, PatternType.LITERAL),
                        createAllowAcl(AclOperation.READ, ResourceType.TOPIC, "job.", PatternType.PREFIXED),
                        createAllowAcl(AclOperation.WRITE, ResourceType.TOPIC, "job.", PatternType.PREFIXED),
                        createAllowAcl(AclOperation.CREATE, ResourceType.TOPIC, "job.", PatternType.PREFIXED),
                        createAllowAcl(AclOperation.READ, ResourceType.GROUP, "job", PatternType.LITERAL),
                        createAllowAcl(AclOperation.WRITE, ResourceType.TRANSACTIONAL_ID, "job-", PatternType.PREFIXED),
                        createAllowAcl(AclOperation.READ, ResourceType.TOPIC, "old.snapshots", PatternType.LITERAL),
                        createAllowAcl(AclOperation.WRITE, ResourceType.TOPIC, "old.snapshots", PatternType.LITERAL),
                        createAllowAcl(
                                AclOperation.WRITE,
                                ResourceType.TRANSACTIONAL_ID,
                                "old-publisher",
                                PatternType.LITERAL)))
                .all());
        cluster.direct.send("old.snapshots", List.of());
        cluster.direct.sendRoundRobin(TOPIC, 2, InProcessTrainer.generateRecords(0, 300));
    }

    private static AclBinding createAllowAcl(
            AclOperation operation, ResourceType type, String name, PatternType patternType) {
        return new AclBinding(
                new ResourcePattern(type, name, patternType),
                new AccessControlEntry("User:mcgd", "*", operation, AclPermissionType.ALLOW));
    }

    private static String getKeystorePath() {
        return directory.resolve("broker.p12").toString();
    }

    @AfterAll
    static void stopBroker() throws IOException {
        cluster.close();
    }

    @Test
    void trainsWithMinimalAclsAndLeaksNoSecret() throws Exception {
        Path propertiesFile = directory.resolve("client.properties");
        try (OutputStream out = Files.newOutputStream(propertiesFile)) {
            Properties clientProperties = new Properties();
            clientProperties.putAll(createClientProperties(PASSWORD));
            clientProperties.store(out, null);
        }
        Path log = directory.resolve("trainer.log");
        Path report = directory.resolve("report.json");
        List<String> arguments = new ArrayList<>(List.of(
                "train --task regression --label y --name job --publish-as old --topic events --port 0 --bootstrap"
                        .split(" ")));
        arguments.addAll(
                List.of(cluster.address, "--kafka-config", propertiesFile.toString(), "--report", report.toString()));
        List<String> outputs = new ArrayList<>();
        // Enable Kafka's client logging too, as a user would when troubleshooting.
        Process trainer = CliProcessLauncher.launch(
                log, List.of("-Dorg.slf4j.simpleLogger.log.org.apache.kafka.clients=info"), Main.class, arguments);
        try (SnapshotFollower follower = SnapshotFollower.start(
                new KafkaClientFactory(cluster.address, createClientProperties(PASSWORD)).getConnectionConfig(),
                "old")) {
            await().atMost(TestKafka.TIMEOUT)
                    .failFast(() -> assertThat(trainer.isAlive())
                            .as(contentOf(log.toFile()))
                            .isTrue())
                    .until(() -> follower.getLatest()
                            .filter(it -> it.sampleCount() == 300)
                            .isPresent());
            String serverUrl = Pattern.compile("http://127\\.0\\.0\\.1:\\d+")
                    .matcher(Files.readString(log))
                    .results()
                    .findFirst()
                    .orElseThrow()
                    .group();
            for (String page : PAGES) {
                try (InputStream in = URI.create(serverUrl + page).toURL().openStream()) {
                    outputs.add(new String(in.readAllBytes(), UTF_8));
                }
            }
            trainer.destroy();
            assertThat(trainer.waitFor()).isZero();
        } finally {
            trainer.destroyForcibly().waitFor();
        }

        Path resumeLog = directory.resolve("resume.log");
        Process resumedTrainer = CliProcessLauncher.launch(
                resumeLog,
                List.of(),
                Main.class,
                List.of(
                        "train",
                        "--name",
                        "job",
                        "--until-end",
                        "--bootstrap",
                        cluster.address,
                        "--kafka-config",
                        propertiesFile.toString()));
        try {
            assertThat(resumedTrainer.waitFor()).as(Files.readString(resumeLog)).isZero();
        } finally {
            resumedTrainer.destroyForcibly().waitFor();
        }
        assertThat(Files.readString(resumeLog))
                .containsOnlyOnce(
                        "Resuming job job with its stored options: --label=y --publish-as=old --task=regression --topic=events.");

        outputs.addAll(List.of(Files.readString(resumeLog), Files.readString(log), Files.readString(report)));
        Stream.of("old.snapshots", "job.checkpoints", "job.updates")
                .forEach(topic -> outputs.addAll(cluster.direct.readValues(topic)));
        assertThat(outputs).allSatisfy(text -> assertThat(text).isNotEmpty().doesNotContain(PASSWORD, STORE_PASSWORD));
    }

    @Test
    void authenticationErrorOmitsPassword() {
        assertThatThrownBy(() -> KafkaAdmin.connect(
                        new KafkaClientFactory(cluster.address, createClientProperties("wrong-horse"))))
                .isInstanceOf(InputException.class)
                .hasMessageContaining("invalid credentials")
                .hasMessageNotContaining("wrong-horse");
    }

    @Test
    void authorizationErrorNamesResource() {
        JobConfig unauthorizedJob = new JobConfig("other", TOPIC, InProcessTrainer.CONFIG, Duration.ofSeconds(1), true);
        try (InProcessTrainer instance = new InProcessTrainer(
                new TestKafka(cluster.address), unauthorizedJob, createClientProperties(PASSWORD))) {
            assertThatThrownBy(instance::awaitResult)
                    .isInstanceOf(InputException.class)
                    .hasMessageContainingAll("uthoriz", "other.");
        }
    }

    private static Map<String, String> createClientProperties(String password) {
        return Map.of(
                "security.protocol",
                "SASL_SSL",
                "ssl.truststore.location",
                getKeystorePath(),
                "ssl.truststore.password",
                STORE_PASSWORD,
                "sasl.mechanism",
                "SCRAM-SHA-512",
                "sasl.jaas.config",
                "org.apache.kafka.common.security.scram.ScramLoginModule required username=\"mcgd\" password=\""
                        + password + "\";");
    }
}
