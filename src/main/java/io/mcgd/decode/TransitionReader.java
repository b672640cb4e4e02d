package io.mcgd.decode;

import static java.util.Objects.requireNonNull;

import io.mcgd.data.FieldMapping;
import io.mcgd.data.Sample;
import io.mcgd.data.TargetType;
import io.mcgd.data.Transition;
import io.mcgd.data.Typing;
import io.mcgd.features.TileCoder;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads the transition fields of a sample. Methods that validate input return an error description, or null if it is
 * valid.
 */
public final class TransitionReader {
    public static final String OBSERVATION_FIELD = "obs";
    public static final String NEXT_PREFIX = "next_";
    static final String ACTOR_FIELD = "env";

    private static final Set<String> VALUE_FIELDS = Set.of(ACTOR_FIELD, "t", "action_prob", "target_prob");
    private static final Set<String> CONTROL_FIELDS = Set.of(ACTOR_FIELD, "t", "action");
    private static final double MAX_IMPORTANCE_RATIO = 1e6;
    private static final double MAX_EXACT_INTEGER = 0x1p53;

    private final TileCoder tileCoder;
    private double actionProbability;
    private double targetProbability;
    /** Whether an invalid value under a flag's other names is ignored, as those fields were in release 0.1.0. */
    private final boolean ignoresInvalidAliases;

    private final Set<EpisodeFlag> presentFlags = EnumSet.noneOf(EpisodeFlag.class);
    private final Set<EpisodeFlag> primaryFlags = EnumSet.noneOf(EpisodeFlag.class);
    private final Set<EpisodeFlag> trueFlags = EnumSet.noneOf(EpisodeFlag.class);
    private String doneField = "";

    TransitionReader(FieldMapping fieldMapping) {
        tileCoder = new TileCoder(fieldMapping.tileWidths());
        ignoresInvalidAliases = fieldMapping.typeOptions().typing() == Typing.VALUE;
    }

    /** Returns whether {@code field} is read, other than as an observation or the reward. */
    public static boolean isTransitionField(TargetType targetType, String field) {
        return getStepFields(targetType).contains(field) || EpisodeFlag.find(field) != null;
    }

    /** Returns the fields of a transition other than its observations, its reward and its flags. */
    public static Set<String> getStepFields(TargetType targetType) {
        return targetType == TargetType.POLICY_REWARD ? VALUE_FIELDS : CONTROL_FIELDS;
    }

    void beginTransition() {
        actionProbability = targetProbability = Double.NaN;
        presentFlags.clear();
        primaryFlags.clear();
        trueFlags.clear();
    }

    @Nullable
    String readField(String field, byte[] bytes, int from, int to, Transition transition) {
        double number = DecimalParser.parseOrNaN(bytes, from, to);
        SpecialToken token = Double.isNaN(number) ? SpecialToken.of(bytes, from, to) : SpecialToken.OTHER;
        if (token == SpecialToken.MISSING) {
            return null;
        }
        if (field.equals(ACTOR_FIELD)) {
            transition.actorId = Double.isNaN(number)
                    ? ByteScanner.decodeUtf8(bytes, from, to).hashCode()
                    : number;
            return null;
        }
        switch (field) {
            case "t" -> transition.stepIndex = (long) number;
            case "action" -> transition.action = (int) number;
            case "action_prob" -> actionProbability = number;
            case "target_prob" -> targetProbability = number;
            default -> {}
        }
        String expected = switch (field) {
            case "t" -> isIndex(number) ? null : "a non-negative integer";
            case "action" -> isIndex(number) ? null : "a non-negative integer; number the discrete actions from 0";
            case "action_prob", "target_prob" -> number >= 0 && Double.isFinite(number) ? null : "a probability";
            default -> readFlag(field, number, token) ? null : "true or false";
        };
        return expected == null
                ? null
                : "the field %s holds %s, not %s".formatted(field, ByteScanner.quote(bytes, from, to), expected);
    }

    private static boolean isIndex(double number) {
        return number >= 0 && number <= MAX_EXACT_INTEGER && number % 1 == 0;
    }

    /** Returns false if the value is invalid. */
    private boolean readFlag(String field, double number, SpecialToken token) {
        EpisodeFlag flag = requireNonNull(EpisodeFlag.find(field));
        boolean isPrimary = field.equals(flag.getPrimaryName());
        boolean isTrue = token == SpecialToken.TRUE || number == 1;
        if (!isTrue && token != SpecialToken.FALSE && number != 0) {
            return !isPrimary && ignoresInvalidAliases;
        }
        presentFlags.add(flag);
        if (isPrimary) {
            primaryFlags.add(flag);
            trueFlags.remove(flag);
        }
        if (isTrue && (isPrimary || !primaryFlags.contains(flag))) {
            trueFlags.add(flag);
            doneField = flag == EpisodeFlag.DONE ? field : doneField;
        }
        return true;
    }

    @Nullable
    String endTransition(Sample sample) {
        Transition transition = sample.getTransition();
        transition.terminated = trueFlags.contains(EpisodeFlag.TERMINATED);
        transition.truncated = trueFlags.contains(EpisodeFlag.TRUNCATED);
        if (trueFlags.contains(EpisodeFlag.DONE) && !transition.endsEpisode()) {
            // If exactly one flag is given, and is false, the other one is true.
            transition.terminated = !presentFlags.contains(EpisodeFlag.TERMINATED);
            transition.truncated = !presentFlags.contains(EpisodeFlag.TRUNCATED);
            if (transition.terminated == transition.truncated) {
                return doneField
                        + " does not distinguish termination from truncation; set terminated, or truncated for a time limit";
            }
        }
        if (!Double.isNaN(targetProbability)) {
            transition.importanceRatio = targetProbability / actionProbability;
            if (!(transition.importanceRatio <= MAX_IMPORTANCE_RATIO)) {
                return "target_prob needs an action_prob above 0, with target_prob / action_prob at most 1e6";
            }
        }
        String error = tileCoder.addTiles(sample);
        return error != null ? error : tileCoder.addTiles(transition.next);
    }
}
