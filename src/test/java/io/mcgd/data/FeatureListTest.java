package io.mcgd.data;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Tests the repeated-name optimization of {@link FeatureList} against a reference list, with random operations. */
class FeatureListTest {
    private static final List<HashedName> REPEATED_NAMES =
            List.of(HashedName.of("a"), HashedName.of("b"), HashedName.of("c"));
    private static final long[] HASHES =
            REPEATED_NAMES.stream().mapToLong(HashedName::hash).toArray();

    @Test
    void repeatedNameCompressionMatchesReferenceList() {
        FeatureList vector = new FeatureList();
        REPEATED_NAMES.forEach(name -> vector.add(name, 0));
        Random random = new Random(1);
        FeatureList features = new FeatureList();
        for (int trial = 0; trial < 2000; trial++) {
            features.truncate(0);
            List<String> expectedNames = new ArrayList<>();
            for (int step = random.nextInt(20); step >= 0; step--) {
                int size = expectedNames.size();
                switch (random.nextInt(24)) {
                    case 0 -> {
                        features.add(REPEATED_NAMES.get(0), new byte[] {'x'}, 0, 1, size);
                        expectedNames.add("ax");
                    }
                    case 1 -> {
                        features.truncate(random.nextInt(size + 1));
                        expectedNames.subList(features.size(), size).clear();
                    }
                    case 2 -> {
                        features.add(REPEATED_NAMES.get(1), size);
                        expectedNames.add("b");
                    }
                    case 3, 4, 5, 6 -> features.expectRepeatedNames();
                    case 7, 8, 9, 10, 11, 12 -> {
                        int firstIndex = random.nextInt(4) == 0 ? 1 : 0;
                        features.addAll(vector, firstIndex, new double[] {size, size + 1, size + 2}, 3 - firstIndex);
                        expectedNames.addAll(List.of("a", "b", "c").subList(firstIndex, 3));
                    }
                    default -> {
                        REPEATED_NAMES.forEach(name -> features.add(name, features.size()));
                        expectedNames.addAll(List.of("a", "b", "c"));
                    }
                }
            }

            for (int from = 0; from + 3 <= expectedNames.size(); from += 3) {
                assertThat(features.hasHashes(from, from + 3, HASHES, 3))
                        .isEqualTo(expectedNames.subList(from, from + 3).equals(List.of("a", "b", "c")));
            }
            assertThat(IntStream.range(0, features.size()).mapToObj(features::getName))
                    .containsExactlyElementsOf(expectedNames);
            assertThat(IntStream.range(0, features.size())).allMatch(entry -> features.getValues()[entry] == entry);
        }
    }
}
