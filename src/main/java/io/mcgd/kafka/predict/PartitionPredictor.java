package io.mcgd.kafka.predict;

import com.alibaba.fastjson2.JSONWriter;
import io.mcgd.client.Model;
import io.mcgd.client.ModelProvider;
import io.mcgd.config.TrainingConfig;
import io.mcgd.data.Batch;
import io.mcgd.data.Decoder;
import io.mcgd.data.Sample;
import io.mcgd.kafka.ConsumerRecordDecoder;
import io.mcgd.scoring.PredictionJsonWriter;
import io.mcgd.scoring.StatefulPredictor;
import java.nio.ByteBuffer;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Converts one partition's records to JSON predictions, each made with the provider's current model. */
public final class PartitionPredictor {
    interface Sink {
        void accept(byte[] predictionJson, boolean isScored);
    }

    private final ModelProvider modelProvider;
    private final Function<TrainingConfig, Decoder> decoderFactory;

    private Model model;
    private StatefulPredictor predictor;
    private Decoder decoder;

    /** @param modelProvider must already have a model */
    public PartitionPredictor(ModelProvider modelProvider, Function<TrainingConfig, Decoder> decoderFactory) {
        this.modelProvider = modelProvider;
        this.decoderFactory = decoderFactory;
        model = modelProvider.model().orElseThrow();
        predictor = new StatefulPredictor(model.snapshot());
        decoder = decoderFactory.apply(model.snapshot().config());
    }

    /** Returns the predictor that holds this partition's label histories. */
    StatefulPredictor getPredictor() {
        return predictor;
    }

    /**
     * Passes one prediction to {@code sink} for each sample of {@code record}.
     *
     * @param batch scratch space, which all partitions share
     */
    void predictRecord(ConsumerRecord<byte[], ByteBuffer> record, Batch batch, Sink sink) {
        switchModel(modelProvider.model().orElseThrow());
        batch.truncate(0);
        batch.setTyper(predictor.getTyper());
        ConsumerRecordDecoder.decodeRecord(record, decoder, batch);
        for (int i = 0; i < batch.size(); i++) {
            Sample sample = batch.get(i);
            try (JSONWriter json = JSONWriter.ofUTF8()) {
                json.startObject();
                PredictionJsonWriter.predictAndWrite(sample, predictor, model.version(), json);
                PredictionJsonWriter.writeFieldName("partition", json).writeInt32(record.partition());
                PredictionJsonWriter.writeFieldName("offset", json).writeInt64(record.offset());
                json.endObject();
                sink.accept(json.getBytes(), sample.rejection == null);
            }
        }
    }

    private void switchModel(Model latestModel) {
        if (latestModel.equals(model)) {
            return;
        }
        TrainingConfig config = latestModel.snapshot().config();
        if (!config.getSettings().equals(model.snapshot().config().getSettings())) {
            decoder = decoderFactory.apply(config);
        }
        predictor = predictor.createSuccessor(latestModel.snapshot());
        model = latestModel;
    }
}
