package io.mcgd.snapshot;

import static io.mcgd.base.InputException.require;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONArray;
import com.alibaba.fastjson2.JSONObject;
import com.alibaba.fastjson2.JSONReader;
import com.alibaba.fastjson2.JSONWriter;
import io.mcgd.base.InputException;
import io.mcgd.config.Options;
import io.mcgd.config.TrainingConfig;
import io.mcgd.data.FieldSchema;
import io.mcgd.data.Typing;
import io.mcgd.decode.ByteScanner;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;

/**
 * Encodes and decodes a snapshot as JSON. The first key holds a CRC-32 of all the bytes after it; docs/snapshots.md
 * specifies the format.
 */
public final class SnapshotCodec {
    /** The newest format. A snapshot has the oldest format that expresses it, so that more consumers can read it. */
    private static final int FORMAT_VERSION = 2;

    private static final String HEADER_TEMPLATE = "{\"checksum\":\"%08x\",";
    private static final int HEADER_LENGTH = HEADER_TEMPLATE.formatted(0).length();
    private static final Pattern VERSION_PATTERN = Pattern.compile("\"version\":(\\d{1,18}),");
    private static final Pattern FORMAT_PATTERN = Pattern.compile("\"format\":(\\d{1,18}),");
    private static final int PEEK_LENGTH = 80;

    private SnapshotCodec() {}

    /**
     * Encodes the whole snapshot.
     *
     * @param testVectors records with the predictions of {@code snapshot}, by which a consumer can check itself
     */
    public static byte[] encode(Snapshot snapshot, JSONArray testVectors) {
        JSONObject json = encodeMetadata(snapshot, testVectors);
        json.putAll(ModelCodec.encode(snapshot.model()));
        byte[] body = JSON.toJSONBytes(json, JSONWriter.Feature.LargeObject, JSONWriter.Feature.WriteMapNullValue);
        byte[] bytes = new byte[HEADER_LENGTH + body.length - 1];
        System.arraycopy(body, 1, bytes, HEADER_LENGTH, body.length - 1);
        System.arraycopy(buildHeader(bytes, bytes.length), 0, bytes, 0, HEADER_LENGTH);
        return bytes;
    }

    /** Encodes everything except the features and the weights. */
    public static JSONObject encodeMetadata(Snapshot snapshot, JSONArray testVectors) {

        JSONObject json = new JSONObject()
                .fluentPut("format", selectFormat(snapshot))
                .fluentPut("version", snapshot.version())
                .fluentPut("job", snapshot.job())
                .fluentPut("created", snapshot.created().toString())
                .fluentPut("samples", snapshot.sampleCount())
                .fluentPut("topic_id", snapshot.topicId())
                .fluentPut("offsets", encodeByPartition(snapshot.offsets(), offset -> offset))
                .fluentPut("standings", encodeByPartition(snapshot.partitionSummaries(), PartitionSummaryCodec::encode))
                .fluentPut("settings", new JSONObject(snapshot.config().getSnapshotSettings()))
                .fluentPut("defaults", encodeDefaults(snapshot.config()))
                .fluentPut("classes", snapshot.model().classes())
                .fluentPut("tests", testVectors);
        if (snapshot.config().get(Options.TYPING) == Typing.FIELD) {
            SchemaCodec.encode(snapshot.schema(), snapshot.config(), json);
        }
        return json;
    }

    private static int selectFormat(Snapshot snapshot) {
        TrainingConfig config = snapshot.config();
        boolean requiresFormat2 = snapshot.schema().requiresFormat2()
                || snapshot.model().requiresFormat2()
                || !SchemaCodec.canListCategoricalFields(snapshot.schema(), config)
                // Format 1 derives the scaling from the optimizer.
                || config.getFeatureConfig().standardized() != config.isAutoOptimizer();
        return requiresFormat2 ? 2 : 1;
    }

    private static JSONObject encodeDefaults(TrainingConfig config) {
        JSONObject defaults = new JSONObject();
        config.getDefaultedNames()
                .forEach(name -> defaults.put(name, config.getSettings().get(name)));
        return defaults;
    }

    private static <T> JSONObject encodeByPartition(Map<Integer, T> values, Function<T, Object> encoder) {
        JSONObject json = new JSONObject();
        new TreeMap<>(values).forEach((partition, value) -> json.put(partition.toString(), encoder.apply(value)));
        return json;
    }

    private static <T> Map<Integer, T> decodeByPartition(JSONObject json, BiFunction<JSONObject, String, T> decoder) {
        Map<Integer, T> values = new TreeMap<>();
        json.keySet().forEach(key -> values.put(Integer.valueOf(key), requireNonNull(decoder.apply(json, key))));
        return values;
    }

    private static byte[] buildHeader(byte[] bytes, int end) {
        CRC32 checksum = new CRC32();
        checksum.update(bytes, HEADER_LENGTH, end - HEADER_LENGTH);
        return HEADER_TEMPLATE.formatted(checksum.getValue()).getBytes(UTF_8);
    }

    /**
     * Returns the version in the first bytes, or 0 if absent. The checksum is not verified, so that a search need not
     * decode each snapshot.
     */
    public static long peekVersion(byte[] bytes) {
        return peekNumber(VERSION_PATTERN, bytes);
    }

    /** Whether {@code bytes} has a valid checksum and a format version newer than this release supports. */
    public static boolean hasNewerFormat(byte[] bytes) {
        return peekNumber(FORMAT_PATTERN, bytes) > FORMAT_VERSION && hasValidChecksum(bytes);
    }

    private static long peekNumber(Pattern pattern, byte[] bytes) {
        Matcher matcher = pattern.matcher(new String(bytes, 0, Math.min(bytes.length, PEEK_LENGTH), UTF_8));
        return matcher.find() ? Long.parseLong(matcher.group(1)) : 0;
    }

    private static boolean hasValidChecksum(byte[] bytes) {
        int end = ByteScanner.trimEnd(bytes, 0, bytes.length);
        return end > HEADER_LENGTH && Arrays.equals(bytes, 0, HEADER_LENGTH, buildHeader(bytes, end), 0, HEADER_LENGTH);
    }

    /**
     * Rejects {@code bytes} unless it is one complete snapshot with a valid checksum and a supported format version.
     */
    public static Snapshot decode(byte[] bytes) {
        require(hasValidChecksum(bytes), "the snapshot is truncated or corrupt: its checksum is wrong or missing.");
        try {
            return decodeSnapshot(JSON.parseObject(bytes, JSONReader.Feature.DisableReferenceDetect));
        } catch (InputException e) {
            throw e;
        } catch (RuntimeException e) {
            throw new InputException("the snapshot's checksum is valid, but a field is missing or malformed.", e);
        }
    }

    private static Snapshot decodeSnapshot(JSONObject json) {
        int format = json.getIntValue("format");
        require(
                format >= 1 && format <= FORMAT_VERSION,
                "the snapshot has format %d, and this release reads formats 1 to %d; upgrade mcgd.",
                format,
                FORMAT_VERSION);
        Map<String, String> options = new TreeMap<>();
        JSONObject defaults = requireNonNullElse(json.getJSONObject("defaults"), new JSONObject());
        defaults.forEach((name, value) -> options.put(name, (String) value));
        json.getJSONObject("settings").forEach((name, value) -> options.put(name, (String) value));
        FieldSchema schema = SchemaCodec.decode(json, options);
        TrainingConfig config = TrainingConfig.restore(options, defaults.keySet());
        return new Snapshot(
                json.getLongValue("version"),
                requireNonNull(json.getString("job")),
                Instant.parse(json.getString("created")),
                json.getLongValue("samples"),
                requireNonNullElse(json.getString("topic_id"), ""),
                decodeByPartition(json.getJSONObject("offsets"), JSONObject::getLong),
                config,
                schema,
                ModelCodec.decode(json, config),
                decodeByPartition(
                        json.getJSONObject("standings"),
                        (summaries, key) -> PartitionSummaryCodec.decode(summaries.getJSONObject(key))));
    }
}
