package io.mcgd.tools.chain;

import static io.mcgd.base.InputException.require;
import static java.util.Objects.requireNonNullElse;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import io.mcgd.base.InputException;
import io.mcgd.file.TextFiles;
import io.mcgd.tools.chain.DelimitedTextReader.Row;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Counts the transitions in a file of observed states: a plain list, a table with a header, or JSON Lines.
 *
 * @param field the column or field that holds the state, or null for a plain list
 * @param key the column or field that identifies the trajectory, or null if there is one trajectory
 */
public record StateSequenceReader(
        String file, @Nullable String field, @Nullable String key) {
    private static final Set<String> MISSING_VALUE_TOKENS = Set.of("", "na", "n/a", "#n/a", "nan", "null");
    private static final Pattern INTEGRAL_DECIMAL = Pattern.compile("(-?\\d+)[.,]0+");

    public TransitionCounts countTransitions() {
        require(field != null || key == null, "--key needs --field, to say which column holds the state.");
        return DelimitedTextReader.read(file, text -> {
            TransitionCounts counts = new TransitionCounts();
            if (TextFiles.peekText(text).stripLeading().startsWith("{")) {
                countJsonTransitions(text, counts);
                return counts;
            }
            Iterator<Row> rows = DelimitedTextReader.readRows(
                            text, DelimitedTextReader.detectDelimiter(text).orElse(','))
                    .iterator();
            if (field == null) {
                countListTransitions(rows, counts);
            } else {
                countTableTransitions(rows, field, counts);
            }
            return counts;
        });
    }

    private void countListTransitions(Iterator<Row> rows, TransitionCounts counts) {
        for (boolean isFirstRow = true; rows.hasNext(); isFirstRow = false) {
            Row row = rows.next();
            List<String> states = row.getNonEmptyCells();
            if (isFirstRow && !rows.hasNext()) {
                // The whole trajectory is on one line.
                states = states.size() == 1 ? List.of(states.getFirst().split("\\s+")) : states;
            } else {
                require(
                        states.size() == 1,
                        "%s, line %d, has several columns; name the state's with --field.",
                        file,
                        row.line());
            }
            states.forEach(state -> recordState("", state, counts));
        }
    }

    private void countTableTransitions(Iterator<Row> rows, String name, TransitionCounts counts) {
        Row header = null;
        // Title rows can precede the header.
        while (header == null || findColumnIndex(header, name) < 0) {
            require(rows.hasNext(), "%s has no column '%s'.", file, name);
            header = rows.next();
        }
        int stateColumn = findColumnIndex(header, name);
        int keyColumn = key == null ? -1 : findColumnIndex(header, key);
        require(key == null || keyColumn >= 0, "%s has no column '%s'.", file, String.valueOf(key));
        while (rows.hasNext()) {
            Row row = rows.next();
            recordState(key == null ? "" : row.getCell(keyColumn), row.getCell(stateColumn), counts);
        }
    }

    private static int findColumnIndex(Row header, String name) {
        int exactIndex = header.cells().indexOf(name);
        return exactIndex >= 0
                ? exactIndex
                : IntStream.range(0, header.cells().size())
                        .filter(i -> header.getCell(i).equalsIgnoreCase(name))
                        .findFirst()
                        .orElse(-1);
    }

    private void countJsonTransitions(BufferedReader text, TransitionCounts counts) throws IOException {
        if (field == null) {
            throw new InputException(file + " holds JSON records; name the state's field with --field.");
        }
        Set<String> unseenFields = new TreeSet<>(key == null ? List.of(field) : List.of(field, key));
        long lineNumber = 0;
        for (String line = text.readLine(); line != null; line = text.readLine()) {
            lineNumber++;
            if (!line.isBlank()) {
                JSONObject record = parseRecord(line, lineNumber);
                unseenFields.removeIf(name -> getFieldValue(record, name) != null);
                recordState(
                        key == null ? "" : String.valueOf(getFieldValue(record, key)),
                        String.valueOf(getFieldValue(record, field)),
                        counts);
            }
        }
        require(unseenFields.isEmpty(), "%s has no field '%s'.", file, String.join("' or '", unseenFields));
    }

    private JSONObject parseRecord(String line, long lineNumber) {
        try {
            return requireNonNullElse(JSON.parseObject(line), JSONObject.of());
        } catch (RuntimeException e) {
            // The parser throws several exception types for a truncated line.
            throw new InputException(file + ", line " + lineNumber + ", is not a JSON object.", e);
        }
    }

    /** Nested fields have dotted names. */
    private static @Nullable Object getFieldValue(JSONObject record, String name) {
        int dot = name.indexOf('.');
        return dot > 0 && record.get(name.substring(0, dot)) instanceof JSONObject nested
                ? getFieldValue(nested, name.substring(dot + 1))
                : record.get(name);
    }

    private static void recordState(String trajectory, String state, TransitionCounts counts) {
        if (MISSING_VALUE_TOKENS.contains(state.toLowerCase(Locale.ROOT))) {
            counts.recordGap(trajectory);
        } else {
            Matcher matcher = INTEGRAL_DECIMAL.matcher(state);
            counts.recordState(trajectory, matcher.matches() ? matcher.group(1) : state);
        }
    }
}
