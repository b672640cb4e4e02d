package io.mcgd.tools.demo;

import io.mcgd.config.TrainingConfig;
import io.mcgd.snapshot.Snapshot;

/** The producer and the snapshot consumer of a demo. They run on separate threads. */
interface DemoScenario {
    TrainingConfig getTrainingConfig();

    double getRecordsPerSecond();

    byte[] nextRecord();

    /** Loads {@code snapshot} and returns a one-line description of its performance. */
    String evaluateSnapshot(Snapshot snapshot);
}
