package io.mcgd.evaluation;

import io.mcgd.config.Options;
import io.mcgd.config.TrainingConfig;
import io.mcgd.data.FeatureList;
import io.mcgd.data.Rejection;
import io.mcgd.data.RejectionReason;
import io.mcgd.data.Sample;
import io.mcgd.state.Checkpointed;
import io.mcgd.state.StateSerializer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Counts trained, unlabelled and rejected samples, and explains why no sample was trained on if that is the case. */
public final class SampleCounters implements Checkpointed {
    private static final int MAX_LISTED_FIELDS = 20;

    private final Map<RejectionReason, Long> rejectionCounts = new EnumMap<>(RejectionReason.class);
    private final Set<String> observedFields = new LinkedHashSet<>();
    private String firstRejectionCause = "";
    private long trainedCount;
    private long unlabelledCount;

    void recordTrained() {
        trainedCount++;
    }

    public long getTrainedCount() {
        return trainedCount;
    }

    public long getUnlabelledCount() {
        return unlabelledCount;
    }

    public void recordRejection(Rejection rejection) {
        rejectionCounts.merge(rejection.reason(), 1L, Long::sum);
        if (firstRejectionCause.isEmpty()) {
            firstRejectionCause = rejection.cause();
        }
    }

    public void recordUnlabelled(Sample sample) {
        if (unlabelledCount++ < MAX_LISTED_FIELDS && trainedCount == 0) {
            recordFieldNames(sample.numbers, sample.numbersFrom, sample.numbersTo);
            recordFieldNames(sample.categories, sample.categoriesFrom, sample.categoriesTo);
        }
    }

    private void recordFieldNames(FeatureList entries, int from, int to) {
        for (int entry = from; entry < to; entry++) {
            String field = entries.getName(entry).replaceFirst("(?s)(\\.(hour|weekday|month))?=.*|\\.\\d+$", "");
            observedFields.add(field);
        }
    }

    public Map<RejectionReason, Long> getRejectionCounts() {
        return new EnumMap<>(rejectionCounts);
    }

    public Optional<String> getNoTrainingReason(TrainingConfig config) {
        long rejectedCount =
                rejectionCounts.values().stream().mapToLong(Long::longValue).sum();
        if (trainedCount > 0 || unlabelledCount + rejectedCount == 0) {
            return Optional.empty();
        }
        if (rejectedCount >= unlabelledCount) {
            return Optional.of("no sample could be used; the first was rejected because "
                    + firstRejectionCause.replaceFirst("\\.$", ""));
        }
        String label = config.find(Options.LABEL).orElse("label");
        String message = config.get(Options.AHEAD) > 0
                ? "no trajectory has a label '%s' %d steps after a sample".formatted(label, config.get(Options.AHEAD))
                : "no sample has a label '%s'".formatted(label);
        if (config.get(Options.FORMAT).equals("vw")) {
            message += " (a word that touches the first | is a tag, and text before a tab is skipped)";
        }
        // A field that differs from the label name only in case or whitespace sorts first, so that the limit never
        // drops it.
        String fields = observedFields.stream()
                .sorted(Comparator.comparing(field -> !field.strip().equalsIgnoreCase(label)))
                .limit(MAX_LISTED_FIELDS)
                .collect(Collectors.joining(", "));
        return Optional.of(
                fields.isEmpty()
                        ? message
                        : message + "; the fields seen are " + fields
                                + (observedFields.size() > MAX_LISTED_FIELDS ? " and more" : ""));
    }

    @Override
    public void serialize(StateSerializer serializer) {
        trainedCount = serializer.readOrWrite(trainedCount);
        unlabelledCount = serializer.readOrWrite(unlabelledCount);
        List<RejectionReason> reasons = new ArrayList<>(rejectionCounts.keySet());
        int reasonCount = serializer.readOrWrite(reasons.size());
        for (int i = 0; i < reasonCount; i++) {
            RejectionReason reason = serializer.readOrWrite(
                    serializer.isLoading() ? RejectionReason.EMPTY : reasons.get(i), List.of(RejectionReason.values()));
            if (serializer.isLoading()) {
                reasons.add(reason);
            }
        }
        for (RejectionReason reason : reasons) {
            rejectionCounts.put(reason, serializer.readOrWrite(rejectionCounts.getOrDefault(reason, 0L)));
        }
        firstRejectionCause = serializer.readOrWrite(firstRejectionCause);
        observedFields.addAll(serializer.readOrWrite(List.copyOf(observedFields)));
    }
}
