package io.mcgd.decode.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.mcgd.decode.FieldNode;
import io.mcgd.decode.SampleBuilder;
import org.jspecify.annotations.Nullable;

/** Passes the values of a JSON object to a {@link SampleBuilder}. */
final class JsonObjectReader {
    private final JsonCursor cursor;
    private final SampleBuilder builder;

    JsonObjectReader(JsonCursor cursor, SampleBuilder builder) {
        this.cursor = cursor;
        this.builder = builder;
    }

    /**
     * Records usually repeat their member order, so the member that came next in the previous record is tried first.
     */
    void readObject(FieldNode parent, int depth) {
        FieldNode previous = null;
        for (boolean hasMore = cursor.enterContainer('}'); hasMore; hasMore = cursor.hasMore('}')) {
            FieldNode field = previous == null ? parent.firstMember : previous.nextMember;
            FieldNode lastNumericField = cursor.readNumbers(field, builder);
            if (lastNumericField != null) {
                previous = lastNumericField;
                field = lastNumericField.nextMember;
            }
            builder.countValues(1);
            if (field == null || !cursor.skipName(field)) {
                field = resolveMember(parent, previous);
            }
            field.lastValueWasNumeric = cursor.isAtNumber();
            if (field.lastValueWasNumeric) {
                readNumber(field);
            } else {
                readNonNumericValue(field, depth);
            }
            previous = field;
        }
    }

    private FieldNode resolveMember(FieldNode parent, @Nullable FieldNode previous) {
        String name = cursor.readName();
        FieldNode field = parent.getChild(name);
        if (parent.hasLongName) {
            return field;
        }
        if (field.jsonNamePattern == null) {
            BytePattern namePattern = new BytePattern(('"' + name + "\":").getBytes(UTF_8));
            if (!cursor.textStartsWith(namePattern)) {
                return field;
            }
            field.jsonNamePattern = namePattern;
        }
        if (previous == null) {
            parent.firstMember = field;
        } else {
            previous.nextMember = field;
        }
        return field;
    }

    private void readArray(FieldNode array, int depth) {
        int firstNumberIndex = builder.beginList(array, depth);
        int index = 0;
        for (boolean hasMore = cursor.enterContainer(']'); hasMore; hasMore = cursor.hasMore(']')) {
            builder.countValues(1);
            if (cursor.isAtNumber()) {
                readNumber(array.getElement(index));
            } else {
                readNonNumericValue(array.getElement(index), depth);
            }
            index++;
        }
        builder.endList(array, firstNumberIndex);
    }

    private void readNumber(FieldNode field) {
        double value = cursor.readNumber();
        builder.addDecimal(field, value, cursor.text, cursor.from, cursor.to);
    }

    private void readNonNumericValue(FieldNode field, int depth) {
        switch (cursor.peek()) {
            case '"' -> {
                cursor.readString();
                builder.addString(field, cursor.text, cursor.from, cursor.to);
            }
            case '{' -> {
                builder.beginNestedValue(field, depth + 1);
                readObject(field, depth + 1);
            }
            case '[' -> readArray(field, depth + 1);
            default -> {
                if (cursor.readLiteral()) {
                    builder.addText(field, cursor.text, cursor.from, cursor.to);
                } else {
                    builder.addMissingValue(field);
                }
            }
        }
    }
}
