package io.mcgd.format.csv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mcgd.base.InputException;
import io.mcgd.decode.InputFormats;
import io.mcgd.file.InputFileFixtures;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests CSV dialect detection and row splitting. */
class CsvFileTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "x,c,y\n1234.5,a,1\n-0.25,b,0\n",
                "x,c,y\n1234.5,a,1\n-0.25,b,0",
                "x,c,y\r\n1234.5,a,1\r\n-0.25,b,0\r\n",
                "x,c,y\r1234.5,a,1\r-0.25,b,0\r",
                "\ufeffx,c,y\n1234.5,a,1\n-0.25,b,0\n",
                "x;c;y\n1234,5;a;1\n-0,25;b;0\n",
                "x;c;y\n1.234,5;a;1\n-0,25;b;0\n",
                "x;c;y\n1\u202f234,5;a;1\n-0,25;b;0\n",
                "x;c;y\n1'234.5;a;1\n-0.25;b;0\n",
                "x,c,y\n\"1,234.5\",a,1\n-0.25,b,0\n",
                "x,c,y\n\"1234,5\",a,1\n\"-0,25\",b,0\n",
                "x\tc\ty\n1234.5\ta\t1\n-0.25\tb\t0\n",
                "x,c,y\n1234.5,a,1\n(0.25),b,0\n",
                "x;c;y\n1234,5;a;1\n0,25-;b;0\n",
                "x,c,y\n1234.5,a,1\n\u22120.25,b,0\n",
                "# x,c,y\n1234.5,a,1\n-0.25,b,0\n",
                "# made by a, b, c\nx,c,y\n1234.5,a,1\n-0.25,b,0\n",
                "x|c|y\n1234.5|a|1\n-0.25|b|0\n",
                "sep=:\nx:c:y\n1234.5:a:1\n-0.25:b:0\n",
                "x, c, y\n1234.5, a, 1\n-0.25, b, 0\n",
                "\"x\",\"c\",\"y\"\n\"1234.5\",\"a\",\"1\"\n\"-0.25\",\"b\",\"0\"\n",
                "\n\nx,c,y\n\n1234.5,a,1\n,,\n  \n-0.25,b,0\n\n",
                "Sales\n\nx,c,y\n1234.5,a,1\n-0.25,b,0\n",
                "Sales,,\n,,\nx,c,y\n1234.5,a,1\n-0.25,b,0\n",
                "Sales, by month\nx,c,y\n1234.5,a,1\n-0.25,b,0\n",
                "\"x\",\"c\",\"y\"\n\"1\",1234.5,\"a\",1\n\"2\",-0.25,\"b\",0\n",
                "\"\",\"x\",\"c\",\"y\"\n\"1\",1234.5,\"a\",1\n\"2\",-0.25,\"b\",0\n",
                ",x,c,y\n0,1234.5,a,1\n1,-0.25,b,0\n",
                "x,c,y\n1234.5,a,1,\n-0.25,b,0,\n",
                "x,c,y,,\n1234.5,a,1,,\n-0.25,b,0,,\n",
            })
    void allDialectsDecodeToSameSamples(String text) {
        assertThat(InputFileFixtures.readSamples(InputFormats.get("csv"), text))
                .containsExactly("1.0 <- x:1234.5 c=a", "0.0 <- x:-0.25 c=b");
    }

    @Test
    void quotedCellsMayContainDelimitersLineBreaksAndQuotes() {
        assertThat(InputFileFixtures.readSamples(
                        InputFormats.get("csv"), "\"c\nd\",y\n\"a,\n\"\"b\"\"\",1\n5\" nail,2\n"))
                .containsExactly("1.0 <- c\nd=a,\n\"b\"", "2.0 <- c\nd=5\" nail");
    }

    @Test
    void missingCellsProduceNoFeature() {
        assertThat(InputFileFixtures.readSamples(InputFormats.get("csv"), "a,b,y\nNA,,1\n#DIV/0!,2,\n"))
                .containsExactly("1.0 <-", "? <- b:2.0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\"a,1", "\"a\"b,1", "a", "a,1,2", "a,\""})
    void malformedRowDoesNotAffectOtherRows(String row) {
        List<String> samples =
                InputFileFixtures.readSamples(InputFormats.get("csv"), "c,y\nb,0\n" + row + "\nb,2\nb,3\n5\",4\n");

        assertThat(samples).hasSize(5).endsWith("2.0 <- c=b", "3.0 <- c=b", "4.0 <- c=5\"");
        assertThat(samples.get(1)).startsWith("MALFORMED");
    }

    @Test
    void infersDecimalSeparatorFromUnambiguousCells() {
        assertThat(InputFileFixtures.readSamples(InputFormats.get("csv"), "x;y\n1,234;0,5\n1.234;1\n"))
                .containsExactly("0.5 <- x:1.234", "1.0 <- x:1234.0");
        assertThat(InputFileFixtures.readSamples(InputFormats.get("csv"), "x;y\n1,234;0.5\n1.234;1\n"))
                .containsExactly("0.5 <- x:1234.0", "1.0 <- x:1.234");
    }

    @Test
    void duplicateLeadingCellsAreNotRowNames() {
        assertThat(InputFileFixtures.readSamples(InputFormats.get("csv"), "x,y\n1,2,5\n1,3,5\n"))
                .hasSize(2)
                .allMatch(line -> line.contains("more cells than the 2"));
    }

    @Test
    void readsSingleColumn() {
        assertThat(InputFileFixtures.readSamples(InputFormats.get("csv"), "y\n1,5\n2,5\n"))
                .containsExactly("1.5 <-", "2.5 <-");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "x;y/1,234;1/ | line 2: the comma in 1,234 may mark decimals or thousands",
                "1.5,2/3,4/   | line 1 holds numbers",
                "x,x,y/1,2,3/ | two columns named 'x'",
                "//           | no header"
            })
    void reportsAmbiguousLayout(String lines, String expectedMessage) {
        assertThatThrownBy(() -> InputFileFixtures.readSamples(InputFormats.get("csv"), lines.replace('/', '\n')))
                .isInstanceOf(InputException.class)
                .hasMessageContaining(expectedMessage);
    }
}
