package io.mcgd.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the parsing of duration option values. */
class DurationConverterTest {
    @ParameterizedTest
    @CsvSource({"100ms,PT0.1S", "30s,PT30S", "1.5 s,PT1.5S", "5m,PT5M", "2h,PT2H", "1d,PT24H", "0s,PT0S"})
    void parsesEachUnit(String text, Duration expected) {
        assertThat(new DurationConverter().convert(text)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"30", "-1s", "s", "5M", "1m30s", "99999999999d"})
    void rejectsInvalidDuration(String text) {
        assertThatThrownBy(() -> new DurationConverter().convert(text)).hasMessageContainingAll(text, "duration");
    }
}
