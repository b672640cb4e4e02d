package io.mcgd.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the permissions, links and atomicity of replaced files. */
class OutputFileTest {
    @TempDir
    private Path directory;

    private static String getMode(Path file) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
    }

    private List<Path> listFiles() throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.toList();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"rw-------", "r--r-----", "rw-rw-rw-"})
    void replacementThroughLinkKeepsModeAndLink(String mode) throws IOException {
        Path target = Files.writeString(directory.resolve("target"), "old");
        Files.setPosixFilePermissions(target, PosixFilePermissions.fromString(mode));
        Path link = Files.createSymbolicLink(directory.resolve("link"), target.getFileName());

        new OutputFile("--output", link.toString()).writeAtomically("new".getBytes(UTF_8));

        assertThat(target).hasContent("new");
        assertThat(getMode(target)).isEqualTo(mode);
        assertThat(link).isSymbolicLink();
    }

    @Test
    void danglingLinkCreatesItsTargetWithDefaultMode() throws IOException {
        Path link = Files.createSymbolicLink(directory.resolve("link"), Path.of("target"));

        new OutputFile("--output", link.toString()).writeAtomically("new".getBytes(UTF_8));

        assertThat(link).isSymbolicLink().hasContent("new");
        assertThat(getMode(link)).isEqualTo(getMode(Files.createFile(directory.resolve("other"))));
    }

    @Test
    void uncommittedContentIsUnreadableAndIsDeleted() throws IOException {
        Path target = Files.writeString(directory.resolve("target"), "old");

        try (JsonLinesWriter writer = JsonLinesWriter.openAtomic(new OutputFile("--output", target.toString()))) {
            writer.beginLine().endLine();
            writer.flush();
            assertThat(listFiles())
                    .filteredOn(file -> !file.equals(target))
                    .singleElement()
                    .satisfies(file -> assertThat(getMode(file)).isEqualTo("---------"));
        }

        assertThat(target).hasContent("old");
        assertThat(listFiles()).containsExactly(target);
    }
}
