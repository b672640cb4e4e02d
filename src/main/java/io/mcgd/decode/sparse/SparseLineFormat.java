package io.mcgd.decode.sparse;

import io.mcgd.decode.FileContent;
import io.mcgd.decode.InputFormat;
import io.mcgd.decode.RecordFileReader;
import io.mcgd.decode.RecordSplitter;
import io.mcgd.decode.TextFileReader;
import java.io.IOException;

/** Base class of the sparse formats, whose files have one record per line and may have comment lines. */
abstract class SparseLineFormat implements InputFormat {
    @Override
    public final boolean isSparse() {
        return true;
    }

    @Override
    public final RecordFileReader openFile(FileContent file) throws IOException {
        return new TextFileReader(this, file.openText(), RecordSplitter.LINES_AND_COMMENTS);
    }
}
