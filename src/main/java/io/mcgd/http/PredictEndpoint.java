package io.mcgd.http;

import com.alibaba.fastjson2.JSONWriter;
import io.mcgd.base.InputException;
import io.mcgd.client.Model;
import io.mcgd.metrics.ServingMetrics;
import io.mcgd.scoring.MissingFieldFinder;
import io.mcgd.scoring.PredictionJsonWriter;
import io.mcgd.scoring.RecordPredictor;
import io.mcgd.snapshot.Snapshot;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.jetty.http.HttpException;
import org.eclipse.jetty.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/** Handles the body of a {@code POST /predict} request. */
final class PredictEndpoint {
    /** Limit on records times outputs, so that a small request cannot produce a very large response. */
    private static final int MAX_OUTPUT_VALUES = 1_000_000;

    private final ServingMetrics metrics;
    private volatile @Nullable MissingFieldFinder cachedFinder;

    PredictEndpoint(ServingMetrics metrics) {
        this.metrics = metrics;
    }

    HttpResponse handleRequest(Model model, byte[] body) {
        MissingFieldFinder finder = getFinder(model.snapshot());
        int maxRecords = MAX_OUTPUT_VALUES / model.snapshot().model().getOutputCount();
        boolean isBatch = RecordPredictor.isBatch(model.readsLines(), body);
        AtomicInteger recordCount = new AtomicInteger();
        try (JSONWriter json = JSONWriter.ofUTF8(JSONWriter.Feature.LargeObject)) {
            json.writeRaw(isBatch ? "[" : "");
            model.score(body, (sample, prediction) -> {
                int recordNumber = recordCount.incrementAndGet();
                if (recordNumber > maxRecords) {
                    throw new HttpException.RuntimeException(
                            HttpStatus.PAYLOAD_TOO_LARGE_413,
                            "this model takes at most " + maxRecords + " records at once.");
                }
                finder.findMismatch(sample).ifPresent(mismatch -> {
                    throw new InputException((isBatch ? "record " + recordNumber + ": " : "") + mismatch + ".");
                });
                json.writeRaw(recordNumber > 1 ? "," : "");
                json.startObject();
                PredictionJsonWriter.writeAnswer(prediction, json);
                PredictionJsonWriter.writeFieldName("version", json).writeInt64(model.version());
                json.endObject();
            });
            json.writeRaw(isBatch ? "]" : "");
            metrics.recordPredictions(recordCount.get());
            return HttpResponse.ofJson(json.getBytes());
        } catch (InputException e) {
            return HttpResponse.ofError(HttpStatus.BAD_REQUEST_400, String.valueOf(e.getMessage()));
        } catch (HttpException.RuntimeException e) {
            return HttpResponse.ofError(e.getCode(), e.getReason());
        }
    }

    private MissingFieldFinder getFinder(Snapshot snapshot) {
        MissingFieldFinder finder = cachedFinder;
        if (finder == null || !finder.isFor(snapshot)) {
            finder = new MissingFieldFinder(snapshot);
            cachedFinder = finder;
        }
        return finder;
    }
}
