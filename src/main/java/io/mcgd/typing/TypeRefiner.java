package io.mcgd.typing;

import io.mcgd.data.DateOrder;
import io.mcgd.data.FieldType;
import io.mcgd.data.FieldValue;
import io.mcgd.data.NumericTimeFormat;
import io.mcgd.decode.CalendarFeatures;
import io.mcgd.decode.DecimalParser;
import io.mcgd.decode.Quantity;
import io.mcgd.decode.SpecialToken;
import io.mcgd.decode.ValueSyntax;

/** Sets the parameters of a field's type from its values. Each parameter changes at most once. */
final class TypeRefiner {

    private TypeRefiner() {}

    /**
     * Returns the type with what {@code value} shows; the same instance if it shows nothing new.
     *
     * @param acceptsAnyUnit whether {@code value} is among the first of a declared numeric field, so that its letters are the unit
     */
    static FieldType refine(FieldType type, FieldValue value, boolean acceptsAnyUnit) {
        FieldType refined = switch (type) {
            case FieldType.Numeric numeric -> refineNumeric(numeric, value, acceptsAnyUnit);
            case FieldType.Categorical categorical -> refineCategorical(categorical, value);
            case FieldType.Time time -> refineTime(time, value);
            case FieldType.DelimitedSet _, FieldType.Text _ -> type;
        };
        return refined.equals(type) ? type : refined;
    }

    private static FieldType refineNumeric(FieldType.Numeric type, FieldValue value, boolean acceptsAnyUnit) {
        if ((ValueSyntax.isDecimal(value) && !ValueSyntax.isExponentLikeCode(value))
                || SpecialToken.of(value.bytes, value.from, value.to) == SpecialToken.INFINITE) {
            return type;
        }
        Quantity quantity = Quantity.parse(value);
        if (quantity == null || Double.isNaN(quantity.toNumber(type.decimalSeparator()))) {
            return new FieldType.Numeric(type.unit(), type.decimalSeparator(), true);
        }
        String unit = type.unit().isEmpty()
                        && (quantity.hasCurrencySymbol() || (acceptsAnyUnit && !Quantity.isMultiplier(quantity.unit())))
                ? quantity.unit()
                : type.unit();
        if (!quantity.unit().isEmpty() && (unit.isEmpty() || (!quantity.hasSymbol() && Quantity.isSymbol(unit)))) {
            return new FieldType.Numeric(unit, type.decimalSeparator(), true);
        }
        return new FieldType.Numeric(
                unit,
                type.decimalSeparator().isEmpty() ? inferDecimalSeparator(quantity, value) : type.decimalSeparator(),
                type.hasText());
    }

    /** The countries that write the currency after the amount have a decimal comma, so 1.100 € is 1100. */
    private static String inferDecimalSeparator(Quantity quantity, FieldValue value) {
        String separator = quantity.inferDecimalSeparator();
        boolean endsWithCurrency =
                quantity.hasCurrencySymbol() && value.getText().endsWith(quantity.unit());
        return separator.isEmpty()
                        && (value.hasDecimalComma
                                || (endsWithCurrency && quantity.digits().contains(".")))
                ? ","
                : separator;
    }

    private static FieldType refineCategorical(FieldType.Categorical type, FieldValue value) {
        boolean hasNumbers = type.hasNumbers()
                || ValueSyntax.isDecimal(value)
                || SpecialToken.of(value.bytes, value.from, value.to) == SpecialToken.INFINITE
                || CalendarFeatures.parse(value.bytes, value.from, value.to) != null;
        boolean isList = type.isList() || value.isListElement;
        return hasNumbers == type.hasNumbers() && isList == type.isList()
                ? type
                : new FieldType.Categorical(isList, type.isExact(), hasNumbers);
    }

    private static FieldType refineTime(FieldType.Time type, FieldValue value) {
        if (ValueSyntax.isDecimal(value)) {
            return type.numberFormat() != null
                    ? type
                    : new FieldType.Time(
                            type.dateOrder(),
                            NumericTimeFormat.detect(DecimalParser.parse(value.bytes, value.from, value.to)));
        }
        boolean isOrderKnown = type.dateOrder() != null && type.dateOrder() != DateOrder.UNKNOWN;
        // A date such as 01/02/2024 has a separator among its first three characters.
        boolean startsWithYear = value.to - value.from > 3
                && DecimalParser.isDigit(value.bytes[value.from + 1])
                && DecimalParser.isDigit(value.bytes[value.from + 2]);
        DateOrder order = isOrderKnown || startsWithYear ? null : CalendarFeatures.inferOrder(value.getText());
        return order == null ? type : new FieldType.Time(order, type.numberFormat());
    }
}
