package io.mcgd.data;

/** The fields that a sample of a value or control job has in addition to its observation and its reward (the label). */
public final class Transition {
    /** The value of {@link #action} or {@link #stepIndex} if the record omits it. */
    public static final int ABSENT = -1;

    /**
     * The next observation, with the same feature names as an observation. It has no features if the record omits it.
     */
    public final Sample next = new Sample(new FeatureList(), new FeatureList());

    public int action = ABSENT;
    /** The index of the step in its episode or trajectory. */
    public long stepIndex = ABSENT;

    /** The {@code env} field, or its hash if it is not numeric; NaN if the record omits it. */
    public double actorId = Double.NaN;

    public boolean terminated;
    public boolean truncated;
    /** The action's probability under the target policy divided by its probability under the behaviour policy. */
    public double importanceRatio = 1;

    public boolean endsEpisode() {
        return terminated || truncated;
    }

    void clear() {
        next.numbers.truncate(0);
        next.categories.truncate(0);
        next.close();
        action = ABSENT;
        stepIndex = ABSENT;
        actorId = Double.NaN;
        terminated = truncated = false;
        importanceRatio = 1;
    }
}
