package io.mcgd.learner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compiles and runs the example program in docs/library.md. */
class LibraryExampleTest {
    @Test
    void documentedExampleRecoversCoefficient(@TempDir Path directory) throws Exception {
        Matcher block = Pattern.compile("(?s)```java\n(.*?)```").matcher(Files.readString(Path.of("docs/library.md")));
        assertThat(block.find()).isTrue();
        Path source = Files.writeString(directory.resolve("Walk.java"), block.group(1));

        // Only the project's own classes: the example must need none of the optional libraries.
        Path classes = Path.of(LinearMcgd.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        Process java = new ProcessBuilder(
                        System.getProperty("java.home") + "/bin/java", "-cp", classes.toString(), source.toString())
                .start();
        String output = new String(java.getInputStream().readAllBytes(), UTF_8);

        assertThat(java.waitFor())
                .as(new String(java.getErrorStream().readAllBytes(), UTF_8))
                .isZero();
        assertThat(Double.parseDouble(output)).isCloseTo(2, within(0.05));
    }
}
