package io.mcgd.kafka.train;

import static java.nio.file.StandardOpenOption.CREATE_NEW;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** Reads and writes the directory of one fixture. Files named *.gz are compressed on disk. */
final class FixtureFiles {
    private FixtureFiles() {}

    /** Returns the uncompressed content by file name. */
    static Map<String, byte[]> readFiles(Path directory) throws IOException {
        Map<String, byte[]> files = new TreeMap<>();
        try (DirectoryStream<Path> paths = Files.newDirectoryStream(directory)) {
            for (Path path : paths) {
                try (InputStream file = Files.newInputStream(path);
                        InputStream in = isCompressed(path) ? new GZIPInputStream(file) : file) {
                    files.put(path.getFileName().toString(), in.readAllBytes());
                }
            }
        }
        return files;
    }

    /** Writes the files that do not exist yet. The continuation starts from the checkpoint that is on disk. */
    static void writeFixture(FixtureCase fixtureCase, Path directory) throws IOException {
        Files.createDirectories(directory);
        writeMissingFiles(directory, FixtureJob.trainToCheckpoint(fixtureCase).getStoredFiles());
        writeMissingFiles(
                directory,
                FixtureJob.restoreFrom(fixtureCase, readFiles(directory)).continueTraining());
    }

    private static void writeMissingFiles(Path directory, Map<String, byte[]> files) throws IOException {
        for (Map.Entry<String, byte[]> entry : files.entrySet()) {
            Path path = directory.resolve(entry.getKey());
            if (Files.notExists(path)) {
                try (OutputStream file = Files.newOutputStream(path, CREATE_NEW);
                        OutputStream out = isCompressed(path) ? new GZIPOutputStream(file) : file) {
                    out.write(entry.getValue());
                }
            }
        }
    }

    private static boolean isCompressed(Path path) {
        return path.toString().endsWith(".gz");
    }
}
