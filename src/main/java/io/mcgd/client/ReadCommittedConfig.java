package io.mcgd.client;

import java.util.Map;

/**
 * Consumer properties for reading only committed records, and for failing on an invalid offset instead of skipping or
 * repeating records.
 */
public final class ReadCommittedConfig {
    public static final Map<String, Object> PROPERTIES = Map.of(
            "isolation.level",
            "read_committed",
            "enable.auto.commit",
            false,
            "auto.offset.reset",
            "none",
            "allow.auto.create.topics",
            false);

    private ReadCommittedConfig() {}
}
