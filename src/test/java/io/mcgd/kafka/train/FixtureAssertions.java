package io.mcgd.kafka.train;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import java.util.List;

/** Compares results with those in fixture files. */
final class FixtureAssertions {
    /** Intrinsics and vector widths differ between processors. */
    private static final double RELATIVE_TOLERANCE = 1e-9;

    /** For values that are zero except for rounding error. */
    private static final double ABSOLUTE_TOLERANCE = 1e-12;

    private static final double MAX_LOSS_RATIO = 1.05;

    /** For losses that are nearly zero. */
    private static final double ABSOLUTE_LOSS_TOLERANCE = 1e-4;

    private static final List<String> EXACT_SNAPSHOT_KEYS =
            List.of("format", "version", "job", "samples", "topic_id", "offsets", "classes");

    private FixtureAssertions() {}

    static void assertNumberMatches(String path, double actual, double expected) {
        double tolerance = Math.max(ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE * Math.abs(expected));
        assertThat(actual).as(path).isCloseTo(expected, within(tolerance));
    }

    /** Compares what two snapshots predict, since a snapshot can express one model with different names and weights. */
    static void assertPredictionsMatch(String fileName, FixtureCase fixtureCase, byte[] actual, byte[] expected) {
        double[] actualPredictions = FixtureJob.predictContinuation(fixtureCase, actual);
        double[] expectedPredictions = FixtureJob.predictContinuation(fixtureCase, expected);
        assertKeysEqual(fileName, JSON.parseObject(actual), JSON.parseObject(expected), List.of("classes"));
        assertThat(actualPredictions).as(fileName).isNotEmpty().hasSameSizeAs(expectedPredictions);
        for (int index = 0; index < expectedPredictions.length; index++) {
            assertNumberMatches(fileName + ", record " + index, actualPredictions[index], expectedPredictions[index]);
        }
    }

    /** Compares a snapshot or a statistics file from after the continuation with the stored one. */
    static void assertContinuationMatches(String fileName, byte[] actualContent, byte[] expectedContent) {
        JSONObject actual = JSON.parseObject(actualContent);
        JSONObject expected = JSON.parseObject(expectedContent);
        if (!expected.containsKey("overall")) {
            assertKeysEqual(fileName, actual, expected, EXACT_SNAPSHOT_KEYS);
            return;
        }
        assertKeysEqual(fileName, actual, expected, List.of("evicted_keys", "rejected_by_reason"));
        for (String period : List.of("overall", "recent")) {
            String path = fileName + "/" + period;
            assertKeysEqual(path, actual.getJSONObject(period), expected.getJSONObject(period), List.of("samples"));
            for (String model : List.of("live", "served")) {
                assertThat(getLoss(actual, period, model))
                        .as("%s/loss/%s", path, model)
                        .isLessThanOrEqualTo(
                                MAX_LOSS_RATIO * getLoss(expected, period, model) + ABSOLUTE_LOSS_TOLERANCE);
            }
        }
    }

    private static void assertKeysEqual(String path, JSONObject actual, JSONObject expected, List<String> keys) {
        keys.forEach(key -> assertThat(actual.get(key)).as("%s/%s", path, key).isEqualTo(expected.get(key)));
    }

    private static double getLoss(JSONObject statistics, String period, String model) {
        return statistics.getJSONObject(period).getJSONObject("loss").getDouble(model);
    }
}
