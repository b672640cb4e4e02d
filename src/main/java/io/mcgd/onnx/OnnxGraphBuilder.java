package io.mcgd.onnx;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import ai.onnx.proto.OnnxMl.TensorShapeProto;
import ai.onnx.proto.OnnxMl.TypeProto;
import ai.onnx.proto.OnnxMl.ValueInfoProto;
import com.google.protobuf.ByteString;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

/** Builds an ONNX graph. Tensors are referenced by name, and every node has one output. */
final class OnnxGraphBuilder {
    static final String ML_DOMAIN = "ai.onnx.ml";

    private final GraphProto.Builder graph = GraphProto.newBuilder().setName("mcgd");
    private int nameCounter;

    /** @param shape an Integer for each fixed dimension and a name for each dynamic one */
    String addInput(String name, TensorProto.DataType type, Object... shape) {
        graph.addInput(createValueInfo(name, type, shape));
        return name;
    }

    void addOutput(String name, String value, TensorProto.DataType type, Object... shape) {
        graph.addNode(
                NodeProto.newBuilder().setOpType("Identity").addInput(value).addOutput(name));
        graph.addOutput(createValueInfo(name, type, shape));
    }

    private static ValueInfoProto createValueInfo(String name, TensorProto.DataType type, Object... shape) {
        TensorShapeProto.Builder dimensions = TensorShapeProto.newBuilder();
        for (Object size : shape) {
            if (size instanceof Integer fixedSize) {
                dimensions.addDimBuilder().setDimValue(fixedSize);
            } else {
                dimensions.addDimBuilder().setDimParam(size.toString());
            }
        }
        TypeProto.Tensor.Builder tensor =
                TypeProto.Tensor.newBuilder().setElemType(type.getNumber()).setShape(dimensions);
        return ValueInfoProto.newBuilder()
                .setName(name)
                .setType(TypeProto.newBuilder().setTensorType(tensor))
                .build();
    }

    String addScalar(double value) {
        return addDoubleTensor(DoubleStream.of(value));
    }

    String addDoubleTensor(DoubleStream elements, long... shape) {
        TensorProto.Builder tensor = addInitializer(TensorProto.DataType.DOUBLE, shape);
        elements.forEach(tensor::addDoubleData);
        return tensor.getName();
    }

    String addLongTensor(long... elements) {
        TensorProto.Builder tensor = addInitializer(TensorProto.DataType.INT64, elements.length);
        LongStream.of(elements).forEach(tensor::addInt64Data);
        return tensor.getName();
    }

    private TensorProto.Builder addInitializer(TensorProto.DataType type, long... shape) {
        TensorProto.Builder tensor = graph.addInitializerBuilder()
                .setName("constant" + nameCounter++)
                .setDataType(type.getNumber());
        LongStream.of(shape).forEach(tensor::addDims);
        return tensor;
    }

    String applyOperator(String operator, String... inputs) {
        return applyOperator(operator, Map.of(), inputs);
    }

    String applyOperator(String operator, Map<String, Integer> attributes, String... inputs) {
        NodeProto.Builder node = addNode(operator, inputs);
        new TreeMap<>(attributes)
                .forEach((name, value) -> addAttribute(node, name, AttributeProto.AttributeType.INT)
                        .setI(value));
        return node.getOutput(0);
    }

    /** Adds a node that maps each string in {@code input} to its index in {@code keys}, or to 0 if absent. */
    String addLabelEncoder(List<String> keys, String input) {
        NodeProto.Builder node = addNode("LabelEncoder", input).setDomain(ML_DOMAIN);
        addAttribute(node, "keys_strings", AttributeProto.AttributeType.STRINGS)
                .addAllStrings(keys.stream().map(ByteString::copyFromUtf8).toList());
        addAttribute(node, "values_int64s", AttributeProto.AttributeType.INTS)
                .addAllInts(LongStream.range(0, keys.size()).boxed().toList());
        addAttribute(node, "default_int64", AttributeProto.AttributeType.INT).setI(0);
        return node.getOutput(0);
    }

    private NodeProto.Builder addNode(String operator, String... inputs) {
        return graph.addNodeBuilder()
                .setOpType(operator)
                .addAllInput(List.of(inputs))
                .addOutput(operator + nameCounter++);
    }

    private static AttributeProto.Builder addAttribute(
            NodeProto.Builder node, String name, AttributeProto.AttributeType type) {
        return node.addAttributeBuilder().setName(name).setType(type);
    }

    GraphProto build() {
        return graph.build();
    }
}
