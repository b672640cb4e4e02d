package io.mcgd.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.mcgd.client.Model;
import io.mcgd.config.TrainingConfig;
import io.mcgd.file.FileTrainer;
import io.mcgd.file.InputFile;
import io.mcgd.file.InputFileFixtures;
import io.mcgd.runtime.JobStatus;
import io.mcgd.scoring.SnapshotEncoder;
import io.mcgd.task.TrainingListener;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Enumeration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the registry of input formats, also without the providers and the optional libraries on the class path. */
class InputFormatsTest {
    /** Runs in an isolated class loader. Returns the model file's prediction for x = 3. */
    public static final class ModelScorer implements Function<Path, Double> {
        @Override
        public Double apply(Path modelFile) {
            return Model.read(modelFile).predict(Map.of("x", 3)).value();
        }
    }

    /** Loads the class path again, without the optional libraries and, if requested, without the format providers. */
    private static final class RestrictedClassLoader extends URLClassLoader {
        private static final Pattern OPTIONAL_LIBRARY =
                Pattern.compile("org\\.apache\\.(avro|commons)\\.|de\\.siegmar\\.");

        private final boolean hasProviders;

        RestrictedClassLoader(boolean hasProviders) throws IOException {
            super(new URL[0], getPlatformClassLoader());
            this.hasProviders = hasProviders;
            for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
                addURL(Path.of(entry).toUri().toURL());
            }
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (OPTIONAL_LIBRARY.matcher(name).lookingAt() || (!hasProviders && name.startsWith("io.mcgd.format."))) {
                throw new ClassNotFoundException(name);
            }
            return super.findClass(name);
        }

        @Override
        public Enumeration<URL> findResources(String name) throws IOException {
            return hasProviders || !name.endsWith(InputFormat.class.getName())
                    ? super.findResources(name)
                    : Collections.emptyEnumeration();
        }
    }

    @TempDir
    Path directory;

    /** Trains y = 2x + 1, and writes a snapshot that names {@code format} as the training format. */
    private Path writeModel(String format) throws InterruptedException, IOException {
        TrainingConfig config = TrainingConfig.of(Map.of("task", "regression", "label", "y", "format", format));
        String records = IntStream.range(0, 500)
                .mapToObj(i -> "{\"x\":%d,\"y\":%d}".formatted(i % 7, 2 * (i % 7) + 1))
                .collect(Collectors.joining("\n"));
        FileTrainer trainer = new FileTrainer(config, Optional.empty());
        try (InputFile input = InputFileFixtures.open(InputFormats.JSON, records.getBytes(UTF_8))) {
            trainer.train(
                    input, config.getFieldMapping(), new JobStatus(), new TrainingListener() {}, () -> false, () -> {});
        }
        return Files.write(
                directory.resolve("model.json"),
                SnapshotEncoder.encode(trainer.buildSnapshot().orElseThrow()));
    }

    @SuppressWarnings("unchecked") // ModelScorer has this type in every class loader.
    private static double scoreInIsolation(Path modelFile, boolean hasProviders)
            throws IOException, ReflectiveOperationException {
        try (RestrictedClassLoader loader = new RestrictedClassLoader(hasProviders)) {
            Object scorer = loader.loadClass(ModelScorer.class.getName())
                    .getConstructor()
                    .newInstance();
            return ((Function<Path, Double>) scorer).apply(modelFile);
        }
    }

    @ParameterizedTest
    @CsvSource({"json,false", "csv,false", "avro,false", "csv,true", "avro,true", "pairs,true"})
    void scoresJsonWithoutOptionalLibraries(String format, boolean hasProviders) throws Exception {
        assertThat(scoreInIsolation(writeModel(format), hasProviders)).isCloseTo(7, within(0.2));
    }

    @Test
    void rejectsSnapshotOfUnregisteredFormat() throws Exception {
        Path modelFile = writeModel("pairs");

        assertThatThrownBy(() -> scoreInIsolation(modelFile, false))
                .hasMessageContainingAll("'pairs'", "needs its provider on the class path");
    }

    @ParameterizedTest
    @CsvSource({"json,false", "csv,false", "avro,false", "vw,true", "libsvm,true"})
    void sparsityByNameMatchesFormat(String name, boolean expected) {
        assertThat(InputFormats.isSparse(name)).isEqualTo(expected);
        assertThat(InputFormats.get(name).isSparse()).isEqualTo(expected);
    }
}
