package io.mcgd.client;

import io.mcgd.base.InputException;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.snapshot.SnapshotCodec;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decodes the records of a snapshot topic. Every reader skips a damaged record, but clients and trainers treat an intact
 * record of a newer format differently.
 */
public final class SnapshotDecodePolicy {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotDecodePolicy.class);

    private final BiConsumer<byte[], InputException> failureHandler;

    private SnapshotDecodePolicy(BiConsumer<byte[], InputException> failureHandler) {
        this.failureHandler = failureHandler;
    }

    /** The policy of a client, which logs a warning and continues to serve its current model. */
    static SnapshotDecodePolicy skipNewerFormat(String topic) {
        return new SnapshotDecodePolicy(
                (_, failure) -> LOG.warn("Skipping a record of {}: {}", topic, failure.getMessage()));
    }

    /** The policy of a trainer, which would reuse the snapshot's version number if it skipped the record. */
    public static SnapshotDecodePolicy failOnNewerFormat(Supplier<InputException> exceptionFactory) {
        return new SnapshotDecodePolicy((bytes, _) -> {
            if (SnapshotCodec.hasNewerFormat(bytes)) {
                throw exceptionFactory.get();
            }
        });
    }

    /** Returns empty if the record is skipped. */
    public Optional<Snapshot> decode(byte[] bytes) {
        try {
            return Optional.of(SnapshotCodec.decode(bytes));
        } catch (InputException e) {
            failureHandler.accept(bytes, e);
            return Optional.empty();
        }
    }
}
