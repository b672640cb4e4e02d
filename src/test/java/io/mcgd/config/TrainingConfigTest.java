package io.mcgd.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mcgd.state.StateSerializer;
import io.mcgd.state.StoredState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TrainingConfigTest {
    private static Map<String, String> parseOptions(String options) {
        return Stream.of(options.split(" "))
                .filter(option -> !option.isEmpty())
                .map(option -> option.split("=", 2))
                .collect(Collectors.toMap(parts -> parts[0], parts -> parts[1]));
    }

    private static TrainingConfig createConfig(String options) {
        return TrainingConfig.of(parseOptions(options));
    }

    private static TrainingConfig storeAndRestore(TrainingConfig config) {
        StoredState state = StateSerializer.save(serializer -> ConfigSection.write(serializer, config));
        List<TrainingConfig> restored = new ArrayList<>();
        StateSerializer.load(state, serializer -> restored.add(ConfigSection.read(serializer)));
        return restored.getFirst();
    }

    @ParameterizedTest
    @CsvSource({
        "label=y, architecture=mlp horizon=1000 loss=squared max-keys=16384 optimizer=auto task=regression",
        "label=y loss=huber, huber-delta=1.0",
        "label=y loss=quantile, quantile=0.5",
        "label=y noise=1, optimizer=mcgd step=0.1 decay=0.6 noise=1.0 noise-decay=1.0",
        "task=value, discount=0.99 lambda=0.8 replay=8 memory=32768 tabular-memory=1000000 label=reward",
        "task=value step=1, lambda=0.0 replay=0",
        "task=value hidden=4 replay=0, lambda=0.0",
        "task=control memory=50, lambda=0.0 actions=1000 tabular-memory=50"
    })
    void storesEveryDefault(String given, String expected) {
        assertThat(storeAndRestore(createConfig(given)).getSettings()).containsAllEntriesOf(parseOptions(expected));
    }

    @Test
    void storesNoOptionOfAnotherTaskOrOptimizer() {
        assertThat(createConfig("label=y").getSettings())
                .doesNotContainKeys("discount", "lambda", "actions", "step", "huber-delta", "noise-decay");
    }

    @Test
    void resumedJobKeepsStoredValueOfEveryOptionThatIsNotGiven() {
        TrainingConfig original = createConfig("label=y hidden=4,2 horizon=10 step=1");

        TrainingConfig resumed = storeAndRestore(original).resumeWith(parseOptions("step=1.00 task=REGRESSION"));

        assertThat(resumed.getSettings()).isEqualTo(original.getSettings());
        assertThat(resumed.getDefaultedNames()).isEqualTo(original.getDefaultedNames());
    }

    @Test
    void storedDefaultOutlivesChangeOfTheDefault() {
        Map<String, String> settings = new HashMap<>(createConfig("task=value").getSettings());
        settings.put("replay", "3");

        TrainingConfig resumed =
                TrainingConfig.restore(settings, List.of("replay", "lambda")).resumeWith(Map.of());

        assertThat(resumed.get(Options.REPLAY)).isEqualTo(3);
        assertThat(resumed.allowsTabular()).isTrue();
    }

    @Test
    void optionThatTheStoredJobLacksTakesItsDefault() {
        Map<String, String> settings = new HashMap<>(createConfig("label=y").getSettings());
        settings.remove("horizon");

        assertThat(TrainingConfig.restore(settings, List.of())
                        .resumeWith(Map.of())
                        .get(Options.HORIZON))
                .isEqualTo(1000);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "label=y no-intercept=true | no-intercept=false | --no-intercept was true and is now not set",
                "label=y | horizon=5 | --horizon was 1000 and is now 5",
                "label=y | hidden=4 | --hidden was not set and is now 4",
                "task=value | lambda=0.8 | --lambda was not set and is now 0.8"
            })
    void resumedJobRejectsChangedOption(String original, String given, String expected) {
        TrainingConfig stored = storeAndRestore(createConfig(original));

        assertThatThrownBy(() -> stored.resumeWith(parseOptions(given))).hasMessageContaining(expected);
    }

    @Test
    void optionOfLaterReleaseAllowsScoringButNotResuming() {
        Map<String, String> settings = new HashMap<>(createConfig("label=y").getSettings());
        settings.put("later-option", "1");

        TrainingConfig stored = TrainingConfig.restore(settings, List.of());

        assertThat(stored.getSettings()).containsEntry("later-option", "1");
        assertThatThrownBy(() -> stored.resumeWith(Map.of())).hasMessageContaining("no option --later-option");
    }

    @ParameterizedTest
    @CsvSource({
        "label=y loss=huber horizon=7, loss=absolute, label=y loss=absolute horizon=7",
        "task=value hidden=4, replay=0, task=value hidden=4 replay=0",
        "task=control, memory=100, task=control memory=100"
    })
    void warmStartComputesDependentDefaultsAgain(String original, String given, String equivalent) {
        TrainingConfig config = storeAndRestore(createConfig(original)).warmStartWith(parseOptions(given));

        assertThat(config.getSettings()).isEqualTo(createConfig(equivalent).getSettings());
        assertThat(config.allowsTabular()).isEqualTo(createConfig(equivalent).allowsTabular());
    }

    @Test
    void flagSetToFalseIsUnset() {
        TrainingConfig config = createConfig("label=y simplex=false");

        assertThat(config.resumeWith(parseOptions("no-intercept=false")).getSettings())
                .isEqualTo(createConfig("label=y").getSettings());
    }
}
