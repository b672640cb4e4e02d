package io.mcgd.cli;

import static io.mcgd.base.InputException.require;

import io.mcgd.config.Options;
import io.mcgd.data.Rejection;
import io.mcgd.data.Sample;
import io.mcgd.decode.InputFormat;
import io.mcgd.decode.InputFormats;
import io.mcgd.file.InputFile;
import io.mcgd.file.JsonLinesWriter;
import io.mcgd.file.OutputFile;
import io.mcgd.runtime.BlockingSourceRunner;
import io.mcgd.scoring.PredictionJsonWriter;
import io.mcgd.scoring.StatefulPredictor;
import io.mcgd.snapshot.Snapshot;
import java.io.PrintWriter;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Scores a file with a snapshot. A rejected record also produces an output line, so that output lines match input
 * records.
 */
final class FileScoring {
    private final Snapshot snapshot;
    private final StatefulPredictor predictor;
    private long scoredCount;
    private long rejectedCount;
    private String firstRejectionCause = "";

    FileScoring(Snapshot snapshot) {
        this.snapshot = snapshot;
        predictor = new StatefulPredictor(snapshot);
    }

    void run(String input, @Nullable InputFormat explicitFormat, OutputFile output, PrintWriter err)
            throws InterruptedException {
        InputFormat format = explicitFormat != null
                ? explicitFormat
                : input.equals("-")
                        ? InputFormats.get(snapshot.config().get(Options.FORMAT))
                                .getTopicFormat()
                        : InputFile.detectFormat(input);
        try (InputFile records = InputFile.open(input, format);
                JsonLinesWriter writer = records.isRegularFile()
                        ? JsonLinesWriter.openAtomic(output)
                        : JsonLinesWriter.openDirect(output)) {
            records.matchColumns(getModelFields());
            records.includeTotalsRow();
            BlockingSourceRunner.run(
                    records::readChunk,
                    records.createDecoderSupplier(snapshot.config().getScoringFieldMapping()),
                    ShutdownHandler.enableGracefulStop(),
                    batch -> {
                        for (int i = 0; i < batch.size(); i++) {
                            writePrediction(batch.get(i), writer);
                        }
                        writer.flush();
                    });
            ShutdownHandler.requireNotInterrupted(
                    records, output.isStandardOutput() ? "the output is incomplete" : "--output was not replaced");
            require(
                    scoredCount > 0 || rejectedCount == 0,
                    "no record could be scored; the first was rejected because %s.",
                    firstRejectionCause);
            writer.commit();
        }
        if (rejectedCount > 0) {
            err.printf(
                    Locale.ROOT,
                    "%,d of %,d records could not be scored; their lines say why.%n",
                    rejectedCount,
                    rejectedCount + scoredCount);
        }
    }

    /** Returns the fields that the model's options name, and each feature's field with its top-level parent. */
    private Stream<String> getModelFields() {
        Stream<String> featureFields = snapshot.model().features().getFeatureIndex().getNames().stream()
                .flatMap(name -> Stream.of(name.split("=", 2)[0], name.split("[=.]", 2)[0]));
        return Stream.concat(new FieldReferenceValidator(snapshot.config()).getReferencedFields(), featureFields);
    }

    private void writePrediction(Sample sample, JsonLinesWriter writer) {
        PredictionJsonWriter.predictAndWrite(
                sample, predictor, snapshot.version(), writer.beginLine().getWriter());
        Rejection rejection = sample.rejection;
        if (rejection == null) {
            scoredCount++;
        } else {
            writer.writeFieldName("position").writeInt64(rejection.position());
            firstRejectionCause = rejectedCount++ == 0 ? rejection.cause() : firstRejectionCause;
        }
        writer.endLine();
    }
}
