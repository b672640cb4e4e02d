package io.mcgd.data;

import io.mcgd.state.StateSerializer;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** One decoded sample. Its features are ranges of two lists that other samples may share. Instances are reused. */
public final class Sample {
    public static final long NO_EVENT_TIME = Long.MIN_VALUE;

    /** Numeric features, each finite and at most 1e100 in magnitude. A missing value has no entry. */
    public final FeatureList numbers;

    /** Categorical features, each with the value 1. */
    public final FeatureList categories;

    public int numbersFrom;
    public int numbersTo;
    public int categoriesFrom;
    public int categoriesTo;

    /** The regression target, or 0 or 1 for a binary task; NaN if absent. */
    public double label = Double.NaN;

    /** The label of a multiclass task, as returned by {@link NumericCanonicalizer#canonicalize}; null if absent. */
    public @Nullable String className;

    /** Finite and not negative. */
    public double weight = 1;

    /** Identifies the trajectory; empty if the input has only one. */
    public String key = "";

    /** The offset in a partition, or the line number in a file. */
    public long position;

    /** Milliseconds since the epoch: the timestamp of the Kafka record, or {@link #NO_EVENT_TIME}. */
    public long eventTime = NO_EVENT_TIME;

    /** The bytes of the source record, or null if they are no longer available. */
    public @Nullable ByteBuffer record;

    /** If not null, the sample must not be trained on, and all its other fields must be ignored. */
    public @Nullable Rejection rejection;

    /** In scoring, whether a field that the model uses is in the record without a value. */
    public boolean hasEmptyModelField;

    private @Nullable Transition transition;

    public Sample(FeatureList numbers, FeatureList categories) {
        this.numbers = numbers;
        this.categories = categories;
    }

    public boolean isLabelled() {
        return className != null || !Double.isNaN(label);
    }

    /** Returns the transition fields, which are meaningful only for tasks that learn from transitions. */
    public Transition getTransition() {
        if (transition == null) {
            transition = new Transition();
        }
        return transition;
    }

    public boolean hasFeatures() {
        return numbersTo > numbersFrom || categoriesTo > categoriesFrom;
    }

    public boolean isSingleCategory() {
        return numbersTo == numbersFrom && categoriesTo == categoriesFrom + 1;
    }

    /** Returns an order-independent hash of the features. */
    public long computeFingerprint() {
        return numbers.computeFingerprint(numbersFrom, numbersTo)
                + categories.computeFingerprint(categoriesFrom, categoriesTo);
    }

    /** Creates a rejection for an error that only the trainer can detect. */
    public Rejection createRejection(RejectionReason reason, String cause) {
        return new Rejection(position, reason, cause, record != null ? record : ByteBuffer.allocate(0));
    }

    /** Resets all fields. The entries added between this call and {@link #close} become the sample's features. */
    public void open(long newPosition, @Nullable ByteBuffer bytes) {
        position = newPosition;
        record = bytes;
        numbersFrom = numbersTo = numbers.size();
        categoriesFrom = categoriesTo = categories.size();
        eventTime = NO_EVENT_TIME;
        label = Double.NaN;
        className = null;
        weight = 1;
        key = "";
        rejection = null;
        hasEmptyModelField = false;
        if (transition != null) {
            transition.clear();
        }
    }

    /** Copies the features of {@code other}. This sample must not share its feature lists. */
    public void copyFeatures(Sample other) {
        numbers.truncate(0);
        categories.truncate(0);
        numbers.addAll(other.numbers, other.numbersFrom, other.numbersTo);
        categories.addAll(other.categories, other.categoriesFrom, other.categoriesTo);
        close();
    }

    /** Saves or loads the features. This sample must not share its feature lists. */
    public void serializeFeatures(StateSerializer serializer) {
        numbers.serialize(serializer);
        categories.serialize(serializer);
        close();
    }

    /** Copies the label of {@code other}, with its weight, key and time. */
    public void copyTarget(Sample other) {
        label = other.label;
        className = other.className;
        weight = other.weight;
        key = other.key;
        eventTime = other.eventTime;
    }

    public void close() {
        numbersTo = numbers.size();
        categoriesTo = categories.size();
    }
}
