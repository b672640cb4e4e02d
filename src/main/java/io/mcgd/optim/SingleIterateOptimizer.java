package io.mcgd.optim;

import io.mcgd.math.WeightStore;
import java.util.List;

/** An optimizer with a single iterate, which descends along any output gradients that the caller supplies. */
public interface SingleIterateOptimizer extends Optimizer {
    /** Returns a copy of each layer's current weights. */
    List<WeightStore> getIterates();
}
