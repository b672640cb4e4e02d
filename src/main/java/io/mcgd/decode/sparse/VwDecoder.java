package io.mcgd.decode.sparse;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.mcgd.data.FieldMapping;
import io.mcgd.data.HashedName;
import io.mcgd.data.RejectionReason;
import io.mcgd.data.Typing;
import io.mcgd.decode.ByteScanner;
import io.mcgd.decode.DecimalParser;
import io.mcgd.decode.FieldNode;
import io.mcgd.decode.InvalidRecordException;

/** Decodes Vowpal Wabbit's text format: {@code [label [weight [base]]] [tag]|namespace[:scale] name[:value] ...}. */
final class VwDecoder extends SparseLineDecoder {
    private final boolean followsVowpalWabbit;

    VwDecoder(FieldMapping fieldMapping) {
        super(fieldMapping);
        followsVowpalWabbit = fieldMapping.typeOptions().typing() == Typing.FIELD;
    }

    @Override
    void readLine(FieldNode root, byte[] bytes, int from, int to) {
        int barIndex = ByteScanner.find(bytes, from, to, '|');
        if (barIndex == to) {
            throw InvalidRecordException.malformed("a Vowpal Wabbit line needs a | before its features");
        }
        readLabelSection(bytes, from, barIndex);
        while (barIndex < to) {
            int nextBarIndex = ByteScanner.find(bytes, barIndex + 1, to, '|');
            readNamespace(root, bytes, barIndex + 1, nextBarIndex);
            barIndex = nextBarIndex;
        }
    }

    private void readLabelSection(byte[] bytes, int from, int barIndex) {
        // Vowpal Wabbit skips everything up to the first tab, where exports put a row id.
        int tabIndex = ByteScanner.find(bytes, from, barIndex, '\t');
        int offset =
                ByteScanner.trimStart(bytes, tabIndex < barIndex && followsVowpalWabbit ? tabIndex : from, barIndex);
        for (int tokenIndex = 0; offset < barIndex; tokenIndex++) {
            int end = findTokenEnd(bytes, offset, barIndex);
            // A token adjacent to the bar is the tag. With --typing value, a lone number there is the label.
            boolean isTag = bytes[offset] == '\''
                    || (end == barIndex
                            && (followsVowpalWabbit
                                    || tokenIndex > 0
                                    || Double.isNaN(DecimalParser.parseOrNaN(bytes, offset, end))));
            if (isTag) {
                return;
            }
            switch (tokenIndex) {
                case 0 -> readLabel(bytes, offset, end);
                case 1 -> builder.setWeight(bytes, offset, end);
                default -> {
                    if (tokenIndex > 2 || DecimalParser.parseOrNaN(bytes, offset, end) != 0) {
                        throw InvalidRecordException.malformed(
                                "only a label, a weight and a tag may precede the first |; an initial prediction must be 0");
                    }
                }
            }
            offset = ByteScanner.trimStart(bytes, end, barIndex);
        }
    }

    private void readLabel(byte[] bytes, int from, int to) {
        int numberEnd = DecimalParser.findNumberEnd(bytes, from, to);
        if (numberEnd > from && numberEnd < to && (bytes[numberEnd] == ':' || bytes[numberEnd] == ',')) {
            builder.reject(
                    RejectionReason.BAD_LABEL,
                    "the label " + ByteScanner.quote(bytes, from, to)
                            + " has costs, a probability or several classes; a line must have one number or class");
        } else {
            builder.setLabel(bytes, from, to);
        }
    }

    private void readNamespace(FieldNode root, byte[] bytes, int from, int to) {
        int end = findTokenEnd(bytes, from, to);
        int colon = ByteScanner.find(bytes, from, end, ':');
        HashedName prefix =
                colon == from ? HashedName.EMPTY : HashedName.of(ByteScanner.decodeUtf8(bytes, from, colon) + "^");
        double scale = colon == end ? 1 : DecimalParser.parseOrNaN(bytes, colon + 1, end);
        if (!Double.isFinite(scale)) {
            throw InvalidRecordException.malformed(
                    "the scale of the namespace " + ByteScanner.quote(bytes, from, end) + " is not a finite number");
        }
        int anonymousCount = 0;
        for (int offset = ByteScanner.trimStart(bytes, end, to);
                offset < to;
                offset = ByteScanner.trimStart(bytes, end, to)) {
            end = ByteScanner.find(bytes, offset, to, ' ', '\t', ':');
            if (end == to || bytes[end] != ':') {
                addBareToken(root, prefix, bytes, offset, end, scale);
            } else if (end == offset) {
                end = findTokenEnd(bytes, offset, to);
                addAnonymousValue(root, prefix, anonymousCount++, bytes, offset, end, scale);
            } else {
                colon = end;
                end = findTokenEnd(bytes, colon, to);
                addNameValuePair(root, prefix, bytes, offset, colon, end, scale);
            }
        }
    }

    /** Vowpal Wabbit identifies a value without a name by its position among those of its namespace. */
    private void addAnonymousValue(
            FieldNode root, HashedName prefix, int index, byte[] bytes, int colon, int to, double scale) {
        if (!followsVowpalWabbit) {
            throw InvalidRecordException.malformed("a value has no name: " + ByteScanner.quote(bytes, colon, to));
        }
        builder.requireFormat2();
        String name = "#" + index;
        byte[] pair = (name + ByteScanner.decodeUtf8(bytes, colon, to)).getBytes(UTF_8);
        addNameValuePair(root, prefix, pair, 0, name.length(), pair.length, scale);
    }
}
