package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.TopologyTestDriver;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.ObjectMapper;

/** Times are in seconds. The window is 600, and a click may be 30 out of order. */
class LateLabelsTest {
    private static final Instant START = Instant.parse("2027-01-01T00:00:00Z");

    @TempDir
    private Path directory;

    private TopologyTestDriver driver;

    @BeforeEach
    void createDriver() {
        Properties config = new Properties();
        config.put("state.dir", directory.resolve("state").toString());
        driver = new TopologyTestDriver(LateLabels.buildTopology(Duration.ofSeconds(600)), config);
    }

    @AfterEach
    void closeDriver() {
        driver.close();
    }

    @Test
    void impressionsAreEmittedInOrderAfterWindowCloses() {
        sendImpression("b", 0);
        sendImpression("a", 1);
        sendClick("a", 2);
        advanceStreamTime(629);
        assertThat(readSamples()).isEmpty();

        advanceStreamTime(640);
        assertThat(readSamples()).containsExactly(formatSample("b", false), formatSample("a", true));
    }

    @Test
    void clickAfterWindowIsIgnored() {
        sendImpression("just in time", 0);
        sendImpression("late", 0);
        sendImpression("very late", 0);
        sendClick("just in time", 600);
        sendClick("late", 601);
        advanceStreamTime(640);
        sendClick("very late", 650);
        advanceStreamTime(2000);
        assertThat(readSamples())
                .containsExactly(
                        formatSample("just in time", true),
                        formatSample("late", false),
                        formatSample("very late", false));
    }

    @Test
    void outOfOrderClicksAreJoined() {
        sendClick("early", 5);
        sendImpression("early", 0);
        sendImpression("delayed", 1);
        advanceStreamTime(625);
        sendClick("delayed", 599);
        advanceStreamTime(640);
        assertThat(readSamples()).containsExactly(formatSample("early", true), formatSample("delayed", true));
    }

    @Test
    void duplicateClicksProduceOneSample() {
        sendImpression("a", 0);
        sendClick("a", 5);
        sendClick("a", 5);
        sendClick("a", 9);
        advanceStreamTime(2000);
        assertThat(readSamples()).containsExactly(formatSample("a", true));
    }

    @Test
    void clickIsRetainedAcrossStreamTimeGap() {
        sendImpression("a", 0);
        sendClick("a", 5);
        sendClick("next day", 86_400);
        assertThat(readSamples()).containsExactly(formatSample("a", true));
    }

    @Test
    void keylessImpressionIsDroppedAndMalformedImpressionIsForwarded() {
        sendRecord("impressions", null, "{}", 0);
        sendRecord("impressions", "broken", "{\"ad\":", 1);
        advanceStreamTime(640);
        assertThat(readSamples()).containsExactly("{\"ad\":");
    }

    @Test
    void mcgdLearnsClickRatesFromJoinedSamples() throws Exception {
        for (int second = 0; second < 2000; second++) {
            boolean isGoodAd = second % 2 == 0;
            sendRecord("impressions", "id" + second, isGoodAd ? "{\"ad\":\"good\"}" : "{\"ad\":\"poor\"}", second);
            if (second / 2 % 10 < (isGoodAd ? 6 : 1)) {
                sendClick("id" + second, second + 20);
            }
        }
        advanceStreamTime(3000);
        Files.write(directory.resolve("samples.jsonl"), readSamples());
        Files.write(directory.resolve("ads.jsonl"), List.of("{\"ad\":\"good\"}", "{\"ad\":\"poor\"}"));

        runMcgd("train --input samples.jsonl --task binary --label clicked --model-out model.json");
        List<String> responses = runMcgd("predict --model model.json --input ads.jsonl");

        assertThat(parsePrediction(responses.get(0))).isCloseTo(0.6, within(0.05));
        assertThat(parsePrediction(responses.get(1))).isCloseTo(0.1, within(0.05));
    }

    private void sendImpression(String id, long second) {
        sendRecord("impressions", id, "{\"ad\":\"" + id + "\"}", second);
    }

    private void sendClick(String id, long second) {
        sendRecord("clicks", id, "{}", second);
    }

    /** Stream time advances only when a record arrives. */
    private void advanceStreamTime(long second) {
        sendClick("no impression", second);
    }

    private void sendRecord(String topic, String key, String value, long second) {
        driver.createInputTopic(topic, new StringSerializer(), new StringSerializer())
                .pipeInput(key, value, START.plusSeconds(second));
    }

    private List<String> readSamples() {
        return driver.createOutputTopic("samples", new StringDeserializer(), new StringDeserializer())
                .readValuesToList();
    }

    private static String formatSample(String ad, boolean clicked) {
        return "{\"ad\":\"" + ad + "\",\"clicked\":" + clicked + "}";
    }

    private static double parsePrediction(String response) throws Exception {
        return new ObjectMapper().readTree(response).get("prediction").asDouble();
    }

    private List<String> runMcgd(String arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of(arguments.split(" ")));
        command.add(0, Path.of("../../mcgd").toAbsolutePath().toString());
        Path errorLog = directory.resolve("errors");
        Process process = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectError(errorLog.toFile())
                .start();
        List<String> output = process.inputReader().lines().toList();
        assertThat(process.waitFor()).as(Files.readString(errorLog)).isZero();
        return output;
    }
}
