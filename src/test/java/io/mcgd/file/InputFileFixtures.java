package io.mcgd.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.mcgd.data.Batch;
import io.mcgd.data.Chunk;
import io.mcgd.data.Decoder;
import io.mcgd.data.FieldMapping;
import io.mcgd.data.FieldTyper;
import io.mcgd.decode.InputFormat;
import io.mcgd.decode.SampleFormatter;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.stream.IntStream;

/** Reads entire inputs, as a batch or as lines formatted by {@link SampleFormatter}. */
public final class InputFileFixtures {
    private InputFileFixtures() {}

    public static InputFile open(InputFormat format, byte[] bytes) {
        return InputFile.open("input", new ByteArrayInputStream(bytes), bytes.length, format);
    }

    public static List<String> readSamples(InputFormat format, String text) {
        return readSamples(open(format, text.getBytes(UTF_8)), "");
    }

    public static List<String> readSamples(InputFile file, String options) {
        return SampleFormatter.formatBatch(decodeAll(file, options));
    }

    static List<Long> readPositions(InputFormat format, String text) {
        Batch batch = decodeAll(open(format, text.getBytes(UTF_8)), "");
        return IntStream.range(0, batch.size())
                .mapToObj(i -> batch.get(i).position)
                .toList();
    }

    public static Batch decodeAll(InputFile file, String options) {
        return decodeAll(file, SampleFormatter.parseFieldMapping(options), FieldTyper.NONE);
    }

    public static Batch decodeAll(InputFile file, FieldMapping fieldMapping, FieldTyper typer) {
        try (file) {
            Decoder decoder = file.createDecoderSupplier(fieldMapping).get();
            Batch batch = new Batch();
            batch.setTyper(typer);
            for (Chunk chunk = file.readChunk(); chunk != null; chunk = file.readChunk()) {
                do {
                    chunk.decodeInto(decoder, batch);
                } while (chunk.hasUndecodedRecords());
            }
            return batch;
        }
    }
}
