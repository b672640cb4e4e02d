package io.mcgd.task;

import io.mcgd.config.MemoryBudget;
import io.mcgd.config.Options;
import io.mcgd.config.TrainingConfig;
import io.mcgd.data.Rejection;
import io.mcgd.data.RejectionReason;
import io.mcgd.data.Sample;
import io.mcgd.features.ClassIndex;
import io.mcgd.features.FeatureIndex;
import io.mcgd.features.FeatureSpace;
import io.mcgd.features.FeatureSpaceSize;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps the features times the outputs of a model within its {@link MemoryBudget}. */
final class ModelGrowthLimiter {
    private static final int MAX_CLASS_NAME_BYTES = 1024;

    private final FeatureSpace space;
    private final ClassIndex classIndex;
    private final int maxOutputCount;
    private final boolean learnsFromTransitions;
    private MemoryBudget budget;

    ModelGrowthLimiter(TrainingConfig config, FeatureSpace space, ClassIndex classIndex) {
        this.space = space;
        this.classIndex = classIndex;
        learnsFromTransitions = config.getTask().learnsFromTransitions();
        maxOutputCount = config.getPredictionType().hasNamedOutputs() && !config.has(Options.CLASSES)
                ? config.find(Options.ACTIONS).orElse(ClassIndex.MAX_CLASSES)
                : Math.max(1, classIndex.size());
        budget = MemoryBudget.forFile(config);
        space.getAdmission().setBound(size -> budget.canHold(size, countReservedOutputs(classIndex.size())));
    }

    void setBudget(MemoryBudget newBudget) {
        budget = newBudget;
    }

    /** New features leave room for a quarter more outputs, so that a late class is not rejected. */
    private int countReservedOutputs(int outputCount) {
        return Math.min(maxOutputCount, outputCount + outputCount / 4 + 2);
    }

    boolean canAddOutput() {
        return budget.canHold(space.getFeatureIndex().getSize(), classIndex.size() + 1);
    }

    /** Returns why {@code name}, which is new, cannot become an output; null if it can. */
    @Nullable
    Rejection validateNewOutput(Sample sample, String name) {
        String description = "the %s '%.80s'".formatted(learnsFromTransitions ? "action" : "label", name);
        if (FeatureSpaceSize.countExcessBytes(name) > MAX_CLASS_NAME_BYTES - FeatureSpaceSize.SHORT_NAME_BYTES) {
            return sample.createRejection(
                    RejectionReason.TOO_LARGE, description + " has more than " + MAX_CLASS_NAME_BYTES + " bytes");
        }
        return canAddOutput()
                ? null
                : sample.createRejection(
                        RejectionReason.TOO_LARGE,
                        "%s is new, and %d outputs times %d features would exceed %s"
                                .formatted(
                                        description,
                                        classIndex.size() + 1,
                                        space.getFeatureIndex().getFeatureCount(),
                                        budget.formatBound()));
    }

    /**
     * Rejects a transition from which features cannot be omitted: a wide first observation, because the replay buffer
     * stores rows with the dense features of the first, and a discrete state, which is its only feature.
     */
    @Nullable
    Rejection validateObservations(Sample sample) {
        if (space.getFeatureIndex().getFeatureCount() == 1
                && !space.getAdmission().admitSample(sample, 0)) {
            return sample.createRejection(
                    RejectionReason.TOO_LARGE,
                    "the first obs has %d values; so wide an obs is trained on only once it recurs"
                            .formatted(sample.numbersTo
                                    - sample.numbersFrom
                                    + sample.categoriesTo
                                    - sample.categoriesFrom));
        }
        Sample next = sample.getTransition().next;
        if (!isNewState(sample) && !isNewState(next)) {
            return null;
        }
        FeatureSpaceSize size = space.getFeatureIndex().getSize();
        for (Sample state : List.of(sample, next)) {
            size = isNewState(state) ? size.withName(state.categories.getName(state.categoriesFrom)) : size;
        }
        // The transition's action may be new too.
        int outputCount = countReservedOutputs(classIndex.size() + 1);
        return (size.nameCount() <= size.maxNames() && budget.canHold(size, outputCount))
                        || budget.canHold(size.withHashing(), outputCount)
                ? null
                : sample.createRejection(RejectionReason.TOO_LARGE, "a new state would exceed " + budget.formatBound());
    }

    private boolean isNewState(Sample observation) {
        return observation.isSingleCategory()
                && space.getFeatureIndex().indexOf(observation.categories.getHashes()[observation.categoriesFrom])
                        == FeatureIndex.ABSENT;
    }

    Optional<String> getWarning() {
        return space.getAdmission().getOmittedCount() == 0
                ? Optional.empty()
                : Optional.of(
                        "New features are ignored, because more than the model's %d would exceed %s; raise it, lower --max-features so that they are hashed, or --ignore fields with many distinct values."
                                .formatted(space.getFeatureIndex().getFeatureCount(), budget.formatBound()));
    }
}
