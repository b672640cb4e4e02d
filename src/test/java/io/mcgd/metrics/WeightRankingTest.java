package io.mcgd.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.mcgd.snapshot.ServedModel;
import io.mcgd.train.TrainerHarness;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Tests the selection of the largest weights, and the norm by which features are ranked. */
class WeightRankingTest {
    @Test
    void returnsLargestIndicesInDescendingOrder() {
        double[] magnitudes = {9, 1, 5, 3, 7};

        assertThat(WeightRanking.findLargest(IntStream.range(1, 5), i -> magnitudes[i], 3))
                .containsExactly(4, 2, 3);
        assertThat(WeightRanking.findLargest(IntStream.range(0, 2), i -> magnitudes[i], 3))
                .containsExactly(0, 1);
    }

    @Test
    void featureNormOfNetworkIncludesSkipConnection() {
        ServedModel model = new TrainerHarness("hidden=1,2")
                .train(TrainerHarness.createRecords(
                        300, i -> TrainerHarness.createRecord("x", i % 10, "y", 2 * (i % 10))))
                .buildServedModel();
        int featureIndex = model.features().getFeatureIndex().indexOf("x");
        double hiddenWeight = model.layers().getFirst().get(featureIndex, 0);
        double skipWeight = model.layers().getLast().get(2 + featureIndex, 0);

        assertThat(skipWeight).isNotZero();
        assertThat(WeightRanking.computeFeatureNorm(model, featureIndex))
                .isCloseTo(Math.hypot(hiddenWeight, skipWeight), within(1e-12));
    }
}
