package io.mcgd.client;

import io.mcgd.snapshot.Snapshot;
import io.mcgd.snapshot.SnapshotCodec;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Finds the intact snapshot with the highest version. That need not be the last record, because a mirror or a restore
 * from a backup can deliver older snapshots again.
 */
public final class NewestSnapshotFinder {
    /** The search ends once it has read this many bytes and records before the newest snapshot found. */
    private static final long LOOKBACK_BYTES = 16 << 20;

    private static final long LOOKBACK_RECORDS = 3;

    /** A snapshot and its transaction marker. */
    private static final long OFFSETS_PER_RECORD = 2;

    private record Candidate(long version, long offset) {
        static final Comparator<Candidate> ORDER =
                Comparator.comparingLong(Candidate::version).thenComparingLong(Candidate::offset);

        static Candidate of(ConsumerRecord<byte[], byte[]> record) {
            return new Candidate(SnapshotCodec.peekVersion(ReversePartitionReader.getValue(record)), record.offset());
        }
    }

    private final SnapshotDecodePolicy decodePolicy;
    private @Nullable Snapshot newest;
    private Candidate newestCandidate = new Candidate(-1, -1);
    private long newestBytes;
    private long lookbackBytes;
    private long lookbackRecordCount;

    NewestSnapshotFinder(SnapshotDecodePolicy decodePolicy) {
        this.decodePolicy = decodePolicy;
    }

    /**
     * Searches backwards from {@code endOffset}.
     *
     * @param consumer must be assigned only {@code partition}; its position afterwards is undefined
     */
    public static Optional<Snapshot> find(
            Consumer<byte[], byte[]> consumer,
            TopicPartition partition,
            long endOffset,
            SnapshotDecodePolicy decodePolicy) {
        NewestSnapshotFinder finder = new NewestSnapshotFinder(decodePolicy);
        ReversePartitionReader.readBackwards(
                consumer, partition, 0, endOffset, finder::getNextWindowSize, finder::addRecords);
        return finder.getNewest();
    }

    Optional<Snapshot> getNewest() {
        return Optional.ofNullable(newest);
    }

    /** Decodes in descending order of version, so usually at most one record. */
    void addRecords(List<ConsumerRecord<byte[], byte[]>> records) {
        List<Candidate> candidates = records.stream().map(Candidate::of).toList();
        List<Integer> indices = IntStream.range(0, records.size())
                .boxed()
                .sorted(Comparator.comparing(candidates::get, Candidate.ORDER.reversed()))
                .toList();
        for (int index : indices) {
            addRecord(candidates.get(index), ReversePartitionReader.getValue(records.get(index)));
        }
    }

    private void addRecord(Candidate candidate, byte[] bytes) {
        boolean isNewer = Candidate.ORDER.compare(candidate, newestCandidate) > 0;
        // The policy must also see a later record whose version is unreadable, which may have a newer format.
        boolean isUnknown = candidate.version == 0 && candidate.offset > newestCandidate.offset;
        Optional<Snapshot> snapshot = isNewer || isUnknown ? decodePolicy.decode(bytes) : Optional.empty();
        if (isNewer && snapshot.isPresent()) {
            newest = snapshot.get();
            newestCandidate = candidate;
            newestBytes = bytes.length;
            lookbackBytes = 0;
            lookbackRecordCount = 0;
        } else if (candidate.offset < newestCandidate.offset) {
            lookbackBytes += bytes.length;
            lookbackRecordCount++;
        }
    }

    private long getNextWindowSize(long windowSize) {
        if (newest == null) {
            return 2 * windowSize;
        }
        long missingRecordCount = Math.max(
                LOOKBACK_RECORDS - lookbackRecordCount, Math.ceilDiv(LOOKBACK_BYTES - lookbackBytes, newestBytes));
        return OFFSETS_PER_RECORD * Math.max(0, missingRecordCount);
    }
}
