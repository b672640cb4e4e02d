package io.mcgd.kafka.train;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.mcgd.client.SnapshotFollower;
import io.mcgd.config.TrainingConfig;
import io.mcgd.task.TrainingListener;
import io.mcgd.tools.broker.TestKafka;
import io.mcgd.train.Trainer;
import io.mcgd.train.TrainerHarness;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Tests checkpoints, snapshots and commit rate limiting for a model with a million weights. */
@Timeout(400)
class LargeModelTest {
    private static final TrainingConfig HASHED_CONFIG =
            TrainingConfig.of(Map.of("task", "binary", "format", "vw", "max-features", "350000"));

    private final TestKafka kafka = TestKafka.getShared();
    private final JobConfig job = new JobConfig(
            TestKafka.createUniqueName("job"),
            TestKafka.createUniqueName("events"),
            HASHED_CONFIG,
            Duration.ofDays(1000),
            true);

    @Test
    void millionWeightsArePublishedAndRestoredExactly() {
        // Enough feature names to use nearly every hashed feature index. Named features repeat, so that they are
        // published.
        List<String> records = TrainerHarness.createRecords(
                3500,
                i -> IntStream.range(0, 1600)
                        .mapToObj(j -> Integer.toString(1600 * (i < 660 ? i / 3 : i) + j, 36) + "w")
                        .collect(Collectors.joining(" ", i % 3 == 0 ? "1 | " : "-1 | ", "")));
        kafka.send(job.topic(), records.subList(0, 3400));
        trainUntilEnd();
        kafka.send(job.topic(), records.subList(3400, 3500));
        trainUntilEnd();

        Trainer referenceTrainer = new Trainer(HASHED_CONFIG);
        referenceTrainer.train(InProcessTrainer.decodeRecords(records, HASHED_CONFIG), TrainingListener.NONE);
        try (SnapshotFollower follower =
                SnapshotFollower.start(Map.of("bootstrap.servers", kafka.address()), job.name())) {
            await().atMost(TestKafka.TIMEOUT)
                    .until(() -> follower.getLatest()
                            .filter(it -> it.sampleCount() == 3500)
                            .isPresent());
            double[] weights =
                    follower.getLatest().orElseThrow().model().layers().get(0).toArray();
            assertThat(Arrays.stream(weights).filter(weight -> weight != 0).count())
                    .isGreaterThan(1_000_000);
            assertThat(Arrays.mismatch(
                            weights,
                            referenceTrainer
                                    .buildServedModel()
                                    .orElseThrow()
                                    .layers()
                                    .get(0)
                                    .toArray()))
                    .isEqualTo(-1);
        }
    }

    private void trainUntilEnd() {
        try (InProcessTrainer instance = new InProcessTrainer(kafka, job)) {
            instance.awaitResult();
        }
    }

    @Test
    void commitRateIsLimitedByCommitSize() {
        CommitRateLimiter rateLimiter = new CommitRateLimiter(2);
        long minuteAgoNanos = System.nanoTime() - Duration.ofMinutes(1).toNanos();

        rateLimiter.recordCommit(minuteAgoNanos, 200 << 20);
        assertThat(rateLimiter.isCommitAllowed()).as("50 s at 8 MiB a second").isTrue();
        rateLimiter.recordCommit(minuteAgoNanos, 1000 << 20);
        assertThat(rateLimiter.isCommitAllowed()).isFalse();
    }
}
