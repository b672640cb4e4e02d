package io.mcgd.tools.demo;

import io.mcgd.config.BuiltInTask;
import io.mcgd.config.Options;
import io.mcgd.config.TrainingConfig;
import io.mcgd.data.Batch;
import io.mcgd.data.Decoder;
import io.mcgd.data.Sample;
import io.mcgd.decode.InputFormats;
import io.mcgd.scoring.Prediction;
import io.mcgd.scoring.Predictor;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.tools.sim.DriftScenario;
import io.mcgd.tools.sim.Scenario;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/** Demo on a simulated stream of labelled samples. Each snapshot is evaluated on held-out samples. */
final class SupervisedDemoScenario implements DemoScenario {
    private static final int HELD_OUT_RECORD_COUNT = 4000;

    private final Scenario scenario;
    private final LongFunction<List<byte[]>> heldOutRecords;
    private final double recordsPerSecond;

    private SupervisedDemoScenario(
            Scenario scenario, LongFunction<List<byte[]>> heldOutRecords, double recordsPerSecond) {
        this.scenario = scenario;
        this.heldOutRecords = heldOutRecords;
        this.recordsPerSecond = recordsPerSecond;
    }

    /** Uses the scenario's first records as the held-out set. */
    static SupervisedDemoScenario createStationary(Scenario scenario, double recordsPerSecond) {
        List<byte[]> records = generateHeldOutRecords(scenario);
        return new SupervisedDemoScenario(scenario, _ -> records, recordsPerSecond);
    }

    /** Generates each held-out set from the true weights that applied at the snapshot's sample count. */
    static SupervisedDemoScenario createDrifting(long seed, double recordsPerSecond) {
        return new SupervisedDemoScenario(
                new DriftScenario(seed),
                sampleCount -> generateHeldOutRecords(new DriftScenario(seed).createHeldOutScenario(sampleCount)),
                recordsPerSecond);
    }

    private static List<byte[]> generateHeldOutRecords(Scenario scenario) {
        return Stream.generate(scenario::nextJson).limit(HELD_OUT_RECORD_COUNT).toList();
    }

    @Override
    public TrainingConfig getTrainingConfig() {
        return TrainingConfig.of(Map.of("task", scenario.getTask(), "label", scenario.getLabelField()));
    }

    @Override
    public double getRecordsPerSecond() {
        return recordsPerSecond;
    }

    @Override
    public byte[] nextRecord() {
        return scenario.nextJson();
    }

    @Override
    public String evaluateSnapshot(Snapshot snapshot) {
        TrainingConfig config = snapshot.config();
        Decoder decoder = InputFormats.get(config.get(Options.FORMAT))
                .createDecoders(config.getFieldMapping())
                .get();
        Batch batch = new Batch();
        heldOutRecords
                .apply(snapshot.sampleCount())
                .forEach(record -> decoder.decode(0, null, ByteBuffer.wrap(record), batch));
        Predictor predictor = new Predictor(snapshot);
        double meanLoss = 0;
        double meanError = 0;
        for (int i = 0; i < batch.size(); i++) {
            Sample sample = batch.get(i);
            Prediction prediction = predictor.predict(sample);
            meanLoss += prediction.computeLoss(sample.label) / batch.size();
            meanError += prediction.computeError(sample.label) / batch.size();
        }
        return config.getTask() == BuiltInTask.REGRESSION
                ? String.format(Locale.ROOT, "held-out loss %.4f, mean absolute error %.3f", meanLoss, meanError)
                : String.format(Locale.ROOT, "held-out loss %.4f, accuracy %.1f%%", meanLoss, 100 * (1 - meanError));
    }
}
