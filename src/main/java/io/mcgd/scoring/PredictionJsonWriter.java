package io.mcgd.scoring;

import com.alibaba.fastjson2.JSONWriter;
import io.mcgd.data.Rejection;
import io.mcgd.data.Sample;
import java.util.List;

/** Writes the JSON fields of a prediction, which are the same in a file, on a topic, over HTTP and in a test vector. */
public final class PredictionJsonWriter {
    private PredictionJsonWriter() {}

    /** Writes the fields of {@code prediction} into the object that is open in {@code json}. */
    static void writePrediction(Prediction prediction, JSONWriter json) {
        prediction.writeTo(writeFieldName("prediction", json));
        if (prediction.isAction()) {
            writeFieldName("values", json).writeDouble(prediction.getActionValues());
        }
    }

    /** Writes the fields of {@code prediction}, and names the model's fields that the record lacked. */
    public static void writeAnswer(Prediction prediction, JSONWriter json) {
        writePrediction(prediction, json);
        List<String> missingFields = prediction.getMissingFields();
        if (!missingFields.isEmpty()) {
            writeFieldName("missing", json).writeString(missingFields);
        }
    }

    /**
     * Scores a stream's next sample and writes the prediction, or the cause of its rejection, into the object that is
     * open in {@code json}.
     */
    public static void predictAndWrite(Sample sample, StatefulPredictor predictor, long version, JSONWriter json) {
        Rejection rejection = sample.rejection;
        if (rejection == null) {
            writeAnswer(predictor.score(sample), json);
        } else {
            predictor.onSampleRejected(sample);
            writeFieldName("prediction", json).writeNull();
            writeFieldName("error", json).writeString(rejection.cause());
        }
        writeFieldName("version", json).writeInt64(version);
    }

    /** Writes a field's name and colon, and returns {@code json} for writing the value. */
    public static JSONWriter writeFieldName(String name, JSONWriter json) {
        json.writeName(name);
        json.writeColon();
        return json;
    }
}
