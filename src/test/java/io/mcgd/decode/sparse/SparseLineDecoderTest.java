package io.mcgd.decode.sparse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.data.Decoder;
import io.mcgd.data.RejectionReason;
import io.mcgd.decode.ByteMutator;
import io.mcgd.decode.InputFormats;
import io.mcgd.decode.SampleFormatter;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the Vowpal Wabbit and LIBSVM decoders. */
class SparseLineDecoderTest {
    @ParameterizedTest
    @CsvSource(delimiter = '!', quoteCharacter = '`', textBlock = """
            vw ! ! 1 | a:0.5 b c=d                  ! 1.0 <- a:0.5 b c=d
            vw ! ! -1 2 'tag |user age:30 m |ad 7   ! -1.0 <- user^age:30.0 user^m ad^7 weight 2.0
            vw ! ! 1 2 tag|n a                      ! 1.0 <- n^a weight 2.0
            vw ! ! 1 7|n a                          ! 1.0 <- n^a
            vw ! ! 1|n a                            ! 1.0 <- n^a
            vw ! ! | a                              ! ? <- a
            vw ! ! 1 |n:2 a:3 b                     ! 1.0 <- n^a:6.0 n^b:2.0
            vw ! ! 1 | a:nan b:red                  ! 1.0 <- b=red
            vw ! ! 1 | t:2024-02-28                 ! 1.0 <- t.weekday=3 t.month=2
            vw ! ignore=a categorical=b ! 1 | a:1,5 b:2nd ! 1.0 <- b=2nd
            vw ! ignore=n,c ! 1 |n a b:1 |m a | c=d ! 1.0 <- m^a
            vw ! categorical=n^z key=k ! 1 |n z:7.0 | k=u ! 1.0 <- n^z=7 key u
            vw ! cross=u:v ! 1 |u a b:2 |v c        ! 1.0 <- u^b:2.0 u^b*v^c:2.0 u^a v^c u^a*v^c
            vw ! task=binary ! -1 | a               ! 0.0 <- a
            libsvm ! ! +1 qid:4 1:0.5 20:-3 # note  ! 1.0 <- 1:0.5 20:-3.0
            libsvm ! ! 3:1                          ! ? <- 3:1.0
            libsvm ! ! 2                            ! 2.0 <-
            libsvm ! ignore=1 categorical=2 ! 0 1:5 2:6 10:7 ! 0.0 <- 10:7.0 2=6
            """)
    void decodesValidLine(String format, String options, String line, String expected) {
        assertThat(SampleFormatter.decodeAndFormat(InputFormats.get(format), requireNonNullElse(options, ""), line))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '!', textBlock = """
            vw     ! 1 a:1        ! MALFORMED
            vw     ! 1 | :1       ! MALFORMED
            vw     ! 1 |n:x a     ! MALFORMED
            vw     ! 1 1 0.5 | a  ! MALFORMED
            vw     ! 1 -2 | a     ! BAD_WEIGHT
            vw     ! x | a        ! BAD_LABEL
            vw     ! 1 | a:1e200  ! BAD_VALUE
            vw     ! 1 | a:1,5    ! BAD_VALUE
            vw     ! 1 | a:,5     ! BAD_VALUE
            vw     ! 1 |n:2 a:-3% ! BAD_VALUE
            vw     ! 1 | a:1.2.3  ! BAD_VALUE
            libsvm ! 1 2:1,5      ! MALFORMED
            libsvm ! 1 2:3 4      ! MALFORMED
            libsvm ! 1 2:         ! MALFORMED
            libsvm ! 1 2:x        ! MALFORMED
            libsvm ! 1 2:inf      ! BAD_VALUE
            """)
    void rejectsInvalidLine(String format, String line, RejectionReason reason) {
        assertThat(SampleFormatter.decodeAndFormat(InputFormats.get(format), "", line))
                .startsWith(reason.name());
    }

    @Test
    void unmatchedFieldOptionDoesNotAffectResult() {
        Random random = new Random(3);
        Decoder defaultDecoder = InputFormats.get("vw")
                .createDecoders(SampleFormatter.parseFieldMapping(""))
                .get();
        Decoder decoderWithOption = InputFormats.get("vw")
                .createDecoders(SampleFormatter.parseFieldMapping("ignore=other"))
                .get();
        for (int i = 0; i < 5000; i++) {
            byte[] line = ByteMutator.mutate("1 |n a:1.5 b c=d é |m:2 e f:-3e2 | g:h 7".getBytes(UTF_8), random);
            String expected = SampleFormatter.decodeAndFormat(defaultDecoder, line);
            assertThat(SampleFormatter.decodeAndFormat(decoderWithOption, line))
                    .as(new String(line, UTF_8))
                    .isEqualTo(expected);
        }
    }
}
