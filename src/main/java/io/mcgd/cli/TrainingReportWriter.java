package io.mcgd.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import com.alibaba.fastjson2.JSONWriter;
import io.mcgd.config.TrainingConfig;
import io.mcgd.data.Rejection;
import io.mcgd.evaluation.TrainingStatistics;
import io.mcgd.metrics.StatisticsJson;
import io.mcgd.snapshot.TrainingStatus;
import java.util.List;

/** Encodes the JSON document that {@code --report} writes. */
final class TrainingReportWriter {
    private TrainingReportWriter() {}

    static byte[] encodeReport(
            TrainingConfig config, TrainingStatistics statistics, boolean diverged, List<Rejection> firstRejections) {
        JSONObject countsByReason = new JSONObject();
        statistics.rejectionCounts().forEach((reason, count) -> countsByReason.put(reason.getWireName(), count));
        JSONObject report = StatisticsJson.encodeOverall(statistics)
                .fluentPut("evicted_keys", statistics.evictedKeyCount())
                .fluentPut("rejected_by_reason", countsByReason)
                .fluentPut(
                        "first_rejected",
                        firstRejections.stream()
                                .map(TrainingReportWriter::toJson)
                                .toList())
                .fluentPut("settings", new JSONObject(config.getSettings()));
        // The final update can overflow the weights before any prediction reveals the divergence.
        if (diverged) {
            report.put("status", TrainingStatus.DIVERGED.getWireName());
        }
        return (JSON.toJSONString(report, JSONWriter.Feature.PrettyFormatWith2Space, JSONWriter.Feature.WriteNulls)
                        + "\n")
                .getBytes(UTF_8);
    }

    private static JSONObject toJson(Rejection rejection) {
        return JSONObject.of(
                "position",
                rejection.position(),
                "reason",
                rejection.reason().getWireName(),
                "cause",
                rejection.cause());
    }
}
