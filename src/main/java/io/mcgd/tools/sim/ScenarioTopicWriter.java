package io.mcgd.tools.sim;

import io.mcgd.kafka.TopicWriter;
import java.util.function.Supplier;

/** Sends a scenario's JSON records to a topic, without keys. */
public record ScenarioTopicWriter(Supplier<byte[]> records, TopicWriter writer) implements ScenarioOutput {
    @Override
    public void writeNextRecord() {
        writer.send(null, records.get());
    }

    @Override
    public void flush() {
        // The producer sends buffered records within milliseconds, on its own thread.
    }

    @Override
    public void close() {
        writer.close();
    }
}
