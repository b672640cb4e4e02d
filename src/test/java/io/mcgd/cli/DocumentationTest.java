package io.mcgd.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.MissingParameterException;
import picocli.CommandLine.ParseResult;

/** Checks that every mcgd command in the documentation parses and that every relative link resolves. */
class DocumentationTest {
    private static final Pattern SEPARATOR = Pattern.compile("#.*|\\d?[<>]|[|&;()\\n]");
    private static final Pattern SHELL_TOKEN = Pattern.compile(SEPARATOR + "|(?:'[^']*'|\"[^\"]*\"|[^\\s|&;()<>'\"])+");

    private static List<MarkdownDocument> readDocuments() throws IOException {
        try (Stream<Path> rootFiles = Files.list(Path.of("."));
                Stream<Path> docsFiles = Files.list(Path.of("docs"))) {
            return Stream.concat(rootFiles, docsFiles)
                    .filter(file -> file.toString().endsWith(".md"))
                    .map(MarkdownDocument::read)
                    .toList();
        }
    }

    @Test
    void everyDocumentedCommandParses() throws IOException {
        List<String> errors = new ArrayList<>();
        List<String> scripts = new ArrayList<>();
        for (MarkdownDocument document : readDocuments()) {
            document.getShellBlocks().forEach(scripts::add);
            document.getShellBlocks()
                    .flatMap(DocumentationTest::findParseErrors)
                    .forEach(it -> errors.add(document.file() + ": " + it));
            // Inline code may mention a command without its required arguments.
            document.getInlineCode()
                    .flatMap(DocumentationTest::findParseErrors)
                    .filter(error -> !(error instanceof MissingParameterException))
                    .forEach(it -> errors.add(document.file() + ": " + it));
        }
        assertThat(scripts.stream().flatMap(DocumentationTest::extractCommands)).hasSizeGreaterThan(20);
        assertThat(errors).isEmpty();
    }

    @Test
    void detectsInvalidCommandsInAnyShellCommandPosition() {
        assertThat(findParseErrors("echo 'a | mcgd b' | A=1 ./mcgd predict --input - >out # mcgd c"))
                .isEmpty();
        assertThat(List.of(
                        "mcgd trian",
                        "bin/mcgd broker --port 1 &",
                        "./mcgd simulate ar --samples many",
                        "true\n./mcgd simulate ar |\n  A=1 ./mcgd train --input - \\\n  --lable y"))
                .allSatisfy(script -> assertThat(findParseErrors(script)).isNotEmpty());
    }

    @Test
    void everyLinkResolves() throws IOException {
        List<String> brokenLinks = new ArrayList<>();
        for (MarkdownDocument document : readDocuments()) {
            document.getLinks()
                    .filter(link -> !isResolvable(document, link))
                    .forEach(link -> brokenLinks.add(document.file() + ": " + link));
        }
        assertThat(brokenLinks).isEmpty();
    }

    @Test
    void detectsMissingFileOrAnchor() {
        MarkdownDocument document = MarkdownDocument.read(Path.of("docs/quickstart.md"));
        assertThat(document.getLinks()).contains("kafka.md#exactly-once");
        assertThat(List.of("absent.md", "#absent", "kafka.md#absent")).noneMatch(link -> isResolvable(document, link));
    }

    private static boolean isResolvable(MarkdownDocument document, String link) {
        URI uri = URI.create(link);
        if (uri.isAbsolute()) {
            return true;
        }
        Path target =
                uri.getPath().isEmpty() ? document.file() : document.file().resolveSibling(uri.getPath());
        return Files.exists(target)
                && (uri.getFragment() == null
                        || MarkdownDocument.read(target).getAnchors().contains(uri.getFragment()));
    }

    private static Stream<Exception> findParseErrors(String script) {
        return extractCommands(script).flatMap(arguments -> {
            CommandLine root = Main.createCommandLine(arguments);
            root.getCommandSpec().parser().collectErrors(true);
            for (CommandLine command : root.getSubcommands().values()) {
                command.getCommandSpec().parser().collectErrors(true);
                // Disable the preprocessor: the job files that the documentation refers to do not exist here.
                command.getCommandSpec().preprocessor((remainingArguments, spec, argument, info) -> false);
            }
            ParseResult parsed = root.parseArgs(arguments);
            return Stream.iterate(parsed, it -> it != null, ParseResult::subcommand)
                    .flatMap(it -> it.errors().stream());
        });
    }

    /** Returns the arguments of each mcgd invocation in the shell script {@code script}. */
    private static Stream<String[]> extractCommands(String script) {
        List<List<String>> commands = new ArrayList<>(List.of(new ArrayList<>()));
        SHELL_TOKEN
                .matcher(script.replace("\\\n", " "))
                .results()
                .map(MatchResult::group)
                .forEach(token -> {
                    if (SEPARATOR.matcher(token).matches()) {
                        commands.add(new ArrayList<>());
                    } else {
                        commands.get(commands.size() - 1).add(token.replaceAll("['\"]", ""));
                    }
                });
        return commands.stream()
                .map(tokens -> tokens.stream()
                        .dropWhile(token -> token.matches("\\w+=.*|\\$|time"))
                        .toList())
                .filter(tokens -> !tokens.isEmpty() && tokens.get(0).matches("(.*/)?mcgd"))
                .map(tokens -> tokens.stream().skip(1).toArray(String[]::new));
    }
}
