package io.mcgd.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mcgd.features.FeatureSpace;
import io.mcgd.math.WeightStore;
import io.mcgd.model.ParameterLayout;
import io.mcgd.scoring.SnapshotEncoder;
import io.mcgd.snapshot.ServedModel;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.snapshot.SnapshotFixtures;
import io.mcgd.train.TrainerHarness;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the default of --max-features and the snapshot size limit for topics. */
class SnapshotSizeEstimatorTest {
    @ParameterizedTest
    @CsvSource({
        "task=binary, 65536",
        "task=control, 65536",
        "task=multiclass, 16384",
        "task=multiclass hidden=64, 8192",
        "task=control actions=1000, 1024",
        "'hidden=64,64', 16384",
        "hidden=1024, 1024"
    })
    void defaultMaxFeaturesDecreasesWithLayerWidth(String options, int expectedMaxFeatures) {
        TrainingConfig settings = new TrainerHarness(options).config;
        assertThat(settings.getFeatureConfig().maxNames()).isEqualTo(expectedMaxFeatures);
        SnapshotSizeEstimator.requireWithinTopicLimit(settings);
    }

    @Test
    void fullMlpIsWithinSizeLimitByDefault() {
        TrainingConfig settings = new TrainerHarness("hidden=64,64").config;
        FeatureSpace space = new FeatureSpace(settings.getFeatureConfig());
        IntStream.range(0, 70_000).forEach(i -> space.getFeatureIndex().add("id=" + i));
        ParameterLayout layout = settings.getModel().getLayout();
        List<WeightStore> layers = IntStream.range(0, layout.getLayerCount())
                .mapToObj(it -> WeightStore.create(
                        layout.getRowCount(it, space.getFeatureIndex().getFeatureCount()),
                        layout.getColumnCount(it, 1)))
                .toList();
        Snapshot fullSnapshot =
                SnapshotFixtures.of(1, 1, settings, new ServedModel(space, settings.getModel(), List.of(), layers));
        assertThat(SnapshotEncoder.encode(fullSnapshot).length)
                .isBetween(SnapshotSizeEstimator.MAX_SNAPSHOT_BYTES / 4, SnapshotSizeEstimator.MAX_SNAPSHOT_BYTES);
    }

    @Test
    void explicitClassesReduceEstimatedSize() {
        assertThatThrownBy(() -> SnapshotSizeEstimator.requireWithinTopicLimit(
                        new TrainerHarness("task=multiclass max-features=65536").config))
                .hasMessageContaining("give --classes");
        SnapshotSizeEstimator.requireWithinTopicLimit(new TrainerHarness("classes=a,b,c max-features=65536").config);
    }
}
