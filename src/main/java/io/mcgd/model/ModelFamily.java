package io.mcgd.model;

import io.mcgd.base.WireNamed;
import java.util.List;

/** A value of {@code --architecture}. Further families are registered as service providers. */
public interface ModelFamily extends WireNamed {
    /**
     * Creates a model of this family.
     *
     * @param hiddenSizes the value of {@code --hidden}; empty if that is unset
     */
    Model createModel(List<Integer> hiddenSizes);
}
