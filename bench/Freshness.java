import io.mcgd.client.SnapshotFollower;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** The producer and the consumer of bench/freshness, in one process so that they share a clock. */
public class Freshness {
    private static final int SAMPLES_PER_SECOND = 1000;
    private static final double MAX_P99_MILLIS = 250;

    public static void main(String[] arguments) throws Exception {
        Map<String, Object> kafkaConfig = Map.of("bootstrap.servers", arguments[0]);
        List<String> records = Files.readAllLines(Path.of(arguments[1]));
        int warmUpCount = SAMPLES_PER_SECOND * Integer.parseInt(arguments[2]);
        int sampleCount = warmUpCount + SAMPLES_PER_SECOND * Integer.parseInt(arguments[3]);
        long[] scheduledNanos = new long[sampleCount];
        long[] offsets = new long[sampleCount];
        long[] ackLatencyNanos = new long[sampleCount];
        // Maps each snapshot's next input offset to the time at which the consumer received the snapshot.
        var receivedNanosByOffset = new ConcurrentSkipListMap<Long, Long>();

        try (var follower = SnapshotFollower.start(
                        kafkaConfig,
                        "bench",
                        snapshot -> receivedNanosByOffset.put(snapshot.offsets().get(0), System.nanoTime()));
                var producer = new KafkaProducer<>(kafkaConfig, new StringSerializer(), new StringSerializer())) {
            awaitSnapshotPast(-1, receivedNanosByOffset);
            long start = System.nanoTime();
            for (int i = 0; i < sampleCount; i++) {
                int sampleIndex = i;
                // Latency starts at the scheduled send time, to avoid coordinated omission.
                scheduledNanos[i] = start + i * TimeUnit.SECONDS.toNanos(1) / SAMPLES_PER_SECOND;
                LockSupport.parkNanos(scheduledNanos[i] - System.nanoTime());
                producer.send(
                        new ProducerRecord<>("samples", records.get(i % records.size())), (metadata, exception) -> {
                            offsets[sampleIndex] = exception == null ? metadata.offset() : Long.MAX_VALUE;
                            ackLatencyNanos[sampleIndex] = System.nanoTime() - scheduledNanos[sampleIndex];
                        });
            }
            producer.flush();
            awaitSnapshotPast(Arrays.stream(offsets).max().orElseThrow(), receivedNanosByOffset);
        }

        Arrays.sort(ackLatencyNanos, warmUpCount, sampleCount);
        System.out.printf(
                "%d snapshots received; median broker acknowledgement latency %.0f ms%n",
                receivedNanosByOffset.size(), ackLatencyNanos[(warmUpCount + sampleCount) / 2] / 1e6);
        double[] latencyMillis = new double[sampleCount - warmUpCount];
        for (int i = warmUpCount; i < sampleCount; i++) {
            long receivedNanos = receivedNanosByOffset.higherEntry(offsets[i]).getValue();
            latencyMillis[i - warmUpCount] = (receivedNanos - scheduledNanos[i]) / 1e6;
        }
        Arrays.sort(latencyMillis);
        double p99 = latencyMillis[latencyMillis.length * 99 / 100];
        System.out.printf(
                "goal %s: %,d samples, median %.0f ms, p99 %.0f ms, max %.0f ms%n",
                p99 < MAX_P99_MILLIS ? "met" : "missed",
                latencyMillis.length,
                latencyMillis[latencyMillis.length / 2],
                p99,
                latencyMillis[latencyMillis.length - 1]);
        System.exit(p99 < MAX_P99_MILLIS ? 0 : 1);
    }

    private static void awaitSnapshotPast(long offset, ConcurrentSkipListMap<Long, Long> receivedNanosByOffset)
            throws Exception {
        for (int attempt = 0; receivedNanosByOffset.higherKey(offset) == null; attempt++) {
            if (attempt == 1200) {
                throw new IllegalStateException("timed out after 120 s waiting for a snapshot past offset " + offset);
            }
            Thread.sleep(100);
        }
    }
}
