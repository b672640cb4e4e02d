package io.mcgd.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.mcgd.config.TrainingConfig;
import io.mcgd.decode.InputFormats;
import io.mcgd.runtime.JobStatus;
import io.mcgd.task.TrainingListener;
import io.mcgd.train.TrainerHarness;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests rows of totals, column names, separators between JSON records, and progress through a file. */
class FileLayoutTest {
    @TempDir
    private Path directory;

    private static List<String> readSamples(String format, String lines) {
        return InputFileFixtures.readSamples(
                InputFormats.get(format), lines.replace('~', '\n').replace('\'', '"'));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '^', textBlock = """
c,y~a,1~b,2~Total,3                | 2
c,y~a,1~b,2~'GRAND TOTAL:',3~,~    | 2
c,x,y~a,1,1~b,1,2~Total sales,,3   | 2
x,y~5,1~6,2~Total of 2 rows,3      | 2
c,d,y~a,a,1~b,b,2~,Sum,3           | 2
c,y~Total Wine,1~b,2~Total,3       | 2
c,y~Total,1~b,2~Total,3            | 3
c,y~a,1~Total,2~b,3                | 3
c,y~a,1~b,2~Total Wine,3           | 3
c,y~a,1~b,2~summer,3               | 3
```csv~c,y~a,1~b,2~```             | 2
""")
    void skipsOnlyLastRowOfTotals(String csv, int expectedCount) {
        assertThat(readSamples("csv", csv))
                .map(sample -> sample.substring(0, 3))
                .isEqualTo(List.of("1.0", "2.0", "3.0").subList(0, expectedCount));
    }

    @ParameterizedTest
    @ValueSource(ints = {4095, 4096})
    void captionAtChunkBoundaryIsSkippedOnlyIfLast(int rowCount) {
        String csv = "c,y~" + "a,1~".repeat(rowCount) + "Total,2~";

        assertThat(readSamples("csv", csv)).hasSize(rowCount);
        assertThat(readSamples("csv", csv + "b,3")).hasSize(rowCount + 2).endsWith("2.0 <- c=Total", "3.0 <- c=b");
    }

    @Test
    void headerNamesAreComposedAndStripped() {
        assertThat(readSamples("csv", "cafe\u0301\u00A0,\u200By~1,2")).containsExactly("2.0 <- caf\u00E9:1.0");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
X Y             | y        | X y
Y y             | y        | Y y
Ab aB           | ab       | Ab aB
Y               | y Y      | Y
OBS.0 OBS.1 OBSX | obs     | obs.0 obs.1 OBSX
\uFF59 caf\u00E9 | y CAFE\u0301 | y CAFE\u0301
""")
    void columnsTakeUnambiguousExpectedSpelling(String columns, String names, String expectedColumns) {
        assertThat(ColumnNameMatcher.matchColumns(List.of(columns.split(" ")), Set.of(names.split(" "))))
                .containsExactly(expectedColumns.split(" "));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[{'y':1},{'y':2},]",
                "{'y':1},~{'y':2},~",
                "{'y':1}{'y':2}",
                "// a {b}~[~  {'y':1}, // c {d}~  {'y':2},~]",
                "# a~{'y':1}~ // b~{'y':2}",
                "```json~[~{'y':1},~{'y':2}~]~```"
            })
    void ignoresSeparatorsAndCommentsBetweenJsonRecords(String json) {
        assertThat(readSamples("json", json)).containsExactly("1.0 <-", "2.0 <-");
    }

    @ParameterizedTest
    @ValueSource(strings = {"rows.csv", "rows.csv.gz"})
    void progressIsFractionTrained(String name) throws Exception {
        Path path = directory.resolve(name);
        Random random = new Random(1);
        try (OutputStream out = name.endsWith(".gz")
                ? new GZIPOutputStream(Files.newOutputStream(path))
                : Files.newOutputStream(path)) {
            out.write(("x,y\n"
                            + String.join(
                                    "\n",
                                    TrainerHarness.createRecords(
                                            25_000, _ -> random.nextInt(10) + "," + random.nextInt(10))))
                    .getBytes(UTF_8));
        }
        TrainingConfig config = TrainingConfig.of(Map.of("label", "y", "format", "csv"));
        JobStatus status = new JobStatus();
        List<Double> fractions = new ArrayList<>();

        try (InputFile input = InputFile.open(path.toString(), InputFormats.get("csv"))) {
            new FileTrainer(config, Optional.empty())
                    .train(
                            input,
                            config.getFieldMapping(),
                            status,
                            TrainingListener.NONE,
                            () -> false,
                            () -> fractions.add(status.getFractionDone()));
        }

        // The callback precedes the update, so it sees the fraction of the previous batch.
        assertThat(fractions.get(1)).isCloseTo(4096 / 25_000.0, within(0.01));
        assertThat(status.getFractionDone()).isEqualTo(1);
    }
}
