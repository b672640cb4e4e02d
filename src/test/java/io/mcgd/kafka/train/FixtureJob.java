package io.mcgd.kafka.train;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import com.alibaba.fastjson2.JSONWriter;
import io.mcgd.data.Batch;
import io.mcgd.evaluation.TrainingStatistics;
import io.mcgd.kafka.TopicIdentity;
import io.mcgd.metrics.StatisticsJson;
import io.mcgd.scoring.SnapshotEncoder;
import io.mcgd.scoring.StatefulPredictor;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.snapshot.SnapshotCodec;
import io.mcgd.snapshot.SnapshotFixtures;
import io.mcgd.state.StoredState;
import io.mcgd.task.TrainingListener;
import io.mcgd.train.TrainerHarness;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Runs the learners and the merger of a {@link FixtureCase} without a broker. Stored state goes in and out as a map
 * from file name to uncompressed content. This is the only fixture class that calls production code.
 *
 * <p>At the checkpoint of a merged job, the learners have committed a round that the merger has not read. Their
 * snapshots and excerpts are pending in the updates topic, so they are part of the stored state.
 */
final class FixtureJob {
    static final String PREDICTION_FILE = "prediction.txt";
    static final String MERGER_CONTINUATION_FILE = "merger-continued.json";

    private static final String MERGER_CHECKPOINT_FILE = "merger.gz";
    private static final String MERGER_SNAPSHOT_FILE = "merger-snapshot.json";
    private static final String INIT_FILE = "init.json";
    private static final int PREDICTED_RECORD_COUNT = 200;
    private static final int ROUND_RECORD_COUNT = 1500;

    private final FixtureCase fixtureCase;
    private final List<String> records;
    private final TopicIdentity input;
    private final JobConfig job;
    private final Map<String, byte[]> storedFiles;
    private final List<PartitionLearner> learners;
    private final Merger merger;
    private final List<PartitionProcessor.CommitPayload> pendingCommits = new ArrayList<>();

    /** Starts each processor from its checkpoint in {@code files}, or from scratch if there is none. */
    private FixtureJob(FixtureCase fixtureCase, Map<String, byte[]> files) {
        this.fixtureCase = fixtureCase;
        storedFiles = new TreeMap<>(files);
        records = fixtureCase.generateRecords();
        int partitionCount = Math.max(2, fixtureCase.getLearnerCount());
        input = InProcessTrainer.createInputIdentity(partitionCount);
        job = new JobConfig(
                "fixture",
                input.topic(),
                new TrainerHarness(fixtureCase.options() + " typing=value").config,
                Duration.ofSeconds(1),
                true,
                Optional.ofNullable(files.get(INIT_FILE)).map(SnapshotCodec::decode),
                StartOffsetSpec.EARLIEST,
                false,
                "fixture");
        learners = IntStream.range(0, fixtureCase.getLearnerCount())
                .mapToObj(partition -> new PartitionLearner(
                        job, input, partition, decodeCheckpoint(formatFileName("learner", partition, "gz"))))
                .toList();
        merger = files.containsKey(MERGER_CHECKPOINT_FILE)
                ? restoreMerger()
                : InProcessTrainer.createMerger(job, partitionCount);
    }

    static FixtureJob trainToCheckpoint(FixtureCase fixtureCase) {
        boolean warmStarted = fixtureCase.topology() == FixtureCase.Topology.WARM_STARTED;
        FixtureJob fixtureJob =
                new FixtureJob(fixtureCase, warmStarted ? Map.of(INIT_FILE, trainInitModel(fixtureCase)) : Map.of());
        fixtureJob.trainRounds(0, fixtureCase.checkpointRecordCount());
        fixtureJob.storeLearnerCommits();
        if (!fixtureCase.isMerged()) {
            fixtureJob.mergePendingCommits();
        }
        return fixtureJob;
    }

    static FixtureJob restoreFrom(FixtureCase fixtureCase, Map<String, byte[]> files) {
        FixtureJob fixtureJob = new FixtureJob(fixtureCase, files);
        for (int partition = 0; fixtureCase.isMerged() && partition < fixtureCase.getLearnerCount(); partition++) {
            Snapshot snapshot = SnapshotCodec.decode(files.get(formatFileName("snapshot", partition, "json")));
            byte[] excerpt = files.get(formatFileName("excerpt", partition, "gz"));
            fixtureJob.pendingCommits.add(new PartitionProcessor.CommitPayload(
                    StoredState.of(new byte[0]), Optional.of(snapshot), excerpt, List.of()));
        }
        return fixtureJob;
    }

    /** Returns the prediction of the first partition's snapshot in {@code files}. */
    static double predictFromSnapshot(FixtureCase fixtureCase, Map<String, byte[]> files) {
        Snapshot snapshot = SnapshotCodec.decode(files.get(formatFileName("snapshot", 0, "json")));
        List<String> record = List.of(fixtureCase.generateScoredRecord());
        return new StatefulPredictor(snapshot)
                .score(new TrainerHarness("")
                        .decodeRecords(record, snapshot.config().getScoringFieldMapping())
                        .get(0))
                .getValue();
    }

    /** Returns the predictions of {@code encodedSnapshot} for the first records after the checkpoint. */
    static double[] predictContinuation(FixtureCase fixtureCase, byte[] encodedSnapshot) {
        Snapshot snapshot = SnapshotCodec.decode(encodedSnapshot);
        int from = fixtureCase.checkpointRecordCount();
        Batch batch = new TrainerHarness("")
                .decodeRecords(
                        fixtureCase.generateRecords().subList(from, from + PREDICTED_RECORD_COUNT),
                        snapshot.config().getScoringFieldMapping());
        StatefulPredictor predictor = new StatefulPredictor(snapshot);
        return IntStream.range(0, batch.size())
                .mapToObj(batch::get)
                .filter(sample -> sample.rejection == null)
                .mapToDouble(sample -> predictor.score(sample).getValue())
                .toArray();
    }

    /** Returns the files of the latest commits. */
    Map<String, byte[]> getStoredFiles() {
        return Map.copyOf(storedFiles);
    }

    /** Returns each processor's model at the checkpoint, under the name of the snapshot file that should equal it. */
    Map<String, byte[]> encodeModels() {
        Map<String, byte[]> files = new TreeMap<>();
        for (int partition = 0; partition < learners.size(); partition++) {
            Snapshot snapshot = SnapshotFixtures.of(
                    1,
                    1,
                    job.config(),
                    learners.get(partition).getTrainer().buildServedModel().orElseThrow());
            files.put(formatFileName("snapshot", partition, "json"), SnapshotEncoder.encode(snapshot));
        }
        // Publishing increments the version, so it is done on a separate instance.
        Merger publisher = restoreMerger();
        publisher.initializePublisher(Optional.empty());
        files.put(MERGER_SNAPSHOT_FILE, encodeSnapshot(commitProcessor(publisher, 0)));
        return files;
    }

    /** Trains on the records after the checkpoint, and returns the resulting snapshots and statistics. */
    Map<String, byte[]> continueTraining() {
        trainRounds(fixtureCase.checkpointRecordCount(), records.size());
        Map<String, byte[]> files = new TreeMap<>();
        for (int partition = 0; partition < learners.size(); partition++) {
            files.put(formatFileName("continued", partition, "json"), encodeSnapshot(pendingCommits.get(partition)));
            files.put(
                    formatFileName("statistics", partition, "json"),
                    encodeStatistics(learners.get(partition).getTrainer().getStatistics()));
        }
        mergePendingCommits();
        files.put(MERGER_CONTINUATION_FILE, storedFiles.get(MERGER_SNAPSHOT_FILE));
        return files;
    }

    /** Leaves the last round's commits pending. Record i belongs to partition i % learner count. */
    private void trainRounds(int fromIndex, int toIndex) {
        int roundSize = fixtureCase.isMerged() ? ROUND_RECORD_COUNT : toIndex - fromIndex;
        for (int start = fromIndex; start < toIndex; start += roundSize) {
            mergePendingCommits();
            int end = Math.min(toIndex, start + roundSize);
            for (int partition = 0; partition < learners.size(); partition++) {
                PartitionLearner learner = learners.get(partition);
                List<String> partitionRecords = selectRecords(partition, start, end);
                learner.train(InProcessTrainer.decodeRecords(partitionRecords, job.config()), TrainingListener.NONE);
                pendingCommits.add(commitProcessor(learner, end / learners.size()));
            }
        }
    }

    private List<String> selectRecords(int partition, int fromIndex, int toIndex) {
        return IntStream.range(fromIndex, toIndex)
                .filter(index -> index % learners.size() == partition)
                .mapToObj(records::get)
                .toList();
    }

    private void mergePendingCommits() {
        if (pendingCommits.isEmpty()) {
            return;
        }
        pendingCommits.forEach(commit -> InProcessTrainer.deliverPayload(commit, merger));
        pendingCommits.clear();
        PartitionProcessor.CommitPayload commit = commitProcessor(merger, 0);
        storedFiles.put(MERGER_CHECKPOINT_FILE, encodeCheckpoint(commit));
        storedFiles.put(MERGER_SNAPSHOT_FILE, encodeSnapshot(commit));
        if (fixtureCase.isMerged()) {
            learners.forEach(
                    learner -> learner.offerMergedSnapshot(commit.model().orElseThrow()));
        }
    }

    private void storeLearnerCommits() {
        for (int partition = 0; partition < learners.size(); partition++) {
            PartitionProcessor.CommitPayload commit = pendingCommits.get(partition);
            storedFiles.put(formatFileName("learner", partition, "gz"), encodeCheckpoint(commit));
            storedFiles.put(formatFileName("snapshot", partition, "json"), encodeSnapshot(commit));
            if (fixtureCase.isMerged()) {
                storedFiles.put(formatFileName("excerpt", partition, "gz"), commit.sampledRecords());
            }
        }
        storedFiles.put(PREDICTION_FILE, (predictFromSnapshot(fixtureCase, storedFiles) + "\n").getBytes(UTF_8));
    }

    private Merger restoreMerger() {
        return new Merger(job, input, decodeCheckpoint(MERGER_CHECKPOINT_FILE));
    }

    /** Returns null if there is no such file. */
    private StoredState decodeCheckpoint(String fileName) {
        byte[] content = storedFiles.get(fileName);
        return content == null ? null : Checkpoint.decode(content, 0).state();
    }

    private byte[] encodeCheckpoint(PartitionProcessor.CommitPayload commit) {
        OffsetAndMetadata offset = new OffsetAndMetadata(fixtureCase.checkpointRecordCount() / learners.size());
        Map<TopicPartition, SourcePosition> positions =
                Map.of(new TopicPartition(input.topic(), 0), new SourcePosition(input, offset));
        return new Checkpoint(1, positions, PublisherOwnership.UNKNOWN, commit.state())
                .encode()
                .toByteArray();
    }

    private static PartitionProcessor.CommitPayload commitProcessor(PartitionProcessor processor, long nextOffset) {
        return processor
                .prepareCommit(PartitionProcessor.CommitTrigger.LAST, nextOffset)
                .orElseThrow();
    }

    private static byte[] trainInitModel(FixtureCase fixtureCase) {
        List<String> initRecords = fixtureCase.generateInitRecords();
        TrainerHarness run = new TrainerHarness(fixtureCase.options()).train(initRecords);
        return SnapshotEncoder.encode(SnapshotFixtures.of(1, initRecords.size(), run.config, run.buildServedModel()));
    }

    private static byte[] encodeSnapshot(PartitionProcessor.CommitPayload commit) {
        return SnapshotEncoder.encode(commit.model().orElseThrow());
    }

    private static byte[] encodeStatistics(TrainingStatistics statistics) {
        Map<String, Long> rejectedCounts = new TreeMap<>();
        statistics.rejectionCounts().forEach((reason, count) -> rejectedCounts.put(reason.getWireName(), count));
        JSONObject json = new JSONObject()
                .fluentPut("overall", StatisticsJson.encodeOverall(statistics))
                .fluentPut("recent", StatisticsJson.encodeRecent(statistics))
                .fluentPut("evicted_keys", statistics.evictedKeyCount())
                .fluentPut("rejected_by_reason", rejectedCounts);
        return (JSON.toJSONString(json, JSONWriter.Feature.WriteNulls) + "\n").getBytes(UTF_8);
    }

    /** Partition 0 has no suffix: learner.gz, learner-1.gz, learner-2.gz. */
    private static String formatFileName(String baseName, int partition, String extension) {
        return baseName + (partition == 0 ? "" : "-" + partition) + "." + extension;
    }
}
