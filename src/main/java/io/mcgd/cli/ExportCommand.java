package io.mcgd.cli;

import static io.mcgd.base.InputException.require;
import static java.util.Objects.requireNonNull;

import io.mcgd.file.OutputFile;
import io.mcgd.onnx.OnnxExport;
import io.mcgd.scoring.SnapshotEncoder;
import io.mcgd.snapshot.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Exports one model as a snapshot file, an ONNX file or both. */
@Command(name = "export", description = "Writes a model as a snapshot file or as ONNX.")
final class ExportCommand implements Callable<Integer> {
    @Spec
    private @Nullable CommandSpec spec;

    @Mixin
    private ModelSource source = new ModelSource();

    @Option(
            names = {"--output", "--model-out"},
            paramLabel = "FILE",
            description = "Writes the snapshot; - is standard output.")
    private @Nullable String output;

    @Option(
            names = "--onnx",
            paramLabel = "FILE",
            description = "Writes an ONNX graph, which includes scaling and clipping.")
    private @Nullable String onnx;

    @Override
    public Integer call() {
        require(output != null || onnx != null, "give --output FILE, --onnx FILE or both.");
        List<String> usedPaths = new ArrayList<>(source.getInputFiles().toList());
        OutputFile snapshotFile = OutputOptions.reserveFile("--output", output, usedPaths);
        OutputFile onnxFile = OutputOptions.reserveFile("--onnx", onnx, usedPaths);
        Snapshot snapshot = source.readSnapshot();
        // Export ONNX first, because it can reject the model.
        if (onnxFile != null) {
            onnxFile.writeAtomically(OnnxExport.encode(snapshot));
        }
        if (snapshotFile != null) {
            snapshotFile.writeAtomically(SnapshotEncoder.encode(snapshot));
        }
        requireNonNull(spec)
                .commandLine()
                .getErr()
                .println("Wrote version " + snapshot.version() + " of " + source.getDisplayName() + ".");
        return 0;
    }
}
