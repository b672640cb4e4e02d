package io.mcgd.train;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import com.sun.management.ThreadMXBean;
import io.mcgd.base.InputException;
import io.mcgd.data.Batch;
import io.mcgd.data.RejectionReason;
import io.mcgd.features.OccurrenceCounter;
import io.mcgd.task.TrainingListener;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests the invariants that hold for every task, optimizer and model. */
class TrainerContractTest {
    private static final int HORIZON = 50;

    static Stream<String> provideOptions() {
        return Stream.of("regression", "binary", "multiclass")
                .flatMap(task -> Stream.of(
                                "",
                                "hidden=6,4",
                                "step=0.02 radius=0.5 l2=0.1",
                                "step=0.02 hidden=5",
                                "step=0.02 simplex=true",
                                "max-features=16",
                                "no-intercept=true")
                        .map(extraOptions -> "task=" + task + " key=id horizon=" + HORIZON + " " + extraOptions));
    }

    static Stream<String> provideOptionsWithHistory() {
        return Stream.concat(
                provideOptions(),
                provideOptions()
                        .filter(options -> options.endsWith(" "))
                        .flatMap(options -> Stream.of(options + "lags=2 max-keys=2", options + "lags=1 ahead=3")));
    }

    /**
     * Generates records with drifting feature scales, late and missing fields, many categories and a class that appears
     * late.
     */
    private static List<String> generateRecords(String options) {
        Random random = new Random(3);
        return TrainerHarness.createRecords(600, i -> {
            double x = random.nextGaussian() * (1 + i / 100.0);
            double margin = x / 3 + random.nextGaussian();
            Object label = options.contains("regression")
                    ? (Object) margin
                    : options.contains("binary")
                            ? (Object) (margin > 0)
                            : margin > 1 && i > 120 ? "high" : margin > 0 ? "middle" : "low";
            return TrainerHarness.createRecord(
                    "id",
                    random.nextInt(3),
                    "x",
                    x,
                    "gaps",
                    i % 7 == 3 ? null : 2 + i / 90.0,
                    "late",
                    i > 70 && i % 2 == 0 ? random.nextDouble() * i / 99 : null,
                    "word",
                    "w" + random.nextInt(1 + i / 9),
                    "later",
                    i > 400 ? -x : null,
                    "y",
                    label);
        });
    }

    @ParameterizedTest
    @MethodSource("provideOptionsWithHistory")
    void stateIsInvariantToRestartsBatchingAndSnapshots(String options) {
        List<String> records = generateRecords(options);
        TrainerHarness uninterrupted = new TrainerHarness(options).train(records);

        TrainerHarness restarted = new TrainerHarness(options);
        Random random = new Random(1);
        for (int from = 0, to; from < records.size(); from = to) {
            restarted.trainer =
                    TrainerCheckpoints.restore(restarted.config, TrainerCheckpoints.save(restarted.trainer));
            to = Math.min(records.size(), from + 1 + random.nextInt(from < 10 ? 2 : 60));
            restarted
                    .train(records.subList(from, to))
                    .trainer
                    .buildServedModel()
                    .ifPresent(model -> assertThat(model.computeWeightNorm()).isFinite());
        }

        assertThat(restarted.livePredictions).containsExactlyElementsOf(uninterrupted.livePredictions);
        assertThat(restarted.servedPredictions).containsExactlyElementsOf(uninterrupted.servedPredictions);
        assertThat(restarted.encodeSnapshot()).isEqualTo(uninterrupted.encodeSnapshot());
        assertThat(restarted.trainer.getStatistics()).isEqualTo(uninterrupted.trainer.getStatistics());
        assertThat(TrainerCheckpoints.save(restarted.trainer))
                .isEqualTo(TrainerCheckpoints.save(uninterrupted.trainer));
    }

    @ParameterizedTest
    @MethodSource("provideOptions")
    void servedPredictionsMatchLastHorizonSnapshot(String options) {
        // Each record occurs often enough within one horizon that all its features are published.
        List<String> records = generateRecords(options).stream()
                .flatMap(record -> Collections.nCopies(OccurrenceCounter.MIN_PUBLIC_COUNT, record).stream())
                .toList();
        int horizon = OccurrenceCounter.MIN_PUBLIC_COUNT * HORIZON;
        TrainerHarness harness = new TrainerHarness(options + " horizon=" + horizon)
                .configureForMerging()
                .train(records.subList(0, horizon));
        for (int from = horizon; from < records.size(); from += horizon) {
            List<String> nextRecords = records.subList(from, from + horizon);
            List<double[]> expected = harness.predictRecords(harness.buildServedModel(), nextRecords);
            harness.train(nextRecords);
            for (int i = 0; i < horizon; i++) {
                assertThat(harness.servedPredictions.get(from + i)).containsExactly(expected.get(i), within(1e-9));
            }
        }
    }

    @ParameterizedTest
    @MethodSource("provideOptions")
    void unlabelledAndRejectedRecordsDoNotUpdateModel(String options) {
        List<String> noisyRecords = new ArrayList<>();
        generateRecords(options)
                .forEach(record -> noisyRecords.addAll(
                        Arrays.asList("{\"id\":9,\"x\":1e9,\"new\":\"a\"}", record, "{\"x\":1,\"y\":", null)));

        TrainerHarness harness = new TrainerHarness(options).train(noisyRecords);

        // The schema also lists the fields of unlabelled records.
        JSONObject actual = JSON.parseObject(harness.encodeSnapshot());
        JSONObject expected = JSON.parseObject(
                new TrainerHarness(options).train(generateRecords(options)).encodeSnapshot());
        Stream.of("schema", "checksum").forEach(key -> List.of(actual, expected).forEach(json -> json.remove(key)));
        assertThat(actual).isEqualTo(expected);
        assertThat(harness.trainer.getStatistics().unlabelledCount()).isEqualTo(600);
        assertThat(harness.trainer.getStatistics().rejectionCounts())
                .isEqualTo(Map.of(RejectionReason.MALFORMED, 600L, RejectionReason.EMPTY, 600L));
    }

    @ParameterizedTest
    @MethodSource("provideOptionsWithHistory")
    void labelDoesNotLeakIntoItsPrediction(String options) {
        List<String> records = new ArrayList<>(generateRecords(options));
        TrainerHarness first = new TrainerHarness(options).train(records);
        JSONObject lastRecord = JSON.parseObject(records.remove(records.size() - 1));
        lastRecord.put(
                "y",
                options.contains("regression")
                        ? (Object) 50
                        : options.contains("binary") ? (Object) !lastRecord.getBoolean("y") : "new");
        records.add(lastRecord.toString());

        TrainerHarness second = new TrainerHarness(options).train(records);

        assertThat(second.livePredictions).containsExactlyElementsOf(first.livePredictions);
        assertThat(second.servedPredictions).containsExactlyElementsOf(first.servedPredictions);
    }

    /**
     * Runs in a child JVM with scalar kernels, because the Vector API boxes its vectors until C2 has compiled the code.
     */
    @Test
    void trainingIsAllocationFree() throws Exception {
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--sun-misc-unsafe-memory-access=allow",
                        "-cp",
                        System.getProperty("java.class.path"),
                        getClass().getName())
                .redirectErrorStream(true)
                .start();

        assertThat(new String(process.getInputStream().readAllBytes(), UTF_8).lines())
                .hasSize(21)
                .allMatch(line -> line.startsWith("0 bytes"));
    }

    public static void main(String[] arguments) {
        ThreadMXBean threadBean = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        TrainingListener noOpListener = TrainingListener.NONE;
        provideOptions().map(options -> options.replace("key=id", "ignore=id")).forEach(options -> {
            TrainerHarness harness = new TrainerHarness(options);
            Batch batch = harness.decodeRecords(generateRecords(options), harness.config.getFieldMapping());
            long minAllocatedBytes = Long.MAX_VALUE;
            // The diagnostics copy the weights at increasing intervals, so take the minimum over several passes.
            for (int pass = 0; pass < 100 && minAllocatedBytes > 0; pass++) {
                long allocatedBytesBefore = threadBean.getCurrentThreadAllocatedBytes();
                harness.trainer.train(batch, noOpListener);
                minAllocatedBytes =
                        Math.min(minAllocatedBytes, threadBean.getCurrentThreadAllocatedBytes() - allocatedBytesBefore);
            }
            System.out.println(minAllocatedBytes + " bytes for " + options);
        });
    }

    @Test
    void restoreRejectsChangedOptionByName() {
        byte[] checkpoint = TrainerCheckpoints.save(
                new TrainerHarness("task=regression").train(generateRecords("regression")).trainer);

        assertThatThrownBy(() -> TrainerCheckpoints.restore(new TrainerHarness("task=binary").config, checkpoint))
                .isInstanceOf(InputException.class)
                .hasMessageContaining("--task was regression and is now binary");
    }
}
