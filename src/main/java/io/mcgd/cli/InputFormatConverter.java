package io.mcgd.cli;

import io.mcgd.base.InputException;
import io.mcgd.decode.InputFormat;
import io.mcgd.decode.InputFormats;
import java.util.Iterator;
import java.util.Locale;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Converts a {@code --format} value to a registered format, ignoring case, and lists the names for shell completion. */
final class InputFormatConverter implements ITypeConverter<InputFormat>, Iterable<String> {
    @Override
    public InputFormat convert(String name) {
        try {
            return InputFormats.get(name.toLowerCase(Locale.ROOT));
        } catch (InputException e) {
            throw new TypeConversionException(
                    "expected one of %s, not '%s'".formatted(String.join(", ", InputFormats.getNames()), name));
        }
    }

    @Override
    public Iterator<String> iterator() {
        return InputFormats.getNames().iterator();
    }
}
