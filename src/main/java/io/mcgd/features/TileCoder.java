package io.mcgd.features;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.mcgd.data.HashedName;
import io.mcgd.data.Sample;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Tile coding: for each of several offset tilings, adds the tile that contains an observation's numeric features. */
public final class TileCoder {
    private static final int TILING_COUNT = 8;
    private static final int MAX_DIMENSIONS = 16;
    private static final HashedName[] TILING_PREFIXES = IntStream.range(0, TILING_COUNT)
            .mapToObj(tiling -> HashedName.of("tile" + tiling + "="))
            .toArray(HashedName[]::new);

    private final List<Double> widths;
    private final StringBuilder tileCoordinates = new StringBuilder();

    /**
     * @param widths one tile width per dimension, a single width for all dimensions, or empty to disable tile coding
     */
    public TileCoder(List<Double> widths) {
        this.widths = widths;
    }

    /** Adds the tile features and closes {@code sample}. Returns an error description, or null if it is valid. */
    public @Nullable String addTiles(Sample sample) {
        sample.close();
        int dimensionCount = sample.numbersTo - sample.numbersFrom;
        if (widths.isEmpty() || !sample.hasFeatures()) {
            return null;
        }
        if (widths.size() > 1
                ? dimensionCount != widths.size()
                : dimensionCount == 0 || dimensionCount > MAX_DIMENSIONS) {
            return "--tiles needs an observation of %s numbers, not %d"
                    .formatted(widths.size() > 1 ? widths.size() : "1 to " + MAX_DIMENSIONS, dimensionCount);
        }
        for (int tiling = 0; tiling < TILING_COUNT; tiling++) {
            tileCoordinates.setLength(0);
            for (int i = 0; i < dimensionCount; i++) {
                // Offsets by odd multiples prevent the tilings from aligning along the diagonal.
                double offset = (double) (tiling * (2 * i + 1) % TILING_COUNT) / TILING_COUNT;
                double scaledValue = sample.numbers.getValues()[sample.numbersFrom + i] / widths.get(i % widths.size());
                tileCoordinates.append(i == 0 ? "" : ",").append((long) Math.floor(scaledValue + offset));
            }
            byte[] bytes = tileCoordinates.toString().getBytes(UTF_8);
            sample.categories.add(TILING_PREFIXES[tiling], bytes, 0, bytes.length, 1);
        }
        sample.close();
        return null;
    }
}
