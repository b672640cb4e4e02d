package io.mcgd.cli;

import io.mcgd.data.Sample;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Detects input that is sorted by label: each class is one run of samples, or the numeric labels are monotonic. */
final class LabelOrderDetector {
    /** Shorter input, or shorter runs of a class, can be in order by chance. */
    private static final int MIN_SAMPLE_COUNT = 30;

    private static final int MIN_MEAN_RUN_LENGTH = 5;

    /** Bounded, because the trainer rejects labels beyond its maximum class count. */
    private final Set<String> seenClasses = new HashSet<>();

    private @Nullable String lastClass;
    private double lastLabel = Double.NaN;
    private boolean hasRisen;
    private boolean hasFallen;
    private boolean isUnsorted;
    private long sampleCount;
    private long changeCount;

    void observeLabel(Sample sample) {
        if (isUnsorted) {
            return;
        }
        String className = sample.className;
        boolean hasChanged;
        if (className != null) {
            hasChanged = !className.equals(lastClass);
            isUnsorted = hasChanged && !seenClasses.add(className);
            lastClass = className;
        } else {
            hasChanged = sample.label != lastLabel;
            hasRisen |= sample.label > lastLabel;
            hasFallen |= sample.label < lastLabel;
            isUnsorted = hasRisen && hasFallen;
            lastLabel = sample.label;
        }
        changeCount += hasChanged && sampleCount > 0 ? 1 : 0;
        sampleCount++;
    }

    boolean isSorted(boolean isClassification) {
        return !isUnsorted
                && changeCount > 0
                && sampleCount >= MIN_SAMPLE_COUNT
                && (!isClassification || sampleCount >= MIN_MEAN_RUN_LENGTH * (changeCount + 1));
    }
}
