package io.mcgd.scoring;

import static io.mcgd.base.InputException.require;

import io.mcgd.base.InputException;
import io.mcgd.config.Options;
import io.mcgd.config.TrainingConfig;
import io.mcgd.data.Batch;
import io.mcgd.data.Decoder;
import io.mcgd.data.Rejection;
import io.mcgd.data.Sample;
import io.mcgd.decode.ByteScanner;
import io.mcgd.decode.InputFormat;
import io.mcgd.decode.InputFormats;
import io.mcgd.decode.InputLimits;
import io.mcgd.snapshot.Snapshot;
import java.nio.ByteBuffer;
import java.util.function.BiConsumer;

/**
 * Decodes and scores independent records: text lines if the model was trained on a sparse format, otherwise JSON. Not
 * thread-safe.
 */
public final class RecordPredictor {
    private final boolean isLineFormat;
    private final Decoder decoder;
    private final StatefulPredictor predictor;
    private final Batch batch = new Batch();

    public RecordPredictor(Snapshot snapshot) {
        TrainingConfig config = snapshot.config();
        isLineFormat = config.getFeatureConfig().sparse();
        decoder = getScoringFormat(config)
                .createDecoders(config.getScoringFieldMapping())
                .get();
        predictor = new StatefulPredictor(snapshot);
        batch.setTyper(predictor.getTyper());
    }

    /**
     * Returns the format of records to score. JSON, which yields the same features, replaces every format that is not sparse, so scoring needs neither a header, a schema nor that format's libraries.
     */
    public static InputFormat getScoringFormat(TrainingConfig config) {
        return config.getFeatureConfig().sparse() ? InputFormats.get(config.get(Options.FORMAT)) : InputFormats.JSON;
    }

    /**
     * Passes each sample and its prediction to {@code listener}. Both are valid only during that call.
     *
     * @param records a JSON object, an array of objects, or one record per line
     * @throws InputException if any record is invalid; thrown before {@code listener} is first called
     */
    public void score(byte[] records, BiConsumer<Sample, Prediction> listener) {
        try {
            decode(records);
            for (int i = 0; i < batch.size(); i++) {
                Rejection rejection = batch.get(i).rejection;
                if (rejection != null) {
                    String messagePrefix = batch.size() > 1 ? "record " + (i + 1) + ": " : "";
                    throw new InputException(messagePrefix + rejection.cause() + ".");
                }
            }
            for (int i = 0; i < batch.size(); i++) {
                listener.accept(batch.get(i), predictor.scoreStateless(batch.get(i)));
            }
        } finally {
            batch.truncate(0);
        }
    }

    /** Whether {@code records} is a JSON array or several records on separate lines, as opposed to a single record. */
    public static boolean isBatch(boolean isLineFormat, byte[] records) {
        int end = ByteScanner.trimEnd(records, 0, records.length);
        int start = ByteScanner.trimStart(records, 0, end);
        return (!isLineFormat && start < end && records[start] == '[')
                || findRecordEnd(isLineFormat, records, 0, end) < end;
    }

    /**
     * Returns the end of the record that starts at {@code from}. A JSON value may span lines, but within one value a
     * closing bracket is followed only by a comma or another closing bracket.
     */
    private static int findRecordEnd(boolean isLineFormat, byte[] records, int from, int end) {
        int lineEnd = ByteScanner.find(records, from, end, '\n');
        while (!isLineFormat && lineEnd < end) {
            int last = ByteScanner.trimEnd(records, from, lineEnd) - 1;
            int next = ByteScanner.trimStart(records, lineEnd, end);
            if (last >= from
                    && isClosingBracket(records[last])
                    && !isClosingBracket(records[next])
                    && records[next] != ',') {
                break;
            }
            lineEnd = ByteScanner.find(records, next, end, '\n');
        }
        return lineEnd;
    }

    private static boolean isClosingBracket(byte character) {
        return character == '}' || character == ']';
    }

    private void decode(byte[] records) {
        int end = ByteScanner.trimEnd(records, 0, records.length);
        int from = 0;
        do {
            int to = findRecordEnd(isLineFormat, records, from, end);
            require(
                    batch.size() < InputLimits.MAX_SAMPLE_COUNT,
                    "more than %d records at once.",
                    InputLimits.MAX_SAMPLE_COUNT);
            decoder.decode(batch.size(), null, ByteBuffer.wrap(records, from, to - from), batch);
            from = to + 1;
        } while (from < end);
    }
}
