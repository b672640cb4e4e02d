package io.mcgd.decode;

import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Classifies a non-numeric value as a missing, infinite or boolean token. Matching is case-insensitive. */
public enum SpecialToken {
    MISSING(
            "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "-nan", "null", "?", "\\n", "#div/0!", "#value!", "#ref!",
            "#num!", "#name?", "#null!"),
    INFINITE("inf", "+inf", "-inf", "infinity", "+infinity", "-infinity"),
    TRUE("true"),
    FALSE("false"),
    YES("yes"),
    NO("no"),
    OTHER();

    private record Variant(String text, SpecialToken token) {}

    /** Indexed by the low five bits of the first byte, which are the same in upper and lower case. */
    private static final Variant[][] VARIANTS_BY_FIRST_BYTE = IntStream.range(0, 32)
            .mapToObj(bucket -> Stream.of(values())
                    .flatMap(token -> token.streamVariants().filter(variant -> variant.text.charAt(0) % 32 == bucket))
                    .toArray(Variant[]::new))
            .toArray(Variant[][]::new);

    @SuppressWarnings("ImmutableEnumChecker") // Never written to.
    private final String[] literals;

    SpecialToken(String... literals) {
        this.literals = literals;
    }

    private Stream<Variant> streamVariants() {
        return Stream.of(literals).map(text -> new Variant(text, this));
    }

    public static SpecialToken of(byte[] bytes, int from, int to) {
        if (from == to) {
            return MISSING;
        }
        for (Variant variant : VARIANTS_BY_FIRST_BYTE[bytes[from] & 31]) {
            if (variant.text.length() == to - from && matches(variant.text, bytes, from)) {
                return variant.token;
            }
        }
        return OTHER;
    }

    private static boolean matches(String lowerCase, byte[] bytes, int from) {
        for (int i = 0; i < lowerCase.length(); i++) {
            int character = bytes[from + i];
            if ((character >= 'A' && character <= 'Z' ? character | 0x20 : character) != lowerCase.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    boolean isBoolean() {
        return this == TRUE || this == FALSE;
    }
}
