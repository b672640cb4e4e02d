package io.mcgd.decode.sparse;

import io.mcgd.data.Decoder;
import io.mcgd.data.FieldMapping;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Supplier;

/** Vowpal Wabbit's text format. */
public final class VwFormat extends SparseLineFormat {
    @Override
    public String getWireName() {
        return "vw";
    }

    @Override
    public Supplier<Decoder> createDecoders(FieldMapping fieldMapping) {
        return () -> new VwDecoder(fieldMapping);
    }

    @Override
    public Optional<Object> createTestRecord(Map<String, OptionalDouble> features) {
        StringBuilder line = new StringBuilder("|");
        features.forEach((name, value) -> {
            line.append(name.contains("^") ? " |" : " | ").append(name.replaceFirst("\\^", " "));
            value.ifPresent(number -> line.append(':').append(number));
        });
        return Optional.of(line.toString());
    }
}
