package io.mcgd.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Formats rows of text cells as a table with aligned columns. */
final class TextTableFormatter {
    private final List<List<String>> rows = new ArrayList<>();

    /** Appends a row, which must have as many cells as the first row. */
    TextTableFormatter add(String... cells) {
        // A cell can contain file content, whose control characters must not reach the terminal.
        rows.add(Stream.of(cells).map(cell -> cell.replaceAll("\\p{Cc}", " ")).toList());
        return this;
    }

    @Override
    public String toString() {
        String format = IntStream.range(0, rows.getFirst().size())
                .map(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElse(0))
                .mapToObj(width -> "%-" + (width + 2) + "s")
                .collect(Collectors.joining());
        return rows.stream()
                .map(row -> format.formatted(row.toArray()).stripTrailing())
                .collect(Collectors.joining("\n"));
    }
}
