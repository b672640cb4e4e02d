package io.mcgd.tools.sim;

import com.alibaba.fastjson2.JSONWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The field names, rounding and number formatting that all scenarios share. */
final class ScenarioRecordFormat {
    private static final double ROUNDING_SCALE = 1e6;

    private ScenarioRecordFormat() {}

    /** Returns the feature names x1, x2, ..., then the label name y, then {@code extraFields}. */
    static List<String> buildFieldNames(int featureCount, String... extraFields) {
        List<String> names = new ArrayList<>();
        for (int i = 1; i <= featureCount; i++) {
            names.add("x" + i);
        }
        names.add("y");
        names.addAll(List.of(extraFields));
        return List.copyOf(names);
    }

    /** Rounds to six decimals, like a sensor of limited precision, which halves the size of a record. */
    static double round(double value) {
        // Adding 0.0 converts -0.0 to 0.0, to match the serialized value.
        return Math.rint(value * ROUNDING_SCALE) / ROUNDING_SCALE + 0.0;
    }

    static double[] round(double[] values) {
        double[] rounded = new double[values.length];
        Arrays.setAll(rounded, i -> round(values[i]));
        return rounded;
    }

    static byte[] encodeJson(List<String> fields, double[] values) {
        try (JSONWriter json = JSONWriter.ofUTF8()) {
            json.startObject();
            for (int i = 0; i < values.length; i++) {
                json.writeName(fields.get(i));
                json.writeColon();
                writeValue(values[i], json);
            }
            json.endObject();
            return json.getBytes();
        }
    }

    /** Formats {@code value} as it appears in a JSON record. */
    static String formatValue(double value) {
        try (JSONWriter json = JSONWriter.ofUTF8()) {
            writeValue(value, json);
            return json.toString();
        }
    }

    // Double.toString is not used, because its output changed in JDK 19.
    private static void writeValue(double value, JSONWriter json) {
        if (value == (int) value) {
            json.writeInt32((int) value);
        } else {
            json.writeDouble(value);
        }
    }
}
