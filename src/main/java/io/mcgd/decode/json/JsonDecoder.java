package io.mcgd.decode.json;

import io.mcgd.data.FieldMapping;
import io.mcgd.data.RejectionReason;
import io.mcgd.data.Typing;
import io.mcgd.decode.ByteScanner;
import io.mcgd.decode.ConfluentWireFormat;
import io.mcgd.decode.EnvelopeLayout;
import io.mcgd.decode.FieldNode;
import io.mcgd.decode.InputLimits;
import io.mcgd.decode.InvalidRecordException;
import io.mcgd.decode.RecordDecoder;
import org.jspecify.annotations.Nullable;

/** Decodes a JSON object, or an array of JSON objects. */
public final class JsonDecoder extends RecordDecoder {

    private final JsonCursor cursor = new JsonCursor();
    private final JsonObjectReader objectReader = new JsonObjectReader(cursor, builder);
    private final JsonCursor rowCursor = new JsonCursor();
    private final JsonObjectReader rowReader = new JsonObjectReader(rowCursor, builder);
    private final @Nullable EnvelopeReader envelopeReader;

    public JsonDecoder(FieldMapping fieldMapping) {
        super(fieldMapping);
        envelopeReader = fieldMapping.typeOptions().typing() == Typing.FIELD
                ? new EnvelopeReader(EnvelopeLayout.of(fieldMapping))
                : null;
    }

    @Override
    public void readRecord(FieldNode root, byte[] bytes, int from, int to) {
        ConfluentWireFormat.rejectIfFramed(bytes, from, to);
        int start = ByteScanner.trimStart(bytes, from, to);
        if (bytes[start] != '{' && bytes[start] != '[') {
            throw InvalidRecordException.malformed("not a JSON object: " + ByteScanner.quote(bytes, start, to));
        }
        int end = ByteScanner.trimEnd(bytes, start, to);
        cursor.setInput(bytes, start, end);
        if (bytes[start] == '{') {
            readSample(root, bytes, end);
        } else {
            readSamples(root, bytes, end);
        }
        cursor.expectEnd();
    }

    private void readSamples(FieldNode root, byte[] bytes, int end) {
        int sampleCount = 0;
        for (boolean hasMore = cursor.enterContainer(']'); hasMore; hasMore = cursor.hasMore(']')) {
            InputLimits.checkSampleCount(++sampleCount);
            if (cursor.peek() != '{') {
                throw InvalidRecordException.malformed("an array of samples must hold only JSON objects");
            }
            readSample(root, bytes, end);
        }
        if (sampleCount == 0) {
            throw new InvalidRecordException(RejectionReason.EMPTY, "the record is an empty array");
        }
    }

    private void readSample(FieldNode root, byte[] bytes, int end) {
        EnvelopeReader.Row row = envelopeReader == null ? null : envelopeReader.readEnvelope(cursor, bytes, end);
        builder.beginSample();
        if (row == null) {
            objectReader.readObject(root, 1);
        } else {
            builder.requireFormat2();
            rowCursor.setInput(row.bytes(), row.from(), row.to());
            rowReader.readObject(row.isNestedInPayload() ? root.getChild(EnvelopeLayout.PAYLOAD) : root, 1);
        }
        builder.endSample();
    }
}
