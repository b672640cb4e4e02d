package example;

import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowStore;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Labels each impression by whether a click followed within a window. Both topics are keyed by the impression's id.
 *
 * <p>A plain left join would emit clicked impressions immediately and the rest one window later, which biases the
 * learned click rate upwards. So each impression is buffered until its window closes, then emitted in time order.
 */
public final class LateLabels {
    /** How far out of order a click may arrive. */
    private static final Duration GRACE = Duration.ofSeconds(30);

    private static final Serdes.StringSerde STRING_SERDE = new Serdes.StringSerde();
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final int TIME_DIGITS = 19;

    private LateLabels() {}

    /** The arguments are the bootstrap servers and the window in seconds. */
    public static void main(String[] arguments) {
        StreamsConfig config = new StreamsConfig(Map.of(
                "application.id", "late-labels",
                "bootstrap.servers", arguments[0],
                "processing.guarantee", "exactly_once_v2"));
        KafkaStreams streams =
                new KafkaStreams(buildTopology(Duration.ofSeconds(Long.parseLong(arguments[1]))), config);
        Runtime.getRuntime().addShutdownHook(new Thread(streams::close));
        streams.start();
    }

    public static Topology buildTopology(Duration window) {
        Duration retention = window.plus(GRACE).multipliedBy(2);
        var pendingImpressions = Stores.inMemoryKeyValueStore("waiting");
        var clicks = Stores.inMemoryWindowStore("clicks", retention, retention, false);
        return new Topology()
                .addSource("in", STRING_SERDE.deserializer(), STRING_SERDE.deserializer(), "impressions", "clicks")
                .addProcessor("label", () -> new LabelProcessor(window), "in")
                .addStateStore(Stores.keyValueStoreBuilder(pendingImpressions, STRING_SERDE, STRING_SERDE), "label")
                .addStateStore(Stores.windowStoreBuilder(clicks, STRING_SERDE, STRING_SERDE), "label")
                .addSink("out", "samples", STRING_SERDE.serializer(), STRING_SERDE.serializer(), "label");
    }

    private static final class LabelProcessor extends ContextualProcessor<String, String, String, String> {
        private final Duration window;

        LabelProcessor(Duration window) {
            this.window = window;
        }

        @Override
        public void process(Record<String, String> record) {
            // Emit first: storing a much later click expires the clicks that pending impressions still need.
            emitClosedWindows(context().currentStreamTimeMs());
            if (record.key() == null) {
                return;
            }
            if (context().recordMetadata().orElseThrow().topic().equals("clicks")) {
                getClickStore().put(record.key(), "", record.timestamp());
            } else {
                getPendingStore().put(formatSortableTime(record.timestamp()) + record.key(), record.value());
            }
        }

        private void emitClosedWindows(long streamTime) {
            long cutoffTime = Math.max(0, streamTime - window.plus(GRACE).toMillis());
            try (var closedImpressions =
                    getPendingStore().range(formatSortableTime(0), formatSortableTime(cutoffTime))) {
                closedImpressions.forEachRemaining(impression -> {
                    long impressionTime = Long.parseLong(impression.key.substring(0, TIME_DIGITS));
                    String id = impression.key.substring(TIME_DIGITS);
                    try (var matchingClicks =
                            getClickStore().fetch(id, impressionTime, impressionTime + window.toMillis())) {
                        String sample = addLabel(impression.value, matchingClicks.hasNext());
                        // With a key, the trainer would treat each impression as a separate trajectory.
                        context().forward(new Record<String, String>(null, sample, impressionTime));
                    }
                    getPendingStore().delete(impression.key);
                });
            }
        }

        private KeyValueStore<String, String> getPendingStore() {
            return context().getStateStore("waiting");
        }

        private WindowStore<String, String> getClickStore() {
            return context().getStateStore("clicks");
        }
    }

    private static String formatSortableTime(long time) {
        return String.format(Locale.ROOT, "%0" + TIME_DIGITS + "d", time);
    }

    /** A value that is not a JSON object is forwarded unchanged, so that the trainer rejects it and records the reason. */
    private static String addLabel(String impression, boolean clicked) {
        try {
            return JSON.readTree(impression) instanceof ObjectNode fields
                    ? fields.put("clicked", clicked).toString()
                    : impression;
        } catch (JacksonException e) {
            return impression;
        }
    }
}
