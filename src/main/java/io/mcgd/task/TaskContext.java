package io.mcgd.task;

import io.mcgd.config.TrainingConfig;
import io.mcgd.diagnostics.DiagnosticsListener;
import io.mcgd.evaluation.PrequentialEvaluator;

/**
 * What a trainer gives to its task.
 *
 * @param evaluator receives the scores and the counts of the task's samples
 * @param maxKeyCount the number of keys for which the task may keep state
 * @param diagnosticsListener receives the events of the diagnostics of the task's model
 */
public record TaskContext(
        TrainingConfig config,
        PrequentialEvaluator evaluator,
        int maxKeyCount,
        DiagnosticsListener diagnosticsListener) {}
