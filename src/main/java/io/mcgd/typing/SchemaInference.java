package io.mcgd.typing;

import io.mcgd.data.DateOrder;
import io.mcgd.data.FieldSchema;
import io.mcgd.data.FieldType;
import io.mcgd.data.FieldTyper;
import io.mcgd.data.FieldValue;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Infers a job's schema from its values, in order. One thread changes it, and others read a speculative view.
 * Each field changes a bounded number of times, so that decoding soon becomes parallel.
 */
public final class SchemaInference implements Checkpointed {
    /** Later fields are typed by each value, so that unbounded names cannot exhaust the heap. As many again may have a declared type. */
    static final int MAX_FIELDS = 4096;

    private final DateOrder dateOrder;
    private final boolean isEnabled;
    private final Map<String, Entry> entriesByName = new ConcurrentHashMap<>();
    private final List<Entry> entries = new ArrayList<>();
    private volatile FieldTyper sequentialView = new View(false);
    private volatile FieldTyper speculativeView = new View(true);
    private final AtomicLong version = new AtomicLong();
    private volatile boolean hasFormat2Structure;
    private FieldSchema schema = FieldSchema.EMPTY;
    private long schemaVersion;

    private static final class Entry {
        final FieldState.Context context;
        /** Another thread may read a stale state. The version then differs, and its result is discarded. */
        FieldState state;

        Entry(FieldState.Context context, FieldState state) {
            this.context = context;
            this.state = state;
        }
    }

    /** @param isEnabled false to type every field by each value */
    public SchemaInference(DateOrder dateOrder, boolean isEnabled) {
        this.dateOrder = dateOrder;
        this.isEnabled = isEnabled;
    }

    /** Returns the typer with which the training thread decodes. It is replaced when {@link #adopt} changes a type. */
    public FieldTyper getTyper() {
        return sequentialView;
    }

    /** Takes the types of {@code other}, which is that of a warm start or of the merged model, where they have more evidence. */
    public void adopt(FieldSchema other) {
        long initialVersion = version.get();
        other.fields().forEach((name, field) -> {
            Entry entry = entriesByName.get(name);
            if (entry == null && entries.size() < MAX_FIELDS) {
                FieldType type = field.type() instanceof FieldType.Time time && dateOrder != DateOrder.UNKNOWN
                        ? new FieldType.Time(dateOrder, time.numberFormat())
                        : field.type();
                addEntry(name, false, FieldState.ofAdopted(type));
            } else if (entry != null) {
                FieldType merged = SchemaMerger.mergeTypes(field.type(), entry.state.type());
                if (!merged.equals(entry.state.type())) {
                    entry.state = entry.state.withMergedType(merged);
                    version.incrementAndGet();
                }
            }
        });
        if (other.requiresFormat2()) {
            sequentialView.requireFormat2();
        }
        if (version.get() != initialVersion) {
            // A new view makes the decoders discard what they have cached.
            sequentialView = new View(false);
            speculativeView = new View(true);
            version.incrementAndGet();
        }
    }

    private Entry addEntry(String name, boolean isDeclared, FieldState state) {
        Entry entry = new Entry(new FieldState.Context(name, NameHints.of(name), isDeclared, dateOrder), state);
        entriesByName.put(name, entry);
        entries.add(entry);
        version.incrementAndGet();
        return entry;
    }

    /** Returns the current types of the fields that have had enough values to be published. */
    public FieldSchema getSchema() {
        if (schemaVersion != version.get()) {
            schema = buildSchema();
            schemaVersion = version.get();
        }
        return schema;
    }

    private FieldSchema buildSchema() {
        Map<String, FieldSchema.Field> fields = new LinkedHashMap<>();
        boolean requiresFormat2 = hasFormat2Structure;
        // A model of one or two samples already has numeric features, which scoring must parse alike.
        boolean isTiny =
                entries.stream().allMatch(entry -> entry.state.sampleCount() < FieldState.MIN_SAMPLE_COUNT_TO_PUBLISH);
        for (Entry entry : entries) {
            if (entry.state.sampleCount() == FieldState.MIN_SAMPLE_COUNT_TO_PUBLISH
                    || (isTiny
                            && entry.state.type() instanceof FieldType.Numeric numeric
                            && !numeric.unit().isEmpty())) {
                fields.put(entry.context.name(), entry.state.toField(entry.context.name()));
                requiresFormat2 |= entry.state.requiresFormat2();
            }
        }
        return new FieldSchema(fields, requiresFormat2);
    }

    @Override
    public void serialize(StateSerializer serializer) {
        if (serializer.readOrWrite(hasFormat2Structure)) {
            sequentialView.requireFormat2();
        }
        List<String> names = serializer.readOrWrite(
                entries.stream().map(entry -> entry.context.name()).toList());
        for (String name : names) {
            Entry entry = serializer.isLoading() ? null : entriesByName.get(name);
            boolean isDeclared = serializer.readOrWrite(entry != null && entry.context.isDeclared());
            FieldState state = (entry == null ? FieldState.UNDECIDED : entry.state).serialize(serializer);
            if (entry == null) {
                addEntry(name, isDeclared, state);
            }
        }
    }

    private final class View implements FieldTyper {
        private final boolean isSpeculative;

        View(boolean isSpeculative) {
            this.isSpeculative = isSpeculative;
        }

        @Override
        public Field getField(String name, @Nullable FieldType declaredType) {
            Entry entry = entriesByName.get(name);
            if (entry == null) {
                if (!isEnabled
                        || (declaredType == null && entriesByName.size() >= MAX_FIELDS)
                        || entriesByName.size() >= 2 * MAX_FIELDS) {
                    return FixedField.UNTYPED;
                }
                beginChange();
                entry = addEntry(
                        name,
                        declaredType != null,
                        declaredType == null ? FieldState.UNDECIDED : FieldState.ofSettled(declaredType, 0));
            } else if (declaredType != null
                    && declaredType.getClass() != entry.state.type().getClass()) {
                // The option overrules the type that a warm start has supplied.
                setState(entry, FieldState.ofSettled(declaredType, 0));
            }
            return new EntryField(this, entry);
        }

        @SuppressWarnings("ReferenceEquality") // An unchanged state keeps its identity.
        void setState(Entry entry, FieldState state) {
            if (state != entry.state) {
                beginChange();
                entry.state = state;
                version.incrementAndGet();
            }
        }

        private void beginChange() {
            if (isSpeculative) {
                throw new SpeculationFailedException();
            }
        }

        @Override
        public boolean isTraining() {
            return true;
        }

        @Override
        public void requireFormat2() {
            if (!hasFormat2Structure) {
                beginChange();
                hasFormat2Structure = true;
                version.incrementAndGet();
            }
        }

        @Override
        public FieldTyper getSpeculativeView() {
            return speculativeView;
        }

        @Override
        public long getVersion() {
            return version.get();
        }
    }

    private record EntryField(View view, Entry entry) implements FieldTyper.Field {
        @Override
        public FieldType resolveType(FieldValue value) {
            FieldState state = entry.state.add(value, entry.context);
            view.setState(entry, state);
            return state.type();
        }

        @Override
        public boolean isSettledAsNumeric() {
            FieldState state = entry.state;
            return state.evidence() == null
                    && state.type() instanceof FieldType.Numeric
                    && state.sampleCount() == FieldState.MIN_SAMPLE_COUNT_TO_PUBLISH;
        }

        @Override
        public void requireFormat2() {
            view.setState(entry, entry.state.withFormat2());
        }
    }
}
