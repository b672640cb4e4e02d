package io.mcgd.onnx;

import static io.mcgd.onnx.OnnxFeatureEncoder.BATCH_DIMENSION;

import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import io.mcgd.data.FieldSchema;
import io.mcgd.data.FieldType;
import io.mcgd.features.FeatureIndex;
import io.mcgd.features.FeatureSpace;
import io.mcgd.math.WeightStore;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Builds the preprocessing subgraph. Its inputs are raw numeric values, which it scales, clips and derives
 * missing-value indicators from, and category names.
 */
final class OnnxFeatureEncoder {
    static final String BATCH_DIMENSION = "batch";

    private final OnnxGraphBuilder graph;
    private final FeatureSpace space;
    private final int[] numericIndices;

    /** The first element is the absent index, to which every unseen category maps. */
    private final int[] categoryIndices;

    private final @Nullable NumericTensors numericTensors;
    private final @Nullable String categoryTensor;

    /** @param missing 1 where a value is missing, otherwise 0 */
    private record NumericTensors(String scaled, String missing) {}

    OnnxFeatureEncoder(OnnxGraphBuilder graph, FeatureSpace space, FieldSchema schema) {
        this.graph = graph;
        this.space = space;
        int featureCount = space.getFeatureIndex().getFeatureCount();
        numericIndices =
                IntStream.range(1, featureCount).filter(space::isNumeric).toArray();
        Set<Integer> flagIndices =
                IntStream.of(numericIndices).mapToObj(this::findFlagIndex).collect(Collectors.toSet());
        categoryIndices = IntStream.concat(
                        IntStream.of(FeatureIndex.ABSENT),
                        IntStream.range(1, featureCount)
                                .filter(featureIndex ->
                                        !space.isNumeric(featureIndex) && !flagIndices.contains(featureIndex)))
                .toArray();
        numericTensors = numericIndices.length > 0 ? addNumericInput(schema) : null;
        // The graph needs at least one input to determine the batch size.
        categoryTensor = categoryIndices.length > 1 || numericTensors == null ? addCategoryInput() : null;
    }

    List<String> getNumericFeatureNames() {
        return getNames(numericIndices);
    }

    private List<String> getNames(int[] featureIndices) {
        return IntStream.of(featureIndices)
                .mapToObj(featureIndex -> featureIndex == FeatureIndex.ABSENT
                        ? ""
                        : space.getFeatureIndex().getNames().get(featureIndex))
                .toList();
    }

    private int findFlagIndex(int featureIndex) {
        return space.getConfig().hasIndicators()
                ? space.getFeatureIndex().indexOf(space.getIndicatorName(featureIndex))
                : FeatureIndex.ABSENT;
    }

    private NumericTensors addNumericInput(FieldSchema schema) {
        String values = graph.addInput("numbers", DataType.DOUBLE, BATCH_DIMENSION, numericIndices.length);
        // A field that was numeric only until its type settled keeps that feature, which is missing from then on.
        double[] offsets = getNumericFeatureNames().stream()
                .map(schema::findType)
                .mapToDouble(type -> type == null || type instanceof FieldType.Numeric ? 0 : Double.NaN)
                .toArray();
        if (DoubleStream.of(offsets).anyMatch(Double::isNaN)) {
            values =
                    graph.applyOperator("Add", values, graph.addDoubleTensor(DoubleStream.of(offsets), offsets.length));
        }
        String missing = graph.applyOperator("IsNaN", values);
        boolean isOmittedZero = space.getConfig().implicitValues();
        if (isOmittedZero) {
            values = graph.applyOperator("Where", missing, graph.addScalar(0), values);
        }
        if (space.getConfig().standardized()) {
            String centers = graph.addDoubleTensor(
                    IntStream.of(numericIndices).mapToDouble(space::getCenter), numericIndices.length);
            String factors = graph.addDoubleTensor(
                    IntStream.of(numericIndices).mapToDouble(space::getFactor), numericIndices.length);
            values = graph.applyOperator("Mul", graph.applyOperator("Sub", values, centers), factors);
            String limits = graph.addDoubleTensor(
                    IntStream.of(numericIndices).mapToDouble(space::getClipLimit), numericIndices.length);
            values = graph.applyOperator(
                    "Max", graph.applyOperator("Min", values, limits), graph.applyOperator("Neg", limits));
        }
        return new NumericTensors(
                isOmittedZero ? values : graph.applyOperator("Where", missing, graph.addScalar(0), values),
                graph.applyOperator("Cast", Map.of("to", DataType.DOUBLE_VALUE), missing));
    }

    private String addCategoryInput() {
        return graph.addLabelEncoder(
                getNames(categoryIndices), graph.addInput("categories", DataType.STRING, BATCH_DIMENSION, "width"));
    }

    /**
     * Adds nodes that multiply the features by the rows of {@code layer} starting at {@code firstRow}, and returns the
     * result's name.
     */
    String multiplyByLayer(WeightStore layer, int firstRow) {
        int columnCount = layer.getColumnCount();
        IntFunction<DoubleStream> rowWeights = featureIndex -> IntStream.range(0, columnCount)
                .mapToDouble(
                        column -> featureIndex == FeatureIndex.ABSENT ? 0 : layer.get(firstRow + featureIndex, column));
        String sum = graph.addDoubleTensor(
                rowWeights.apply(space.getConfig().intercept() ? 0 : FeatureIndex.ABSENT), columnCount);
        if (numericTensors != null) {
            sum = addProduct(sum, numericTensors.scaled(), IntStream.of(numericIndices), rowWeights, columnCount);
        }
        if (numericTensors != null && space.getConfig().hasIndicators()) {
            String present = graph.applyOperator("Sub", graph.addScalar(1), numericTensors.missing());
            sum = addProduct(sum, numericTensors.missing(), getFlagIndices(true), rowWeights, columnCount);
            sum = addProduct(sum, present, getFlagIndices(false), rowWeights, columnCount);
        }
        if (categoryTensor != null) {
            String rows = graph.applyOperator(
                    "Gather", addWeightMatrix(IntStream.of(categoryIndices), rowWeights, columnCount), categoryTensor);
            sum = graph.applyOperator(
                    "Add", sum, graph.applyOperator("ReduceSum", Map.of("keepdims", 0), rows, graph.addLongTensor(1)));
        }
        return sum;
    }

    /** A dense feature's indicator means that it is missing; a sparse feature's means that it is present. */
    private IntStream getFlagIndices(boolean dense) {
        return IntStream.of(numericIndices)
                .map(featureIndex ->
                        space.isDense(featureIndex) == dense ? findFlagIndex(featureIndex) : FeatureIndex.ABSENT);
    }

    private String addProduct(
            String sum,
            String values,
            IntStream featureIndices,
            IntFunction<DoubleStream> rowWeights,
            int columnCount) {
        return graph.applyOperator(
                "Add",
                sum,
                graph.applyOperator("MatMul", values, addWeightMatrix(featureIndices, rowWeights, columnCount)));
    }

    private String addWeightMatrix(IntStream featureIndices, IntFunction<DoubleStream> rowWeights, int columnCount) {
        double[] elements =
                featureIndices.boxed().flatMapToDouble(rowWeights::apply).toArray();
        return graph.addDoubleTensor(DoubleStream.of(elements), elements.length / columnCount, columnCount);
    }
}
