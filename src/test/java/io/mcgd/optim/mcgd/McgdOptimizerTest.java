package io.mcgd.optim.mcgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONArray;
import com.alibaba.fastjson2.JSONObject;
import io.mcgd.learner.Learner;
import io.mcgd.learner.LinearMcgd;
import io.mcgd.math.SparseVector;
import io.mcgd.math.WeightStore;
import io.mcgd.model.Activations;
import io.mcgd.model.DifferentiableParameters;
import io.mcgd.model.Mlp;
import io.mcgd.model.Model;
import io.mcgd.model.ParameterLayout;
import io.mcgd.objective.BinaryLoss;
import io.mcgd.objective.Link;
import io.mcgd.objective.Loss;
import io.mcgd.objective.RegressionLosses;
import io.mcgd.objective.ScalarLoss;
import io.mcgd.objective.SoftmaxLoss;
import io.mcgd.optim.ConvexSet;
import io.mcgd.optim.ConvexSetTest;
import io.mcgd.optim.GradientError;
import io.mcgd.optim.McgdRule;
import io.mcgd.optim.Schedule;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests the MCGD optimizer against a golden trace, a dense reference implementation and finite differences. */
class McgdOptimizerTest {

    private static double[] toDoubleArray(JSONArray array) {
        return array.stream()
                .mapToDouble(value -> ((Number) value).doubleValue())
                .toArray();
    }

    @Test
    void iteratesMatchGoldenTrace() throws IOException {
        JSONObject trace = JSON.parseObject(Files.readString(Path.of("src/test/resources/golden.json")))
                .getJSONObject("trace");
        LinearMcgd mcgd = new LinearMcgd(
                2, new RegressionLosses.Squared(), McgdRule.withSteps(1, 1).within(new ConvexSet.Box(-1, 1)));

        for (JSONObject step : trace.getJSONArray("steps").toJavaList(JSONObject.class)) {
            int state = step.getIntValue("state");
            mcgd.step(
                    toDoubleArray(trace.getJSONArray("a").getJSONArray(state)),
                    trace.getJSONArray("y").getDouble(state),
                    1);

            assertThat(mcgd.iterate()).containsExactly(toDoubleArray(step.getJSONArray("xNextDecimal")), within(1e-12));
            assertThat(mcgd.average())
                    .containsExactly(toDoubleArray(step.getJSONArray("weightedAverageDecimal")), within(1e-12));
        }
        assertThat(mcgd.average()).containsExactly(new double[] {29.0 / 49, -22.0 / 147}, within(1e-12));
    }

    static Stream<McgdRule> createRules() {
        Stream<ConvexSet> additionalSets = Stream.of(ConvexSet.Box.UNBOUNDED, new ConvexSet.Ball(0.01));
        return Stream.concat(ConvexSetTest.createSets().stream(), additionalSets)
                .flatMap(set -> Stream.of(
                        McgdRule.withSteps(0.3, 0.6).within(set),
                        McgdRule.withSteps(0.2, 0).within(set).withL2(2),
                        McgdRule.withSteps(0.5, 0.7).within(set).withL2(4),
                        McgdRule.withSteps(0.3, 0.6)
                                .within(set)
                                .withError(new GradientError.Injected(new Schedule(1, 0.6), 3))));
    }

    /** Compares lazy scaling and averaging with a direct implementation of the paper's iteration. */
    @ParameterizedTest
    @MethodSource("createRules")
    void lazySparseStepsMatchDenseReference(McgdRule rule) {
        int dimension = 40;
        int horizon = 37;
        Random random = new Random(5);
        McgdOptimizer mcgd = new McgdOptimizer(rule, Mlp.LINEAR.getLayout(), 1, true, 0);
        Learner learner = new Learner(Mlp.LINEAR, mcgd, 1);
        learner.grow(dimension);
        double[] x = new double[dimension];
        double[] sum = new double[dimension];
        double[] frozen = new double[dimension];
        double stepSum = 0;
        rule.set().project(x);

        for (int k = 1; k <= 1500; k++) {
            SparseVector row = SparseVector.of(1, random.nextDouble(-1, 1));
            random.doubles(3).forEach(u -> row.add(2 + (int) (u * u * u * (dimension - 2)), random.nextDouble(-1, 1)));
            double[] dense = new double[dimension];
            IntStream.range(0, row.size).forEach(i -> dense[row.indices[i]] += row.values[i]);
            double target = random.nextGaussian();
            double weight = random.nextDouble(2);
            learner.predict(row, row);
            double output = dot(x, dense);
            assertThat(learner.getLiveOutputs()[0]).isCloseTo(output, within(1e-9));
            assertThat(learner.getServedOutputs()[0]).isCloseTo(dot(frozen, dense), within(1e-9));

            learner.update(new RegressionLosses.Squared(), target, weight);
            if (k % horizon == 0) {
                learner.freeze(false);
            }
            double stepSize = rule.steps().first() / Math.pow(k, rule.steps().decay());
            stepSum += stepSize;
            for (int i = 0; i < dimension; i++) {
                sum[i] += stepSize * x[i];
                double error = rule.error() == null ? 0 : rule.error().at(k, i, dimension);
                x[i] -= stepSize * (weight * (output - target) * dense[i] + rule.l2() * x[i] + error);
                frozen[i] = k % horizon == 0 ? sum[i] / stepSum : frozen[i];
            }
            rule.set().project(x);
        }
        double finalStepSum = stepSum;
        assertThat(mcgd.getIterates().getFirst().toArray()).containsExactly(x, within(1e-9));
        assertThat(learner.getServedWeights().get(0).toArray())
                .containsExactly(Arrays.stream(sum).map(s -> s / finalStepSum).toArray(), within(1e-9));
    }

    private static double dot(double[] a, double[] b) {
        return IntStream.range(0, a.length).mapToDouble(i -> a[i] * b[i]).sum();
    }

    static Stream<Arguments> createModels() {
        ScalarLoss finiteDifferenceLoss = (z, y) -> Math.log(Math.cosh(z - y));
        return Stream.<Loss>of(
                        new RegressionLosses.Squared(),
                        new RegressionLosses.Absolute(),
                        new RegressionLosses.Huber(0.4),
                        new RegressionLosses.Quantile(0.9),
                        BinaryLoss.LOGISTIC,
                        BinaryLoss.HINGE,
                        BinaryLoss.SIGMOID_SQUARED,
                        new SoftmaxLoss(),
                        finiteDifferenceLoss)
                .flatMap(loss -> Stream.of(List.<Integer>of(), List.of(5), List.of(6, 3))
                        .map(hiddenSizes -> Arguments.of(loss, new ParameterLayout(hiddenSizes))));
    }

    @ParameterizedTest
    @MethodSource("createModels")
    void stepMatchesFiniteDifferenceGradient(Loss loss, ParameterLayout layout) {
        double stepSize = 0.1;
        int outputCount = loss.getLink() == Link.SOFTMAX ? 3 : 1;
        McgdOptimizer mcgd = new McgdOptimizer(McgdRule.withSteps(stepSize, 0), layout, outputCount, true, 1);
        Model model = new Mlp(layout.hiddenSizes());
        Learner learner = new Learner(model, mcgd, outputCount);
        learner.grow(6);
        Random random = new Random(11);
        for (int iteration = 0; iteration < 25; iteration++) {
            SparseVector row = SparseVector.of(1, random.nextGaussian(), random.nextGaussian());
            row.add(3 + random.nextInt(3), random.nextGaussian());
            double target =
                    loss.getLink() == Link.IDENTITY ? random.nextGaussian() : random.nextInt(Math.max(2, outputCount));
            List<WeightStore> before = mcgd.getIterates();

            DoubleSupplier lossValue = () -> {
                double[] out = new double[outputCount];
                model.forward(DifferentiableParameters.of(before), row, new Activations(layout), out);
                return loss.computeLoss(out, 0, outputCount, target);
            };
            learner.predict(row, row);
            learner.update(loss, target, 1);

            for (int layer = 0; layer < layout.getLayerCount(); layer++) {
                double[] weights = before.get(layer).toArray();
                double[] after = mcgd.getIterates().get(layer).toArray();
                for (int i = 0; i < weights.length; i++) {
                    assertThat((weights[i] - after[i]) / stepSize)
                            .isCloseTo(computeCentralDifference(lossValue, before.get(layer), i), within(1e-6));
                }
            }
        }
    }

    private static double computeCentralDifference(DoubleSupplier lossValue, WeightStore weights, int index) {
        int row = index / weights.getColumnCount();
        int column = index % weights.getColumnCount();
        double original = weights.get(row, column);
        weights.set(row, column, original + 1e-6);
        double above = lossValue.getAsDouble();
        weights.set(row, column, original - 1e-6);
        double below = lossValue.getAsDouble();
        weights.set(row, column, original);
        return (above - below) / 2e-6;
    }

    @Test
    void injectedErrorHasScheduledNorm() {
        GradientError error = new GradientError.Injected(new Schedule(2, 0.5), 1);
        double[] e =
                IntStream.range(0, 400).mapToDouble(i -> error.at(16, i, 400)).toArray();

        assertThat(Math.sqrt(dot(e, e))).isCloseTo(0.5, within(1e-12));
        assertThat(Arrays.stream(e).filter(value -> value > 0).count()).isBetween(170L, 230L);
    }

    @ParameterizedTest
    @CsvSource({
        "0.6, , true, meet the convex",
        "1, 0.51, true, meet the convex",
        "0.5, , true, squared steps have no finite sum",
        "0, , true, constant steps",
        "1.1, , false, steps have a finite sum",
        "0.9, 0.5, true, squared errors have no finite sum",
        "0.9, 0.2, false, meet the nonconvex",
        "0.6, 0.4, false, steps times errors"
    })
    void descriptionNamesUnmetCondition(double decay, Double noiseDecay, boolean convex, String expected) {
        McgdRule rule = McgdRule.withSteps(1, decay);
        rule = noiseDecay == null ? rule : rule.withError(new GradientError.Injected(new Schedule(1, noiseDecay), 0));

        assertThat(ConvergenceConditions.describeConditions(rule, convex, true))
                .contains(expected)
                .startsWith(expected.startsWith("meet") ? "The schedules meet" : "The schedules do not");
    }
}
