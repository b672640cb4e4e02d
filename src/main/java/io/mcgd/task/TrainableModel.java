package io.mcgd.task;

import io.mcgd.config.MemoryBudget;
import io.mcgd.config.Options;
import io.mcgd.config.TrainingConfig;
import io.mcgd.data.NumericCanonicalizer;
import io.mcgd.data.Rejection;
import io.mcgd.data.Sample;
import io.mcgd.data.Typing;
import io.mcgd.evaluation.PrequentialEvaluator;
import io.mcgd.features.ClassIndex;
import io.mcgd.features.FeatureSpace;
import io.mcgd.features.OnlineFeatureScaler;
import io.mcgd.learner.Learner;
import io.mcgd.math.WeightStore;
import io.mcgd.model.Model;
import io.mcgd.optim.ConvexSet;
import io.mcgd.optim.Optimizer;
import io.mcgd.snapshot.CategoryCentering;
import io.mcgd.snapshot.ServedModel;
import io.mcgd.snapshot.Snapshot;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The state that every task trains: the learner, its feature scaler, the names of its outputs, and its diagnostics. */
public final class TrainableModel implements Checkpointed {
    /** Caps the sample count attributed to a warm-start model, so that new data soon outweighs it. */
    private static final long MAX_PRIOR_SAMPLE_COUNT = 1000;

    private static final List<String> ACTION_NAMES = IntStream.range(0, ClassIndex.MAX_CLASSES)
            .mapToObj(Integer::toString)
            .toList();

    private final Model model;
    private final PrequentialEvaluator evaluator;
    private final Learner learner;
    private final OnlineFeatureScaler featureScaler;
    private final ClassIndex classIndex;
    private final DiagnosticsAdapter diagnostics;
    private final int maxClassCount;
    private final boolean learnsFromTransitions;
    private final boolean hasNamedOutputs;
    private final ModelGrowthLimiter growthLimiter;
    private final PrivacyFilter privacyFilter;
    private boolean isMerged;
    private OnlineFeatureScaler.@Nullable FeatureSpaceListener featureSpaceListener;

    /**
     * Creates an untrained model.
     *
     * @param optimizer for the model of the configuration, with {@link #getInitialOutputCount} outputs
     */
    public TrainableModel(TaskContext context, Optimizer optimizer) {
        TrainingConfig config = context.config();
        model = config.getModel();
        evaluator = context.evaluator();
        learner = new Learner(model, optimizer, getInitialOutputCount(config));
        featureScaler = new OnlineFeatureScaler(config.getFeatureConfig(), new FeatureSpaceForwarder());
        diagnostics = new DiagnosticsAdapter(config, learner, featureScaler, context.diagnosticsListener());
        classIndex = new ClassIndex(config.getList(Options.CLASSES));
        maxClassCount = config.has(Options.CLASSES) ? classIndex.size() : ClassIndex.MAX_CLASSES;
        learnsFromTransitions = config.getTask().learnsFromTransitions();
        hasNamedOutputs = config.getPredictionType().hasNamedOutputs();
        FeatureSpace space = featureScaler.getFeatureSpace();
        growthLimiter = new ModelGrowthLimiter(config, space, classIndex);
        privacyFilter = new PrivacyFilter(config, space);
        // An unseen state has the value 0, as has a token that a sparse format omits. Centring could also violate a
        // constraint.
        if (config.get(Options.TYPING) == Typing.FIELD
                && !learnsFromTransitions
                && !space.getConfig().sparse()
                && space.getConfig().intercept()
                && McgdFactory.createFeasibleSet(config).equals(ConvexSet.Box.UNBOUNDED)) {
            space.getCategoryCounter().enable();
        }
    }

    private final class FeatureSpaceForwarder implements OnlineFeatureScaler.FeatureSpaceListener {
        @Override
        public void grow(int featureCount) {
            learner.grow(featureCount);
            diagnostics.grow(featureCount);
            if (featureSpaceListener != null) {
                featureSpaceListener.grow(featureCount);
            }
        }

        @Override
        public void rescale(int featureIndex, double factor, int indicatorIndex, double shift) {
            learner.rescale(featureIndex, factor, indicatorIndex, shift);
            diagnostics.rescale(featureIndex, factor, indicatorIndex, shift);
            if (featureSpaceListener != null) {
                featureSpaceListener.rescale(featureIndex, factor, indicatorIndex, shift);
            }
        }
    }

    public static int getInitialOutputCount(TrainingConfig config) {
        return config.getPredictionType().hasNamedOutputs()
                ? config.getList(Options.CLASSES).size()
                : 1;
    }

    public Learner getLearner() {
        return learner;
    }

    public OnlineFeatureScaler getFeatureScaler() {
        return featureScaler;
    }

    public ClassIndex getClassIndex() {
        return classIndex;
    }

    public DiagnosticsAdapter getDiagnostics() {
        return diagnostics;
    }

    /** Sets an additional listener for subsequent changes to the feature space. */
    public void setFeatureSpaceListener(OnlineFeatureScaler.FeatureSpaceListener listener) {
        featureSpaceListener = listener;
    }

    public boolean canAcceptClass(String className) {
        return classIndex.size() < maxClassCount || classIndex.indexOf(className) != ClassIndex.UNKNOWN;
    }

    /**
     * Bounds the model for a topic, before the first sample.
     *
     * @param hasMerger whether its models are merged. They then keep their category frequencies, because the effect of a
     *     category that only one partition has would otherwise move into an intercept that is averaged
     */
    public void configureForTopic(MemoryBudget budget, boolean hasMerger) {
        growthLimiter.setBudget(budget);
        isMerged = hasMerger;
    }

    /** Starts a sample that its task has validated. Returns why the model cannot grow to hold it, or null if it can. */
    public @Nullable Rejection admitSample(Sample sample) {
        privacyFilter.beginSample();
        if (learnsFromTransitions) {
            return admitTransition(sample);
        }
        String className = sample.className;
        if (className == null) {
            return null;
        }
        int output = classIndex.indexOf(className);
        Rejection rejection = output == ClassIndex.UNKNOWN ? growthLimiter.validateNewOutput(sample, className) : null;
        if (rejection == null) {
            privacyFilter.getClassCounter().recordOccurrence(output == ClassIndex.UNKNOWN ? classIndex.size() : output);
        }
        return rejection;
    }

    private @Nullable Rejection admitTransition(Sample sample) {
        Rejection rejection = growthLimiter.validateObservations(sample);
        if (rejection != null || !hasNamedOutputs || !sample.isLabelled()) {
            return rejection;
        }
        String action = ACTION_NAMES.get(sample.getTransition().action);
        return classIndex.indexOf(action) == ClassIndex.UNKNOWN
                ? growthLimiter.validateNewOutput(sample, action)
                : null;
    }

    /** Returns a sentence if features are being ignored because of the memory bound. */
    public Optional<String> getMemoryWarning() {
        return growthLimiter.getWarning();
    }

    /** Adds the published {@code classes} of a merged model, as far as the bounds allow. */
    public void adoptClasses(List<String> classes) {
        for (String name : classes) {
            if (classIndex.indexOf(name) != ClassIndex.UNKNOWN
                    || (canAcceptClass(name) && growthLimiter.canAddOutput())) {
                int output = getOrAddOutput(name);
                privacyFilter.getClassCounter().markPublic(output, output + 1);
            }
        }
    }

    /** Returns the output index of {@code className}, adding an output if the class is new. */
    public int getOrAddOutput(String className) {
        int index = classIndex.indexOf(className);
        if (index != ClassIndex.UNKNOWN) {
            return index;
        }
        classIndex.add(className);
        learner.addOutput();
        return classIndex.size() - 1;
    }

    /**
     * Counts a trained sample, and freezes the served weights and their scaling at the end of each horizon.
     *
     * @param copiesAllRows see {@link Learner#freeze}
     */
    public void countTrainedSample(boolean copiesAllRows) {
        if (evaluator.countTrainedSample()) {
            learner.freeze(copiesAllRows);
            featureScaler.freeze();
        }
    }

    /** Loads the features and weights of {@code snapshot}, before the first sample. */
    public void initializeFrom(Snapshot snapshot) {
        ServedModel initial = snapshot.model();
        long priorSampleCount = Math.min(snapshot.sampleCount(), MAX_PRIOR_SAMPLE_COUNT);
        featureScaler.initializeFrom(initial.features(), priorSampleCount);
        initial.classes().forEach(name -> getOrAddOutput(NumericCanonicalizer.canonicalize(name)));
        learner.initializeFromWeights(
                initial.layers(), priorSampleCount, 1 + initial.features().getDenseCount());
        featureScaler.freeze();
        privacyFilter.markPublic(classIndex.size());
        featureScaler.getFeatureSpace().getCategoryCounter().markPrior();
    }

    /** Adds {@code deltas}, which come from merging with other learners, to the live and the served weights. */
    public void addMergedWeights(List<WeightStore> deltas) {
        learner.addToWeights(deltas);
        diagnostics.onModelMerged();
    }

    /** Returns the indices of the features that {@link #buildServedModel} omits. */
    public BitSet findPrivateFeatures() {
        return privacyFilter.findPrivateFeatures(evaluator.getCounters().getTrainedCount());
    }

    /** Returns the model without its private features and classes. */
    public ServedModel buildServedModel() {
        ServedModel publicModel = privacyFilter.removePrivateNames(
                new ServedModel(
                        featureScaler.getFeatureSpace(), model, classIndex.getLabels(), learner.getServedWeights()),
                evaluator.getCounters().getTrainedCount());
        return isMerged ? publicModel : CategoryCentering.centerCategories(publicModel, publicModel.features());
    }

    @Override
    public void serialize(StateSerializer serializer) {
        serializer.readOrWriteSection("learner", learner);
        serializer.readOrWriteSection("features", featureScaler);
        serializer.readOrWriteSection("classes", classIndex);
        serializer.readOrWriteSection("diagnostics", diagnostics);
        if (serializer.getSectionVersion() == 1) {
            // The release that wrote this version has published every name.
            privacyFilter.markPublic(classIndex.size());
        } else {
            serializer.readOrWriteSection("feature-usage", featureScaler.getFeatureSpace()::serializeUsage);
            serializer.readOrWriteSection("class-usage", privacyFilter);
        }
    }

    @Override
    public int getStateVersion() {
        return 2;
    }
}
