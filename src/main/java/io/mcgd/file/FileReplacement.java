package io.mcgd.file;

import static java.nio.file.attribute.PosixFilePermission.GROUP_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.GROUP_READ;
import static java.nio.file.attribute.PosixFilePermission.GROUP_WRITE;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_READ;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_WRITE;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.commons.io.function.IORunnable;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A temporary file that atomically replaces its target on {@link #commit}, and is deleted otherwise. It takes the mode,
 * group and owner of an existing target, and has no permissions at all until then.
 */
final class FileReplacement implements OutputFile.Transaction {
    private static final Map<PosixFilePermission, PosixFilePermission> OTHERS_BY_GROUP_PERMISSION =
            Map.of(GROUP_READ, OTHERS_READ, GROUP_WRITE, OTHERS_WRITE, GROUP_EXECUTE, OTHERS_EXECUTE);

    private final Path target;
    private final Path temporary;
    private final FileChannel channel;
    private final @Nullable PosixFileAttributes targetAttributes;

    FileReplacement(Path target) throws IOException {
        this.target = target;
        temporary = target.resolveSibling(".mcgd-" + UUID.randomUUID() + ".tmp");
        PosixFileAttributeView view = Files.getFileAttributeView(target, PosixFileAttributeView.class);
        targetAttributes = view != null && Files.exists(target) ? view.readAttributes() : null;
        Set<StandardOpenOption> options = Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
        channel = targetAttributes == null
                ? FileChannel.open(temporary, options)
                : FileChannel.open(temporary, options, PosixFilePermissions.asFileAttribute(Set.of()));
    }

    @Override
    public OutputStream getStream() {
        return Channels.newOutputStream(channel);
    }

    @Override
    public void commit() throws IOException {
        if (targetAttributes != null) {
            copyAttributes(targetAttributes);
        }
        channel.force(true);
        channel.close();
        Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
    }

    private void copyAttributes(PosixFileAttributes attributes) throws IOException {
        PosixFileAttributeView view = Files.getFileAttributeView(temporary, PosixFileAttributeView.class);
        PosixFileAttributes current = view.readAttributes();
        Set<PosixFilePermission> permissions = new HashSet<>(attributes.permissions());
        if (!current.group().equals(attributes.group())
                && !tryChange("group", () -> view.setGroup(attributes.group()))) {
            // The members of the new group had the permissions of others.
            OTHERS_BY_GROUP_PERMISSION.forEach((group, others) -> {
                if (!permissions.contains(others)) {
                    permissions.remove(group);
                }
            });
        }
        if (!current.permissions().equals(permissions)) {
            tryChange("mode", () -> view.setPermissions(permissions));
        }
        if (!current.owner().equals(attributes.owner())) {
            tryChange("owner", () -> view.setOwner(attributes.owner()));
        }
    }

    /** Returns false, after a warning, if the process lacks the privilege or the file system lacks the attribute. */
    private boolean tryChange(String attributeName, IORunnable change) throws IOException {
        try {
            change.run();
            return true;
        } catch (FileSystemException e) {
            LoggerFactory.getLogger(FileReplacement.class)
                    .warn("{} cannot keep its {}: {}.", target, attributeName, e.getReason());
            return false;
        }
    }

    @Override
    public void close() throws IOException {
        try (channel) {
            Files.deleteIfExists(temporary);
        }
    }
}
