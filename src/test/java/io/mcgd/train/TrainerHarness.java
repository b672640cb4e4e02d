package io.mcgd.train;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSONObject;
import io.mcgd.config.MemoryBudget;
import io.mcgd.config.Options;
import io.mcgd.config.PredictionType;
import io.mcgd.config.TrainingConfig;
import io.mcgd.data.Batch;
import io.mcgd.data.Decoder;
import io.mcgd.data.FieldMapping;
import io.mcgd.data.FieldTyper;
import io.mcgd.data.Rejection;
import io.mcgd.data.Sample;
import io.mcgd.decode.InputFormats;
import io.mcgd.evaluation.Score;
import io.mcgd.scoring.Prediction;
import io.mcgd.scoring.SnapshotEncoder;
import io.mcgd.scoring.StatefulPredictor;
import io.mcgd.snapshot.ServedModel;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.snapshot.SnapshotCodec;
import io.mcgd.task.TrainingListener;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Feeds JSON records to a trainer, and records its predictions and rejections. */
public final class TrainerHarness implements TrainingListener {
    public final TrainingConfig config;
    public final List<double[]> livePredictions = new ArrayList<>();
    public final List<double[]> servedPredictions = new ArrayList<>();
    public final List<Rejection> rejections = new ArrayList<>();
    public Trainer trainer;

    /** Parses {@code options} of the form "task=binary lags=2". The label field defaults to y. */
    public TrainerHarness(String options) {
        Map<String, String> optionValues = new HashMap<>(Map.of("label", "y"));
        Pattern.compile("(\\S+)=(\\S+)")
                .matcher(options)
                .results()
                .forEach(pair -> optionValues.put(pair.group(1), pair.group(2)));
        config = TrainingConfig.of(optionValues);
        trainer = new Trainer(config);
    }

    public static String createRecord(Object... namesAndValues) {
        JSONObject json = new JSONObject();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            json.put((String) namesAndValues[i], namesAndValues[i + 1]);
        }
        return json.toString();
    }

    public static List<String> createRecords(int count, IntFunction<String> recordFactory) {
        return IntStream.range(0, count).mapToObj(recordFactory).toList();
    }

    public Batch decodeRecords(List<String> records, FieldMapping fieldMapping) {
        return decodeRecords(records, fieldMapping, FieldTyper.NONE);
    }

    private Batch decodeRecords(List<String> records, FieldMapping fieldMapping, FieldTyper typer) {
        Decoder decoder = InputFormats.get(config.get(Options.FORMAT))
                .createDecoders(fieldMapping)
                .get();
        Batch batch = new Batch();
        batch.setTyper(typer);
        for (int i = 0; i < records.size(); i++) {
            decoder.decode(
                    i,
                    null,
                    records.get(i) == null
                            ? null
                            : ByteBuffer.wrap(records.get(i).getBytes(UTF_8)),
                    batch);
        }
        return batch;
    }

    public TrainerHarness train(List<String> records) {
        trainer.train(decodeRecords(records, config.getFieldMapping(), trainer.getTyper()), this);
        return this;
    }

    /** Trains on {@code records}, restoring the trainer from a checkpoint after every 1000 of them. */
    public TrainerHarness trainWithRestarts(List<String> records) {
        for (int from = 0; from < records.size(); from += 1000) {
            train(records.subList(from, Math.min(records.size(), from + 1000)));
            trainer = TrainerCheckpoints.restore(config, TrainerCheckpoints.save(trainer));
        }
        return this;
    }

    /** Makes the trainer one of two partitions, whose models are not centred, as the prequential served model is not. */
    public TrainerHarness configureForMerging() {
        trainer.getModel().configureForTopic(MemoryBudget.forTopic(config, 2), true);
        return this;
    }

    public ServedModel buildServedModel() {
        return trainer.buildServedModel().orElseThrow();
    }

    public byte[] encodeSnapshot() {
        return encodeSnapshot(buildServedModel());
    }

    private byte[] encodeSnapshot(ServedModel model) {
        return SnapshotEncoder.encode(new Snapshot(
                1, "job", Instant.EPOCH, 1, "", Map.of(0, 5L), config, trainer.getSchema(), model, Map.of()));
    }

    /** Returns the predictions that a consumer gets from the encoded snapshot of {@code model}. */
    public List<double[]> predictRecords(ServedModel model, List<String> records) {
        StatefulPredictor predictor = new StatefulPredictor(SnapshotCodec.decode(encodeSnapshot(model)));
        Batch batch = decodeRecords(records, config.getScoringFieldMapping(), predictor.getTyper());
        return IntStream.range(0, batch.size())
                .mapToObj(i -> batch.get(i).rejection == null
                        ? extractValues(predictor.score(batch.get(i)))
                        : new double[] {Double.NaN})
                .toList();
    }

    public double predict(String record) {
        return predictRecords(buildServedModel(), List.of(record)).get(0)[0];
    }

    public double getOverallMean(Score score) {
        return trainer.getStatistics().getScore(score).overall();
    }

    private double[] extractValues(Prediction prediction) {
        return config.getPredictionType() == PredictionType.CLASS_PROBABILITIES
                ? prediction.getProbabilities().values().stream()
                        .mapToDouble(Double::doubleValue)
                        .toArray()
                : new double[] {prediction.getValue()};
    }

    @Override
    public void onPredicted(Sample sample, Prediction livePrediction, Prediction servedPrediction) {
        livePredictions.add(extractValues(livePrediction));
        servedPredictions.add(extractValues(servedPrediction));
    }

    @Override
    public void onRejected(Rejection rejection) {
        rejections.add(rejection);
    }
}
