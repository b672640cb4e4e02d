package io.mcgd.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.mcgd.decode.InputFormat;
import io.mcgd.file.InputFile;
import io.mcgd.file.KeyedRecordReader;
import io.mcgd.kafka.TopicWriter;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Sends the records of a file to a Kafka topic. */
@Command(name = "feed", description = "Sends a file to a Kafka topic, a record for each sample, in order.")
final class FeedCommand implements Runnable {
    @Parameters(
            paramLabel = "FILE",
            description =
                    "CSV rows and Avro records are sent as JSON objects, and other lines unchanged. - is standard input.")
    private String file = "";

    @Mixin
    private TopicOutputOptions topicOptions = new TopicOutputOptions();

    @Option(
            names = "--key",
            paramLabel = "FIELD",
            description = "The field whose value is the record's key, which keeps a trajectory in one partition.")
    private @Nullable String keyField;

    @Option(
            names = "--format",
            converter = InputFormatConverter.class,
            completionCandidates = InputFormatConverter.class,
            paramLabel = "FORMAT",
            description = "json, csv, vw, libsvm or avro. Default: by the file's extension.")
    private @Nullable InputFormat format;

    @Override
    public void run() {
        AtomicLong sentCount = new AtomicLong();
        long keylessCount = 0;
        ProgressReporter progress = ProgressReporter.start(sentCount::get);
        try (progress;
                KeyedRecordReader records =
                        KeyedRecordReader.open(file, format != null ? format : InputFile.detectFormat(file), keyField);
                TopicWriter writer = topicOptions.openWriter()) {
            for (KeyedRecordReader.KeyedRecord record = records.next(); record != null; record = records.next()) {
                String key = record.key();
                writer.send(key == null ? null : key.getBytes(UTF_8), record.value());
                sentCount.incrementAndGet();
                keylessCount += key == null ? 1 : 0;
            }
        }
        System.err.printf(Locale.ROOT, "Sent %,d records.%n", sentCount.get());
        if (keyField != null && keylessCount > 0) {
            System.err.printf(
                    Locale.ROOT, "%,d of them have no field '%s', and went without a key.%n", keylessCount, keyField);
        }
    }
}
