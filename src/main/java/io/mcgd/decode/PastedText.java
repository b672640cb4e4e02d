package io.mcgd.decode;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.text.Normalizer;
import java.util.regex.Pattern;

/** Recognizes the artifacts of text that was copied from a web page, a chat or a word processor. */
public final class PastedText {
    /** A regular expression for one space of any width, including no-break and zero-width spaces. */
    public static final String SPACE = "[\\h\\u200B\\u2060\\uFEFF]";

    /** A regular expression for a line that opens or closes a Markdown code block. */
    public static final String CODE_FENCE = "```\\w*\\h*";

    private static final Pattern OUTER_SPACES = Pattern.compile("^" + SPACE + "++|(?<!" + SPACE + ")" + SPACE + "++$");
    private static final Pattern CODE_FENCE_PATTERN = Pattern.compile(CODE_FENCE);

    private PastedText() {}

    public static String stripSpaces(String text) {
        return OUTER_SPACES.matcher(text).replaceAll("");
    }

    /** Returns {@code name} in Unicode form NFC, without surrounding spaces. */
    public static String normalizeName(String name) {
        return Normalizer.normalize(stripSpaces(name), Normalizer.Form.NFC);
    }

    public static boolean isCodeFence(byte[] bytes, int from, int to) {
        return from < to
                && bytes[from] == '`'
                && CODE_FENCE_PATTERN
                        .matcher(new String(bytes, from, to - from, ISO_8859_1))
                        .matches();
    }
}
