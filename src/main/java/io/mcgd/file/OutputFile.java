package io.mcgd.file;

import static io.mcgd.base.InputException.require;
import static java.util.Objects.requireNonNull;

import io.mcgd.base.InputException;
import io.mcgd.base.JobFailedException;
import java.io.Closeable;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileSystemLoopException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.output.CloseShieldOutputStream;

/** An output destination: a file, or standard output for "-". The constructor validates it, before any work is done. */
public final class OutputFile {
    private static final String STANDARD_OUTPUT = "-";

    private static final int MAX_LINK_COUNT = 40;

    /** An open output. Whether uncommitted content is visible depends on the method that opened it. */
    interface Transaction extends Closeable {
        OutputStream getStream();

        void commit() throws IOException;
    }

    private record DirectOutput(OutputStream stream) implements Transaction {
        @Override
        public OutputStream getStream() {
            return stream;
        }

        @Override
        public void commit() {}

        @Override
        public void close() throws IOException {
            stream.close();
        }
    }

    private final String name;
    private final Path path;

    public OutputFile(String option, String name) {
        this.name = name;
        try {
            path = resolveLinks(Path.of(name).toAbsolutePath());
        } catch (IOException e) {
            throw new InputException(option + " names " + name + ", which cannot be accessed.", e);
        }
        if (!isStandardOutput()) {
            require(!Files.isDirectory(path), "%s names %s, which is a directory.", option, name);
            Path directory = requireNonNull(path.getParent());
            require(
                    Files.isDirectory(directory),
                    "%s names a file in %s, which is not a directory.",
                    option,
                    directory);
            require(
                    Files.isWritable(isStream() ? path : directory),
                    "%s names %s, which cannot be written.",
                    option,
                    name);
        }
    }

    /** Resolves symbolic links, also to a file that does not exist yet, so that the link itself is not replaced. */
    private static Path resolveLinks(Path absolutePath) throws IOException {
        if (Files.exists(absolutePath)) {
            return Files.isRegularFile(absolutePath) ? absolutePath.toRealPath() : absolutePath;
        }
        Path target = absolutePath;
        for (int linkCount = 0; Files.isSymbolicLink(target); linkCount++) {
            if (linkCount == MAX_LINK_COUNT) {
                throw new FileSystemLoopException(absolutePath.toString());
            }
            target = target.resolveSibling(Files.readSymbolicLink(target));
        }
        return target;
    }

    /** Returns whether writing to this destination would overwrite {@code otherFileName}. */
    public boolean wouldOverwrite(String otherFileName) {
        try {
            Path otherPath = resolveLinks(Path.of(otherFileName).toAbsolutePath());
            return !isStream() && path.normalize().equals(otherPath.normalize());
        } catch (IOException e) {
            return false;
        }
    }

    public boolean isStandardOutput() {
        return name.equals(STANDARD_OUTPUT) || name.equals("/dev/stdout");
    }

    private boolean isStream() {
        return isStandardOutput() || (Files.exists(path) && !Files.isRegularFile(path));
    }

    /** Truncates the file, so that a reader sees each write at once. */
    Transaction openDirect() throws IOException {
        return new DirectOutput(
                isStandardOutput()
                        ? CloseShieldOutputStream.wrap(new FileOutputStream(FileDescriptor.out))
                        : Files.newOutputStream(path));
    }

    /** Leaves a regular file unchanged until the commit. */
    Transaction openAtomic() throws IOException {
        return isStream() ? openDirect() : new FileReplacement(path);
    }

    /**
     * Replaces the file atomically: a reader sees the old or the new content, never a partial write, even after a power
     * failure.
     */
    public void writeAtomically(byte[] content) {
        try (Transaction transaction = openAtomic()) {
            transaction.getStream().write(content);
            transaction.commit();
        } catch (IOException e) {
            throw createWriteException(e);
        }
    }

    JobFailedException createWriteException(IOException cause) {
        String destination = isStandardOutput() ? "standard output" : name;
        return new JobFailedException("cannot write " + destination + ": " + cause.getMessage() + ".", cause);
    }
}
