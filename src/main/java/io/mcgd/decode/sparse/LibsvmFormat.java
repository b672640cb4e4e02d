package io.mcgd.decode.sparse;

import io.mcgd.data.Decoder;
import io.mcgd.data.FieldMapping;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Supplier;

/** The text format of LIBSVM and SVMlight. */
public final class LibsvmFormat extends SparseLineFormat {
    @Override
    public String getWireName() {
        return "libsvm";
    }

    @Override
    public List<String> getFileExtensions() {
        return List.of("libsvm", "svm", "svmlight");
    }

    @Override
    public Supplier<Decoder> createDecoders(FieldMapping fieldMapping) {
        return () -> new LibsvmDecoder(fieldMapping);
    }

    /** The query id keeps a record without features from being rejected as empty. */
    @Override
    public Optional<Object> createTestRecord(Map<String, OptionalDouble> features) {
        StringBuilder line = new StringBuilder("qid:0");
        features.forEach((name, value) -> value.ifPresent(number -> line.append(' ')
                .append(name.replaceFirst("\\^", " "))
                .append(':')
                .append(number)));
        return Optional.of(line.toString());
    }
}
