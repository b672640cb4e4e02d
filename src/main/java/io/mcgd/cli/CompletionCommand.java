package io.mcgd.cli;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Prints the shell completion script, which is also included in the release archive. */
@Command(name = "completion", description = "Prints a script for bash and zsh; use it as: source <(mcgd completion)")
final class CompletionCommand implements Runnable {
    @Spec
    private @Nullable CommandSpec spec;

    @Override
    public void run() {
        requireNonNull(spec).commandLine().getOut().println(AutoComplete.bash("mcgd", Main.createCommandLine()));
    }
}
