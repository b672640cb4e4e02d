package io.mcgd.http;

import io.mcgd.runtime.JobStatus;
import io.mcgd.snapshot.SnapshotCodec;
import io.mcgd.train.TrainerHarness;
import java.util.List;

/** Test fixture with a real trainer and a real status server. */
public final class StatusServerFixture implements AutoCloseable {
    public final TrainerHarness harness;
    public final JobStatus jobStatus = new JobStatus();
    public final StatusServer server;

    /**
     * Starts the status server.
     *
     * @param options training options in the format of {@link TrainerHarness}
     */
    public StatusServerFixture(String jobName, String options) {
        harness = new TrainerHarness(options);
        server = new StatusServer("127.0.0.1", 0, jobStatus, jobName);
        jobStatus.setNotReadyReason(null);
    }

    /** Returns transition records for two-step episodes, with a reward of 1 per step. */
    public static List<String> createEpisodeRecords(int stepCount) {
        return TrainerHarness.createRecords(
                stepCount,
                i -> TrainerHarness.createRecord(
                        "obs", i % 2, "reward", 1, "next_obs", 1, "terminated", i % 2 == 1, "truncated", false));
    }

    public StatusServerFixture train(List<String> records) {
        harness.trainer.train(
                harness.decodeRecords(records, harness.config.getFieldMapping()), jobStatus.wrapListener(0, harness));
        jobStatus.updateStatistics(0, harness.trainer.getStatistics());
        jobStatus.recordPublication(SnapshotCodec.decode(harness.encodeSnapshot()));
        return this;
    }

    @Override
    public void close() {
        server.close();
    }
}
