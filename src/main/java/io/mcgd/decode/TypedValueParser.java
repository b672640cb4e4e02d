package io.mcgd.decode;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.mcgd.data.DateOrder;
import io.mcgd.data.FieldType;
import io.mcgd.data.FieldValue;
import io.mcgd.data.NumericCanonicalizer;
import io.mcgd.data.NumericTimeFormat;
import io.mcgd.data.RejectionReason;
import io.mcgd.data.Sample;
import java.util.LinkedHashSet;
import java.util.Set;

/** Parses a value into the features that the type of its field gives it. */
final class TypedValueParser {
    private final SampleBuilder builder;
    /** Adds the features, and parses the values that are not of their field's type. */
    private final FeatureValueParser untypedParser;

    TypedValueParser(SampleBuilder builder, FeatureValueParser untypedParser) {
        this.builder = builder;
        this.untypedParser = untypedParser;
    }

    void addValue(FieldNode field, FieldValue value, Sample sample) {
        SpecialToken token = SpecialToken.of(value.bytes, value.from, value.to);
        if (token == SpecialToken.MISSING) {
            builder.addMissingValue(field);
            return;
        }
        if (!field.acceptsScalar()) {
            builder.rejectNonNumericValue(field);
            return;
        }
        // A list of booleans is a vector of flags, and not a set.
        boolean isFlag = token.isBoolean() && value.syntax == FieldValue.Syntax.UNMARKED && field.isElement();
        switch (isFlag ? null : field.resolveType(value)) {
            case null ->
                untypedParser.addValue(
                        selectUntypedField(field, value, token), value.bytes, value.from, value.to, sample);
            case FieldType.Numeric numeric -> addNumeric(field, numeric, value, sample);
            case FieldType.Categorical categorical -> addCategorical(field, categorical, value, sample);
            case FieldType.Time time -> addTime(field, time, value, sample);
            case FieldType.DelimitedSet _ -> addSetMembers(field, value, sample);
            case FieldType.Text _ -> addWords(field, value, sample);
        }
    }

    /** The strings of a list form a set, so they are named after the list, unless they are numbers. */
    private static FieldNode selectUntypedField(FieldNode field, FieldValue value, SpecialToken token) {
        boolean isSetMember = field.isElement()
                && value.syntax == FieldValue.Syntax.STRING
                && token != SpecialToken.INFINITE
                && !(field.role == FieldNode.Role.FEATURE && ValueSyntax.isDecimal(value));
        return isSetMember ? field.getListNode() : field;
    }

    private void addNumeric(FieldNode field, FieldType.Numeric type, FieldValue value, Sample sample) {
        double number = parseNumber(field, type, value);
        if (!Double.isNaN(number)) {
            untypedParser.addNumber(field, number, sample);
        } else if (SpecialToken.of(value.bytes, value.from, value.to) == SpecialToken.INFINITE) {
            builder.rejectOutOfRangeValue(field.name.text());
        } else if (!type.hasText()) {
            builder.rejectNonNumericValue(field.getListNode());
        } else if (ValueSyntax.isExponentLikeCode(value)) {
            field.requireFormat2();
            untypedParser.addCategory(field.getListNode(), value.getText(), sample);
        } else {
            untypedParser.addNonNumericValue(field.getListNode(), value.bytes, value.from, value.to, sample);
        }
    }

    /** Returns NaN if {@code value} is not a number. One in another unit than that of {@code type} also rejects the sample. */
    double parseNumber(FieldNode field, FieldType.Numeric type, FieldValue value) {
        boolean mayBeGrouped = type.decimalSeparator().equals(",") && value.syntax == FieldValue.Syntax.STRING;
        double number = mayBeGrouped ? Double.NaN : DecimalParser.parseOrNaN(value.bytes, value.from, value.to);
        if (!Double.isNaN(number)) {
            return ValueSyntax.isExponentLikeCode(value) ? Double.NaN : number;
        }
        Quantity quantity = Quantity.parse(value);
        if (quantity == null || (type.unit().isEmpty() && !quantity.unit().isEmpty())) {
            return Double.NaN;
        }
        if (!quantity.unit().isEmpty() && !quantity.unit().equals(type.unit())) {
            // Letters in a field of amounts are text, and not another currency.
            if (quantity.hasSymbol() || !Quantity.isSymbol(type.unit())) {
                builder.reject(
                        RejectionReason.BAD_VALUE,
                        "the value %s of %s is not in %s, the unit of that field"
                                .formatted(ValueSyntax.quote(value), field.name.text(), type.unit()));
            }
            return Double.NaN;
        }
        field.requireFormat2();
        return quantity.toNumber(type.decimalSeparator());
    }

    private void addCategorical(FieldNode element, FieldType.Categorical type, FieldValue value, Sample sample) {
        FieldNode field = element.getListNode();
        if (ValueSyntax.isDecimal(value)) {
            addDecimalCategory(element, type, value, sample);
        } else if (SpecialToken.of(value.bytes, value.from, value.to).isBoolean()) {
            untypedParser.addNonNumericValue(field, value.bytes, value.from, value.to, sample);
        } else if (ByteScanner.isAscii(value.bytes, value.from, value.to)) {
            untypedParser.addCategory(field, field.categoryPrefix, value.bytes, value.from, value.to, sample);
        } else if (builder.validateUtf8(field.categoryPrefix, value.bytes, value.from, value.to)) {
            String text = value.getText();
            String normalized = ValueSyntax.normalizeCategory(text);
            if (!normalized.equals(text)) {
                element.requireFormat2();
            }
            untypedParser.addCategory(field, normalized, sample);
        }
    }

    private void addDecimalCategory(FieldNode element, FieldType.Categorical type, FieldValue value, Sample sample) {
        FieldNode field = element.getListNode();
        if (value.isListElement
                && (value.syntax != FieldValue.Syntax.STRING || element.role != FieldNode.Role.CATEGORY)) {
            element.requireFormat2();
        }
        if (DecimalParser.isPlainInteger(value.bytes, value.from, value.to)) {
            untypedParser.addCategory(field, field.categoryPrefix, value.bytes, value.from, value.to, sample);
            return;
        }
        String text = value.getText();
        String canonical = NumericCanonicalizer.canonicalize(text);
        boolean keepsSpelling = !canonical.equals(text) && (type.isExact() || ValueSyntax.hasBareExponent(value));
        if (keepsSpelling) {
            element.requireFormat2();
        }
        untypedParser.addCategory(field, keepsSpelling ? text : canonical, sample);
    }

    private void addTime(FieldNode element, FieldType.Time type, FieldValue value, Sample sample) {
        FieldNode field = element.getListNode();
        CalendarFeatures calendar = CalendarFeatures.parse(value.bytes, value.from, value.to);
        if (calendar != null) {
            untypedParser.addCalendarFeatures(field, calendar, sample);
            return;
        }
        double number = DecimalParser.parseOrNaN(value.bytes, value.from, value.to);
        if (Double.isNaN(number)) {
            String text = value.getText();
            calendar = CalendarFeatures.parseTime(text, requireNonNullElse(type.dateOrder(), DateOrder.UNKNOWN));
            if (calendar == null && CalendarFeatures.inferOrder(text) == null) {
                untypedParser.addNonNumericValue(field, value.bytes, value.from, value.to, sample);
                return;
            }
            if (calendar == null) {
                builder.reject(
                        RejectionReason.BAD_VALUE,
                        "the date %s of %s is not in the order %s, which earlier dates or --date-order have set"
                                .formatted(
                                        ValueSyntax.quote(value),
                                        field.name.text(),
                                        requireNonNull(type.dateOrder()).getWireName()));
            }
        } else {
            NumericTimeFormat format = NumericTimeFormat.detect(number);
            format = format != null ? format : type.numberFormat();
            calendar = format == null ? null : CalendarFeatures.of(number, format);
        }
        element.requireFormat2();
        if (calendar != null) {
            untypedParser.addCalendarFeatures(field, calendar, sample);
        }
    }

    private void addSetMembers(FieldNode field, FieldValue value, Sample sample) {
        Set<String> members = new LinkedHashSet<>();
        for (int start = value.from, end; start < value.to; start = end + 1) {
            end = ByteScanner.find(value.bytes, start, value.to, FieldType.DelimitedSet.SEPARATOR);
            builder.countValues(1);
            members.add(ValueSyntax.normalizeCategory(ByteScanner.decodeUtf8(value.bytes, start, end)));
        }
        members.remove("");
        addCategories(field, members, value, sample);
    }

    private void addWords(FieldNode field, FieldValue value, Sample sample) {
        Set<String> words = WordTokenizer.findWords(value.getText());
        builder.countValues(words.size());
        addCategories(field, words, value, sample);
    }

    private void addCategories(FieldNode element, Set<String> categories, FieldValue value, Sample sample) {
        FieldNode field = element.getListNode();
        element.requireFormat2();
        if (builder.validateUtf8(field.categoryPrefix, value.bytes, value.from, value.to)) {
            categories.forEach(category -> untypedParser.addCategory(field, category, sample));
        }
    }
}
