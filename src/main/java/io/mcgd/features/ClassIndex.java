package io.mcgd.features;

import io.mcgd.data.NumericCanonicalizer;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Maps the class labels of a multiclass job to indices, in order of first appearance. */
public final class ClassIndex implements Checkpointed {
    public static final int MAX_CLASSES = 1000;
    public static final int UNKNOWN = -1;

    private final List<String> labels = new ArrayList<>();
    private final List<String> labelsView = Collections.unmodifiableList(labels);
    private final Map<String, Integer> indexByCanonicalLabel = new HashMap<>();

    public ClassIndex(List<String> labels) {
        labels.forEach(this::add);
    }

    /** Adds {@code label} unless a class with the same canonical form exists. */
    public void add(String label) {
        if (indexByCanonicalLabel.putIfAbsent(NumericCanonicalizer.canonicalize(label), labels.size()) == null) {
            labels.add(label);
        }
    }

    /** Returns the index of {@code canonicalLabel}, or {@link #UNKNOWN}. */
    public int indexOf(String canonicalLabel) {
        return indexByCanonicalLabel.getOrDefault(canonicalLabel, UNKNOWN);
    }

    /** Returns an unmodifiable live view of the labels, as first spelled. */
    public List<String> getLabels() {
        return labelsView;
    }

    public int size() {
        return labels.size();
    }

    @Override
    public void serialize(StateSerializer serializer) {
        serializer.readOrWrite(labels).forEach(this::add);
    }
}
