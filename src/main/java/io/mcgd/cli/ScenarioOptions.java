package io.mcgd.cli;

import static io.mcgd.base.InputException.require;
import static java.util.Objects.requireNonNullElse;

import io.mcgd.base.InputException;
import io.mcgd.tools.chain.MarkovChain;
import io.mcgd.tools.chain.TransitionMatrixReader;
import io.mcgd.tools.sim.Autoregressive;
import io.mcgd.tools.sim.DriftScenario;
import io.mcgd.tools.sim.LeastSquares;
import io.mcgd.tools.sim.RandomWalkScenario;
import io.mcgd.tools.sim.RandomWalkType;
import io.mcgd.tools.sim.Scenario;
import io.mcgd.tools.sim.ScenarioFileWriter;
import io.mcgd.tools.sim.Xor;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Arguments that select and configure a scenario. */
final class ScenarioOptions {
    private static final int MAX_FEATURES = 10_000;
    private static final double MAX_NOISE = 1e6;

    @Parameters(paramLabel = "SCENARIO", description = "autoregressive (or ar), least-squares, drift, walk or xor.")
    private String name = "";

    @Option(names = "--seed", paramLabel = "S", description = "The same seed gives the same records. Default: 1.")
    private long seed = 1;

    @Option(
            names = "--features",
            paramLabel = "N",
            description = "least-squares, drift, walk: the number of features. Default: 10.")
    private @Nullable Integer featureCount;

    @Option(
            names = "--noise",
            paramLabel = "SD",
            description = "least-squares, drift, walk: the standard deviation of the label's noise. Default: 1.")
    private @Nullable Double noise;

    @Option(
            names = "--rho",
            paramLabel = "R",
            description = "least-squares, drift, xor: the correlation of successive features. Default: 0.9.")
    private @Nullable Double rho;

    @Option(
            names = "--noise-rho",
            paramLabel = "R",
            description = "least-squares, drift: the correlation of successive noise. Default: that of the features.")
    private @Nullable Double noiseRho;

    @Option(
            names = "--period",
            paramLabel = "N",
            description = "drift: the number of samples between two changes of the weights. Default: "
                    + DriftScenario.DEFAULT_PERIOD + ".")
    private @Nullable Long period;

    @Option(
            names = "--chain",
            paramLabel = "KIND",
            description = "walk: ${COMPLETION-CANDIDATES}. Default: max-degree.")
    private @Nullable RandomWalkType walkType;

    @Option(names = "--nodes", paramLabel = "M", description = "walk: the number of nodes. Default: 20.")
    private @Nullable Integer nodeCount;

    @Option(
            names = "--matrix",
            paramLabel = "FILE",
            description = "walk: a transition matrix, instead of --chain and --nodes.")
    private @Nullable String matrixFile;

    @Option(
            names = "--truth",
            paramLabel = "FILE",
            description = "least-squares, walk: write the optimal weights to FILE as JSON.")
    private @Nullable Path truthFile;

    Scenario createScenario() {
        Scenario scenario = switch (name) {
            case "autoregressive", "ar" -> {
                rejectOptionsExcept();
                yield new Autoregressive(seed);
            }
            case "least-squares" -> {
                rejectOptionsExcept("--features", "--noise", "--rho", "--noise-rho", "--truth");
                yield createLeastSquares();
            }
            case "drift" -> {
                rejectOptionsExcept("--features", "--noise", "--rho", "--noise-rho", "--period");
                long periodSamples = requireNonNullElse(period, (long) DriftScenario.DEFAULT_PERIOD);
                require(periodSamples >= 1, "--period must be at least 1, not %d.", periodSamples);
                yield new DriftScenario(createLeastSquares(), periodSamples, seed);
            }
            case "walk" -> {
                rejectOptionsExcept("--features", "--noise", "--chain", "--nodes", "--matrix", "--truth");
                yield new RandomWalkScenario(createChain(), getFeatureCount(), getNoise(), seed);
            }
            case "xor" -> {
                rejectOptionsExcept("--rho");
                yield new Xor(getRho(), seed);
            }
            default ->
                throw new InputException("there is no scenario '" + name
                        + "'; choose autoregressive, least-squares, drift, walk or xor.");
        };
        if (truthFile != null) {
            ScenarioFileWriter.writeOptimalWeights(truthFile, scenario);
        }
        return scenario;
    }

    private LeastSquares createLeastSquares() {
        return new LeastSquares(
                getFeatureCount(),
                getRho(),
                getNoise(),
                validateCorrelation("--noise-rho", requireNonNullElse(noiseRho, getRho())),
                seed);
    }

    /** Rejects options that do not apply to the scenario, because ignoring them would mislead the user. */
    private void rejectOptionsExcept(String... allowedOptions) {
        for (OptionSpec option : CommandSpec.forAnnotatedObject(this).options()) {
            String flag = option.longestName();
            require(
                    option.getValue() == null
                            || flag.equals("--seed")
                            || List.of(allowedOptions).contains(flag),
                    "%s does not apply to the scenario %s.",
                    flag,
                    name);
        }
    }

    private MarkovChain createChain() {
        if (matrixFile == null) {
            return requireNonNullElse(walkType, RandomWalkType.MAX_DEGREE)
                    .createChain(requireNonNullElse(nodeCount, 20), seed);
        }
        require(walkType == null && nodeCount == null, "--matrix cannot be combined with --chain or --nodes.");
        return TransitionMatrixReader.read(matrixFile, false, false);
    }

    private int getFeatureCount() {
        int count = requireNonNullElse(featureCount, 10);
        require(count >= 1 && count <= MAX_FEATURES, "--features must be from 1 to %d, not %d.", MAX_FEATURES, count);
        return count;
    }

    private double getNoise() {
        double standardDeviation = requireNonNullElse(noise, 1.0);
        require(
                standardDeviation >= 0 && standardDeviation <= MAX_NOISE,
                "--noise must be from 0 to %.0f, not %s.",
                MAX_NOISE,
                standardDeviation);
        return standardDeviation;
    }

    private double getRho() {
        return validateCorrelation("--rho", requireNonNullElse(rho, 0.9));
    }

    private static double validateCorrelation(String option, double value) {
        require(Math.abs(value) < 1, "%s must be above -1 and below 1, not %s.", option, value);
        return value;
    }
}
