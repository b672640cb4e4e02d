package io.mcgd.features;

import io.mcgd.data.Sample;
import io.mcgd.math.SparseVector;

/** Encodes unscaled vectors for storage, and applies the current scaling parameters when they are read. */
public final class DeferredScalingEncoder {
    private final FeatureSpace space;
    private final FeatureEncoder encoder;

    public DeferredScalingEncoder(FeatureSpace space) {
        this.space = space;
        encoder = new FeatureEncoder(space);
    }

    /** Returns the length of every vector's dense prefix. */
    public int getDenseSize() {
        return 1 + space.getDenseCount();
    }

    public void encodeRaw(Sample sample, SparseVector destination) {
        encoder.encodeRaw(sample, false);
        destination.copyFrom(encoder.raw);
    }

    /** Applies the current scaling parameters to the unscaled {@code row}, in place. */
    public void scale(SparseVector row) {
        if (!space.getConfig().standardized()) {
            return;
        }
        for (int featureIndex = 1; featureIndex < row.denseSize; featureIndex++) {
            row.values[featureIndex] = space.standardize(featureIndex, row.values[featureIndex]);
        }
        for (int k = row.denseSize; k < row.size; k++) {
            if (space.isNumeric(row.indices[k])) {
                row.values[k] = space.standardize(row.indices[k], row.values[k]);
            }
        }
    }
}
