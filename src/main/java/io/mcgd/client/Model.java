package io.mcgd.client;

import static io.mcgd.base.InputException.require;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElseGet;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.filter.ValueFilter;
import io.mcgd.data.Sample;
import io.mcgd.scoring.Prediction;
import io.mcgd.scoring.RecordPredictor;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.snapshot.SnapshotFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiConsumer;

/** One version of a model. Thread-safe; concurrent predictions do not block each other. */
public final class Model {
    /**
     * Writes an infinite value as a string. JSON has no infinity, and the default, null, would mean a missing value.
     */
    private static final ValueFilter INFINITY_AS_STRING = (owner, name, value) ->
            value instanceof Number number && Double.isInfinite(number.doubleValue()) ? "Infinity" : value;

    private final Snapshot snapshot;
    private final boolean readsLines;

    /**
     * A pool instead of a ThreadLocal, which would retain replaced models and is inefficient for short-lived threads.
     */
    private final Queue<RecordPredictor> predictorPool = new ConcurrentLinkedQueue<>();

    public Model(Snapshot snapshot) {
        this.snapshot = snapshot;
        readsLines = snapshot.config().getFeatureConfig().sparse();
    }

    /**
     * Reads a file written by {@code --model-out} or {@code export}.
     *
     * @throws InputException if the file is missing or corrupt
     */
    public static Model read(Path file) {
        return new Model(SnapshotFile.read(file));
    }

    public long version() {
        return snapshot.version();
    }

    /** Whether records are Vowpal Wabbit or LIBSVM lines, and not JSON. */
    public boolean readsLines() {
        return readsLines;
    }

    public Snapshot snapshot() {
        return snapshot;
    }

    /**
     * Predicts for fields as a JSON record would hold them: numbers, text, booleans, nulls, lists and maps.
     *
     * @throws InputException naming the field, if training would have rejected its value
     */
    public Answer predict(Map<String, ?> fields) {
        return predictSingle(JSON.toJSONBytes(fields, INFINITY_AS_STRING));
    }

    /**
     * Predicts for a JSON object, or for a line if the model was trained on Vowpal Wabbit or LIBSVM lines.
     *
     * @throws InputException if training would have rejected the record
     */
    public Answer predict(String record) {
        return predictSingle(record.getBytes(UTF_8));
    }

    private Answer predictSingle(byte[] record) {
        List<Answer> answers = new ArrayList<>(1);
        score(record, (sample, prediction) -> answers.add(Answer.of(prediction, version())));
        require(answers.size() == 1, "expected one record, not %d.", answers.size());
        return answers.getFirst();
    }

    /** Scores a batch without copying its predictions; see {@link RecordPredictor#score}. */
    public void score(byte[] records, BiConsumer<Sample, Prediction> listener) {
        RecordPredictor predictor = requireNonNullElseGet(predictorPool.poll(), () -> new RecordPredictor(snapshot));
        try {
            predictor.score(records, listener);
        } finally {
            predictorPool.add(predictor);
        }
    }
}
