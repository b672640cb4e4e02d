package io.mcgd.optim;

/** The sequence {@code first / k^decay}, for k from 1. */
public record Schedule(double first, double decay) {
    public double at(long k) {
        return first / Math.pow((double) k, decay);
    }
}
