package io.mcgd.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import com.sun.net.httpserver.HttpServer;
import io.mcgd.cli.LocalContainers.RunningContainer;
import io.mcgd.http.TestHttpClient;
import io.mcgd.testing.ExternalCommandRunner;
import io.mcgd.tools.broker.TestKafka;
import io.mcgd.train.TrainerHarness;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import kafka.server.KafkaConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tests the Dockerfile, the Compose file and the Helm chart, as far as is possible without a container engine or a
 * Kubernetes cluster.
 */
class DeploymentTest {
    private static final String PINNED_IMAGE_PATTERN = "[\\w/-]+:v?\\d+\\.\\d+\\.\\d+\\S*";
    private static final String REQUIRED_VALUES = "--set kafka.bootstrap=kafka:9092,job.topic=events";
    private static final String EXAMPLE_VALUES = "--values deploy/example-values.yaml";

    /** Well above the 18 s timeout of a trainer's final commit. */
    private static final Duration MIN_GRACE_PERIOD = Duration.ofSeconds(30);

    @TempDir
    private Path directory;

    @Test
    void imageIsPinnedUnprivilegedAndBindsAllInterfaces() throws Exception {
        Dockerfile dockerfile = Dockerfile.read();
        assertThat(dockerfile.getInstructionArguments("FROM"))
                .hasSize(2)
                .allMatch(base -> base.matches(PINNED_IMAGE_PATTERN + "( AS \\w+)?"));
        assertThat(dockerfile.getInstructionArguments("USER")).containsExactly("10001:10001");
        assertThat(dockerfile.getInstructionArguments("HEALTHCHECK"))
                .singleElement()
                .asString()
                .endsWith("[\"healthcheck\"]");
        assertThat(dockerfile.getEnvironment().get("JAVA_OPTS")).contains("MaxRAMPercentage");
        assertThat(dockerfile.getEnvironment()).containsEntry("MCGD_HOST", "0.0.0.0");

        var parsed = Main.createCommandLine()
                .parseArgs(dockerfile.getDefaultArguments().toArray(String[]::new));
        assertThat(parsed.subcommand().matchedOptionValue("--host", "")).isEqualTo("0.0.0.0");
    }

    @Test
    void healthCheckFailsOnHttpError() throws Exception {
        HttpServer failingServer = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        failingServer.createContext("/", exchange -> exchange.sendResponseHeaders(503, -1));
        failingServer.start();
        try {
            assertThat(LocalContainers.runHealthCheck(failingServer.getAddress().getPort()))
                    .isOne();
        } finally {
            failingServer.stop(0);
        }
    }

    @Test
    void composePinsImagesAndPublishesOnLoopback() throws Exception {
        ComposeFile compose = ComposeFile.render();
        assertThat(compose.services())
                .containsOnlyKeys("kafka", "simulator", "trainer", "serve", "prometheus", "grafana");
        for (String name : compose.services().keySet()) {
            assertThat(compose.getService(name).getString("image")).matches(PINNED_IMAGE_PATTERN);
            assertThat(compose.getServiceList(name, "ports")).allMatch(port -> "127.0.0.1".equals(port.get("host_ip")));
            assertThat(compose.getServiceList(name, "volumes"))
                    .filteredOn(volume -> volume.get("type").equals("bind"))
                    .allSatisfy(volume ->
                            assertThat(Path.of(volume.getString("source"))).exists());
        }
        String gracePeriod = compose.getService("trainer").getString("stop_grace_period");
        assertThat(Duration.parse("PT" + gracePeriod)).isGreaterThanOrEqualTo(MIN_GRACE_PERIOD);
    }

    @Test
    void composeClientsUseAdvertisedListener() throws Exception {
        ComposeFile compose = ComposeFile.render();
        Properties properties = new Properties();
        compose.getEnvironment("kafka")
                .forEach((name, value) -> properties.put(
                        name.substring("KAFKA_".length())
                                .toLowerCase(Locale.ROOT)
                                .replace('_', '.'),
                        value));
        KafkaConfig kafka = KafkaConfig.fromProps(properties, false);

        String bootstrap = compose.getEnvironment("trainer").get("MCGD_BOOTSTRAP");
        assertThat(kafka.getList("advertised.listeners")).contains("INSIDE://" + bootstrap);
        assertThat(compose.getEnvironment("serve")).containsEntry("MCGD_BOOTSTRAP", bootstrap);
        assertThat(compose.buildContainerSpec("simulator").arguments()).contains(bootstrap);
    }

    @Test
    void composeConfiguresPrometheusRulesAndTargets() throws Exception {
        ComposeFile compose = ComposeFile.render();
        LocalContainers.writeMountedFiles(compose.readMountedFiles("prometheus"), directory);
        Path config = directory.resolve("etc/prometheus/prometheus.yml");
        assertThat(ExternalCommandRunner.run("promtool", "check", "config", config.toString())
                        .assertSuccess())
                .contains("1 rule files found");
        for (String name : List.of("trainer", "serve")) {
            String port = compose.getEnvironment(name).get("MCGD_PORT");
            assertThat(config).content().contains(name + ":" + port);
            assertThat(compose.getServiceList(name, "ports").get(0).getString("target"))
                    .isEqualTo(port);
        }
    }

    @Test
    void composeServicesTrainAndServe() throws Exception {
        ComposeFile compose = ComposeFile.render();
        try (LocalContainers containers = new LocalContainers(directory)) {
            RunningContainer simulator = containers.start(compose.buildContainerSpec("simulator"));
            RunningContainer serve = containers.start(compose.buildContainerSpec("serve"));
            // Compose restarts the trainer until the topic exists.
            await().atMost(TestKafka.TIMEOUT)
                    .until(() -> containers.getKafka().listTopics().contains("events"));
            RunningContainer trainer = containers.start(compose.buildContainerSpec("trainer"));

            awaitOk(trainer.createHttpClient(), "/readyz");
            awaitOk(serve.createHttpClient(), "/readyz");
            assertThat(serve.createHttpClient().predict("{\"x1\": 1}").getLongValue("version"))
                    .isPositive();
            for (RunningContainer container : List.of(trainer, serve)) {
                assertThat(container.runHealthCheck()).isZero();
                container.assertStopsCleanly();
            }
            simulator.assertStopsCleanly();
        }
    }

    @Test
    void chartRequiresOnlyBootstrapAndTopic() throws Exception {
        for (String values : List.of(REQUIRED_VALUES, EXAMPLE_VALUES)) {
            CommandResult lint = ExternalCommandRunner.run(("helm lint --strict deploy/mcgd " + values).split(" "));
            assertThat(lint.status()).as(lint.out()).isZero();
        }
        assertThat(HelmRelease.render(REQUIRED_VALUES).objects())
                .extracting(object -> object.get("kind"))
                .containsExactlyInAnyOrder("ConfigMap", "Deployment", "Service", "PodDisruptionBudget");
        assertThat(HelmRelease.runHelmTemplate("--set job.topic=events").err()).contains("set kafka.bootstrap");
        assertThat(HelmRelease.runHelmTemplate("--set kafka.bootstrap=kafka:9092")
                        .err())
                .contains("set job.topic");
    }

    @Test
    void podsHaveSecurityContextMemoryLimitAndGracePeriod() throws Exception {
        HelmRelease release = HelmRelease.render(EXAMPLE_VALUES);
        for (String component : List.of("trainer", "serve")) {
            JSONObject pod = release.getPodSpec(component);
            assertThat(pod.getLongValue("terminationGracePeriodSeconds"))
                    .isGreaterThanOrEqualTo(MIN_GRACE_PERIOD.toSeconds());
            assertThat(pod.getJSONObject("securityContext"))
                    .containsEntry("runAsNonRoot", true)
                    .containsEntry("seccompProfile", Map.of("type", "RuntimeDefault"));

            JSONObject container = release.getContainer(component);
            assertThat(container.getString("image")).matches(PINNED_IMAGE_PATTERN);
            assertThat(container.getByPath("resources.limits.memory")).isNotNull();
            assertThat(container.getList("env", JSONObject.class))
                    .contains(JSONObject.of(
                            "name",
                            "MCGD_PORT",
                            "value",
                            container.getByPath("ports[0].containerPort").toString()));
            assertThat(container.getJSONObject("securityContext"))
                    .containsEntry("allowPrivilegeEscalation", false)
                    .containsEntry("readOnlyRootFilesystem", true)
                    .containsEntry("capabilities", Map.of("drop", List.of("ALL")));

            String name = "sensors-mcgd-" + component;
            assertThat(release.getObject("Deployment", name).getByPath("spec.template.metadata.labels"))
                    .isEqualTo(release.getObject("Service", name).getByPath("spec.selector"))
                    .isEqualTo(release.getObject("PodDisruptionBudget", name).getByPath("spec.selector.matchLabels"));
        }
    }

    @Test
    void chartIncludesAlertRulesAndDashboards() throws Exception {
        HelmRelease release = HelmRelease.render(EXAMPLE_VALUES);
        Path rules = Files.writeString(
                directory.resolve("rules.json"),
                release.getObject("PrometheusRule", "sensors-mcgd").getString("spec"));
        assertThat(ExternalCommandRunner.run("promtool", "check", "rules", rules.toString())
                        .assertSuccess())
                .containsPattern("[1-9]\\d* rules found");

        JSONObject dashboards =
                release.getObject("ConfigMap", "sensors-mcgd-dashboards").getJSONObject("data");
        assertThat(dashboards)
                .containsOnlyKeys(Path.of("grafana/dashboards").toFile().list());
        dashboards.forEach((name, text) ->
                assertThat(Path.of("grafana/dashboards", name)).content().isEqualToIgnoringWhitespace(text.toString()));

        JSONObject serviceMonitor = release.getObject("ServiceMonitor", "sensors-mcgd");
        JSONObject service = release.getObject("Service", "sensors-mcgd-trainer");
        assertThat((JSONObject) service.getByPath("metadata.labels"))
                .containsAllEntriesOf((JSONObject) serviceMonitor.getByPath("spec.selector.matchLabels"));
        assertThat(serviceMonitor.getByPath("spec.endpoints[0].port"))
                .isEqualTo(service.getByPath("spec.ports[0].name"));
    }

    @Test
    void serverUsesPublishAsName() throws Exception {
        HelmRelease release = HelmRelease.render(EXAMPLE_VALUES + " --set job.name=second,job.publish-as=first");
        assertThat(release.getContainer("serve").getList("args", String.class)).containsSequence("--name", "first");
    }

    @Test
    void podsTrainServeAndPassProbes() throws Exception {
        HelmRelease release = HelmRelease.render(EXAMPLE_VALUES);
        Map<String, JSONObject> secrets = Map.of(
                "kafka-client", JSONObject.of("client.properties", "security.protocol=PLAINTEXT\n"),
                "mcgd-token", JSONObject.of("token", "sesame\n"));
        try (LocalContainers containers = new LocalContainers(directory)) {
            containers
                    .getKafka()
                    .send(
                            "events",
                            TrainerHarness.createRecords(
                                    3000, i -> TrainerHarness.createRecord("x", i % 7, "y", 2 * (i % 7))));
            RunningContainer trainer = containers.start(release.buildContainerSpec("trainer", secrets));
            // With one partition, the replica is a standby. It must still report ready, or a rolling update never
            // completes.
            RunningContainer replica = containers.start(release.buildContainerSpec("trainer", secrets));
            RunningContainer serve = containers.start(release.buildContainerSpec("serve", secrets));

            awaitProbes(release.getContainer("trainer"), trainer);
            awaitProbes(release.getContainer("trainer"), replica);
            awaitProbes(release.getContainer("serve"), serve);

            TestHttpClient httpClient = serve.createHttpClient();
            String record = TrainerHarness.createRecord("x", 3, "y_lag1", 4, "y_lag2", 2);
            assertThat(httpClient.post(record).statusCode()).isEqualTo(401);
            await().atMost(TestKafka.TIMEOUT).untilAsserted(() -> {
                String responseBody = httpClient
                        .post(record, "Authorization", "Bearer sesame")
                        .body();
                assertThat(JSON.parseObject(responseBody).getDouble("prediction"))
                        .isCloseTo(6, within(0.5));
            });

            String metricsPath =
                    (String) release.getObject("ServiceMonitor", "sensors-mcgd").getByPath("spec.endpoints[0].path");
            for (RunningContainer pod : List.of(serve, replica, trainer)) {
                assertThat(pod.createHttpClient().get(metricsPath).body()).contains("mcgd_");
                pod.assertStopsCleanly();
            }
        }
    }

    private static void awaitProbes(JSONObject container, RunningContainer pod) throws Exception {
        for (String probe : List.of("startupProbe", "livenessProbe", "readinessProbe")) {
            assertThat(container.getByPath(probe + ".httpGet.port")).isEqualTo(container.getByPath("ports[0].name"));
            awaitOk(pod.createHttpClient(), (String) container.getByPath(probe + ".httpGet.path"));
        }
    }

    private static void awaitOk(TestHttpClient httpClient, String path) {
        await().atMost(TestKafka.TIMEOUT).untilAsserted(() -> {
            var response = httpClient.get(path);
            assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        });
    }
}
