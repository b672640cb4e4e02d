package io.mcgd.base;

import java.util.List;
import java.util.Optional;

/** A value with an explicit name in stored formats, options and metrics, which renaming its Java constant keeps. */
public interface WireNamed {
    String getWireName();

    static <T extends WireNamed> Optional<T> find(List<T> values, String wireName) {
        return values.stream()
                .filter(value -> value.getWireName().equals(wireName))
                .findFirst();
    }

    /**
     * Returns the value that has {@code wireName}.
     *
     * @throws InputException if there is none; the message starts with {@code subject}
     */
    static <T extends WireNamed> T parse(List<T> values, String wireName, String subject) {
        return find(values, wireName)
                .orElseThrow(() -> new InputException("%s must be one of %s, not '%s'."
                        .formatted(subject, String.join(", ", getWireNames(values)), wireName)));
    }

    static List<String> getWireNames(List<? extends WireNamed> values) {
        return values.stream().map(WireNamed::getWireName).toList();
    }
}
