package io.mcgd.features;

import io.mcgd.data.FeatureList;
import io.mcgd.data.HashedName;
import io.mcgd.data.Sample;
import java.util.StringJoiner;

/** Creates and formats samples that have one numeric feature, {@code x}. */
public final class SampleFixtures {
    private SampleFixtures() {}

    public static Sample createSample(String key, double x, double label) {
        Sample sample = new Sample(new FeatureList(), new FeatureList());
        sample.numbers.add(HashedName.of("x"), x);
        sample.close();
        sample.key = key;
        sample.label = label;
        return sample;
    }

    /** Returns the features and the label, as in {@code x=1.0 color=red -> 2.0}. */
    public static String formatSample(Sample sample) {
        StringJoiner text = new StringJoiner(" ", "", " -> " + sample.label);
        for (int entry = sample.numbersFrom; entry < sample.numbersTo; entry++) {
            text.add(sample.numbers.getName(entry) + "=" + sample.numbers.getValues()[entry]);
        }
        for (int entry = sample.categoriesFrom; entry < sample.categoriesTo; entry++) {
            text.add(sample.categories.getName(entry));
        }
        return text.toString();
    }
}
