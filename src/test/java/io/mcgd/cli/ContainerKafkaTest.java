package io.mcgd.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.mcgd.tools.broker.TestKafka;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.kafka.KafkaContainer;

/**
 * Tests topic training against the official Apache Kafka image, which has none of the embedded broker's configuration
 * overrides.
 */
class ContainerKafkaTest {
    @Test
    void topicTrainingMatchesFileTraining(@TempDir Path directory) throws IOException {
        assumeTrue(DockerClientFactory.instance().isDockerAvailable(), "Docker is not available");
        try (KafkaContainer container = new KafkaContainer("apache/kafka:4.1.0")) {
            container.start();
            KafkaJobFixture job = new KafkaJobFixture(new TestKafka(container.getBootstrapServers()), directory, 3000);
            job.feedRecords();

            job.trainUntilEnd().assertSuccess();

            assertThat(job.readSampleCounts()).containsEntry("trained", 3000);
            assertThat(job.computePredictions()).isEqualTo(job.computeFileTrainingPredictions());
        }
    }
}
