package io.mcgd.scoring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import com.networknt.schema.InputFormat;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.mcgd.base.InputException;
import io.mcgd.client.Answer;
import io.mcgd.client.Model;
import io.mcgd.config.Options;
import io.mcgd.config.PredictionType;
import io.mcgd.data.Batch;
import io.mcgd.data.Sample;
import io.mcgd.features.FeatureSpace;
import io.mcgd.http.PredictionServer;
import io.mcgd.http.TestHttpClient;
import io.mcgd.onnx.OnnxExport;
import io.mcgd.snapshot.PythonScorerRunner;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.snapshot.SnapshotCodec;
import io.mcgd.snapshot.TrainedModelFixture;
import io.mcgd.train.TrainerCheckpoints;
import io.mcgd.train.TrainerHarness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Tests that all scoring implementations give the same predictions. The Java client is compared with the trainer, and
 * the others with the Java client.
 */
class ScoringParityTest {
    private static final String FIXTURE_SOURCE = "io.mcgd.snapshot.TrainedModelFixture#getAll";
    private static final AtomicReference<Model> SERVED_MODEL = new AtomicReference<>();
    private static PredictionServer server;

    @BeforeAll
    static void startServer() {
        server = new PredictionServer("127.0.0.1", 0, () -> Optional.ofNullable(SERVED_MODEL.get()), null);
    }

    @AfterAll
    static void stopServer() {
        server.close();
    }

    @ParameterizedTest
    @MethodSource(FIXTURE_SOURCE)
    void clientMatchesTrainer(TrainedModelFixture fixture) {
        byte[] checkpoint = TrainerCheckpoints.save(fixture.harness.trainer);
        for (String probe : fixture.probes) {
            TrainerHarness harness = new TrainerHarness(
                    fixture.harness.config.getSettings().toString().replaceAll("[{}]|,(?= )", ""));
            harness.trainer = TrainerCheckpoints.restore(harness.config, checkpoint);
            // The prequential served model also has the hashed indices that are too rare to publish.
            FeatureSpace space = harness.trainer.getModel().getFeatureScaler().getFeatureSpace();
            space.getOccurrenceCounter().markPublic(0, space.getFeatureIndex().getFeatureCount());
            Model model =
                    new Model(SnapshotCodec.decode(harness.configureForMerging().encodeSnapshot()));
            // A forecast is reported only when its target label arrives.
            harness.train(Collections.nCopies(1 + harness.config.get(Options.AHEAD), probe));

            Answer answer = model.predict(probe);
            double[] expected = harness.servedPredictions.get(0);
            assertThat(answer.probabilities().isEmpty() ? new double[] {answer.value()} : flattenAnswer(answer))
                    .as(probe)
                    .containsExactly(expected, within(computeTolerance(1e-9, expected)));
        }
    }

    @ParameterizedTest
    @MethodSource(FIXTURE_SOURCE)
    void httpServerMatchesClient(TrainedModelFixture fixture) {
        SERVED_MODEL.set(new Model(fixture.decodeSnapshot()));
        for (String probe : fixture.probes) {
            assertSamePrediction(
                    new TestHttpClient(server.getUrl()).predict(probe),
                    SERVED_MODEL.get().predict(probe),
                    probe);
        }
    }

    @ParameterizedTest
    @MethodSource(FIXTURE_SOURCE)
    void pythonScorerMatchesClient(TrainedModelFixture fixture, @TempDir Path directory) throws Exception {
        PythonScorerRunner.assumeModule("json");
        Model model = new Model(fixture.decodeSnapshot());
        Process python = PythonScorerRunner.start(
                "snapshot.py", Files.write(directory.resolve("model.json"), fixture.snapshotBytes));
        try {
            for (String probe : fixture.probes) {
                assertSamePrediction(PythonScorerRunner.requestPrediction(python, probe), model.predict(probe), probe);
            }
        } finally {
            python.destroy();
        }
    }

    @ParameterizedTest
    @MethodSource(FIXTURE_SOURCE)
    void snapshotMatchesSchemaAndHasCorrectTestVectors(TrainedModelFixture fixture) throws IOException {
        String text = new String(fixture.snapshotBytes, UTF_8);
        var schema = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                .getSchema(Files.readString(Path.of("docs/snapshot.schema.json")));
        assertThat(schema.validate(text, InputFormat.JSON)).isEmpty();
        assertThat(schema.validate(text.replace("\"dense\"", "\"other\""), InputFormat.JSON))
                .hasSize(1);

        List<JSONObject> testVectors = JSON.parseObject(text).getList("tests", JSONObject.class);
        assertThat(testVectors).hasSizeBetween(2, 3);
        Model model = new Model(fixture.decodeSnapshot());
        for (JSONObject testVector : testVectors) {
            String record = testVector.getJSONObject("record").toString();
            assertSamePrediction(testVector.fluentPut("version", 7), model.predict(record), record);
        }
    }

    @ParameterizedTest
    @MethodSource(FIXTURE_SOURCE)
    void onnxMatchesClientOrExportNamesUnsupportedOption(TrainedModelFixture fixture) throws OrtException {
        Snapshot snapshot = fixture.decodeSnapshot();
        Optional<String> unsupportedOption = Stream.of("max-features", "cross", "tiles")
                .filter(fixture.options::contains)
                .findFirst();
        if (unsupportedOption.isPresent()) {
            assertThatThrownBy(() -> OnnxExport.encode(snapshot))
                    .isInstanceOf(InputException.class)
                    .hasMessageContaining("--" + unsupportedOption.get());
            return;
        }
        List<String> probes = fixture.probes.stream()
                .map(probe -> probe.replace(",\"y\":1", ""))
                .toList();
        Batch samples = fixture.harness.decodeRecords(probes, snapshot.config().getScoringFieldMapping());
        try (OrtSession session = OrtEnvironment.getEnvironment().createSession(OnnxExport.encode(snapshot));
                OrtSession.Result result = session.run(createOnnxInputs(session, samples))) {
            boolean isControl = snapshot.config().getPredictionType() == PredictionType.ACTION_VALUES;
            double[][] outputs = (double[][]) result.get(isControl ? "values" : "prediction")
                    .orElseThrow()
                    .getValue();
            List<String> classes =
                    JSON.parseArray(session.getMetadata().getCustomMetadata().get("classes"), String.class);
            for (int i = 0; i < probes.size(); i++) {
                Answer answer = new Model(snapshot).predict(probes.get(i));
                double[] expected = isControl
                        ? classes.stream()
                                .mapToDouble(action -> answer.values().get(Integer.parseInt(action)))
                                .toArray()
                        : flattenAnswer(answer);
                assertThat(outputs[i])
                        .as(probes.get(i))
                        .containsExactly(expected, within(computeTolerance(1e-9, expected)));
                if (isControl) {
                    assertThat(((long[][]) result.get("prediction")
                                            .orElseThrow()
                                            .getValue())
                                    [i])
                            .containsExactly((long) answer.value());
                }
            }
        }
    }

    @Test
    void onnxScoresOmittedSparseFeatureAsZero() throws OrtException {
        TrainerHarness harness = new TrainerHarness("format=libsvm")
                .train(TrainerHarness.createRecords(
                        500, i -> "%d 1:%d 2:%d".formatted(i % 3 + i % 5, 4 + i % 3, i % 5)));
        Batch samples = harness.decodeRecords(List.of("0 2:1"), harness.config.getScoringFieldMapping());
        byte[] onnx = OnnxExport.encode(SnapshotCodec.decode(harness.encodeSnapshot()));
        try (OrtSession session = OrtEnvironment.getEnvironment().createSession(onnx);
                OrtSession.Result result = session.run(createOnnxInputs(session, samples))) {
            assertThat(((double[][]) result.get("prediction").orElseThrow().getValue())[0][0])
                    .isCloseTo(harness.predict("0 1:0 2:1"), within(1e-9));
        }
    }

    private static Map<String, OnnxTensor> createOnnxInputs(OrtSession session, Batch samples) throws OrtException {
        List<String> names =
                JSON.parseArray(session.getMetadata().getCustomMetadata().get("numbers"), String.class);
        double[][] numbers = new double[samples.size()][names.size()];
        String[][] categories = new String[samples.size()][12];
        for (int i = 0; i < samples.size(); i++) {
            Sample sample = samples.get(i);
            Arrays.fill(numbers[i], Double.NaN);
            Arrays.fill(categories[i], "");
            for (int entry = sample.numbersFrom; entry < sample.numbersTo; entry++) {
                if (names.contains(sample.numbers.getName(entry))) {
                    numbers[i][names.indexOf(sample.numbers.getName(entry))] =
                            sample.numbers.getValues()[entry];
                }
            }
            for (int entry = sample.categoriesFrom; entry < sample.categoriesTo; entry++) {
                categories[i][entry - sample.categoriesFrom] = sample.categories.getName(entry);
            }
        }
        Map<String, OnnxTensor> inputs = new HashMap<>();
        for (String name : session.getInputNames()) {
            inputs.put(
                    name,
                    OnnxTensor.createTensor(
                            OrtEnvironment.getEnvironment(), name.equals("numbers") ? (Object) numbers : categories));
        }
        return inputs;
    }

    private static void assertSamePrediction(JSONObject json, Answer answer, String record) {
        assertThat(json.getLong("version")).isEqualTo(answer.version());
        List<Object> actual = new ArrayList<>();
        if (json.get("prediction") instanceof JSONObject probabilities) {
            assertThat(probabilities.keySet())
                    .containsExactlyElementsOf(answer.probabilities().keySet());
            actual.addAll(probabilities.values());
        } else {
            actual.add(json.get("prediction"));
        }
        actual.addAll(json.containsKey("values") ? json.getJSONArray("values") : List.of());
        double[] expected = flattenAnswer(answer);
        assertThat(actual.stream()
                        .mapToDouble(it -> it == null ? Double.NaN : Double.parseDouble(it.toString()))
                        .toArray())
                .as(record)
                .containsExactly(expected, within(computeTolerance(1e-9, expected)));
    }

    private static double[] flattenAnswer(Answer answer) {
        Stream<Double> prediction =
                answer.probabilities().isEmpty() ? Stream.of(answer.value()) : answer.probabilities().values().stream();
        return Stream.concat(prediction, answer.values().stream())
                .mapToDouble(Double::doubleValue)
                .toArray();
    }

    /**
     * The tolerance is absolute for magnitudes up to 1,000 and relative above that, where summation rounding errors
     * approach it.
     */
    private static double computeTolerance(double absoluteTolerance, double[] expected) {
        return absoluteTolerance
                * Math.max(
                        1,
                        Arrays.stream(expected)
                                        .filter(Double::isFinite)
                                        .map(Math::abs)
                                        .max()
                                        .orElse(0)
                                / 1000);
    }
}
