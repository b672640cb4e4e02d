package io.mcgd.format.avro;

import static java.util.Objects.requireNonNullElse;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/** Converts Avro records to JSON objects that decode to the same samples. */
final class AvroToJson {
    private final GenericDatumReader<Object> reader;

    AvroToJson(Schema schema) {
        reader = new GenericDatumReader<>(schema, schema, new GenericData().setFastReaderEnabled(false)) {
            // Preserves the file's order of map entries, which determines the order of the features.
            @Override
            protected Object newMap(Object old, int size) {
                return new LinkedHashMap<>();
            }
        };
    }

    List<byte[]> convert(AvroBlock block) throws IOException {
        byte[] bytes = toByteArray(block.bytes());
        BinaryDecoder in = DecoderFactory.get().binaryDecoder(bytes, Integer.BYTES, bytes.length - Integer.BYTES, null);
        List<byte[]> records = new ArrayList<>();
        for (int remainingCount = block.bytes().getInt(0); remainingCount > 0; remainingCount--) {
            records.add(JSON.toJSONBytes(
                    toJsonValue(reader.getSchema(), reader.read(null, in)), JSONWriter.Feature.WriteNulls));
        }
        return records;
    }

    private static @Nullable Object toJsonValue(Schema schema, @Nullable Object value) {
        if (value == null) {
            return null;
        }
        return switch (schema.getType()) {
            case UNION -> toJsonValue(schema.getTypes().get(GenericData.get().resolveUnion(schema, value)), value);
            case RECORD -> {
                if (AvroLogicalTypeFormatter.isVariableScaleDecimal(schema) && value instanceof IndexedRecord decimal) {
                    byte[] unscaled = toByteArray((ByteBuffer) decimal.get(1));
                    yield AvroLogicalTypeFormatter.formatDecimal(unscaled, unscaled.length, (Integer) decimal.get(0));
                }
                Map<String, @Nullable Object> members = new LinkedHashMap<>();
                for (Schema.Field field : schema.getFields()) {
                    members.put(field.name(), toJsonValue(field.schema(), ((IndexedRecord) value).get(field.pos())));
                }
                yield members;
            }
            case MAP -> {
                Map<String, @Nullable Object> members = new LinkedHashMap<>();
                ((Map<?, ?>) value).forEach((k, v) -> members.put(k.toString(), toJsonValue(schema.getValueType(), v)));
                yield members;
            }
            case ARRAY ->
                ((List<?>) value)
                        .stream()
                                .map(item -> toJsonValue(schema.getElementType(), item))
                                .toList();
            case INT, LONG ->
                requireNonNullElse(
                        AvroLogicalTypeFormatter.formatTemporal(schema, ((Number) value).longValue(), true), value);
            case FLOAT, DOUBLE -> {
                double number = ((Number) value).doubleValue();
                yield Double.isFinite(number) ? (Object) number : Double.toString(number);
            }
            case BYTES, FIXED -> {
                byte[] bytes = value instanceof GenericFixed fixed ? fixed.bytes() : toByteArray((ByteBuffer) value);
                yield AvroLogicalTypeFormatter.formatBinary(schema, bytes, bytes.length, true);
            }
            case STRING, ENUM -> value.toString();
            case BOOLEAN, NULL -> value;
        };
    }

    private static byte[] toByteArray(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(buffer.position(), bytes);
        return bytes;
    }
}
