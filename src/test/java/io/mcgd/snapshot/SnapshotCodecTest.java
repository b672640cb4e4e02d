package io.mcgd.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.alibaba.fastjson2.JSON;
import io.mcgd.base.InputException;
import io.mcgd.config.TrainingConfig;
import io.mcgd.features.FeatureSpace;
import io.mcgd.math.WeightStore;
import io.mcgd.scoring.SnapshotEncoder;
import io.mcgd.train.TrainerHarness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests snapshot round trips, encoded size and the rejection of invalid snapshots. */
class SnapshotCodecTest {
    private final Random random = new Random(2);
    private final TrainerHarness harness = new TrainerHarness("task=multiclass hidden=2")
            .train(TrainerHarness.createRecords(
                    40,
                    i -> TrainerHarness.createRecord(
                            "x",
                            random.nextDouble() * 1e-7,
                            "$ref",
                            "é\"\n" + i % 2,
                            "y",
                            i % 3 == 0 ? "@type" : "$ref")));
    private final byte[] bytes = harness.encodeSnapshot();

    @Test
    void roundTripIsBitExact() {
        Snapshot decoded = SnapshotCodec.decode(bytes);

        assertThat(SnapshotEncoder.encode(decoded)).isEqualTo(bytes);
        assertThat(decoded.model().layers().get(0).toArray())
                .isEqualTo(harness.buildServedModel().layers().get(0).toArray());
        assertThat(decoded.offsets()).isEqualTo(Map.of(0, 5L));
        assertThat(SnapshotCodec.decode((new String(bytes, UTF_8) + "\r\n").getBytes(UTF_8))
                        .model()
                        .classes())
                .containsExactly("@type", "$ref");
    }

    @Test
    void rejectsEveryTruncationAndCorruptedByte() {
        for (int offset = 0; offset < bytes.length; offset++) {
            byte[] truncated = Arrays.copyOf(bytes, offset);
            byte[] corrupted = bytes.clone();
            corrupted[offset] ^= 1;

            assertThatThrownBy(() -> SnapshotCodec.decode(truncated)).isInstanceOf(InputException.class);
            assertThatThrownBy(() -> SnapshotCodec.decode(corrupted)).hasMessageContaining("checksum");
        }
    }

    @Test
    void millionHashedWeightsRoundTripInUnderElevenBytesEach() {
        TrainingConfig settings = TrainingConfig.of(Map.of("label", "y", "max-features", "333334"));
        FeatureSpace space = new FeatureSpace(settings.getFeatureConfig());
        IntStream.range(0, 333_334).forEach(i -> space.getFeatureIndex().add("c=" + i));
        double[] weights =
                random.doubles(space.getFeatureIndex().getFeatureCount()).toArray();
        ServedModel model = new ServedModel(
                space, settings.getModel(), List.of(), List.of(WeightStore.of(weights, weights.length, 1)));

        byte[] encoded = SnapshotEncoder.encode(SnapshotFixtures.of(1, 1, settings, model));

        int nameByteCount = space.getFeatureIndex().getNames().stream()
                .mapToInt(name -> name.length() + 3)
                .sum();
        assertThat(weights.length).isGreaterThan(1_000_000);
        assertThat(encoded.length - nameByteCount).isLessThan(11 * weights.length);
        assertThat(Arrays.equals(
                        SnapshotCodec.decode(encoded).model().layers().get(0).toArray(), weights))
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "'\"format\":1', '\"format\":3', upgrade mcgd",
        "'\"hidden\":\"2\"', '\"hidden\":\"3\"', layers[0].weights has",
        "'\"layers\"', '\"other\"', missing or malformed"
    })
    void rejectsInvalidContentWithValidChecksum(String original, String replacement, String expectedMessage) {
        String text = new String(bytes, UTF_8);
        String body = text.substring(text.indexOf(',') + 1).replace(original, replacement);
        CRC32 checksum = new CRC32();
        checksum.update(body.getBytes(UTF_8));
        byte[] modifiedSnapshot =
                "{\"checksum\":\"%08x\",%s".formatted(checksum.getValue(), body).getBytes(UTF_8);

        assertThatThrownBy(() -> SnapshotCodec.decode(modifiedSnapshot)).hasMessageContaining(expectedMessage);
    }

    /** Release 0.1.0 compares the settings of merged models exactly, and chooses an algorithm by which are present. */
    @ParameterizedTest
    @ValueSource(strings = {"regression", "network", "mcgd", "value", "control"})
    void settingsAreThoseThatRelease010WroteAndDefaultsAreStoredBesideThem(String fixture) throws IOException {
        byte[] released = Files.readAllBytes(Path.of("src/test/resources/formats/1", fixture, "snapshot.json"));
        Snapshot snapshot = SnapshotCodec.decode(released);

        byte[] encoded = SnapshotEncoder.encode(snapshot);

        assertThat(JSON.parseObject(encoded).getJSONObject("settings"))
                .isEqualTo(JSON.parseObject(released).getJSONObject("settings"));
        assertThat(JSON.parseObject(encoded).getJSONObject("defaults")).containsEntry("architecture", "mlp");
        assertThat(SnapshotCodec.decode(encoded).config())
                .returns(snapshot.config().getSettings(), TrainingConfig::getSettings)
                .returns(snapshot.config().getDefaultedNames(), TrainingConfig::getDefaultedNames);
    }
}
