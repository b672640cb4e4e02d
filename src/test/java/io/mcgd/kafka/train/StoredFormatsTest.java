package io.mcgd.kafka.train;

import static io.mcgd.kafka.train.FixtureAssertions.assertContinuationMatches;
import static io.mcgd.kafka.train.FixtureAssertions.assertNumberMatches;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Reads what each released format stored. {@code mvn -Dquick test -Dtest=StoredFormatsTest -Dfixtures=N} writes the
 * missing fixtures of format N, before its release.
 */
class StoredFormatsTest {
    private static final Path FIXTURE_ROOT = Path.of("src/test/resources/formats");

    @BeforeAll
    static void writeFixturesIfRequested() throws IOException {
        String format = System.getProperty("fixtures");
        if (format != null) {
            for (FixtureCase fixtureCase : FixtureCase.ALL) {
                FixtureFiles.writeFixture(
                        fixtureCase, FIXTURE_ROOT.resolve(format).resolve(fixtureCase.name()));
            }
        }
    }

    @Test
    void casesMatchFixtureDirectories() throws IOException {
        assertThat(listFixtureDirectories())
                .map(directory -> directory.getFileName().toString())
                .hasSameElementsAs(
                        FixtureCase.ALL.stream().map(FixtureCase::name).toList());
    }

    @TestFactory
    Stream<DynamicTest> snapshotGivesStoredPrediction() throws IOException {
        return createTests((fixtureCase, files) -> assertNumberMatches(
                fixtureCase.name(),
                FixtureJob.predictFromSnapshot(fixtureCase, files),
                Double.parseDouble(new String(files.get(FixtureJob.PREDICTION_FILE), UTF_8))));
    }

    @TestFactory
    Stream<DynamicTest> checkpointRestoresStoredModel() throws IOException {
        return createTests((fixtureCase, files) -> FixtureJob.restoreFrom(fixtureCase, files)
                .encodeModels()
                .forEach((name, snapshot) ->
                        FixtureAssertions.assertPredictionsMatch(name, fixtureCase, snapshot, files.get(name))));
    }

    /** The algorithms may improve, so the continuation must have the stored counts, and a loss that is no worse. */
    @TestFactory
    Stream<DynamicTest> restoredJobGivesStoredContinuation() throws IOException {
        return createTests((fixtureCase, files) -> FixtureJob.restoreFrom(fixtureCase, files)
                .continueTraining()
                .forEach((name, content) -> assertContinuationMatches(name, content, files.get(name))));
    }

    @Test
    void writerKeepsExistingFiles(@TempDir Path directory) throws IOException {
        Path existingFile = Files.writeString(directory.resolve(FixtureJob.PREDICTION_FILE), "existing");

        FixtureFiles.writeFixture(FixtureCase.ALL.getFirst(), directory);

        assertThat(existingFile).hasContent("existing");
        assertThat(directory.resolve("continued.json")).exists();
    }

    /** Creates one test per fixture directory. A failure's message names the directory. */
    private static Stream<DynamicTest> createTests(BiConsumer<FixtureCase, Map<String, byte[]>> assertion)
            throws IOException {
        List<Path> directories = listFixtureDirectories();
        return FixtureCase.ALL.stream()
                .flatMap(fixtureCase -> directories.stream()
                        .filter(directory -> directory.endsWith(fixtureCase.name()))
                        .map(directory -> dynamicTest(directory.toString(), () -> {
                            try {
                                assertion.accept(fixtureCase, FixtureFiles.readFiles(directory));
                            } catch (AssertionError | RuntimeException e) {
                                throw new AssertionError(directory + ": " + e.getMessage(), e);
                            }
                        })));
    }

    private static List<Path> listFixtureDirectories() throws IOException {
        try (Stream<Path> paths = Files.walk(FIXTURE_ROOT)) {
            return paths.filter(path -> path.endsWith("snapshot.json"))
                    .map(Path::getParent)
                    .sorted()
                    .toList();
        }
    }
}
