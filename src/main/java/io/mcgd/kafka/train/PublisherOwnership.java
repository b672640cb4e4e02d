package io.mcgd.kafka.train;

import io.mcgd.snapshot.Snapshot;
import io.mcgd.state.StateSerializer;

/**
 * A job's ownership of a snapshot topic, which starts with its first snapshot and ends with the first snapshot of a
 * later job.
 *
 * @param predecessor the job that owned the topic when this job started, and that may publish until this job does
 * @param version the version of the last model that the processor committed; 0 before the first
 */
record PublisherOwnership(String publishAs, String predecessor, long version) {
    static final PublisherOwnership UNKNOWN = new PublisherOwnership("", "", 0);

    PublisherOwnership serialize(StateSerializer serializer) {
        return new PublisherOwnership(
                serializer.readOrWrite(publishAs),
                serializer.readOrWrite(predecessor),
                serializer.readOrWrite(version));
    }

    PublisherOwnership withVersionOf(Snapshot committed) {
        return new PublisherOwnership(publishAs, predecessor, committed.version());
    }

    /** @param foreignSnapshot the topic's latest snapshot, which belongs to another job */
    boolean isSupersededBy(Snapshot foreignSnapshot) {
        return version == 0 ? !foreignSnapshot.job().equals(predecessor) : foreignSnapshot.version() > version;
    }
}
