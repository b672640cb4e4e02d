package io.mcgd.decode.sparse;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.mcgd.data.FieldMapping;
import io.mcgd.data.HashedName;
import io.mcgd.data.RejectionReason;
import io.mcgd.decode.ByteScanner;
import io.mcgd.decode.DecimalParser;
import io.mcgd.decode.FieldNode;
import io.mcgd.decode.InvalidRecordException;
import io.mcgd.decode.SpecialToken;
import java.util.Arrays;

/** Decodes LIBSVM and SVMlight lines: {@code [label] [qid:n] index:value ... [# comment]}. */
final class LibsvmDecoder extends SparseLineDecoder {
    private static final byte[] QUERY_ID = "qid".getBytes(UTF_8);

    LibsvmDecoder(FieldMapping fieldMapping) {
        super(fieldMapping);
    }

    @Override
    void readLine(FieldNode root, byte[] bytes, int from, int lineEnd) {
        int to = ByteScanner.find(bytes, from, lineEnd, '#');
        int firstTokenStart = ByteScanner.trimStart(bytes, from, to);
        if (firstTokenStart == to) {
            throw new InvalidRecordException(RejectionReason.EMPTY, "the record is only a comment");
        }
        int offset = firstTokenStart;
        while (offset < to) {
            int end = findTokenEnd(bytes, offset, to);
            int colon = ByteScanner.find(bytes, offset, end, ':');
            if (colon == end && offset == firstTokenStart) {
                builder.setLabel(bytes, offset, end);
            } else if (offset == from && builder.isTraining() && isPair(bytes, offset, colon, end)) {
                throw new InvalidRecordException(
                        RejectionReason.BAD_LABEL,
                        "the line starts with " + ByteScanner.quote(bytes, offset, end)
                                + ", which may be label:weight or a feature; remove the weight, or start an unlabelled line with a space");
            } else if (isPair(bytes, offset, colon, end)) {
                addNameValuePair(root, HashedName.EMPTY, bytes, offset, colon, end, 1);
            } else if (!Arrays.equals(QUERY_ID, 0, QUERY_ID.length, bytes, offset, colon)) {
                throw InvalidRecordException.malformed(
                        "expected index:value, not " + ByteScanner.quote(bytes, offset, end));
            }
            offset = ByteScanner.trimStart(bytes, end, to);
        }
    }

    private static boolean isPair(byte[] bytes, int from, int colon, int to) {
        return from < colon
                && colon + 1 < to
                && DecimalParser.findNumberEnd(bytes, from, colon) == colon
                && (DecimalParser.findNumberEnd(bytes, colon + 1, to) == to
                        || SpecialToken.of(bytes, colon + 1, to) != SpecialToken.OTHER);
    }
}
