package io.mcgd.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.train.TrainerHarness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the warnings for options that refer to a field or label absent from the input. */
class FieldReferenceValidatorTest {
    private static final List<String> EMAIL_RECORDS = TrainerHarness.createRecords(
            40,
            i -> TrainerHarness.createRecord(
                    "id", i % 2, "x", i, "late", i == 39 ? 1 : null, "y", i % 3 == 0 ? "spam" : "ham"));

    @TempDir
    private Path directory;

    private CommandResult runTrain(List<String> records, String options) throws IOException {
        Path file = Files.write(directory.resolve("in.jsonl"), records);
        return CommandResult.of(Stream.concat(
                        Stream.of("train", "--input", file.toString(), "--label", "y"), Stream.of(options.split(" ")))
                .toArray(String[]::new));
    }

    @Test
    void summaryWarnsAboutEachUnobservedField() throws IOException {
        String options = "--positive spam --key ID --ignore idd,late --cross x:cc --weight ww --categorical X";

        assertThat(runTrain(EMAIL_RECORDS, options).assertSuccess().lines().filter(line -> line.startsWith("Warning")))
                .hasSize(5)
                .contains(
                        "Warning: --categorical names 'X', which no record has had; the fields seen are x, id, y, late.")
                .noneMatch(line -> line.contains("'late'") || line.contains("'x'"));
    }

    @Test
    void unobservedPositiveClassFailsFileTraining() throws IOException {
        CommandResult result = runTrain(EMAIL_RECORDS, "--positive Spam");

        assertThat(result.status()).isEqualTo(2);
        assertThat(result.out()).isEmpty();
        assertThat(result.err()).contains("'Spam', which no label has matched; the labels seen include spam, ham.");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '!', textBlock = """
            ignore=a categorical=v.1 cross=t.hour:b ! {"a":{"z":1},"v":[1,2],"t":"2024-02-28T17:05:00","b":null} ! 0
            categorical=v.2 key=a                   ! {"a.z":1,"v":[1,2]}     ! 2
            positive=1                              ! {"y":1.0}               ! 0
            format=vw ignore=n,c key=k              ! 1 |n a | c=d k=u        ! 0
            format=vw ignore=m positive=2           ! 1 |n a                  ! 2
            format=libsvm ignore=2,3                ! 1 2:5 30:1              ! 1
            """)
    void fieldNameMatchingAgreesWithDecoders(String options, String record, int expectedWarningCount) {
        TrainerHarness harness = new TrainerHarness(options);
        FieldReferenceValidator validator = new FieldReferenceValidator(harness.config);

        harness.decodeRecords(List.of(record), validator.getFieldMapping());

        assertThat(validator.getWarnings()).hasSize(expectedWarningCount);
    }

    @ParameterizedTest
    @CsvSource({"1000, 1", "5, 10"})
    void warnsOnceAfterSampleOrTimeThreshold(long sampleCount, long seconds) {
        TrainerHarness harness = new TrainerHarness("ignore=idd");
        FieldReferenceValidator validator = new FieldReferenceValidator(harness.config);
        harness.decodeRecords(EMAIL_RECORDS, validator.getFieldMapping());
        List<String> warnings = new ArrayList<>();
        long startNanos = Duration.ofHours(1).toNanos();

        validator.warnOnce(0, 0, warnings::add);
        validator.warnOnce(1, startNanos, warnings::add);
        assertThat(warnings).isEmpty();
        validator.warnOnce(sampleCount, startNanos + Duration.ofSeconds(seconds).toNanos(), warnings::add);
        assertThat(warnings).singleElement().asString().startsWith("So far, --ignore names 'idd'");
        validator.warnOnce(5000, 2 * startNanos, warnings::add);
        assertThat(warnings).hasSize(1);
    }
}
