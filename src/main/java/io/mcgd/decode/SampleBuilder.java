package io.mcgd.decode;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.mcgd.data.Batch;
import io.mcgd.data.CacheLinePadded;
import io.mcgd.data.FeatureList;
import io.mcgd.data.FieldMapping;
import io.mcgd.data.FieldType;
import io.mcgd.data.FieldTyper;
import io.mcgd.data.FieldValue;
import io.mcgd.data.HashedName;
import io.mcgd.data.Rejection;
import io.mcgd.data.RejectionReason;
import io.mcgd.data.Sample;
import io.mcgd.features.FeatureCrosser;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Builds samples by applying each field's role to its value, identically for every format. An invalid value does not
 * interrupt the decoder: the sample is rejected in {@link #endSample}, and the record's other samples are still used.
 */
public final class SampleBuilder extends CacheLinePadded {
    public static final double MAX_MAGNITUDE = 1e100;
    static final String OUT_OF_RANGE = "is infinite or larger than 1e100";

    static final byte[] TRUE = "true".getBytes(UTF_8);
    static final byte[] FALSE = "false".getBytes(UTF_8);

    private final LabelParser labelParser;
    private final FeatureCrosser crosser;
    private final FeatureValueParser featureParser;
    private final TypedValueParser typedParser;
    private final FieldValue currentValue = new FieldValue();
    private final FieldMapping fieldMapping;
    private FieldNode root;
    private final @Nullable TransitionReader transitionReader;
    private final boolean hasKeyField;

    private Batch batch = new Batch();
    private long position;
    private ByteBuffer record = ByteBuffer.allocate(0);
    String recordKey = "";
    private Sample sample = batch.add(position, record);
    private @Nullable Rejection rejection;
    private int valueCount;
    private int setDepth;

    public SampleBuilder(FieldMapping fieldMapping) {
        labelParser = new LabelParser(fieldMapping);
        crosser = new FeatureCrosser(fieldMapping.crosses(), InputLimits::checkCrossedSize);
        featureParser = new FeatureValueParser(this, crosser);
        typedParser = new TypedValueParser(this, featureParser);
        this.fieldMapping = fieldMapping;
        root = FieldNode.createRoot(fieldMapping, FieldTyper.NONE);
        transitionReader = fieldMapping.targetType().isTransition() ? new TransitionReader(fieldMapping) : null;
        hasKeyField = fieldMapping.key() != null;
    }

    /** Returns the node of the record itself, whose children are the top-level fields. */
    public FieldNode startRecord(long recordPosition, byte @Nullable [] key, ByteBuffer bytes, Batch targetBatch) {
        position = recordPosition;
        record = bytes;
        batch = targetBatch;
        // Latin-1 maps each byte to a distinct character, so that binary keys stay distinct.
        recordKey = key == null || hasKeyField ? "" : new String(key, ISO_8859_1);
        if (!root.isReusableWith(targetBatch.getTyper())) {
            root = FieldNode.createRoot(fieldMapping, targetBatch.getTyper());
        }
        root.beginSample();
        return root;
    }

    /** Declares that the input writes numbers with a decimal comma, which settles amounts such as 1.100 €. */
    public void setDecimalComma(boolean hasDecimalComma) {
        currentValue.hasDecimalComma = hasDecimalComma;
    }

    public FieldMapping getFieldMapping() {
        return fieldMapping;
    }

    /** Returns whether the current record is for training, and not for scoring. */
    public boolean isTraining() {
        return batch.getTyper().isTraining();
    }

    /** Records that snapshot format 1 would have turned the structure of this record into other features. */
    public void requireFormat2() {
        batch.getTyper().requireFormat2();
    }

    public void beginSample() {
        sample = batch.add(position, record);
        sample.key = recordKey;
        rejection = null;
        valueCount = 0;
        setDepth = 0;
        root.beginSample();
        crosser.clear();
        if (transitionReader != null) {
            transitionReader.beginTransition();
        }
    }

    public void endSample() {
        if (crosser.addCrosses(sample, valueCount) > MAX_MAGNITUDE) {
            reject(RejectionReason.BAD_VALUE, "the product of two crossed fields " + OUT_OF_RANGE);
        }
        sample.close();
        if (transitionReader != null) {
            rejectIfError(transitionReader.endTransition(sample));
        }
        if (rejection != null) {
            String key = sample.key;
            batch.truncate(batch.size() - 1);
            batch.reject(rejection, key);
        }
    }

    /** Counts values toward {@link InputLimits#MAX_VALUE_COUNT}, whether or not they become features. */
    public void countValues(int count) {
        valueCount += count;
        InputLimits.checkValueCount(valueCount);
    }

    /** Adds a numeric value. NaN is treated as missing. */
    public void addNumber(FieldNode field, double value) {
        if (field.isPlainFeature && Math.abs(value) <= MAX_MAGNITUDE) {
            sample.numbers.add(field.name, value);
        } else if (!Double.isNaN(value)) {
            addNumberText(field, Double.toString(value));
        }
    }

    /** Adds {@code count} elements of a numeric array, starting at array index {@code firstIndex}. */
    public void addNumbers(FieldNode array, int firstIndex, double[] values, int count) {
        // NaN fails the comparison too.
        boolean inRange = true;
        for (int i = 0; i < count; i++) {
            inRange &= Math.abs(values[i]) <= MAX_MAGNITUDE;
        }
        FeatureList names = inRange && firstIndex == 0 ? array.getPlainElementNames(count) : null;
        if (names != null) {
            addPlainNumbers(names, 0, values, count);
        } else {
            for (int i = 0; i < count; i++) {
                addNumber(array.getElement(firstIndex + i), values[i]);
            }
        }
    }

    /** Adds in-range values of plain features, whose names start at {@code firstIndex} in {@code names}. */
    public void addPlainNumbers(FeatureList names, int firstIndex, double[] values, int count) {
        sample.numbers.addAll(names, firstIndex, values, count);
    }

    /**
     * Adds an integer. Unless the field is a plain feature it is added as text, since an identifier can exceed the
     * precision of a double.
     */
    public void addInteger(FieldNode field, long value) {
        if (field.isPlainFeature) {
            sample.numbers.add(field.name, (double) value);
        } else {
            addNumberText(field, Long.toString(value));
        }
    }

    /** Adds {@code value}, which was parsed from {@code bytes[from, to)}. */
    public void addDecimal(FieldNode field, double value, byte[] bytes, int from, int to) {
        if (field.isPlainFeature && Math.abs(value) <= MAX_MAGNITUDE) {
            sample.numbers.add(field.name, value);
        } else {
            addValue(field, bytes, from, to, FieldValue.Syntax.NUMBER);
        }
    }

    private void addNumberText(FieldNode field, String text) {
        byte[] bytes = text.getBytes(UTF_8);
        addValue(field, bytes, 0, bytes.length, FieldValue.Syntax.NUMBER);
    }

    /** Notes a field that is in the record without a value. */
    public void addMissingValue(FieldNode field) {
        sample.hasEmptyModelField |= field.isModelField();
    }

    public void addBoolean(FieldNode field, boolean value) {
        byte[] booleanText = value ? TRUE : FALSE;
        addText(field, booleanText, 0, booleanText.length);
    }

    public void addText(FieldNode field, String value) {
        byte[] bytes = value.getBytes(UTF_8);
        addText(field, bytes, 0, bytes.length);
    }

    /** Adds a value of any type, given as UTF-8 text. */
    public void addText(FieldNode field, byte[] bytes, int from, int to) {
        addValue(field, bytes, from, to, FieldValue.Syntax.UNMARKED);
    }

    /** Adds a value that the format marks as a string. */
    public void addString(FieldNode field, byte[] bytes, int from, int to) {
        addValue(field, bytes, from, to, FieldValue.Syntax.STRING);
    }

    private void addValue(FieldNode field, byte[] bytes, int start, int end, FieldValue.Syntax syntax) {
        int from = ByteScanner.trimStart(bytes, start, end);
        int to = ByteScanner.trimEnd(bytes, from, end);
        if (field.isKey && validateUtf8(field.name, bytes, from, to)) {
            sample.key = DecimalParser.canonicalize(bytes, from, to);
        }
        switch (field.role) {
            case FEATURE, CATEGORY ->
                typedParser.addValue(
                        field,
                        setValue(field, bytes, from, to, syntax),
                        field.isNextObservation ? sample.getTransition().next : sample);
            case STEP ->
                rejectIfError(requireNonNull(transitionReader)
                        .readField(field.name.text(), bytes, from, to, sample.getTransition()));
            case LABEL -> addLabel(field, setValue(field, bytes, from, to, syntax));
            case WEIGHT -> setWeight(bytes, from, to);
            case NONE -> {}
        }
    }

    /** A numeric label may have a unit, which its field's type keeps consistent. */
    private void addLabel(FieldNode field, FieldValue label) {
        boolean hasUnit = field.isNumericLabel && !ValueSyntax.isDecimal(label) && Quantity.parse(label) != null;
        double number = hasUnit && field.resolveType(label) instanceof FieldType.Numeric type
                ? typedParser.parseNumber(field, type, label)
                : Double.NaN;
        if (Math.abs(number) <= MAX_MAGNITUDE) {
            sample.label = number;
        } else {
            setLabel(label.bytes, label.from, label.to);
        }
    }

    @SuppressWarnings("ReferenceEquality") // Avoids the garbage collector's write barrier.
    private FieldValue setValue(FieldNode field, byte[] bytes, int from, int to, FieldValue.Syntax syntax) {
        if (currentValue.bytes != bytes) {
            currentValue.bytes = bytes;
        }
        if (currentValue.syntax != syntax) {
            currentValue.syntax = syntax;
        }
        currentValue.from = from;
        currentValue.to = to;
        currentValue.isListElement = field.isElement() || setDepth > 0;
        return currentValue;
    }

    /** Starts an array. Returns the argument for {@link #endList}. */
    public int beginList(FieldNode list, int depth) {
        beginNestedValue(list, depth);
        setDepth += list.isSet ? 1 : 0;
        return sample.numbers.size();
    }

    /** Ends an array. The numbers that the members of a set have under one name are added up, since they have no order. */
    public void endList(FieldNode list, int firstNumberIndex) {
        if (!list.isSet) {
            return;
        }
        setDepth--;
        FeatureList numbers = sample.numbers;
        if (numbers.size() > firstNumberIndex) {
            Map<String, Double> sums = new LinkedHashMap<>();
            for (int entry = firstNumberIndex; entry < numbers.size(); entry++) {
                sums.merge(numbers.getName(entry), numbers.getValues()[entry], Double::sum);
            }
            numbers.truncate(firstNumberIndex);
            sums.forEach(
                    (name, sum) -> numbers.add(HashedName.of(name), Math.clamp(sum, -MAX_MAGNITUDE, MAX_MAGNITUDE)));
            requireFormat2();
        }
    }

    /** Checks {@code depth}, and that the role of {@code field} permits an object or an array. */
    public void beginNestedValue(FieldNode field, int depth) {
        InputLimits.checkDepth(depth);
        if (setDepth > 0) {
            requireFormat2();
        } else if (!field.acceptsNestedValue()) {
            rejectNonNumericValue(field);
        }
        if (field.isKey
                || (field.role == FieldNode.Role.STEP && !field.name.text().equals(TransitionReader.ACTOR_FIELD))
                || field.role == FieldNode.Role.LABEL
                || field.role == FieldNode.Role.WEIGHT) {
            RejectionReason reason = switch (field.role) {
                case LABEL -> RejectionReason.BAD_LABEL;
                case WEIGHT -> RejectionReason.BAD_WEIGHT;
                default -> RejectionReason.BAD_VALUE;
            };
            reject(reason, "the field " + field.name.text() + " holds an object or an array, not one value");
        }
    }

    public void setLabel(byte[] bytes, int from, int to) {
        String error = labelParser.parseLabel(bytes, from, to, sample);
        if (error != null) {
            reject(RejectionReason.BAD_LABEL, "the label " + ByteScanner.quote(bytes, from, to) + " " + error);
        }
    }

    public void setWeight(byte[] bytes, int from, int to) {
        double weight = DecimalParser.parseOrNaN(bytes, from, to);
        if (weight >= 0 && weight <= MAX_MAGNITUDE) {
            sample.weight = weight;
        } else if (SpecialToken.of(bytes, from, to) != SpecialToken.MISSING) {
            reject(
                    RejectionReason.BAD_WEIGHT,
                    "the weight " + ByteScanner.quote(bytes, from, to) + " is not a number from 0 to 1e100");
        }
    }

    /**
     * Adds a numeric feature named {@code prefix} plus {@code bytes[from, to)}. Used by sparse formats, which have too
     * many names to cache.
     */
    public void addNamedNumber(HashedName prefix, byte[] bytes, int from, int to, double value) {
        if (Math.abs(value) > MAX_MAGNITUDE) {
            rejectOutOfRangeValue(prefix.text() + ByteScanner.decodeUtf8(bytes, from, to));
        } else {
            sample.numbers.add(prefix, bytes, from, to, value);
        }
    }

    /** Adds a categorical feature named {@code prefix} plus {@code bytes[from, to)}. */
    public void addNamedCategory(HashedName prefix, byte[] bytes, int from, int to) {
        sample.categories.add(prefix, bytes, from, to, 1);
    }

    /** Adds a categorical feature of {@code field}, named {@code prefix} plus {@code bytes[from, to)}. */
    public void addCategory(FieldNode field, HashedName prefix, byte[] bytes, int from, int to) {
        featureParser.addCategory(field, prefix, bytes, from, to, sample);
    }

    boolean validateUtf8(HashedName prefix, byte[] bytes, int from, int to) {
        boolean valid = ByteScanner.isUtf8(bytes, from, to);
        if (!valid) {
            reject(
                    RejectionReason.MALFORMED,
                    prefix.text() + ByteScanner.quote(bytes, from, to)
                            + " is not UTF-8 text; save or send it as UTF-8");
        }
        return valid;
    }

    void rejectNonNumericValue(FieldNode field) {
        reject(
                RejectionReason.BAD_VALUE,
                "the value of " + field.name.text()
                        + (field.acceptsScalar() ? " is not a number" : " is not a list of numbers"));
    }

    void rejectOutOfRangeValue(String name) {
        reject(RejectionReason.BAD_VALUE, "the value of " + name + " " + OUT_OF_RANGE);
    }

    private void rejectIfError(@Nullable String error) {
        if (error != null) {
            reject(RejectionReason.BAD_VALUE, error);
        }
    }

    /** Marks the current sample as rejected. Only the first cause is retained. */
    public void reject(RejectionReason reason, String cause) {
        if (rejection == null) {
            rejection = new Rejection(position, reason, cause, record);
        }
    }
}
