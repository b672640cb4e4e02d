package io.mcgd.decode;

import java.text.Normalizer;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Set;

/** Splits text into words: runs of letters, marks and digits, in lower case. Each Chinese or Japanese character is a word. */
public final class WordTokenizer {
    /** A longer run is an identifier or encoded data, and is omitted. */
    private static final int MAX_WORD_LENGTH = 64;

    private WordTokenizer() {}

    /** Returns the distinct words of {@code text}, in order of first appearance. */
    static Set<String> findWords(String text) {
        String normalized = Normalizer.normalize(text, Normalizer.Form.NFKC).toLowerCase(Locale.ROOT);
        Set<String> words = new LinkedHashSet<>();
        for (int start = 0, end; start < normalized.length(); start = end) {
            int codePoint = normalized.codePointAt(start);
            end = start + Character.charCount(codePoint);
            if (isWordPart(codePoint)) {
                while (end < normalized.length() && isWordPart(normalized.codePointAt(end))) {
                    end += Character.charCount(normalized.codePointAt(end));
                }
            } else if (!isUnspaced(codePoint)) {
                continue;
            }
            if (normalized.codePointCount(start, end) <= MAX_WORD_LENGTH) {
                words.add(normalized.substring(start, end));
                InputLimits.checkValueCount(words.size());
            }
        }
        return words;
    }

    /** Returns whether {@code codePoint} is kana or a Han ideograph, which are written without spaces. */
    public static boolean isUnspaced(int codePoint) {
        return (codePoint >= 0x3040 && codePoint <= 0x30ff) || (codePoint >= 0x3400 && codePoint <= 0x9fff);
    }

    private static boolean isWordPart(int codePoint) {
        int type = Character.getType(codePoint);
        return !isUnspaced(codePoint)
                && (Character.isLetterOrDigit(codePoint)
                        || type == Character.NON_SPACING_MARK
                        || type == Character.COMBINING_SPACING_MARK);
    }
}
