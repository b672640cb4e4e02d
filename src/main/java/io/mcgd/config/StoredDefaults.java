package io.mcgd.config;

import java.util.HashMap;
import java.util.Map;

/**
 * The values of the options that stored settings may lack, because the release that wrote them did not store the option.
 * These are the defaults of that release, so they never change, whatever {@link Options} gives new jobs.
 */
final class StoredDefaults {
    private StoredDefaults() {}

    /** Returns the values that release 0.1.0 implied for {@code stored}. A stored value takes precedence over them. */
    static Map<String, String> getImpliedValues(Map<String, String> stored) {
        boolean auto = "auto".equals(stored.get("optimizer"));
        Map<String, String> implied =
                new HashMap<>(Map.of("architecture", "mlp", "typing", "value", "scaling", auto ? "standard" : "none"));
        String loss = stored.getOrDefault("loss", "");
        if (loss.equals("huber")) {
            implied.put("huber-delta", "1.0");
        } else if (loss.equals("quantile")) {
            implied.put("quantile", "0.5");
        }
        if (stored.containsKey("noise")) {
            implied.put("noise-decay", "1.0");
        }
        String task = stored.getOrDefault("task", "");
        if (task.equals("value") || task.equals("control")) {
            boolean linear = !stored.containsKey("hidden");
            String replay = stored.getOrDefault("replay", linear && !auto ? "0" : "8");
            implied.put("replay", replay);
            implied.put("lambda", task.equals("value") && auto && (linear || !replay.equals("0")) ? "0.8" : "0.0");
            implied.put("memory", "32768");
            implied.put("tabular-memory", stored.getOrDefault("memory", "1000000"));
        }
        if (task.equals("control")) {
            implied.put("actions", "1000");
        }
        return implied;
    }
}
