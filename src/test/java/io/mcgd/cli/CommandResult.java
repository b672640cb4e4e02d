package io.mcgd.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import picocli.CommandLine;

/**
 * The exit status, standard output and standard error of a command. The {@code of} factories run the CLI in this JVM.
 */
public record CommandResult(int status, String out, String err) {
    public static CommandResult of(String... arguments) {
        return of(Main.createCommandLine(arguments), arguments);
    }

    static CommandResult of(CommandLine command, String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = command.setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(arguments);
        return new CommandResult(status, out.toString(), err.toString());
    }

    /** Asserts exit status 0 and returns the standard output. */
    String assertSuccess() {
        assertThat(status).as(err).isZero();
        return out;
    }

    /** Asserts exit status 2 and exactly one line on standard error, and returns that line. */
    String assertInputError() {
        assertThat(status).as(err).isEqualTo(2);
        assertThat(err).hasLineCount(1);
        return err.strip();
    }
}
