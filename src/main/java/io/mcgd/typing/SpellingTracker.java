package io.mcgd.typing;

import io.mcgd.data.FieldValue;
import io.mcgd.data.HashedName;
import io.mcgd.data.NumericCanonicalizer;
import io.mcgd.decode.DecimalParser;
import io.mcgd.decode.ValueSyntax;
import io.mcgd.state.StateSerializer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Detects a categorical field that writes one number in two ways, such as the versions 1.1 and 1.10. Until then, equal
 * numbers are one category, so that the cell 07 and the JSON number 7 agree. Immutable.
 */
final class SpellingTracker {
    static final SpellingTracker EMPTY = new SpellingTracker(new long[0]);

    private static final int MAX_TRACKED_NUMBERS = 256;

    /** Pairs of hashes: of a number's canonical form, and of its spelling. */
    private final long[] hashes;

    private SpellingTracker(long[] hashes) {
        this.hashes = hashes;
    }

    /** Returns null if {@code decimal} is a second spelling of a number, and this instance if it adds nothing. */
    @Nullable
    SpellingTracker add(FieldValue decimal) {
        // Every spelling is compared with those from the first unusual one on, so plain integers cost nothing.
        if (hashes.length == 0 && DecimalParser.isPlainInteger(decimal.bytes, decimal.from, decimal.to)) {
            return this;
        }
        String text = decimal.getText();
        String canonical = NumericCanonicalizer.canonicalize(text);
        // Spreadsheets and data frames write one integer as 1, 01 or 1.0, so only a string's spelling of it is
        // significant.
        boolean isSignificant = decimal.syntax == FieldValue.Syntax.STRING || canonical.contains(".");
        if (!isSignificant || ValueSyntax.hasBareExponent(decimal) || (hashes.length == 0 && canonical.equals(text))) {
            return this;
        }
        long canonicalHash = HashedName.of(canonical).hash();
        long spellingHash = decimal.computeHash();
        for (int i = 0; i < hashes.length; i += 2) {
            if (hashes[i] == canonicalHash) {
                return hashes[i + 1] == spellingHash ? this : null;
            }
        }
        if (hashes.length == 2 * MAX_TRACKED_NUMBERS) {
            return this;
        }
        long[] extended = Arrays.copyOf(hashes, hashes.length + 2);
        extended[hashes.length] = canonicalHash;
        extended[hashes.length + 1] = spellingHash;
        return new SpellingTracker(extended);
    }

    /** Saves this instance, or returns the loaded one. */
    SpellingTracker serialize(StateSerializer serializer) {
        return new SpellingTracker(serializer.readOrWrite(hashes));
    }
}
