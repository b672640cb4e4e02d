package io.mcgd.file;

import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Matches column names to expected field names that differ only in case or in Unicode form (NFKC). */
final class ColumnNameMatcher {
    private ColumnNameMatcher() {}

    /**
     * Returns {@code columns} in the spelling of {@code expectedNames}. A name also matches the parent of a column, such
     * as {@code OBS} in {@code OBS.0}. An exact match takes precedence, and an ambiguous one changes nothing.
     */
    static List<String> matchColumns(List<String> columns, Set<String> expectedNames) {
        Map<String, Set<String>> actualSpellings = groupSpellings(
                columns.stream().flatMap(column -> listPaths(column).stream()).toList());
        Map<String, Set<String>> expectedSpellings = groupSpellings(expectedNames);
        List<String> matchedColumns = new ArrayList<>();
        for (String column : columns) {
            String matchedColumn = column;
            for (String path : listPaths(column)) {
                Set<String> actual = actualSpellings.getOrDefault(foldName(path), Set.of());
                Set<String> expected = expectedSpellings.getOrDefault(foldName(path), Set.of());
                if (actual.size() == 1 && expected.size() == 1) {
                    matchedColumn = expected.iterator().next() + column.substring(path.length());
                }
            }
            matchedColumns.add(matchedColumn);
        }
        return new HashSet<>(matchedColumns).size() == columns.size() ? List.copyOf(matchedColumns) : columns;
    }

    /** Returns the parents of {@code column}, outermost first, and then the column. */
    private static List<String> listPaths(String column) {
        List<String> paths = new ArrayList<>();
        for (int end = column.indexOf('.'); end >= 0; end = column.indexOf('.', end + 1)) {
            paths.add(column.substring(0, end));
        }
        paths.add(column);
        return paths;
    }

    private static Map<String, Set<String>> groupSpellings(Iterable<String> names) {
        Map<String, Set<String>> spellings = new HashMap<>();
        names.forEach(name ->
                spellings.computeIfAbsent(foldName(name), _ -> new HashSet<>()).add(name));
        return spellings;
    }

    private static String foldName(String name) {
        return Normalizer.normalize(name, Normalizer.Form.NFKC).strip().toUpperCase(Locale.ROOT);
    }
}
