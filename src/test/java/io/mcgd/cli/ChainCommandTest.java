package io.mcgd.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the input formats, output and error messages of the {@code chain} command. */
class ChainCommandTest {
    @TempDir
    Path directory;

    /** Runs {@code chain} on a file that contains {@code text}, with each ~ replaced by a newline. */
    private CommandResult runChain(String text, String options) throws IOException {
        Path file = Files.writeString(directory.resolve("input.csv"), text.replace('~', '\n'));
        return CommandResult.of(Stream.concat(
                        Stream.of("chain", file.toString()),
                        Stream.of(options.split(" ")).filter(it -> !it.isEmpty()))
                .toArray(String[]::new));
    }

    private JSONObject runChainAsJson(String text, String options) throws IOException {
        return JSON.parseObject(runChain(text, options + " --json").assertSuccess());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            0.5,0.5,0~0.25,0.5,0.25~0,0.5,0.5                                 | `` | 0
            \uFEFFMy chain;;~;;~0,5;0,5;0~0,25;0,5;0,25~0;0,5;0,5~Source: me  | `` | 0
            1/2  1/2 0~# a comment~ 1/4 1/2 1/4~0 50% 5e-1                    | `` | 0
            [[0.5, 0.5, 0], [0.25, 0.5, 0.25],~[0, 0.5, 0.5]]                 | `` | 0
            [[0.5 0.5 0. ]~ [0.25 0.5 0.25]~ [0. 0.5 0.5]]                    | `` | 0
            ,0,1,2~0,.5,.5,0~1,.25,.5,.25~2,0,.5,.5                           | `` | 0
            0,1,2~.5,.5,0~.25,.5,.25~0,.5,.5                                  | `` | 0
            a,b,c,~.5,.5,0,~.25,.5,.25,~0,.5,.5,                              | `` | a
            a,.5,.5,0~b,.25,.5,.25~c,0,.5,.5                                  | `` | a
            "a a" "b" "c"~"a a" .5 .5 0~"b" .25 .5 .25~"c" 0 .5 .5            | `` | a a
            from,c,b,a~a,,.5,.5~b,.25,.5,.25~c,.5,.5,                         | `` | a
            from,C,B,A~a,,.5,.5~b,.25,.5,.25~c,.5,.5,                         | `` | a
            ,X3,X2,X1~1,0,.5,.5~2,.25,.5,.25~3,.5,.5,0                        | `` | 1
            ,0,1,2~a,.5,.5,0~b,.25,.5,.25~c,0,.5,.5                           | `` | a
            Chain, weekly~0,5;0,5;0,0~0,25;0,5;0,25~0,0;0,5;0,5               | `` | 0
            `0,5|0,5|0,0~0,25|0,5|0,25~0,0|0,5|0,5`                           | `` | 0
            `\t.5 .5 0~\t.25 .5 .25~\t0 .5 .5`                                | `` | 0
            2,2,0~1,2,1~0,7,7                                                 | --normalize | 0
            .5,.25,0~.5,.5,.5~0,.25,.5                                        | --transpose | 0
            state~a~a~b~b~b~c~c~b~a~last                                      | --states | a
            #1~#1~#2~#2~#2~#3~#3~#2~#1                                        | --states | #1
            a a b b b c c b a                                                 | --states | a
            2~2.0~9~9~9~10~NA~2~NA~10~10~9~2                                  | --states | 2
            Log~id;S~1;a~2;c~1;a~2;c~1;b~2;b~1;b~2;b~1;c~2;a                  | --field s --key id | a
            """)
    void parsesSameChainFromEveryInputFormat(String text, String options, String expectedFirstState)
            throws IOException {
        JSONObject report = runChainAsJson(text, options);
        assertThat(report.getObject("stationary", double[].class))
                .containsExactly(new double[] {0.25, 0.5, 0.25}, within(1e-12));
        assertThat(report.getDouble("lambda2")).isCloseTo(0.5, within(1e-12));
        assertThat(report).containsEntry("reversible", true).containsEntry("mixing_time", 6);
        assertThat(report.getJSONArray("states").get(0)).isEqualTo(expectedFirstState);
    }

    @Test
    void estimatesChainFromNestedJsonField() throws IOException {
        String records = Stream.of(1, 1, 2, 1, 3)
                .map("{\"at\":{\"node\":%d}}"::formatted)
                .collect(Collectors.joining("~"));
        JSONObject estimate = runChainAsJson(records, "--field at.node").getJSONObject("estimate");
        assertThat(estimate).containsEntry("transitions", 3).containsEntry("left_out", List.of("3"));
        assertThat(estimate.getObject("matrix", double[][].class)).isDeepEqualTo(new double[][] {{0.5, 0.5}, {1, 0}});
    }

    @Test
    void undefinedValuesAreNull() throws IOException {
        assertThat(runChainAsJson(".75,.25,0~.25,.5,.25~.25,0,.75", ""))
                .containsEntry("c_p", null)
                .containsEntry("k_p", null);
        assertThat(runChainAsJson("1", ""))
                .containsEntry("autocorrelation_time", null)
                .containsEntry("mixing_time", 0);
    }

    @Test
    void documentedOutputMatchesActualOutput() throws IOException {
        String matrix = ",sun,cloud,rain~sun,0.5,0.5,0~cloud,0.25,0.5,0.25~rain,0,0.5,0.5";
        assertThat(Files.readString(Path.of("docs/chains.md")))
                .contains(matrix.replace('~', '\n'), runChain(matrix, "").assertSuccess());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            0,1,0~0,0,1~1,0,0       | ``            | periodic with period 3
            1,0~.5,.5               | ``            | reducible: state 1 cannot be reached from state 0
            .5,.5~0,1               | ``            | reducible: state 0 cannot be reached from state 1
            .5,.4~.5,.5             | ``            | not stochastic: the row of state 0 sums to 0.9
            .9,.5~.1,.5             | ``            | add --transpose
            1.5,-.5~.5,.5           | ``            | from state 0 to state 1 is negative
            .5,.5~.5,1/0            | ``            | not finite
            .5,.5~.5,NaN            | ``            | line 2: 'NaN' is not a number
            a,1,0~b,0,1~sum,1,1     | ``            | it has 3 rows, and line 1 has 2 entries
            NaN,.8,.1~.1,.1,.8~.8,.1,.1 | ``        | line 1: 'NaN' is not a number
            .5,.5,0~.5,.5,0         | ``            | not square
            ,b,aa~a,.9,.1~b,.2,.8   | ``            | the row 'a' has no column of that name
            1~2~1~1~2               | ``            | add --states
            ``                      | ``            | holds no matrix
            0,0~1,1                 | --normalize   | state 0 has no transition
            1,200;7~1;1             | --normalize   | decimals or thousands
            .5,.5~.5,.5             | --epsilon 0   | --epsilon must be
            .5,.5~.5,.5             | --steps 0     | --steps must be
            a~b~c                   | --states      | no state occurs twice
            t,s~1,a                 | --states      | name the state's with --field
            t,s~1,a                 | --field x     | no column 'x'
            {"s":1}~{"s":           | --field s     | line 2, is not a JSON object
            {"s":1}                 | --field x     | no field 'x'
            """)
    void invalidInputErrorStatesCause(String text, String options, String expectedMessage) throws IOException {
        assertThat(runChain(text, options).assertInputError()).contains(expectedMessage);
    }
}
