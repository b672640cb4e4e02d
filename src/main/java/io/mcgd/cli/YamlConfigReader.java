package io.mcgd.cli;

import io.mcgd.base.InputException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.schema.FailsafeSchema;
import picocli.CommandLine.Model.OptionSpec;

/** Reads a YAML file whose keys are a command's options. */
final class YamlConfigReader {
    /** The failsafe schema reads every scalar as a string, so that 01, no and 1.0 are preserved verbatim. */
    private static final LoadSettings LOAD_SETTINGS =
            LoadSettings.builder().setSchema(new FailsafeSchema()).build();

    private final String file;
    private final Map<String, OptionSpec> optionsByKey;

    YamlConfigReader(String file, List<OptionSpec> options) {
        this.file = file;
        optionsByKey = options.stream().collect(Collectors.toMap(ExternalOptionValue::getKey, option -> option));
    }

    List<ExternalOptionValue> read() {
        Node document = parseDocument().orElse(null);
        if (document == null) {
            return List.of();
        }
        if (!(document instanceof MappingNode entries)) {
            throw new InputException(
                    formatLocation(document) + " should be 'option: value', with a space after the colon");
        }
        List<ExternalOptionValue> values = new ArrayList<>();
        Map<OptionSpec, Node> seen = new HashMap<>();
        for (NodeTuple entry : entries.getValue()) {
            Node keyNode = entry.getKeyNode();
            String key = readScalar(keyNode, "the key in " + formatLocation(keyNode) + ",");
            String origin = "'" + key + "' in " + formatLocation(keyNode) + ",";
            OptionSpec option =
                    optionsByKey.get(JobFileNormalizer.normalizeKeyword(key).replace('_', '-'));
            if (option == null) {
                throw new InputException(origin + " is not an option that a job file can set");
            }
            requireNoDuplicate(seen.put(option, keyNode), origin);
            values.add(parseOptionValue(option, entry.getValueNode(), origin));
        }
        return List.copyOf(values);
    }

    private Optional<Node> parseDocument() {
        try (InputStream in = new FileInputStream(file)) {
            StringWriter yaml = new StringWriter();
            new YamlUnicodeReader(in).transferTo(yaml);
            return new Compose(LOAD_SETTINGS).composeString(JobFileNormalizer.normalizeSyntax(yaml.toString()));
        } catch (CharacterCodingException e) {
            throw new InputException(file + " is not a YAML file in UTF-8", e);
        } catch (IOException e) {
            throw new InputException("cannot read the job file " + e.getMessage(), e);
        } catch (MarkedYamlEngineException e) {
            // The parser's own message quotes the line, which may hold a password.
            int problemLine = getLineNumber(e.getProblemMark());
            int startLine = getLineNumber(e.getContextMark().or(e::getProblemMark));
            String lineRange =
                    startLine < problemLine ? "lines " + startLine + " to " + problemLine : "line " + problemLine;
            throw new InputException(file + ", " + lineRange + ", is not valid YAML: write 'option: value', indent"
                    + " with spaces, and put a value that has symbols in single quotes");
        } catch (YamlEngineException e) {
            throw new InputException(file + " is not a YAML file in UTF-8", e);
        }
    }

    private ExternalOptionValue parseOptionValue(OptionSpec option, Node value, String origin) {
        if (value instanceof SequenceNode list) {
            return ExternalOptionValue.ofItems(
                    option,
                    list.getValue().stream()
                            .map(item -> readValue(option, item, "an item of " + origin))
                            .toList(),
                    origin);
        }
        if (value instanceof MappingNode map) {
            InputException.require(option.typeInfo().isMap(), "%s does not take a map", origin);
            return ExternalOptionValue.ofItems(option, readPairs(option, map), origin);
        }
        return ExternalOptionValue.ofText(option, readValue(option, value, origin), origin);
    }

    private static String readValue(OptionSpec option, Node node, String origin) {
        String text = readScalar(node, origin);
        return ((ScalarNode) node).isPlain() ? JobFileNormalizer.normalizeValue(option, text) : text;
    }

    private List<String> readPairs(OptionSpec option, MappingNode map) {
        List<String> pairs = new ArrayList<>();
        Map<String, Node> seen = new HashMap<>();
        for (NodeTuple entry : map.getValue()) {
            // The entry's key is omitted from messages: if the space after the colon is missing, the key contains the
            // password.
            String origin = "the entry of '" + ExternalOptionValue.getKey(option) + "' in "
                    + formatLocation(entry.getKeyNode()) + ",";
            String key = readScalar(entry.getKeyNode(), origin);
            requireNoDuplicate(seen.put(key, entry.getKeyNode()), origin);
            pairs.add(key + "=" + readScalar(entry.getValueNode(), origin));
        }
        return pairs;
    }

    private static String readScalar(Node node, String origin) {
        if (!(node instanceof ScalarNode scalar)) {
            throw new InputException(origin + " must be a single value");
        }
        InputException.require(
                scalar.getTag().getValue().startsWith(Tag.PREFIX), "%s starts with ! and so needs quotes", origin);
        InputException.require(!(scalar.isPlain() && scalar.getValue().isEmpty()), "%s has no value", origin);
        return scalar.getValue();
    }

    private static void requireNoDuplicate(@Nullable Node previous, String origin) {
        if (previous != null) {
            throw new InputException(origin + " repeats line " + getLineNumber(previous.getStartMark()));
        }
    }

    private String formatLocation(Node node) {
        return file + ", line " + getLineNumber(node.getStartMark());
    }

    private static int getLineNumber(Optional<Mark> mark) {
        return mark.map(Mark::getLine).orElse(0) + 1;
    }
}
