package io.mcgd.features;

import io.mcgd.data.FeatureList;
import io.mcgd.data.HashedName;
import io.mcgd.data.NumericCanonicalizer;
import io.mcgd.data.Sample;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Appends a trajectory's recent labels to a sample's features. A lag that the sample already has as a field is skipped.
 */
public final class LagFeatureAppender {
    private final List<HashedName> names;
    private final @Nullable ClassIndex classes;
    private final Sample extended = new Sample(new FeatureList(), new FeatureList());

    /**
     * Creates the appender.
     *
     * @param fields the name of each lag, newest first
     * @param classes null unless the labels are classes
     */
    public LagFeatureAppender(List<String> fields, @Nullable ClassIndex classes) {
        this.names = fields.stream()
                .map(field -> HashedName.of(classes == null ? field : field + "="))
                .toList();
        this.classes = classes;
    }

    boolean hasLags() {
        return !names.isEmpty();
    }

    /** Returns a sample that is valid until the next call, with the features and the target of {@code sample}. */
    public Sample appendLagFeatures(Sample sample, LabelHistory history) {
        if (names.isEmpty()) {
            return sample;
        }
        extended.copyFeatures(sample);
        extended.copyTarget(sample);
        extended.position = sample.position;
        for (int lag = 1; lag <= names.size(); lag++) {
            double label = history.get(lag);
            HashedName name = names.get(lag - 1);
            if (Double.isNaN(label) || containsFeature(sample, name)) {
                continue;
            }
            if (classes == null) {
                extended.numbers.add(name, label);
            } else {
                extended.categories.add(
                        name.concat(NumericCanonicalizer.canonicalize(
                                classes.getLabels().get((int) label))),
                        1);
            }
        }
        extended.close();
        return extended;
    }

    private boolean containsFeature(Sample sample, HashedName name) {
        for (int entry = sample.numbersFrom; classes == null && entry < sample.numbersTo; entry++) {
            if (sample.numbers.getHashes()[entry] == name.hash()) {
                return true;
            }
        }
        for (int entry = sample.categoriesFrom; classes != null && entry < sample.categoriesTo; entry++) {
            if (sample.categories.getName(entry).startsWith(name.text())) {
                return true;
            }
        }
        return false;
    }
}
