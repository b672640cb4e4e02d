package io.mcgd.tools.chain;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import io.mcgd.file.TextFiles;
import io.mcgd.format.csv.CsvDialectDetector;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.text.Normalizer;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the rows of a delimited text file, as exported by spreadsheets, R or NumPy, or written manually. */
final class DelimitedTextReader {
    /** A row with at least one non-empty cell. */
    record Row(long line, List<String> cells) {
        /** Returns an empty string if {@code column} is beyond the end of the row. */
        String getCell(int column) {
            return column < cells.size() ? cells.get(column) : "";
        }

        List<String> getNonEmptyCells() {
            return cells.stream().filter(cell -> !cell.isEmpty()).toList();
        }
    }

    private static final Pattern PADDING = Pattern.compile("^[\\h\\v]+|[\\h\\v\\x1A]+$");

    private DelimitedTextReader() {}

    /** Calls {@link TextFiles#read}, and reports a CSV syntax error in the same way as a read failure. */
    static <T> T read(String file, TextFiles.Parser<T> parser) {
        return TextFiles.read(file, reader -> {
            try {
                return parser.parse(reader);
            } catch (CsvParseException e) {
                throw new IOException(e);
            }
        });
    }

    /** Returns the delimiter of the first rows of {@code reader}, if they have one, without consuming them. */
    static Optional<Character> detectDelimiter(BufferedReader reader) throws IOException {
        return CsvDialectDetector.detectDelimiter(TextFiles.peekText(reader)
                .lines()
                .filter(line -> !isComment(line))
                .collect(Collectors.joining("\n")));
    }

    /** Skips empty rows and comments. */
    static Stream<Row> readRows(Reader reader, char delimiter) {
        return CsvReader.builder()
                .fieldSeparator(delimiter)
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                .trimWhitespacesAroundQuotes(delimiter != ' ' && delimiter != '\t')
                .ofCsvRecord(reader)
                .stream()
                .map(record -> new Row(
                        record.getStartingLineNumber(),
                        record.getFields().stream()
                                .map(DelimitedTextReader::normalizeCell)
                                .toList()))
                .filter(row -> !row.getNonEmptyCells().isEmpty() && !isComment(row.getCell(0)));
    }

    /** Strips padding and normalizes to NFC, because an accented letter can be stored composed or decomposed. */
    private static String normalizeCell(String cell) {
        return Normalizer.normalize(PADDING.matcher(cell).replaceAll(""), Normalizer.Form.NFC);
    }

    /** A leading # alone does not make a comment: the text may be a state such as #1, or a spreadsheet's #N/A. */
    private static boolean isComment(String text) {
        return text.equals("#") || text.startsWith("# ");
    }
}
