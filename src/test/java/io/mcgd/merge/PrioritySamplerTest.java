package io.mcgd.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.mcgd.data.Sample;
import io.mcgd.task.TrainingListener;
import io.mcgd.train.TrainerHarness;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Tests the weights, size limits and sample order of priority sampling. */
public class PrioritySamplerTest {
    private static final int PARTITION_COUNT = 4;

    @Test
    void preservesTotalWeightAndRareClass() {
        Random random = new Random(1);
        List<String> records = TrainerHarness.createRecords(
                40_000,
                i -> TrainerHarness.createRecord("x", random.nextDouble(), "w", 1 + i % 3, "y", i % 1000 / 999));

        List<Sample> retainedSamples = decodeSamples(encodeSampledRecords("task=binary weight=w", records));

        assertThat(retainedSamples).hasSize(PrioritySampler.MAX_SAMPLES / PARTITION_COUNT);
        assertThat(sumWeights(retainedSamples, 0)).isCloseTo(80_000, withinPercentage(10));
        assertThat(sumWeights(retainedSamples, 1)).isCloseTo(80, withinPercentage(10));
    }

    @Test
    void pairsForecastFeaturesAndLagsWithLaterLabel() {
        List<String> records =
                TrainerHarness.createRecords(3, i -> TrainerHarness.createRecord("x", 10 + i, "y", 20 + i));

        List<Sample> retainedSamples = decodeSamples(encodeSampledRecords("lags=1 ahead=2", records));

        assertThat(retainedSamples).singleElement().satisfies(sample -> {
            assertThat(sample).extracting("label", "weight", "numbersTo").containsExactly(22.0, 1.0, 2);
            assertThat(sample.numbers.getName(1)).isEqualTo("y_lag1");
            assertThat(sample.numbers.getValues()).startsWith(10, 20);
        });
    }

    @Test
    void byteLimitBoundsWideSamples() {
        byte[] encoded = encodeSampledRecords(
                "", TrainerHarness.createRecords(300, i -> TrainerHarness.createRecord("x", new double[500], "y", i)));

        assertThat(encoded.length).isCloseTo(PrioritySampler.MAX_BYTES / PARTITION_COUNT, withinPercentage(5));
    }

    @Test
    void resamplingPreservesTotalWeight() {
        PrioritySampler merged = new PrioritySampler(1, 0.5);
        for (int i = 0; i < 8; i++) {
            int label = i % 2;
            merged.mergeEncoded(
                    label,
                    encodeSampledRecords(
                            "",
                            TrainerHarness.createRecords(
                                    label == 0 ? 1000 : 3000, _ -> TrainerHarness.createRecord("y", label))));
        }

        assertThat(merged.getInterleavedSamples()).hasSize(PrioritySampler.MAX_SAMPLES / 2);
        assertThat(sumWeights(merged.getInterleavedSamples(), 0)).isCloseTo(4000, withinPercentage(15));
        assertThat(sumWeights(merged.getInterleavedSamples(), 1)).isCloseTo(12_000, withinPercentage(15));
    }

    @Test
    void interleavesPartitionsEvenlyInOrder() {
        PrioritySampler merged = new PrioritySampler(1, 1);
        merged.mergeEncoded(
                0, encodeSampledRecords("", TrainerHarness.createRecords(2, i -> TrainerHarness.createRecord("y", i))));
        merged.mergeEncoded(
                0,
                encodeSampledRecords(
                        "", TrainerHarness.createRecords(2, i -> TrainerHarness.createRecord("y", 2 + i))));
        merged.mergeEncoded(
                1,
                encodeSampledRecords(
                        "", TrainerHarness.createRecords(2, i -> TrainerHarness.createRecord("y", 10 + i))));

        assertThat(merged.getInterleavedSamples()).map(it -> (int) it.label).containsExactly(0, 10, 1, 2, 11, 3);
    }

    public static byte[] encodeSampledRecords(String options, List<String> records) {
        TrainerHarness harness = new TrainerHarness(options);
        PrioritySampler sampler = PrioritySampler.of(0, PARTITION_COUNT);
        harness.trainer.train(harness.decodeRecords(records, harness.config.getFieldMapping()), new TrainingListener() {
            @Override
            public void onTrained(Sample sample, double surprisal) {
                sampler.offer(sample, surprisal);
            }
        });
        return sampler.drain();
    }

    private static List<Sample> decodeSamples(byte[] encoded) {
        PrioritySampler sampler = new PrioritySampler(1, 1);
        sampler.mergeEncoded(0, encoded);
        return sampler.getInterleavedSamples();
    }

    private static double sumWeights(List<Sample> samples, int label) {
        return samples.stream()
                .filter(it -> it.label == label)
                .mapToDouble(it -> it.weight)
                .sum();
    }
}
