package io.mcgd.decode;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The flags that end an episode, with their names in Gymnasium, D4RL, Minari, RLDS and Stable-Baselines3. */
public enum EpisodeFlag {
    TERMINATED(
            "terminated",
            "terminateds",
            "terminal",
            "terminals",
            "termination",
            "terminations",
            "is_terminal",
            "is_terminated"),
    TRUNCATED(
            "truncated",
            "truncateds",
            "truncation",
            "truncations",
            "timeout",
            "timeouts",
            "time_out",
            "time_outs",
            "is_truncated",
            "is_timeout",
            "is_last",
            "timelimit.truncated",
            "info.timelimit.truncated",
            "infos.timelimit.truncated"),
    /** Either of the other two. */
    DONE("done", "dones", "is_done", "episode_done", "episode_end");

    private static final Map<String, EpisodeFlag> FLAGS_BY_NAME = new HashMap<>();

    static {
        for (EpisodeFlag flag : values()) {
            flag.fieldNames.forEach(name -> FLAGS_BY_NAME.put(name, flag));
        }
    }

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<String> fieldNames;

    EpisodeFlag(String... fieldNames) {
        this.fieldNames = List.of(fieldNames);
    }

    /** Returns the flag that {@code field} names, in any case, or null. */
    public static @Nullable EpisodeFlag find(String field) {
        EpisodeFlag flag = FLAGS_BY_NAME.get(field);
        return flag != null ? flag : FLAGS_BY_NAME.get(field.toLowerCase(Locale.ROOT));
    }

    /** Returns the documented name, which takes precedence over the others in one record. */
    String getPrimaryName() {
        return fieldNames.getFirst();
    }
}
