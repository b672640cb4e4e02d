package io.mcgd.onnx;

import static io.mcgd.base.InputException.require;
import static io.mcgd.onnx.OnnxFeatureEncoder.BATCH_DIMENSION;

import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import com.alibaba.fastjson2.JSON;
import io.mcgd.config.Option;
import io.mcgd.config.Options;
import io.mcgd.config.PredictionType;
import io.mcgd.math.WeightStore;
import io.mcgd.model.Mlp;
import io.mcgd.model.ParameterLayout;
import io.mcgd.snapshot.ServedModel;
import io.mcgd.snapshot.Snapshot;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * Exports a model as ONNX. It uses double precision, because a float cannot represent a value such as 101325.37
 * accurately.
 */
public final class OnnxExport {
    // The versions of ONNX 1.9, the first whose Relu accepts doubles in ONNX Runtime.
    private static final int IR_VERSION = 7;
    private static final int OPSET = 14;
    private static final int ML_OPSET = 2;

    private OnnxExport() {}

    /** Rejects a model with hashed, crossed or tiled features, which the graph cannot compute. */
    public static byte[] encode(Snapshot snapshot) {
        ServedModel model = snapshot.model();
        require(
                !model.features().getFeatureIndex().hasOverflowed(),
                "ONNX cannot express this model's hashed overflow: training saw more than %s features; train with a larger --max-features.",
                snapshot.config().get(Options.MAX_FEATURES));
        for (Option<?> option : List.of(Options.CROSS, Options.TILES)) {
            require(
                    !snapshot.config().has(option),
                    "ONNX cannot express the features of --%s; use the snapshot itself, or train without.",
                    option.name());
        }
        require(
                model.architecture() instanceof Mlp,
                "ONNX cannot express --architecture %s; use the snapshot itself.",
                snapshot.config().get(Options.ARCHITECTURE).getWireName());
        OnnxGraphBuilder graph = new OnnxGraphBuilder();
        OnnxFeatureEncoder featureEncoder = new OnnxFeatureEncoder(graph, model.features(), snapshot.schema());
        addPredictionOutput(graph, snapshot, addLayers(graph, featureEncoder, model));

        ModelProto.Builder onnx = ModelProto.newBuilder()
                .setIrVersion(IR_VERSION)
                .setProducerName("mcgd")
                .setModelVersion(snapshot.version())
                .setGraph(graph.build());
        onnx.addOpsetImportBuilder().setVersion(OPSET);
        onnx.addOpsetImportBuilder().setDomain(OnnxGraphBuilder.ML_DOMAIN).setVersion(ML_OPSET);
        onnx.addMetadataPropsBuilder().setKey("job").setValue(snapshot.job());
        onnx.addMetadataPropsBuilder()
                .setKey("task")
                .setValue(snapshot.config().getTask().getWireName());
        onnx.addMetadataPropsBuilder()
                .setKey("numbers")
                .setValue(JSON.toJSONString(featureEncoder.getNumericFeatureNames()));
        onnx.addMetadataPropsBuilder().setKey("classes").setValue(JSON.toJSONString(model.classes()));
        Map<String, Map<String, String>> fieldTypes = new LinkedHashMap<>();
        snapshot.schema()
                .fields()
                .forEach((name, field) -> fieldTypes.put(name, field.type().toAttributes()));
        onnx.addMetadataPropsBuilder().setKey("schema").setValue(JSON.toJSONString(fieldTypes));
        return onnx.build().toByteArray();
    }

    private static String addLayers(OnnxGraphBuilder graph, OnnxFeatureEncoder featureEncoder, ServedModel model) {
        ParameterLayout layout = model.getLayout();
        String sum = featureEncoder.multiplyByLayer(model.layers().getFirst(), 0);
        for (int index = 1; index < layout.getLayerCount(); index++) {
            WeightStore layer = model.layers().get(index);
            double[] layerWeights = layer.toArray();
            int hiddenUnitCount = layout.getInputUnitCount(index);
            int columnCount = layer.getColumnCount();
            String weights = graph.addDoubleTensor(
                    Arrays.stream(layerWeights, 0, hiddenUnitCount * columnCount), hiddenUnitCount, columnCount);
            String biasAndSkipTerms = layout.readsFeatures(index)
                    ? featureEncoder.multiplyByLayer(layer, hiddenUnitCount)
                    : graph.addDoubleTensor(
                            Arrays.stream(
                                    layerWeights, hiddenUnitCount * columnCount, (hiddenUnitCount + 1) * columnCount),
                            columnCount);
            sum = graph.applyOperator(
                    "Add", graph.applyOperator("MatMul", graph.applyOperator("Relu", sum), weights), biasAndSkipTerms);
        }
        return sum;
    }

    private static void addPredictionOutput(OnnxGraphBuilder graph, Snapshot snapshot, String outputs) {
        ServedModel model = snapshot.model();
        if (snapshot.config().getPredictionType() == PredictionType.ACTION_VALUES) {
            addActionOutputs(graph, model.classes(), outputs);
            return;
        }
        String prediction = switch (snapshot.config().getPredictionType().getLink()) {
            case IDENTITY -> outputs;
            case SIGMOID -> graph.applyOperator("Sigmoid", outputs);
            case SOFTMAX -> graph.applyOperator("Softmax", outputs);
        };
        graph.addOutput("prediction", prediction, DataType.DOUBLE, BATCH_DIMENSION, model.getOutputCount());
    }

    private static void addActionOutputs(OnnxGraphBuilder graph, List<String> classes, String outputs) {
        // Sort by action number, so that ArgMax breaks ties in favour of the lowest.
        long[] actions = classes.stream().mapToLong(Long::parseLong).sorted().toArray();
        long[] columns = LongStream.of(actions)
                .map(action -> classes.indexOf(Long.toString(action)))
                .toArray();
        String sortedValues = graph.applyOperator("Gather", Map.of("axis", 1), outputs, graph.addLongTensor(columns));
        String bestAction = graph.applyOperator(
                "Gather", graph.addLongTensor(actions), graph.applyOperator("ArgMax", Map.of("axis", 1), sortedValues));
        graph.addOutput("prediction", bestAction, DataType.INT64, BATCH_DIMENSION, 1);
        graph.addOutput("values", outputs, DataType.DOUBLE, BATCH_DIMENSION, classes.size());
    }
}
