package io.mcgd.optim.mcgd;

import io.mcgd.optim.ConvexSet;
import io.mcgd.optim.GradientError;
import io.mcgd.optim.McgdRule;
import java.util.ArrayList;
import java.util.List;

/** Reports whether a run meets the conditions under which MCGD is proved to converge. */
public final class ConvergenceConditions {
    private ConvergenceConditions() {}

    /** Returns one sentence. {@code convex} refers to the whole problem, so it is false for any network. */
    public static String describeConditions(McgdRule rule, boolean convex, boolean smooth) {
        List<String> unmetConditions = new ArrayList<>();
        double decay = rule.steps().decay();
        if (decay > 1) {
            unmetConditions.add("the steps have a finite sum (needs --decay at most 1)");
        } else if (decay <= 0.5) {
            unmetConditions.add(
                    (decay == 0 ? "constant steps track but do not converge" : "the squared steps have no finite sum")
                            + " (needs --decay above 0.5)");
        }
        if (rule.error() instanceof GradientError.Injected noise) {
            if (convex && noise.norm().decay() <= 0.5) {
                unmetConditions.add("the squared errors have no finite sum (needs --noise-decay above 0.5)");
            } else if (!convex && decay + noise.norm().decay() <= 1) {
                unmetConditions.add("steps times errors have no finite sum (needs --decay plus --noise-decay above 1)");
            }
        }
        String theorem = (convex ? "convex" : "nonconvex") + " MCGD theorem";
        if (!unmetConditions.isEmpty()) {
            return "The schedules do not meet the " + theorem + ": " + String.join("; ", unmetConditions) + ".";
        }
        return "The schedules meet the " + theorem + describeCaveat(rule.set(), convex, smooth) + ".";
    }

    private static String describeCaveat(ConvexSet set, boolean convex, boolean smooth) {
        if (convex) {
            return set.isBounded() ? "" : ", which also assumes a bounded set (--radius or --box)";
        }
        if (!set.equals(ConvexSet.Box.UNBOUNDED)) {
            return ", which however has no projection";
        }
        return smooth ? "" : ", which also assumes smoothness that rectified units lack";
    }
}
