package io.mcgd.tools.chain;

import com.alibaba.fastjson2.JSONObject;
import com.alibaba.fastjson2.JSONWriter;
import io.mcgd.tools.chain.MixingTimeCalculator.Distance;
import io.mcgd.tools.chain.TransitionCounts.Estimate;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Formats the analysis of a Markov chain as JSON or as text tables. */
public final class ChainReport {
    private static final int MAX_DISPLAYED_STATES = 20;
    private static final MathContext DISPLAY_PRECISION = new MathContext(6);

    private final MarkovChain chain;
    private final @Nullable Estimate estimate;
    private final double epsilon;
    private final OptionalLong mixingTime;
    private final List<Distance> distances;
    private final MixingLemma lemma;
    private final double autocorrelationTime;

    /** If {@code steps} is empty, reports the powers of two up to the first that reaches the mixing time. */
    public ChainReport(MarkovChain chain, @Nullable Estimate estimate, double epsilon, List<Long> steps) {
        this.chain = chain;
        this.estimate = estimate;
        this.epsilon = epsilon;
        MixingTimeCalculator mixingTimeCalculator = new MixingTimeCalculator(chain);
        mixingTime = mixingTimeCalculator.computeMixingTime(epsilon);
        long lastStep = Math.max(1, mixingTime.orElse(1L << MixingTimeCalculator.MAX_SQUARINGS));
        distances = (steps.isEmpty() ? Stream.iterate(1L, k -> k / 2 < lastStep, k -> 2 * k) : steps.stream())
                .map(mixingTimeCalculator::computeDistance)
                .toList();
        lemma = MixingLemma.of(chain);
        autocorrelationTime = chain.computeAutocorrelationTime(
                IntStream.range(0, chain.size()).asDoubleStream().toArray());
    }

    /** Returns the report as JSON. Unknown and non-finite values are written as null. */
    public String formatJson() {
        JSONObject json = new JSONObject();
        json.put("states", chain.getStates());
        json.put("irreducible", true);
        json.put("period", 1);
        json.put("reversible", chain.isReversible());
        json.put("stationary", chain.getStationaryDistribution());
        json.put("lambda2", lemma.spectrum().lambda2());
        json.put("lambda_p", lemma.computeRate());
        json.put("psi", lemma.computeSlowdownFactor());
        json.put("epsilon", epsilon);
        json.put("mixing_time", toNullableLong(mixingTime));
        json.put("autocorrelation_time", autocorrelationTime);
        json.put("diagonalisable", lemma.computeConstant().isPresent());
        json.put("c_p", lemma.computeConstant().orElse(Double.NaN));
        json.put("k_p", lemma.computeConstant().isPresent() ? 0 : null);
        json.put("k_p_at_most", lemma.computeConstant().isPresent() ? 0.0 : lemma.computeMaxStartStep());
        json.put("distances", distances.stream().map(this::toJson).toList());
        if (estimate != null) {
            json.put(
                    "estimate",
                    JSONObject.of(
                            "transitions",
                            estimate.transitionCount(),
                            "left_out",
                            estimate.excludedStates(),
                            "matrix",
                            chain.getTransitionMatrix()));
        }
        return json.toString(JSONWriter.Feature.WriteMapNullValue);
    }

    private JSONObject toJson(Distance distance) {
        return JSONObject.of(
                "k", distance.steps(),
                "total_variation", distance.totalVariation(),
                "deviation", distance.deviation(),
                "bound", lemma.computeBound(distance.steps()).orElse(Double.NaN),
                "look_back", toNullableLong(lemma.computeLag(distance.steps())));
    }

    private static @Nullable Long toNullableLong(OptionalLong value) {
        return value.isPresent() ? value.getAsLong() : null;
    }

    /** Returns the report as text. {@code tableFormatter} aligns the cells of one table, given as a list of rows. */
    public String formatText(Function<List<List<String>>, String> tableFormatter) {
        String truncationNote =
                chain.size() > MAX_DISPLAYED_STATES ? "\nThese are the likeliest states; --json lists all." : "";
        return String.join(
                "\n\n",
                tableFormatter.apply(buildSummaryTable()),
                tableFormatter.apply(buildStationaryTable()) + truncationNote,
                tableFormatter.apply(buildDistanceTable()));
    }

    private List<List<String>> buildSummaryTable() {
        List<List<String>> table = new ArrayList<>();
        table.add(List.of("States", chain.size() + ", irreducible and aperiodic"));
        if (estimate != null) {
            table.add(List.of(
                    "Estimated from",
                    "%d transitions; the fewest, %d, from state %s"
                            .formatted(
                                    estimate.transitionCount(),
                                    estimate.rarestTransitionCount(),
                                    estimate.rarestState())));
            if (!estimate.excludedStates().isEmpty()) {
                table.add(List.of(
                        "Left out", String.join(", ", estimate.excludedStates()) + " (never entered or never left)"));
            }
        }
        table.add(List.of("Reversible", chain.isReversible() ? "yes" : "no"));
        table.add(List.of(
                "Mixing time",
                (mixingTime.isPresent() ? mixingTime.getAsLong() : "over 2^" + MixingTimeCalculator.MAX_SQUARINGS)
                        + " steps, to total variation " + formatNumber(epsilon)));
        table.add(List.of("Autocorrelation time", formatNumber(autocorrelationTime) + ", of the state's row number"));
        table.add(List.of(
                "|lambda_2|",
                formatNumber(lemma.spectrum().lambda2())
                        + (lemma.computeConstant().isEmpty() ? " (rounding may have moved it far)" : "")));
        table.add(List.of("Spectral gap", formatNumber(1 - lemma.spectrum().lambda2())));
        table.add(List.of("lambda(P)", formatNumber(lemma.computeRate())));
        table.add(List.of("psi", formatNumber(lemma.computeSlowdownFactor())));
        if (lemma.computeConstant().isPresent()) {
            table.add(List.of("C_P", formatNumber(lemma.computeConstant().getAsDouble())));
            table.add(List.of("K_P", "0"));
        } else {
            table.add(List.of("C_P", "unknown: P is not diagonalisable within the precision of a double"));
            table.add(List.of(
                    "K_P",
                    Double.isFinite(lemma.computeMaxStartStep())
                            ? "at most " + formatNumber(lemma.computeMaxStartStep())
                            : "unknown"));
        }
        return table;
    }

    private List<List<String>> buildStationaryTable() {
        double[] distribution = chain.getStationaryDistribution();
        Stream<Integer> stateIndices = IntStream.range(0, distribution.length).boxed();
        List<List<String>> table = new ArrayList<>();
        table.add(List.of("State", "Stationary probability"));
        if (distribution.length > MAX_DISPLAYED_STATES) {
            stateIndices = stateIndices
                    .sorted(Comparator.comparingDouble(i -> -distribution[i]))
                    .limit(MAX_DISPLAYED_STATES);
        }
        stateIndices.forEach(i -> table.add(List.of(chain.getStates().get(i), formatNumber(distribution[i]))));
        return table;
    }

    private List<List<String>> buildDistanceTable() {
        List<List<String>> table = new ArrayList<>();
        table.add(List.of("k", "Total variation", "Deviation of P^k", "C_P lambda(P)^k"));
        for (Distance distance : distances) {
            table.add(List.of(
                    Long.toString(distance.steps()),
                    formatNumber(distance.totalVariation()),
                    formatNumber(distance.deviation()),
                    formatNumber(lemma.computeBound(distance.steps()).orElse(Double.NaN))));
        }
        return table;
    }

    private static String formatNumber(double value) {
        if (!Double.isFinite(value)) {
            return Double.isNaN(value) ? "-" : "too large";
        }
        BigDecimal rounded = new BigDecimal(value, DISPLAY_PRECISION).stripTrailingZeros();
        return value >= 1 && value < 1e9
                ? rounded.toPlainString()
                : rounded.toString().replace('E', 'e');
    }
}
