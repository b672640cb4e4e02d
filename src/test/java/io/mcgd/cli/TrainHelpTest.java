package io.mcgd.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.mcgd.config.OptionGroup;
import io.mcgd.config.Options;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/** Tests the layout of {@code train --help}. */
class TrainHelpTest {
    private static final Pattern OPTION_ROW = Pattern.compile("^ {2}(?:-\\w, | {4})(--[\\w-]+)");

    private final String help = CommandResult.of("train", "--help").assertSuccess();

    private Map<String, List<String>> parseOptionsByHeading() {
        Map<String, List<String>> optionsByHeading = new LinkedHashMap<>();
        for (String section : help.substring(help.indexOf("\n\n") + 2, help.indexOf("\n\nExamples:"))
                .split("\n\n", -1)) {
            optionsByHeading.put(
                    section.substring(0, section.indexOf(":\n")),
                    section.lines()
                            .flatMap(line -> OPTION_ROW.matcher(line).results())
                            .map(row -> row.group(1))
                            .toList());
        }
        return optionsByHeading;
    }

    @Test
    void listsEveryOptionOnce() {
        CommandLine train = Main.createCommandLine("train").getSubcommands().get("train");

        assertThat(parseOptionsByHeading().values().stream().flatMap(List::stream))
                .containsExactlyInAnyOrderElementsOf(train.getCommandSpec().options().stream()
                        .map(OptionSpec::longestName)
                        .toList());
    }

    @Test
    void groupsOptionsUnderHeadingsInOrder() {
        Map<String, List<String>> sections = parseOptionsByHeading();

        assertThat(sections.keySet())
                .startsWith("Source (a file, or a Kafka topic)", "Kafka")
                .containsSequence(Stream.of(OptionGroup.values())
                        .map(OptionGroup::getHeading)
                        .toList())
                .endsWith("Warm start", "Outputs", "Monitoring", "Job file and help");
        assertThat(Options.getAll())
                .allSatisfy(option ->
                        assertThat(sections.get(option.group().getHeading())).contains("--" + option.name()));
        assertThat(sections.get("Source (a file, or a Kafka topic)"))
                .containsExactly("--input", "--bootstrap", "--topic", "--name");
        assertThat(sections.get("Kafka")).contains("--kafka-property", "--schema-registry", "--until-end");
        assertThat(sections.get("Outputs")).contains("--model-out", "--report");
        assertThat(sections.get("Monitoring")).containsExactly("--port", "--host");
        assertThat(sections.get("Job file and help")).containsExactly("--config", "--help", "--version");
    }

    @Test
    void synopsisIsShortAndExamplesParse() {
        assertThat(help.substring(0, help.indexOf("\n\n")))
                .startsWith("Usage: mcgd train --input FILE")
                .hasLineCount(4);

        List<String> examples = help.substring(help.indexOf("Examples:"))
                .replace("\\\n", " ")
                .lines()
                .skip(1)
                .toList();
        assertThat(examples).hasSize(2).allSatisfy(example -> {
            String[] arguments = example.replaceFirst("^ +mcgd ", "").split(" +");
            assertThat(Main.createCommandLine(arguments)
                            .parseArgs(arguments)
                            .subcommand()
                            .hasMatchedOption("--label"))
                    .isTrue();
        });
    }
}
