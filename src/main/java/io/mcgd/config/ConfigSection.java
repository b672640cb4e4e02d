package io.mcgd.config;

import io.mcgd.state.StateSerializer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The sections of a checkpoint that store a job's configuration. */
public final class ConfigSection {
    private Map<String, String> settings = Map.of();
    private List<String> defaultedNames = List.of();

    private ConfigSection() {}

    public static void write(StateSerializer serializer, TrainingConfig config) {
        ConfigSection section = new ConfigSection();
        section.settings = config.getSettings();
        section.defaultedNames = config.getDefaultedNames();
        section.serialize(serializer);
    }

    public static TrainingConfig read(StateSerializer serializer) {
        ConfigSection section = new ConfigSection();
        section.serialize(serializer);
        return TrainingConfig.restore(section.settings, section.defaultedNames);
    }

    private void serialize(StateSerializer serializer) {
        serializer.readOrWriteSection("settings", this::serializeSettings);
        serializer.readOrWriteSection(
                "defaulted-options", nested -> defaultedNames = nested.readOrWrite(defaultedNames));
    }

    private void serializeSettings(StateSerializer serializer) {
        Map<String, String> stored = new TreeMap<>();
        for (String name : serializer.readOrWrite(List.copyOf(settings.keySet()))) {
            stored.put(name, serializer.readOrWrite(settings.getOrDefault(name, "")));
        }
        settings = stored;
    }
}
