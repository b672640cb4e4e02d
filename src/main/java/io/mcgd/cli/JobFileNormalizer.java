package io.mcgd.cli;

import static io.mcgd.decode.PastedText.SPACE;

import io.mcgd.decode.PastedText;
import java.text.Normalizer;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Model.OptionSpec;

/** Replaces the typographic characters of a pasted job file, wherever they cannot be part of a name or a secret. */
final class JobFileNormalizer {
    /** Indentation, and a list marker, which may be a dash or a bullet. */
    private static final Pattern LINE_START =
            Pattern.compile("^(" + SPACE + "*+)([-\\u2013\\u2014\\u2022]" + SPACE + "++)?");

    private static final Pattern KEY_SEPARATOR =
            Pattern.compile("^( *[\\p{L}\\p{N}_.\\uFF0D-]+)" + SPACE + "*(?::" + SPACE + "+|\\uFF1A" + SPACE + "*)");
    private static final Pattern SPACE_BEFORE_COMMENT = Pattern.compile(SPACE + "(?=#" + SPACE + ")");
    private static final Pattern ITEM_SEPARATOR = Pattern.compile("[,\\uFF0C]" + SPACE + "*");
    private static final Pattern SMART_QUOTED =
            Pattern.compile("[\\u201C-\\u201E\\u2018-\\u201A\\u00AB](.*)[\\u201C\\u201D\\u2018\\u2019\\u00BB]");

    /** The parameter labels of options whose values must equal text in the input. */
    private static final Set<String> NAME_LABELS = Set.of("FIELD", "A:B", "VALUE", "CLASS");

    private static final Set<String> VERBATIM_LABELS = Set.of("FILE", "DIR", "URL");

    private JobFileNormalizer() {}

    /** Returns {@code yaml} with ASCII indentation, list markers and key separators, and the same line numbers. */
    static String normalizeSyntax(String yaml) {
        return Stream.of(yaml.split("\r\n?|\n", -1))
                .map(JobFileNormalizer::normalizeLine)
                .collect(Collectors.joining("\n"));
    }

    private static String normalizeLine(String line) {
        if (line.matches(PastedText.CODE_FENCE)) {
            return "";
        }
        String normalized = LINE_START
                .matcher(line)
                .replaceFirst(start -> start.group(1).replaceAll("[^\\h]", "").replaceAll("[^\\t]", " ")
                        + (start.group(2) == null ? "" : "- "));
        normalized = KEY_SEPARATOR.matcher(normalized).replaceFirst("$1: ");
        return SPACE_BEFORE_COMMENT.matcher(normalized).replaceAll(" ").replaceFirst(SPACE + "+$", "");
    }

    /** Returns {@code text} with ASCII letters, digits and minus signs in place of their typographic forms. */
    static String normalizeKeyword(String text) {
        return Normalizer.normalize(PastedText.stripSpaces(text), Normalizer.Form.NFKC)
                .replaceAll("[\\u2010-\\u2013\\u2212]", "-");
    }

    /** Normalizes a value, or a list item, that was written without YAML quotes. */
    static String normalizeValue(OptionSpec option, String text) {
        if (ExternalOptionValue.isSecret(option)) {
            return text;
        }
        String value = removeSmartQuotes(text);
        if (VERBATIM_LABELS.contains(option.paramLabel())) {
            return value;
        }
        if (!option.splitRegex().isEmpty()) {
            value = ITEM_SEPARATOR.matcher(value).replaceAll(",");
        }
        return NAME_LABELS.contains(option.paramLabel()) ? PastedText.normalizeName(value) : normalizeKeyword(value);
    }

    private static String removeSmartQuotes(String text) {
        String stripped = PastedText.stripSpaces(text);
        Matcher quoted = SMART_QUOTED.matcher(stripped);
        return quoted.matches() ? quoted.group(1) : stripped;
    }
}
