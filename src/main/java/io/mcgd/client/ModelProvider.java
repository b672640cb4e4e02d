package io.mcgd.client;

import java.util.Optional;

/** A thread-safe source of a model that updates automatically. */
public interface ModelProvider extends AutoCloseable {
    static ModelProvider of(Model model) {
        return new ModelProvider() {
            @Override
            public Optional<Model> model() {
                return Optional.of(model);
            }

            @Override
            public void close() {}
        };
    }

    /**
     * Returns the current model; empty until one is loaded. Keep the reference to score several records with one
     * version.
     */
    Optional<Model> model();

    /** Stops updating the model. The last one remains usable. */
    @Override
    void close();
}
