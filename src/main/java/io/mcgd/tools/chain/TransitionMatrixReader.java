package io.mcgd.tools.chain;

import static io.mcgd.base.InputException.require;

import io.mcgd.base.InputException;
import io.mcgd.data.NumericCanonicalizer;
import io.mcgd.file.TextFiles;
import io.mcgd.tools.chain.DelimitedTextReader.Row;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringReader;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Reads a square transition matrix, with optional state names in a header row and in the first column. */
public final class TransitionMatrixReader {
    private static final String DECIMAL = "[-+]?(?:\\d+[.,]?\\d*|[.,]\\d+)(?:[eE][-+]?\\d+)?";
    private static final Pattern NUMBER = Pattern.compile("(" + DECIMAL + ")(?:\\h*(%)|\\h*/\\h*(" + DECIMAL + "))?");

    /**
     * Normalizers for matching row names to column names, strictest first. R writes the column name "a b" as a.b, and 1
     * as X1.
     */
    private static final List<UnaryOperator<String>> NAME_NORMALIZERS = List.of(
            name -> name,
            name -> NumericCanonicalizer.canonicalize(name).toLowerCase(Locale.ROOT),
            name -> name.toLowerCase(Locale.ROOT).replaceAll("^x(?=\\d)|[^\\p{L}\\d]", ""));

    private final String file;
    private final List<Row> rows;

    private TransitionMatrixReader(String file, List<Row> table) {
        this.file = file;
        rows = removeEmptyColumns(removeCaptions(table));
        require(!rows.isEmpty(), "%s holds no matrix; for a list of observed states, add --states.", file);
    }

    public static MarkovChain read(String file, boolean transpose, boolean normalize) {
        return new TransitionMatrixReader(file, DelimitedTextReader.read(file, TransitionMatrixReader::readRows))
                .buildChain(transpose, normalize);
    }

    private static List<Row> readRows(BufferedReader text) throws IOException {
        BufferedReader lines = text;
        if (TextFiles.peekText(text).stripLeading().startsWith("[")) {
            // A nested list, as JSON and NumPy print it: each inner list becomes a line.
            String nestedList = text.lines().collect(Collectors.joining(" "));
            lines = new BufferedReader(
                    new StringReader(nestedList.replace("[", "").replaceAll("][\\s,]*", "\n")));
        }
        char delimiter = DelimitedTextReader.detectDelimiter(lines).orElse(' ');
        return DelimitedTextReader.readRows(lines, delimiter)
                .map(row -> delimiter == ' ' ? new Row(row.line(), row.getNonEmptyCells()) : row)
                .toList();
    }

    /** Removes title rows above the matrix and note rows below it. */
    private static List<Row> removeCaptions(List<Row> table) {
        int first = 0;
        int end = table.size();
        while (first < end && !isNumericRow(table.get(first))) {
            first++;
        }
        while (end > first && !isNumericRow(table.get(end - 1))) {
            end--;
        }
        boolean hasHeaderRow = first > 0
                && first < end
                && table.get(first - 1).getNonEmptyCells().size() >= Math.max(2, end - first);
        return table.subList(hasHeaderRow ? first - 1 : first, end);
    }

    private static boolean isNumericRow(Row row) {
        return 2 * row.cells().stream().filter(TransitionMatrixReader::isNumber).count()
                >= row.getNonEmptyCells().size();
    }

    private static List<Row> removeEmptyColumns(List<Row> table) {
        int[] nonEmptyColumns = IntStream.range(
                        0,
                        table.stream().mapToInt(row -> row.cells().size()).max().orElse(0))
                .filter(column ->
                        table.stream().anyMatch(row -> !row.getCell(column).isEmpty()))
                .toArray();
        return table.stream()
                .map(row -> new Row(
                        row.line(),
                        IntStream.of(nonEmptyColumns)
                                .filter(column -> column < row.cells().size())
                                .mapToObj(row::getCell)
                                .toList()))
                .toList();
    }

    private MarkovChain buildChain(boolean transpose, boolean normalize) {
        boolean hasHeaderRow = hasHeader();
        List<Row> body = rows.subList(hasHeaderRow ? 1 : 0, rows.size());
        int size = body.size();
        List<String> firstColumn = body.stream().map(row -> row.getCell(0)).toList();
        boolean hasRowLabels = areNonNumeric(firstColumn)
                || (getMaxWidth(body) == size + 1 && (hasHeaderRow || areStateNames(firstColumn)));
        int labelColumnCount = hasRowLabels ? 1 : 0;
        for (Row row : body) {
            require(
                    row.cells().size() == size + labelColumnCount,
                    "the matrix in %s is not square: it has %d rows, and line %d has %d entries%s.",
                    file,
                    size,
                    row.line(),
                    row.cells().size() - labelColumnCount,
                    size > 2 * getMaxWidth(body) ? "; for a list of observed states, add --states" : "");
        }
        List<String> header = rows.getFirst().getNonEmptyCells();
        List<String> columnNames = hasHeaderRow && header.size() >= size
                ? header.subList(header.size() - size, header.size())
                : MarkovChain.createIndexNames(size);
        List<String> states = hasRowLabels ? firstColumn : columnNames;
        require(Set.copyOf(states).size() == size, "%s gives two states the same name.", file);

        // A pivot table can order its columns differently from its rows.
        int[] columns = hasHeaderRow && hasRowLabels && header.size() >= size
                ? findColumnIndices(states, columnNames)
                : IntStream.range(0, size).toArray();
        double[][] matrix = new double[size][size];
        for (int j = 0; j < size; j++) {
            int column = labelColumnCount + columns[j];
            for (int i = 0; i < size; i++) {
                matrix[transpose ? j : i][transpose ? i : j] = parseCell(body.get(i), column);
            }
        }
        return normalize ? MarkovChain.ofWeights(states, matrix) : new MarkovChain(states, matrix);
    }

    /** Returns the column index of each state in {@code states}. */
    private int[] findColumnIndices(List<String> states, List<String> columnNames) {
        for (UnaryOperator<String> normalizer : NAME_NORMALIZERS) {
            List<String> normalizedNames = columnNames.stream().map(normalizer).toList();
            int[] columns = states.stream()
                    .map(normalizer)
                    .mapToInt(normalizedNames::indexOf)
                    .toArray();
            if (IntStream.of(columns).filter(column -> column >= 0).distinct().count() == columns.length) {
                return columns;
            }
        }
        // Sequential column numbers do not identify states, so the columns are taken in row order.
        require(
                columnNames.stream().allMatch(TransitionMatrixReader::isNumber)
                        && areStateNames(columnNames)
                        && areNonNumeric(states),
                "in %s, the row '%s' has no column of that name; name the columns as the rows, or remove the header.",
                file,
                states.stream()
                        .filter(state -> !columnNames.contains(state))
                        .findFirst()
                        .orElseThrow());
        return IntStream.range(0, states.size()).toArray();
    }

    private boolean hasHeader() {
        Row first = rows.getFirst();
        if (!isNumericRow(first)) {
            return true;
        }
        // A first row of integers is a header if the same values appear in the first column, or if it numbers the
        // columns and the table has one more row than columns.
        List<String> columnLabels = first.cells().subList(1, first.cells().size());
        Set<String> rowLabels = rows.stream().skip(1).map(row -> row.getCell(0)).collect(Collectors.toSet());
        boolean allIntegers = columnLabels.stream().allMatch(cell -> cell.matches("-?\\d+(\\.0)?"));
        return (!isNumber(first.getCell(0))
                        && allIntegers
                        && columnLabels.size() > 1
                        && rowLabels.size() == columnLabels.size()
                        && rowLabels.containsAll(columnLabels))
                || (first.getNonEmptyCells().size() == rows.size() - 1 && areStateNames(first.getNonEmptyCells()));
    }

    private static boolean areStateNames(List<String> cells) {
        List<String> sequentialNames = MarkovChain.createIndexNames(cells.size() + 1);
        return areNonNumeric(cells)
                || cells.equals(sequentialNames.subList(0, cells.size()))
                || cells.equals(sequentialNames.subList(1, sequentialNames.size()));
    }

    private static boolean areNonNumeric(List<String> cells) {
        return cells.stream().noneMatch(cell -> cell.isEmpty() || isNumber(cell));
    }

    private static int getMaxWidth(List<Row> table) {
        return table.stream().mapToInt(row -> row.cells().size()).max().orElse(0);
    }

    private static boolean isNumber(String cell) {
        return NUMBER.matcher(cell).matches();
    }

    /** Parses a decimal, fraction or percentage. An empty cell is 0, as in a pivot table. */
    private double parseCell(Row row, int column) {
        String cell = row.getCell(column);
        if (cell.isEmpty()) {
            return 0;
        }
        Matcher matcher = NUMBER.matcher(cell);
        if (!matcher.matches()) {
            throw new InputException(
                    file + ", line " + row.line() + ": '" + cell + "' is not a number such as 0.25, 1/4 or 25%.");
        }
        double divisor =
                matcher.group(2) != null ? 100 : matcher.group(3) != null ? parseDecimal(matcher.group(3), row) : 1;
        return parseDecimal(matcher.group(1), row) / divisor;
    }

    private double parseDecimal(String text, Row row) {
        if (text.indexOf(',') > 0 && text.matches("[1-9]\\d{0,2},\\d{3}") && !text.equals("1,000")) {
            throw new InputException(file + ", line " + row.line() + ": the comma in '" + text
                    + "' could mark decimals or thousands; write a decimal point, or no mark.");
        }
        return Double.parseDouble(text.replace(',', '.'));
    }
}
