package io.mcgd.decode;

import io.mcgd.base.Extensions;
import io.mcgd.base.InputException;
import io.mcgd.base.WireNamed;
import io.mcgd.decode.json.JsonFormat;
import io.mcgd.decode.sparse.LibsvmFormat;
import io.mcgd.decode.sparse.VwFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The registry of input formats. Service providers are loaded only for a name or an extension that no built-in format
 * has, because the lookup opens every jar on the class path.
 */
public final class InputFormats {
    public static final InputFormat JSON = new JsonFormat();

    private static final List<InputFormat> BUILT_IN = List.of(JSON, new VwFormat(), new LibsvmFormat());

    /**
     * The main jar's providers, none of which is sparse. The client jar does not contain them, but scores their models
     * as JSON.
     */
    private static final Set<String> DENSE_PROVIDER_NAMES = Set.of("csv", "avro");

    private static @Nullable List<InputFormat> registeredFormats;

    private InputFormats() {}

    /**
     * Returns the format whose wire name is {@code name}.
     *
     * @throws InputException if there is none
     */
    public static InputFormat get(String name) {
        return find(format -> format.getWireName().equals(name))
                .orElseThrow(() -> new InputException(
                        "--format must be one of %s, not '%s'; any other format needs its provider on the class path."
                                .formatted(String.join(", ", getNames()), name)));
    }

    /** Returns the first registered format that has the lower-case file name extension {@code extension}. */
    public static Optional<InputFormat> findByExtension(String extension) {
        return find(format -> format.getFileExtensions().contains(extension));
    }

    public static List<String> getNames() {
        return WireNamed.getWireNames(getAll());
    }

    /**
     * Returns {@link InputFormat#isSparse} of the format {@code name}.
     *
     * @throws InputException if the format is unknown
     */
    public static boolean isSparse(String name) {
        return !DENSE_PROVIDER_NAMES.contains(name) && get(name).isSparse();
    }

    private static Optional<InputFormat> find(Predicate<InputFormat> predicate) {
        return BUILT_IN.stream()
                .filter(predicate)
                .findFirst()
                .or(() -> getAll().stream().filter(predicate).findFirst());
    }

    /** Loads the providers outside a static initializer, which would wrap an {@link InputException} in an error. */
    private static synchronized List<InputFormat> getAll() {
        if (registeredFormats == null) {
            registeredFormats = Extensions.load(InputFormat.class, BUILT_IN);
        }
        return registeredFormats;
    }
}
