package io.mcgd.snapshot;

import static io.mcgd.base.InputException.require;

import io.mcgd.base.InputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads the file that {@code --model-out} wrote. */
public final class SnapshotFile {
    private SnapshotFile() {}

    public static Snapshot read(Path path) {
        require(Files.isRegularFile(path) || Files.isReadable(path), "%s does not exist.", path);
        try {
            return SnapshotCodec.decode(Files.readAllBytes(path));
        } catch (IOException | InputException e) {
            throw new InputException(
                    "cannot use " + path + ": " + String.valueOf(e.getMessage()).replaceFirst("\\.?$", "."), e);
        }
    }
}
