package io.mcgd.scoring;

import io.mcgd.config.Options;
import io.mcgd.config.TrainingConfig;
import io.mcgd.data.FieldSchema;
import io.mcgd.data.FieldType;
import io.mcgd.data.FieldTyper;
import io.mcgd.data.FieldValue;
import io.mcgd.decode.ValueSyntax;
import io.mcgd.features.FeatureSpace;
import io.mcgd.snapshot.Snapshot;
import org.jspecify.annotations.Nullable;

/**
 * The field types with which a snapshot scores. A field that its schema lacks is typed by each value, except that one whose
 * features are all numeric accepts only numbers. Thread-safe.
 */
final class SnapshotTyper implements FieldTyper {
    private final FieldSchema schema;
    private final TrainingConfig config;
    private final FeatureSpace space;

    SnapshotTyper(Snapshot snapshot) {
        schema = snapshot.schema();
        config = snapshot.config();
        space = snapshot.model().features();
    }

    @Override
    public Field getField(String name, @Nullable FieldType declaredType) {
        FieldType type = schema.findType(name);
        if (type == null && config.getLagFields().contains(name)) {
            type = config.find(Options.LABEL).map(schema::findType).orElse(null);
        }
        if (type != null || (declaredType != null && !space.getConfig().sparse())) {
            return new FixedField(type != null ? type : declaredType);
        }
        return isNumericFeature(name) || isNumericFeature(name + ".0") ? new NumericField(name) : FixedField.UNTYPED;
    }

    /** Defers the search of all feature names until a value is not a number. */
    private final class NumericField implements Field {
        private final String name;
        private @Nullable Boolean hasText;

        NumericField(String name) {
            this.name = name;
        }

        @Override
        public @Nullable FieldType resolveType(FieldValue value) {
            if (ValueSyntax.isDecimal(value)) {
                return null;
            }
            if (hasText == null) {
                hasText = mayHaveFeatureWithPrefix(name + "=") || mayHaveFeatureWithPrefix(name + ".month=");
            }
            return hasText ? null : FieldType.Numeric.PLAIN;
        }

        @Override
        public boolean isSettledAsNumeric() {
            return true;
        }
    }

    @Override
    public boolean acceptsScalar(String name) {
        return !isNumericFeature(name + ".0") || isNumericFeature(name) || mayHaveText(name);
    }

    private boolean mayHaveText(String name) {
        FieldType type = schema.findType(name);
        return type == null
                ? mayHaveFeatureWithPrefix(name + "=")
                : !(type instanceof FieldType.Numeric numeric) || numeric.hasText();
    }

    @Override
    public boolean acceptsNestedValue(String name) {
        return !isNumericFeature(name) || mayHaveText(name) || hasFeatureWithPrefix(name + ".");
    }

    @Override
    public boolean isModelField(String name) {
        return schema.findType(name) != null
                || isNumericFeature(name)
                || hasFeatureWithPrefix(name + "=")
                || hasFeatureWithPrefix(name + ".");
    }

    private boolean isNumericFeature(String name) {
        return space.isNumeric(space.getFeatureIndex().indexOf(name));
    }

    /** A hashed index may stand for any name. */
    private boolean mayHaveFeatureWithPrefix(String prefix) {
        return space.getFeatureIndex().hasOverflowed() || hasFeatureWithPrefix(prefix);
    }

    private boolean hasFeatureWithPrefix(String prefix) {
        return space.getFeatureIndex().getNames().stream().anyMatch(featureName -> featureName.startsWith(prefix));
    }
}
