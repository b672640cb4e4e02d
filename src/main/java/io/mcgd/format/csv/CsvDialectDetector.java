package io.mcgd.format.csv;

import static io.mcgd.base.InputException.require;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.mcgd.decode.ByteScanner;
import io.mcgd.decode.DecimalSeparator;
import io.mcgd.decode.InputLimits;
import io.mcgd.decode.PastedText;
import io.mcgd.decode.TextChunk;
import io.mcgd.decode.TextChunker;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Infers the delimiter, header row and decimal separator of a CSV file from its first rows. */
public final class CsvDialectDetector {
    /** Candidate delimiters. Ties go to the earliest, since commas also occur in numbers and in names. */
    private static final String DELIMITERS = "\t;,|";

    /** The comma is last, because without a header nothing else distinguishes it from a decimal separator. */
    private static final String HEADERLESS_DELIMITERS = "\t;|,";

    /** The maximum number of cells that vote on the decimal separator. */
    private static final int MAX_VOTES = 500;

    private static final Pattern SEPARATOR_LINE = Pattern.compile("\"?sep=([\\t\\p{Punct}&&[^\"]])\"?[,;\\t]*");

    private CsvDialectDetector() {}

    /** Detects the layout, and positions {@code chunker} at the first row after the header. */
    static CsvLayout detectLayout(TextChunker chunker, String fileName) throws IOException {
        TextChunk lines = chunker.previewLines(1);
        CsvDialectCandidate candidate = selectBestCandidate(chunker, lines);
        // On a slow pipe, block until the header and two rows are available.
        while (candidate.getDataRows().size() < 2
                && chunker.canExtendPreview()
                && lines.size() < CsvDialectCandidate.MAX_ROWS) {
            lines = chunker.previewLines(lines.size() + 1);
            candidate = selectBestCandidate(chunker, lines);
        }
        for (int i = 0; i < Math.min(lines.size(), CsvDialectCandidate.MAX_ROWS); i++) {
            byte[] line = lines.getRecord(i);
            require(
                    ByteScanner.isUtf8(line, 0, line.length),
                    "%s, line %d, is not UTF-8 text; save the file as CSV UTF-8.",
                    fileName,
                    lines.getLineNumber(i));
        }
        require(candidate.hasHeader(), "%s has no header row that names its columns.", fileName);
        CsvDialectCandidate.Row header = candidate.getHeader();
        List<String> names = parseHeaderNames(header, fileName);
        boolean hasIndex = names.getFirst().isEmpty();
        List<String> columns = resolveColumnNames(names.subList(hasIndex ? 1 : 0, header.getUsedWidth()), fileName);
        CsvLayout layout = new CsvLayout(
                candidate.delimiter,
                detectDecimalSeparator(candidate, fileName),
                hasIndex || candidate.hasRowNames() ? 1 : 0,
                columns);

        long lineBreakCount = header.cells().stream()
                .mapToLong(cell -> Math.max(cell.lines().count() - 1, 0))
                .sum();
        chunker.skipToLine(header.lineNumber() + lineBreakCount + 1);
        return layout;
    }

    /**
     * Returns the delimiter of a table that need not have a header, or empty if the table has one column.
     *
     * @param text the first rows of the table
     */
    public static Optional<Character> detectDelimiter(String text) throws IOException {
        TextChunker chunker = new TextChunker(new ByteArrayInputStream(text.getBytes(UTF_8)));
        TextChunk lines = chunker.previewLines(CsvDialectCandidate.MAX_ROWS);
        return findBestCandidate(chunker, lines, HEADERLESS_DELIMITERS, CsvDialectCandidate::countDelimitedRows)
                .map(candidate -> candidate.delimiter);
    }

    private static CsvDialectCandidate selectBestCandidate(TextChunker chunker, TextChunk lines) {
        Matcher separatorMatcher =
                SEPARATOR_LINE.matcher(lines.size() == 0 ? "" : new String(lines.getRecord(0), ISO_8859_1));
        if (separatorMatcher.matches()) {
            return new CsvDialectCandidate(chunker, separatorMatcher.group(1).charAt(0), lines.getLineNumber(0) + 1);
        }
        return findBestCandidate(chunker, lines, DELIMITERS, CsvDialectCandidate::computeScore)
                .orElseGet(() -> new CsvDialectCandidate(chunker, DELIMITERS.charAt(0), 1));
    }

    /** Returns the candidate with the highest positive score. Ties go to the earliest of {@code delimiters}. */
    private static Optional<CsvDialectCandidate> findBestCandidate(
            TextChunker chunker, TextChunk lines, String delimiters, ToLongFunction<CsvDialectCandidate> scorer) {
        return delimiters
                .chars()
                .filter(delimiter -> lines.contains((char) delimiter))
                .mapToObj(delimiter -> new CsvDialectCandidate(chunker, (char) delimiter, 1))
                .filter(candidate -> scorer.applyAsLong(candidate) > 0)
                .max(Comparator.comparingLong(scorer));
    }

    private static List<String> parseHeaderNames(CsvDialectCandidate.Row header, String fileName) {
        List<String> names = new ArrayList<>();
        header.cells()
                .forEach(cell -> names.add(PastedText.normalizeName(new String(cell.getBytes(ISO_8859_1), UTF_8))));
        names.set(0, names.getFirst().replaceFirst("^" + CsvDialectCandidate.COMMENT_PREFIX, ""));
        // Consecutive integers from 0 are the default column names of some tools; any other numbers are data.
        boolean isData = names.stream().allMatch(name -> name.isEmpty() || CsvDialectCandidate.isNumber(name))
                && !IntStream.range(0, names.size()).allMatch(i -> names.get(i).equals(Integer.toString(i)));
        require(
                !isData,
                "%s has no header: line %d holds numbers, not the names of columns.",
                fileName,
                header.lineNumber());
        return names;
    }

    private static List<String> resolveColumnNames(List<String> names, String fileName) {
        require(
                names.size() <= InputLimits.MAX_VALUE_COUNT,
                "%s has more than %d columns.",
                fileName,
                InputLimits.MAX_VALUE_COUNT);
        Set<String> columns = new LinkedHashSet<>();
        for (String name : names) {
            String column = name.isEmpty() ? "column" + (columns.size() + 1) : name;
            require(
                    column.length() <= InputLimits.MAX_NAME_LENGTH,
                    "%s has a column whose name is longer than %d characters.",
                    fileName,
                    InputLimits.MAX_NAME_LENGTH);
            require(columns.add(column), "%s has two columns named '%s'; rename one.", fileName, column);
        }
        return List.copyOf(columns);
    }

    private static DecimalSeparator detectDecimalSeparator(CsvDialectCandidate candidate, String fileName) {
        Map<DecimalSeparator, Long> votes = candidate.getDataRows().stream()
                .flatMap(row -> row.cells().stream())
                .filter(cell -> cell.contains(".") || cell.contains(","))
                .map(DecimalSeparator::inferFromCell)
                .filter(separator -> separator != DecimalSeparator.UNKNOWN)
                .limit(MAX_VOTES)
                .collect(Collectors.groupingBy(separator -> separator, Collectors.counting()));
        long pointCount = votes.getOrDefault(DecimalSeparator.POINT, 0L);
        long commaCount = votes.getOrDefault(DecimalSeparator.COMMA, 0L);
        if (pointCount + commaCount > 0) {
            return commaCount > pointCount ? DecimalSeparator.COMMA : DecimalSeparator.POINT;
        }
        for (CsvDialectCandidate.Row row : candidate.getDataRows()) {
            for (String cell : row.cells()) {
                require(
                        candidate.delimiter == ',' || !DecimalSeparator.hasAmbiguousComma(cell),
                        "%s, line %d: the comma in %s may mark decimals or thousands; save the file with decimal"
                                + " points and no thousands separators.",
                        fileName,
                        row.lineNumber(),
                        cell);
            }
        }
        return DecimalSeparator.UNKNOWN;
    }
}
