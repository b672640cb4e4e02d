package io.mcgd.typing;

import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.data.Sample;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The expected results of the Vowpal Wabbit lines are those of Vowpal Wabbit 9.10. */
class SparseLineMeaningTest {
    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            1000|f a; NaN; 1; f^a
            1 1000|f a; 1; 1; f^a
            "77\t2 3 |f a"; 2; 3; f^a
            1 2 0 'tag |f :5 b :6 |g :7; 1; 2; f^#0:5.0 f^#1:6.0 g^#0:7.0 f^b
            """)
    void vwLineMeansWhatItDoesToVowpalWabbit(String line, double label, double weight, String features) {
        Sample sample = new InferenceHarness("format=vw").decodeSample(line);
        assertThat(List.of(sample.label, sample.weight)).containsExactly(label, weight);
        assertThat(InferenceHarness.describeFeatures(sample)).isEqualTo(features);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1:0:0.5 | a", "1:0.5 2:1 | a", "1,2 | a"})
    void vwLabelOfAnotherReductionIsRejected(String line) {
        assertThat(new InferenceHarness("format=vw task=multiclass").decode(line))
                .contains("rejected", "one number or class");
    }

    @Test
    void libsvmLineThatMayStartWithWeightIsRejectedInTraining() {
        InferenceHarness harness = new InferenceHarness("format=libsvm");
        assertThat(harness.decode("1:0.5 3:1")).contains("rejected", "label:weight");
        assertThat(harness.decode(" 1:0.5 3:1")).isEqualTo("1:0.5 3:1.0");
    }
}
