package io.mcgd.cli;

import static io.mcgd.base.InputException.require;
import static java.util.Objects.requireNonNull;

import io.mcgd.client.ModelProvider;
import io.mcgd.file.TextFiles;
import io.mcgd.http.PredictionServer;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Serves predictions until stopped. */
@Command(name = "serve", description = "Serves POST /predict from a job's newest model or a model file.")
final class ServeCommand implements Callable<Integer> {
    @Spec
    private @Nullable CommandSpec spec;

    @Mixin
    private ModelSource source = new ModelSource();

    @Option(names = "--port", paramLabel = "N", description = "The HTTP port; 0 selects a free port. Default: 8080.")
    private int port = 8080;

    @Option(
            names = "--host",
            paramLabel = "ADDRESS",
            description = "The bind address; 0.0.0.0 exposes the port to the network. Default: 127.0.0.1.")
    private String host = "127.0.0.1";

    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            description = "Contains the bearer token that /predict and /model require. Default: none.")
    private @Nullable Path tokenFile;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "A YAML file of these options. Precedence: flags, then MCGD_*, then the file.")
    @Nullable
    String config;

    @Override
    public Integer call() throws InterruptedException {
        String token = tokenFile == null ? null : readToken(tokenFile);
        BooleanSupplier stopRequested = ShutdownHandler.enableGracefulStop();
        try (ModelProvider models = source.openModelProvider();
                PredictionServer server = new PredictionServer(host, port, models::model, token)) {
            requireNonNull(spec)
                    .commandLine()
                    .getErr()
                    .println("Serving " + source.getDisplayName() + " at " + server.getUrl() + "/predict");
            while (!stopRequested.getAsBoolean()) {
                Thread.sleep(100);
            }
        }
        return 0;
    }

    private static String readToken(Path file) {
        String token = TextFiles.read(file.toString(), TextFiles::peekText).strip();
        require(
                token.matches("\\p{Graph}{1,1024}"),
                "--token-file must contain one word of up to 1024 ASCII characters.");
        return token;
    }
}
