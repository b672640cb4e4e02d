package io.mcgd.snapshot;

/** A 95% confidence interval for one weight of the optimal linear model, in the units of the raw input field. */
public record ConfidenceInterval(String feature, double weight, double lowerBound, double upperBound) {}
