package io.mcgd.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class DecimalParserTest {
    @Test
    void parseNextAgreesWithJdkToLastBit() {
        Random random = new Random(1);
        double[] values = new double[1];
        for (int i = 0; i < 100_000; i++) {
            String number = (random.nextBoolean() ? "-" : "") + generateDigits(random, random.nextInt(7)) + "."
                    + generateDigits(random, 1 + random.nextInt(10)) + (random.nextInt(9) == 0 ? "E-3" : "");
            byte[] bytes = (number
                            + List.of("", ",", ",12345678901234", "é-12345678901", ".5,2345678901")
                                    .get(random.nextInt(5)))
                    .getBytes(UTF_8);
            assertThat(DecimalParser.parseNext(bytes, 0, bytes.length, values, 0))
                    .as(number)
                    .isEqualTo(number.length());
            assertThat(Double.doubleToLongBits(values[0]))
                    .as(number)
                    .isEqualTo(Double.doubleToLongBits(Double.parseDouble(number)));
        }
    }

    private static String generateDigits(Random random, int count) {
        return random.ints(count, 0, 10).mapToObj(Integer::toString).collect(Collectors.joining());
    }
}
