package io.mcgd.snapshot;

import static java.util.Objects.requireNonNull;

import com.alibaba.fastjson2.JSONObject;
import io.mcgd.base.WireNamed;
import java.util.List;

/** Encodes and decodes a {@link PartitionSummary} as JSON. An unknown or non-finite number is null. */
final class PartitionSummaryCodec {
    private PartitionSummaryCodec() {}

    static JSONObject encode(PartitionSummary summary) {
        DiagnosticsSummary diagnostics = summary.diagnostics();
        return new JSONObject()
                .fluentPut("loss", summary.loss())
                .fluentPut("verdict", diagnostics.status().getWireName())
                .fluentPut("drift_events", diagnostics.driftEventCount())
                .fluentPut("autocorrelation_time", diagnostics.autocorrelationTime())
                .fluentPut("lower_bound", diagnostics.isLowerBound())
                .fluentPut("effective_samples", diagnostics.effectiveSampleSize())
                .fluentPut(
                        "intervals",
                        diagnostics.intervals().stream()
                                .map(PartitionSummaryCodec::encodeInterval)
                                .toList())
                .fluentPut("why_no_intervals", diagnostics.missingIntervalsReason());
    }

    private static JSONObject encodeInterval(ConfidenceInterval interval) {
        return JSONObject.of(
                "feature",
                interval.feature(),
                "weight",
                interval.weight(),
                "low",
                interval.lowerBound(),
                "high",
                interval.upperBound());
    }

    static PartitionSummary decode(JSONObject json) {
        return new PartitionSummary(
                readDouble(json, "loss"),
                new DiagnosticsSummary(
                        WireNamed.parse(
                                List.of(TrainingStatus.values()),
                                json.getString("verdict"),
                                "snapshot field 'verdict'"),
                        json.getLongValue("drift_events"),
                        readDouble(json, "autocorrelation_time"),
                        json.getBooleanValue("lower_bound"),
                        readDouble(json, "effective_samples"),
                        json.getJSONArray("intervals").stream()
                                .map(interval -> decodeInterval((JSONObject) interval))
                                .toList(),
                        requireNonNull(json.getString("why_no_intervals"))));
    }

    private static ConfidenceInterval decodeInterval(JSONObject json) {
        return new ConfidenceInterval(
                requireNonNull(json.getString("feature")),
                readDouble(json, "weight"),
                readDouble(json, "low"),
                readDouble(json, "high"));
    }

    /** Parses the value's text, because BigDecimal's conversion to double is not exact on every JDK. */
    private static double readDouble(JSONObject json, String key) {
        Object value = json.get(key);
        return value == null ? Double.NaN : Double.parseDouble(value.toString());
    }
}
