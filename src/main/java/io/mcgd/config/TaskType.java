package io.mcgd.config;

import io.mcgd.base.WireNamed;
import io.mcgd.data.TargetType;
import java.util.List;

/**
 * A value of {@code --task}: what decoding and scoring need to know about a task, and therefore part of the client jar.
 * The {@code TaskDefinition} of the same wire name trains it. Further tasks are registered as service providers.
 */
public interface TaskType extends WireNamed {
    TargetType getTargetType();

    PredictionType getPredictionType();

    /**
     * Returns the task-specific options that this task accepts. An option that any task lists is rejected by the tasks
     * that do not list it. It need not be in {@link Options}.
     */
    List<Option<?>> getOptions();

    /**
     * Checks the constraints that are specific to this task.
     *
     * @throws InputException if the task cannot train with this combination of {@code values}
     */
    default void validate(OptionValues values) {}

    default boolean learnsFromTransitions() {
        return getTargetType().isTransition();
    }
}
