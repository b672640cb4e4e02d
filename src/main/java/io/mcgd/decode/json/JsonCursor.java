package io.mcgd.decode.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.mcgd.data.CacheLinePadded;
import io.mcgd.decode.ByteScanner;
import io.mcgd.decode.DecimalParser;
import io.mcgd.decode.FieldNode;
import io.mcgd.decode.InputLimits;
import io.mcgd.decode.InvalidRecordException;
import io.mcgd.decode.SampleBuilder;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Tokenizes one UTF-8 JSON record in place. With jackson-core 3.3's streaming parser instead, decoding took twice as
 * long for records of 50 numbers, and over a quarter longer for nested records of strings.
 *
 * <p>The syntax is RFC 8259 with these extensions: {@code NaN}, {@code Infinity} and {@code -Infinity}; leading zeros;
 * an empty fraction before an exponent ({@code 1.e5}); unescaped control characters in strings; and JavaScript's
 * escapes {@code \'}, {@code \v}, {@code \0} and {@code \xHH}.
 */
final class JsonCursor extends CacheLinePadded {
    private static final int MISMATCH = -1;

    private byte[] json = new byte[0];
    private final double[] number = new double[1];

    private int recordStart;
    private int recordEnd;

    /**
     * The index of the next token. The record's last byte is a closing bracket, so this reaches {@link #recordEnd} only
     * on exiting an object or an array.
     */
    private int position;

    /** The UTF-8 text of the last name, string, number or literal. */
    byte[] text = json;

    int from;
    int to;

    /** Starts a record. {@code bytes[start]} must be an opening brace or bracket. */
    void setInput(byte[] bytes, int start, int end) {
        if (bytes[end - 1] != '}' && bytes[end - 1] != ']') {
            throw InvalidRecordException.malformed("not valid JSON: the record does not end with } or ]");
        }
        json = bytes;
        recordStart = start;
        recordEnd = end;
        position = start;
    }

    int getPosition() {
        return position;
    }

    /** Returns to a value that {@link #getPosition} has given for this record. */
    void rewindTo(int earlierPosition) {
        position = earlierPosition;
    }

    /** Skips one value of any type, and checks its syntax. */
    void skipValue() {
        skipValue(0);
    }

    private void skipValue(int depth) {
        // A schema takes two levels for each level of the value that it describes.
        InputLimits.checkDepth(depth / 2);
        if (peek() == '{' || peek() == '[') {
            char closingBracket = peek() == '{' ? '}' : ']';
            for (boolean hasMore = enterContainer(closingBracket); hasMore; hasMore = hasMore(closingBracket)) {
                if (closingBracket == '}') {
                    readName();
                }
                skipValue(depth + 1);
            }
        } else if (peek() == '"') {
            readString();
        } else if (isAtNumber()) {
            readNumber();
        } else {
            readLiteral();
        }
    }

    /** Skips the next value if it is exactly {@code object}, which is a valid JSON object or empty. Returns whether it did. */
    boolean skipIfNext(byte[] object) {
        int end = position + object.length;
        if (object.length == 0 || end >= recordEnd || !Arrays.equals(json, position, end, object, 0, object.length)) {
            return false;
        }
        advanceTo(end);
        return true;
    }

    /** Returns the first byte of the next token. */
    byte peek() {
        return json[position];
    }

    /** Enters an object or an array, and returns whether it is non-empty. If it is empty, also exits it. */
    boolean enterContainer(char closingBracket) {
        advanceTo(position + 1);
        return !skipIfNext(closingBracket);
    }

    /** Called after a value. Returns whether another value follows; if not, exits the object or array. */
    boolean hasMore(char closingBracket) {
        if (skipIfNext(',')) {
            return true;
        }
        expectToken(closingBracket);
        return false;
    }

    void expectEnd() {
        if (position != recordEnd) {
            throw createSyntaxError(position);
        }
    }

    /** Reads a member name and its colon, and sets {@link #text} to their raw bytes. */
    String readName() {
        int start = position;
        if (peek() != '"') {
            throw createSyntaxError(start);
        }
        int end = findClosingQuote(start + 1);
        String name = unescapeString(start + 1, end);
        advanceTo(end + 1);
        expectToken(':');
        if (!ByteScanner.isUtf8(json, start, end)) {
            throw InvalidRecordException.malformed("a field's name is not UTF-8 text");
        }
        setText(json, start, position);
        return name;
    }

    boolean textStartsWith(BytePattern prefix) {
        return prefix.matchesAt(text, from, to);
    }

    /**
     * Skips a member name and its colon if they exactly match the pattern of {@code field}. Returns whether they did.
     */
    boolean skipName(FieldNode field) {
        int valueStart = matchName(field, position);
        if (valueStart == MISMATCH) {
            return false;
        }
        position = valueStart;
        return true;
    }

    /** Returns the index of the value if the name of {@code field} is at {@code start}, or {@link #MISMATCH}. */
    private int matchName(FieldNode field, int start) {
        BytePattern namePattern = field.jsonNamePattern;
        if (namePattern == null || !namePattern.matchesAt(json, start, recordEnd)) {
            return MISMATCH;
        }
        return ByteScanner.trimStart(json, start + namePattern.length(), recordEnd);
    }

    /**
     * Passes to {@code builder} the consecutive numeric members that occur in the same order as in the previous record,
     * excluding the object's last member. Returns the last field read, or null.
     */
    @Nullable
    FieldNode readNumbers(@Nullable FieldNode first, SampleBuilder builder) {
        FieldNode lastField = null;
        int offset = position;
        for (FieldNode field = first; field != null && field.lastValueWasNumeric; field = field.nextMember) {
            int start = matchName(field, offset);
            int end = start == MISMATCH ? MISMATCH : parseNumber(start);
            if (end == MISMATCH || json[end] != ',') {
                break;
            }
            builder.countValues(1);
            builder.addDecimal(field, number[0], json, start, end);
            offset = ByteScanner.trimStart(json, end + 1, recordEnd);
            lastField = field;
        }
        position = offset;
        return lastField;
    }

    boolean isAtNumber() {
        return startsNumber(position);
    }

    private boolean startsNumber(int offset) {
        // Branch-free, because a branch on the sign would be mispredicted half the time.
        return DecimalParser.isDigit(json[offset + DecimalParser.getMinusSignLength(json[offset])]);
    }

    /** Parses the number at {@code start} into {@link #number}, and returns its end, or {@link #MISMATCH}. */
    private int parseNumber(int start) {
        if (!startsNumber(start)) {
            return MISMATCH;
        }
        int end = DecimalParser.parseNext(json, start, recordEnd, number, 0);
        return DecimalParser.isDigit(json[end - 1]) ? end : MISMATCH;
    }

    /** Reads a number into {@link #text}, and returns its value. */
    double readNumber() {
        int start = position;
        int end = parseNumber(start);
        if (end == MISMATCH) {
            throw createSyntaxError(start);
        }
        setText(json, start, end);
        advanceTo(end);
        return number[0];
    }

    /**
     * Reads true, false, null, or one of Python's literals for non-finite numbers. Returns false for null and NaN,
     * which are missing values.
     */
    boolean readLiteral() {
        int start = position;
        int end = ByteScanner.trimEnd(json, start, ByteScanner.find(json, start, recordEnd, ',', '}', ']'));
        boolean isValue = switch (ByteScanner.decodeUtf8(json, start, end)) {
            case "true", "false", "Infinity", "-Infinity" -> true;
            case "null", "NaN" -> false;
            default -> throw createSyntaxError(start);
        };
        setText(json, start, end);
        advanceTo(end);
        return isValue;
    }

    /** Reads a string into {@link #text}. Unless it has escapes, the caller must validate it as UTF-8. */
    void readString() {
        int start = position + 1;
        int end = findQuoteOrBackslash(start);
        if (json[end] == '"') {
            setText(json, start, end);
        } else {
            end = findClosingQuote(end);
            byte[] unescaped = unescapeString(start, end).getBytes(UTF_8);
            if (!ByteScanner.isUtf8(json, start, end)) {
                throw InvalidRecordException.malformed("a string is not UTF-8 text");
            }
            setText(unescaped, 0, unescaped.length);
        }
        advanceTo(end + 1);
    }

    private int findClosingQuote(int start) {
        int index = findQuoteOrBackslash(start);
        while (json[index] == '\\') {
            index = findQuoteOrBackslash(index + 2);
        }
        return index;
    }

    private int findQuoteOrBackslash(int start) {
        int index = ByteScanner.find(json, start, recordEnd, '"', '\\', '\\');
        if (index == recordEnd) {
            throw createSyntaxError(index);
        }
        return index;
    }

    /** Decodes the contents of a string, whose closing quote is at {@code end}. */
    private String unescapeString(int start, int end) {
        int backslash = ByteScanner.find(json, start, end, '\\');
        if (backslash == end) {
            return ByteScanner.decodeUtf8(json, start, end);
        }
        StringBuilder result = new StringBuilder(end - start);
        int index = start;
        while (backslash < end) {
            result.append(ByteScanner.decodeUtf8(json, index, backslash));
            index = appendEscape(backslash, result);
            backslash = ByteScanner.find(json, index, end, '\\');
        }
        return result.append(ByteScanner.decodeUtf8(json, index, end)).toString();
    }

    /** Appends the character of the escape sequence at {@code start}, and returns the end of the sequence. */
    private int appendEscape(int start, StringBuilder result) {
        char code = (char) json[start + 1];
        int end = start + (code == 'u' ? 6 : code == 'x' ? 4 : 2);
        result.append(
                switch (code) {
                    case '"', '\\', '/', '\'' -> code;
                    case 'b' -> '\b';
                    case 'f' -> '\f';
                    case 'n' -> '\n';
                    case 'r' -> '\r';
                    case 't' -> '\t';
                    case 'v' -> '\013';
                    case '0' -> '\0';
                    case 'u', 'x' -> parseHexEscape(start, end);
                    default -> throw createSyntaxError(start);
                });
        return end;
    }

    /** Parses the escape sequence in {@code [start, end)}. If it is truncated, the closing quote fails the check. */
    private char parseHexEscape(int start, int end) {
        int codeUnit = 0;
        for (int index = start + 2; index < end; index++) {
            if (!HexFormat.isHexDigit(json[index])) {
                throw createSyntaxError(start);
            }
            codeUnit = 16 * codeUnit + HexFormat.fromHexDigit(json[index]);
        }
        return (char) codeUnit;
    }

    private void expectToken(char token) {
        if (!skipIfNext(token)) {
            throw createSyntaxError(position);
        }
    }

    private boolean skipIfNext(char token) {
        if (position == recordEnd || json[position] != token) {
            return false;
        }
        advanceTo(position + 1);
        return true;
    }

    /** Advances to the first token at or after {@code index}. */
    private void advanceTo(int index) {
        position = ByteScanner.trimStart(json, index, recordEnd);
    }

    @SuppressWarnings("ReferenceEquality") // Avoids the garbage collector's write barrier.
    private void setText(byte[] bytes, int start, int end) {
        if (text != bytes) {
            text = bytes;
        }
        from = start;
        to = end;
    }

    private InvalidRecordException createSyntaxError(int index) {
        return InvalidRecordException.malformed(
                index == recordEnd
                        ? "not valid JSON: unexpected end of the record"
                        : "not valid JSON at byte " + (index - recordStart + 1) + ": "
                                + ByteScanner.quote(json, index, recordEnd));
    }
}
