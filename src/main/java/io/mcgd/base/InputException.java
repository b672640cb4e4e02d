package io.mcgd.base;

import java.util.Locale;

/** An error in usage, configuration or input. The message is one sentence for the user; the exit status is 2. */
public final class InputException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public InputException(String message) {
        super(message);
    }

    public InputException(String message, Throwable cause) {
        super(message, cause);
    }

    /** Throws an {@code InputException} with the formatted message if {@code condition} is false. */
    @SuppressWarnings("AnnotateFormatMethod") // The annotation would put Error Prone on the class path.
    public static void require(boolean condition, String format, Object... arguments) {
        if (!condition) {
            throw new InputException(String.format(Locale.ROOT, format, arguments));
        }
    }
}
