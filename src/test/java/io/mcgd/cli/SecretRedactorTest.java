package io.mcgd.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests that usage errors do not print secrets from the command line. */
class SecretRedactorTest {
    @ParameterizedTest
    @CsvSource({
        "train --kafka-propery ssl.key.password=hunter2, did you mean --kafka-property?",
        "train --kafka-propery=ssl.key.password=hunter2, Unknown option: '--kafka-propery'",
        "train -X sasl.jaas.config=M required username=u password=hunter2;, needs quotes",
        "train -X ssl.key.password hunter2, not shown",
        "train -X ssl.key.password=my -qhunter2, not shown",
        "train -Dssl.key.password=hunter2, not shown",
        "train ssl.key.pasword=hunter2, not shown",
        "train --schema-regstry http://u:hunter2@127.0.0.1, '--schema-regstry'",
        "train --port -Xssl.key.password=hunter2, --port",
        "train --port ssl.key.password=hunter2, ssl.key.password=[hidden]",
        "train --label y --input ssl.key.password=hunter2, ssl.key.password=[hidden]",
        "train records.csv, Unexpected argument: 'records.csv'",
        "trian, did you mean train?"
    })
    void usageErrorRedactsSecret(String arguments, String expectedMessage) {
        assertThat(CommandResult.of(arguments.split(" ")).assertInputError())
                .contains(expectedMessage)
                .doesNotContain("hunter2");
    }
}
