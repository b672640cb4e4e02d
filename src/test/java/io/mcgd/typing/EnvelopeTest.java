package io.mcgd.typing;

import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.data.Batch;
import io.mcgd.decode.InputFormats;
import io.mcgd.file.InputFile;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import org.apache.avro.Conversions;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EnvelopeTest {
    private static final String ROW_SCHEMA = """
            "type":"struct","fields":[
            {"type":"bytes","name":"org.apache.kafka.connect.data.Decimal","parameters":{"scale":"2"},"field":"amount"},
            {"type":"struct","name":"io.debezium.data.VariableScaleDecimal","field":"rate"},
            {"type":"int64","name":"io.debezium.time.MicroTimestamp","field":"seen"},
            {"type":"array","items":{"type":"int32","name":"io.debezium.time.Date"},"field":"days"},
            {"type":"double","field":"y"}]""";
    private static final String ROW = """
            {"amount":"/9jv", "rate":{"scale":1,"value":"Gw=="}, "seen":1709139900000000 ,"days":[19781],"y":3}""";
    private static final String FEATURES =
            "amount:-100.01 rate:2.7 seen.hour=17 seen.weekday=3 seen.month=2 days.weekday=3 days.month=2";

    private static String createChangeEvent(String row) {
        return "{\"before\":{\"y\":9},\"after\":" + row + ",\"source\":{\"lsn\":5},\"op\":\"u\",\"ts_ms\":1}";
    }

    @Test
    void connectEnvelopeGivesItsPayloadInEitherOrder() {
        InferenceHarness harness = new InferenceHarness("");
        assertThat(harness.decode("{\"schema\":{" + ROW_SCHEMA + "},\"payload\":" + ROW + "}"))
                .isEqualTo(FEATURES);
        assertThat(harness.decode("{ \"payload\": " + ROW + ", \"schema\": {" + ROW_SCHEMA + "} }"))
                .isEqualTo(FEATURES);
        assertThat(harness.decodeSample("{\"schema\":null,\"payload\":{\"y\":4}}").label)
                .isEqualTo(4);
        assertThat(harness.inference.getSchema().requiresFormat2()).isTrue();
    }

    @Test
    void changeEventGivesItsNewRow() {
        InferenceHarness harness = new InferenceHarness("");
        String record = "{\"schema\":{\"type\":\"struct\",\"fields\":[{\"field\":\"after\"," + ROW_SCHEMA
                + "}]},\"payload\":" + createChangeEvent(ROW) + "}";
        assertThat(harness.decode(record)).isEqualTo(FEATURES);
        assertThat(harness.decodeSample(record).label).isEqualTo(3);
        assertThat(harness.decode(createChangeEvent("{\"x\":1}"))).isEqualTo("x:1.0");
        assertThat(harness.decode(createChangeEvent("null"))).contains("rejected", "delete");
    }

    @Test
    void optionThatNamesEnvelopeKeepsItsNames() {
        assertThat(new InferenceHarness("label=payload.y")
                        .decode("{\"schema\":{" + ROW_SCHEMA + "},\"payload\":" + ROW + "}"))
                .startsWith("payload.amount:-100.01 payload.rate:2.7");
        assertThat(new InferenceHarness("label=after.y").decode(createChangeEvent("{\"y\":1}")))
                .contains("before.y:9.0", "op=u");
    }

    @Test
    void recordWithSimilarNamesIsNoEnvelope() {
        InferenceHarness harness = new InferenceHarness("");
        assertThat(harness.decode("{\"source\":\"web\",\"payload\":{\"n\":2},\"y\":1}"))
                .isEqualTo("payload.n:2.0 source=web");
        assertThat(harness.decode("{\"op\":\"cut\",\"before\":1,\"after\":2}"))
                .isEqualTo("before:1.0 after:2.0 op=cut");
    }

    @Test
    void invalidDecimalIsRejected() {
        assertThat(new InferenceHarness("").decode("{\"schema\":{" + ROW_SCHEMA + "},\"payload\":{\"amount\":\"*\"}}"))
                .contains("rejected", "Base64");
    }

    @Test
    void avroChangeEventGivesItsNewRow(@TempDir Path directory) throws IOException {
        Schema schema = new Schema.Parser().parse("""
                {"type":"record","name":"Envelope","fields":[
                 {"name":"before","type":["null",{"type":"record","name":"Value","fields":[
                  {"name":"seen","type":{"type":"long","connect.name":"io.debezium.time.MicroTimestamp"}},
                  {"name":"amount","type":{"type":"bytes","logicalType":"big-decimal"}},{"name":"y","type":"double"}]}]},
                 {"name":"after","type":["null","Value"]},{"name":"op","type":"string"}]}""");
        Schema rowSchema = schema.getField("after").schema().getTypes().get(1);
        Schema amountSchema = rowSchema.getField("amount").schema();
        GenericRecord row = new GenericRecordBuilder(rowSchema)
                .set("seen", 1709139900000000L)
                .set("y", 3.0)
                .set(
                        "amount",
                        new Conversions.BigDecimalConversion()
                                .toBytes(new BigDecimal("-100.01"), amountSchema, amountSchema.getLogicalType()))
                .build();
        Path file = directory.resolve("events.avro");
        try (DataFileWriter<GenericRecord> writer =
                new DataFileWriter<GenericRecord>(new GenericDatumWriter<>()).create(schema, file.toFile())) {
            writer.append(new GenericRecordBuilder(schema)
                    .set("before", row)
                    .set("after", null)
                    .set("op", "d")
                    .build());
            writer.append(new GenericRecordBuilder(schema)
                    .set("before", row)
                    .set("after", row)
                    .set("op", "u")
                    .build());
        }
        InferenceHarness harness = new InferenceHarness("");
        Batch batch = new Batch();
        batch.setTyper(harness.inference.getTyper());
        try (InputFile input = InputFile.open(file.toString(), InputFormats.get("avro"))) {
            input.readChunk()
                    .decodeInto(
                            input.createDecoderSupplier(harness.config.getFieldMapping())
                                    .get(),
                            batch);
        }
        assertThat(batch.get(0).rejection.cause()).contains("delete");
        assertThat(InferenceHarness.describeFeatures(batch.get(1)))
                .isEqualTo("amount:-100.01 seen.hour=17 seen.weekday=3 seen.month=2");
    }
}
