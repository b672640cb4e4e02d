package io.mcgd.format.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.mcgd.data.RejectionReason;
import io.mcgd.data.Typing;
import io.mcgd.decode.EnvelopeLayout;
import io.mcgd.decode.FieldNode;
import io.mcgd.decode.InputLimits;
import io.mcgd.decode.InvalidRecordException;
import io.mcgd.decode.SampleBuilder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/**
 * Traverses binary Avro records by their schema and passes the values to a {@link SampleBuilder} without allocating
 * objects.
 */
final class AvroReader {
    private final SampleBuilder builder;
    private final EnvelopeLayout envelopeLayout;
    private final boolean hasFieldTyping;
    private BinaryDecoder in = DecoderFactory.get().binaryDecoder(new byte[0], null);
    private byte[] textBuffer = new byte[0];
    private double[] vector = new double[0];

    AvroReader(SampleBuilder builder) {
        this.builder = builder;
        envelopeLayout = EnvelopeLayout.of(builder.getFieldMapping());
        hasFieldTyping = builder.getFieldMapping().typeOptions().typing() == Typing.FIELD;
    }

    void setInput(byte[] bytes, int from, int to) {
        in = DecoderFactory.get().binaryDecoder(bytes, from, to - from, in);
    }

    int getRemainingByteCount() {
        return in.remainingBytes();
    }

    /** Reads the next record as one sample. */
    void readSample(Schema schema, FieldNode root) {
        try {
            Schema type = resolveUnion(schema);
            if (type.getType() != Schema.Type.RECORD && type.getType() != Schema.Type.MAP) {
                throw InvalidRecordException.malformed(
                        "the Avro value has the type " + type.getName() + ", not record");
            }
            builder.beginSample();
            if (isChangeEvent(type)) {
                readChangeEvent(type, root);
            } else {
                readValue(type, root, 0);
            }
            builder.endSample();
        } catch (IOException | AvroRuntimeException | IndexOutOfBoundsException | UnsupportedOperationException e) {
            throw createMismatchException();
        }
    }

    private boolean isChangeEvent(Schema type) {
        return envelopeLayout.unwrapsChangeEvent()
                && type.getType() == Schema.Type.RECORD
                && type.getField(EnvelopeLayout.NEW_ROW) != null
                && EnvelopeLayout.isChangeEvent(
                        type.getFields().stream().map(Schema.Field::name).toList());
    }

    /** Reads the new row of a Debezium change event. An event without one rejects only its own sample. */
    private void readChangeEvent(Schema envelope, FieldNode root) throws IOException {
        builder.requireFormat2();
        for (Schema.Field member : envelope.getFields()) {
            Schema type = resolveUnion(member.schema());
            if (!member.name().equals(EnvelopeLayout.NEW_ROW)) {
                readValue(type, root.getIgnoredNode(), 0);
            } else if (type.getType() == Schema.Type.RECORD) {
                readValue(type, root, 0);
            } else {
                readValue(type, root.getIgnoredNode(), 0);
                builder.reject(RejectionReason.EMPTY, EnvelopeLayout.NO_ROW_CAUSE);
            }
        }
    }

    static InvalidRecordException createMismatchException() {
        return InvalidRecordException.malformed("the bytes do not match the Avro schema");
    }

    private Schema resolveUnion(Schema schema) throws IOException {
        return schema.getType() == Schema.Type.UNION ? schema.getTypes().get(in.readIndex()) : schema;
    }

    private void readValue(Schema schema, FieldNode field, int depth) throws IOException {
        switch (schema.getType()) {
            case FLOAT -> builder.addNumber(field, in.readFloat());
            case DOUBLE -> builder.addNumber(field, in.readDouble());
            case INT -> addInteger(schema, field, in.readInt());
            case LONG -> addInteger(schema, field, in.readLong());
            case BOOLEAN -> builder.addBoolean(field, in.readBoolean());
            case STRING, ENUM, BYTES, FIXED -> {
                int length = readText(schema);
                if (AvroLogicalTypeFormatter.isDecimal(schema)) {
                    builder.addText(field, textBuffer, 0, length);
                } else {
                    builder.addString(field, textBuffer, 0, length);
                }
            }
            case UNION -> readValue(resolveUnion(schema), field, depth);
            case RECORD -> {
                if (hasFieldTyping && AvroLogicalTypeFormatter.isVariableScaleDecimal(schema)) {
                    int scale = in.readInt();
                    int length = readBytes(in.readLong());
                    builder.addText(field, AvroLogicalTypeFormatter.formatDecimal(textBuffer, length, scale));
                } else {
                    readRecord(schema.getFields(), field, depth + 1);
                }
            }
            case MAP -> readMap(schema.getValueType(), field, depth + 1);
            case ARRAY -> readArray(schema.getElementType(), field, depth + 1);
            case NULL -> {}
        }
    }

    private void addInteger(Schema schema, FieldNode field, long value) {
        String timestamp = AvroLogicalTypeFormatter.formatTemporal(schema, value, hasFieldTyping);
        if (timestamp == null) {
            builder.addInteger(field, value);
        } else {
            byte[] bytes = timestamp.getBytes(UTF_8);
            builder.addString(field, bytes, 0, bytes.length);
        }
    }

    private void readRecord(List<Schema.Field> members, FieldNode parent, int depth) throws IOException {
        builder.beginNestedValue(parent, depth);
        builder.countValues(members.size());
        for (Schema.Field member : members) {
            readValue(member.schema(), parent.getChild(member.name()), depth);
        }
    }

    private void readMap(Schema valueSchema, FieldNode parent, int depth) throws IOException {
        builder.beginNestedValue(parent, depth);
        for (long remainingCount = in.readMapStart();
                remainingCount > 0;
                remainingCount = remainingCount > 1 ? remainingCount - 1 : in.mapNext()) {
            builder.countValues(1);
            int length = readBytes(in.readLong());
            readValue(valueSchema, parent.getChild(FieldNode.decodeName(textBuffer, 0, length)), depth);
        }
    }

    private void readArray(Schema itemSchema, FieldNode array, int depth) throws IOException {
        int firstNumberIndex = builder.beginList(array, depth);
        int index = 0;
        for (long blockSize = in.readArrayStart(); blockSize > 0; blockSize = in.arrayNext()) {
            builder.countValues((int) Math.min(blockSize, InputLimits.MAX_VALUE_COUNT + 1));
            int count = (int) blockSize;
            if (itemSchema.getType() == Schema.Type.FLOAT || itemSchema.getType() == Schema.Type.DOUBLE) {
                readVector(itemSchema.getType(), count);
                builder.addNumbers(array, index, vector, count);
            } else {
                for (int i = 0; i < count; i++) {
                    readValue(itemSchema, array.getElement(index + i), depth);
                }
            }
            index += count;
        }
        builder.endList(array, firstNumberIndex);
    }

    /** Avro encodes floats and doubles as little-endian IEEE 754, so the values can be read in bulk. */
    private void readVector(Schema.Type type, int count) throws IOException {
        if (count > vector.length) {
            vector = new double[2 * count];
        }
        readBytes((long) count * (type == Schema.Type.FLOAT ? Float.BYTES : Double.BYTES));
        ByteBuffer bytes = ByteBuffer.wrap(textBuffer).order(ByteOrder.LITTLE_ENDIAN);
        for (int i = 0; i < count; i++) {
            vector[i] = type == Schema.Type.FLOAT ? bytes.getFloat(i * Float.BYTES) : bytes.getDouble(i * Double.BYTES);
        }
    }

    /** Reads the value into {@link #textBuffer} and returns its length in bytes. */
    private int readText(Schema schema) throws IOException {
        if (schema.getType() == Schema.Type.STRING) {
            return readBytes(in.readLong());
        }
        if (schema.getType() == Schema.Type.ENUM) {
            textBuffer = schema.getEnumSymbols().get(in.readEnum()).getBytes(UTF_8);
        } else {
            int length = readBytes(schema.getType() == Schema.Type.FIXED ? schema.getFixedSize() : in.readLong());
            textBuffer = AvroLogicalTypeFormatter.formatBinary(schema, textBuffer, length, hasFieldTyping)
                    .getBytes(UTF_8);
        }
        return textBuffer.length;
    }

    private int readBytes(long length) throws IOException {
        if (length < 0 || length > getRemainingByteCount()) {
            throw createMismatchException();
        }
        InputLimits.checkRecordSize((int) length);
        if (length > textBuffer.length) {
            textBuffer = new byte[2 * (int) length];
        }
        in.readFixed(textBuffer, 0, (int) length);
        return (int) length;
    }
}
