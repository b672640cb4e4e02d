package io.mcgd.tools.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.alibaba.fastjson2.JSONObject;
import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import io.mcgd.base.InputException;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.zip.GZIPOutputStream;

/** Writes a scenario to a file or to standard output, as JSON Lines or CSV. */
public final class ScenarioFileWriter {
    public static final String STANDARD_OUTPUT = "-";

    private static final int BUFFER_BYTES = 1 << 16;

    private ScenarioFileWriter() {}

    /** The extension of {@code path} selects the format and the compression. */
    public static ScenarioOutput open(String path, Scenario scenario) throws IOException {
        String lowerCasePath = path.toLowerCase(Locale.ROOT);
        // System.out would suppress the IOException that signals a closed pipe.
        OutputStream stream =
                path.equals(STANDARD_OUTPUT) ? new FileOutputStream(FileDescriptor.out) : createFile(path);
        if (lowerCasePath.endsWith(".gz")) {
            stream = new GZIPOutputStream(stream, BUFFER_BYTES, true);
        }
        if (lowerCasePath.endsWith(".csv") || lowerCasePath.endsWith(".csv.gz")) {
            CsvWriter csv = CsvWriter.builder().lineDelimiter(LineDelimiter.LF).build(stream);
            return new CsvOutput(scenario, csv.writeRecord(scenario.getFieldNames()));
        }
        return new JsonLinesOutput(scenario, new BufferedOutputStream(stream, BUFFER_BYTES));
    }

    /** Writes the optimal weights of a scenario that has them, as a JSON object keyed by field name. */
    public static void writeOptimalWeights(Path file, Scenario scenario) {
        double[] weights = scenario.getOptimalWeights().orElseThrow();
        JSONObject weightsByName = new JSONObject();
        for (int i = 0; i < weights.length; i++) {
            weightsByName.put(scenario.getFieldNames().get(i), weights[i]);
        }
        try (OutputStream out = createFile(file.toString())) {
            out.write((weightsByName + "\n").getBytes(UTF_8));
        } catch (IOException e) {
            throw new InputException("cannot write " + file + ": " + e.getMessage() + ".", e);
        }
    }

    private static OutputStream createFile(String path) {
        try {
            return new FileOutputStream(path);
        } catch (IOException e) {
            throw new InputException("cannot write " + e.getMessage() + ".", e);
        }
    }

    private record JsonLinesOutput(Scenario scenario, OutputStream out) implements ScenarioOutput {
        @Override
        public void writeNextRecord() throws IOException {
            out.write(scenario.nextJson());
            out.write('\n');
        }

        @Override
        public void flush() throws IOException {
            out.flush();
        }

        @Override
        public void close() throws IOException {
            out.close();
        }
    }

    private record CsvOutput(Scenario scenario, CsvWriter out) implements ScenarioOutput {
        @Override
        public void writeNextRecord() throws IOException {
            try {
                out.writeRecord(Arrays.stream(scenario.next())
                        .mapToObj(ScenarioRecordFormat::formatValue)
                        .toList());
            } catch (UncheckedIOException e) {
                throw requireNonNull(e.getCause());
            }
        }

        @Override
        public void flush() throws IOException {
            out.flush();
        }

        @Override
        public void close() throws IOException {
            out.close();
        }
    }
}
