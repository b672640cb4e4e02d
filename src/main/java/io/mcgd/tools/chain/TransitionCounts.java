package io.mcgd.tools.chain;

import static io.mcgd.base.InputException.require;
import static java.util.Objects.requireNonNull;

import io.mcgd.base.InputException;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Estimates a chain from observed trajectories, by normalizing each state's outgoing transition counts. */
public final class TransitionCounts {
    private static final Pattern NUMBER_PATTERN = Pattern.compile("-?\\d+(\\.\\d+)?");

    /**
     * An estimated chain, with the counts that support it.
     *
     * @param excludedStates states with no incoming or no outgoing transition, such as a header or a final state seen
     *     once
     * @param rarestState the state with the fewest outgoing transitions, whose row is the least certain
     */
    public record Estimate(
            MarkovChain chain,
            long transitionCount,
            List<String> excludedStates,
            String rarestState,
            long rarestTransitionCount) {}

    private final Map<String, Map<String, Long>> counts = new HashMap<>();
    private final Map<String, String> lastStates = new HashMap<>();

    public void recordState(String trajectory, String state) {
        counts.computeIfAbsent(state, _ -> new HashMap<>());
        if (counts.size() > MarkovChain.MAX_STATES) {
            throw new InputException("there are more than " + MarkovChain.MAX_STATES
                    + " different states; if they are measurements, round them into bins first.");
        }
        String previousState = lastStates.put(trajectory, state);
        if (previousState != null) {
            getOutgoingCounts(previousState).merge(state, 1L, Long::sum);
        }
    }

    /** Records a missing state in {@code trajectory}, so that no transition is counted across it. */
    void recordGap(String trajectory) {
        lastStates.remove(trajectory);
    }

    public Estimate estimateChain() {
        List<String> states = sortStates(findRecurringStates());
        require(!states.isEmpty(), "no state occurs twice in a trajectory, so there is no chain to estimate.");
        double[][] matrix = states.stream()
                .map(this::getOutgoingCounts)
                .map(outgoingCounts -> states.stream()
                        .mapToDouble(to -> (double) outgoingCounts.getOrDefault(to, 0L))
                        .toArray())
                .toArray(double[][]::new);
        List<Long> rowTotals =
                Stream.of(matrix).map(row -> (long) MarkovChain.sum(row)).toList();
        long minRowTotal = Collections.min(rowTotals);
        Set<String> excludedStates = new HashSet<>(counts.keySet());
        states.forEach(excludedStates::remove);
        return new Estimate(
                MarkovChain.ofWeights(states, matrix),
                rowTotals.stream().mapToLong(Long::longValue).sum(),
                sortStates(excludedStates),
                states.get(rowTotals.indexOf(minRowTotal)),
                minRowTotal);
    }

    /**
     * Repeatedly removes states with no incoming or no outgoing transition, which would make the estimate reducible.
     */
    private Set<String> findRecurringStates() {
        Set<String> retained = new HashSet<>(counts.keySet());
        boolean changed = true;
        while (changed) {
            Set<String> entered = retained.stream()
                    .flatMap(state -> getOutgoingCounts(state).keySet().stream())
                    .filter(retained::contains)
                    .collect(Collectors.toSet());
            changed = retained.removeIf(state -> !entered.contains(state)
                    || Collections.disjoint(entered, getOutgoingCounts(state).keySet()));
        }
        return retained;
    }

    private Map<String, Long> getOutgoingCounts(String state) {
        return requireNonNull(counts.get(state));
    }

    private static List<String> sortStates(Set<String> states) {
        Stream<String> alphabetical = states.stream().sorted();
        return states.stream().allMatch(NUMBER_PATTERN.asMatchPredicate())
                ? alphabetical.sorted(Comparator.comparing(BigDecimal::new)).toList()
                : alphabetical.toList();
    }
}
