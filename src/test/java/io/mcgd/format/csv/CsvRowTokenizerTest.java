package io.mcgd.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.decode.DecimalSeparator;
import io.mcgd.decode.InputFormats;
import io.mcgd.decode.SampleFormatter;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import org.junit.jupiter.api.Test;

/** Tests that random CSV rows decode to the same samples as the equivalent JSON. */
class CsvRowTokenizerTest {
    private static final List<String> COLUMNS = List.of("a", "b", "y", "c", "id", "d", "e");

    /** Pairs of a CSV cell and the equivalent JSON value. */
    private static final String[][] CELLS = {
        {"1.5", "1.5"},
        {"-2", "-2"},
        {"3e2", "300"},
        {"+.5", "0.5"},
        {"1e101", "1e101"},
        {"\"7\"", "7"},
        {"", "null"},
        {"\"\"", "null"},
        {"4x", "\"4x\""},
        {"\"red\"", "\"red\""},
        {"\"p,q\"", "\"p,q\""},
        {"\"say \"\"hi\"\"\"", "\"say \\\"hi\\\"\""},
        {"5\" nail", "\"5\\\" nail\""},
    };

    @Test
    void mixedNumericAndQuotedCellsMatchJsonDecoding() {
        Random random = new Random(1);
        CsvDecoder decoder = new CsvDecoder(
                new CsvLayout(',', DecimalSeparator.POINT, 0, COLUMNS), SampleFormatter.parseFieldMapping("key=id"));
        for (int trial = 0; trial < 3000; trial++) {
            StringJoiner row = new StringJoiner(",");
            StringJoiner json = new StringJoiner(",", "{", "}");
            for (String column : COLUMNS) {
                String[] cell = CELLS[random.nextInt(random.nextBoolean() ? 3 : CELLS.length)];
                row.add(cell[0]);
                json.add("\"" + column + "\":" + cell[1]);
            }

            assertThat(SampleFormatter.decodeAndFormat(decoder, row.toString().getBytes(UTF_8)))
                    .as(row.toString())
                    .isEqualTo(SampleFormatter.decodeAndFormat(InputFormats.JSON, "key=id", json.toString()));
        }
    }
}
