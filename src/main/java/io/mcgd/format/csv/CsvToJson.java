package io.mcgd.format.csv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSON;
import io.mcgd.decode.InputLimits;
import io.mcgd.decode.InvalidRecordException;
import java.util.regex.Pattern;

/** Converts CSV rows to JSON objects that decode to the same samples. */
final class CsvToJson {
    /** Other numbers are written as strings, which every JSON parser accepts and which decode to the same values. So is 12e4, which may be an identifier. */
    private static final Pattern JSON_NUMBER =
            Pattern.compile("-?(?:0|[1-9]\\d{0,17})(?:\\.\\d{1,20}(?:[eE][+-]?\\d{1,2})?|[eE][+-]\\d{1,2})?");

    private final String[] names;
    private final CsvRowTokenizer tokenizer;

    /** Stores bytes as Latin-1, so that invalid UTF-8 reaches the decoder unchanged and is rejected there. */
    private final StringBuilder json = new StringBuilder();

    CsvToJson(CsvLayout layout) {
        names = layout.columns().stream()
                .map(name -> new String(JSON.toJSONString(name).getBytes(UTF_8), ISO_8859_1) + ":")
                .toArray(String[]::new);
        tokenizer = new CsvRowTokenizer(
                layout,
                (column, bytes, from, to) -> appendMember(column, new String(bytes, from, to - from, ISO_8859_1)));
    }

    /** Converts {@code row}. A row that cannot be split is returned unchanged, for the trainer to reject and count. */
    byte[] convert(byte[] row) {
        json.setLength(0);
        try {
            InputLimits.checkRecordSize(row.length);
            tokenizer.splitRow(row, 0, row.length);
        } catch (InvalidRecordException e) {
            return row;
        }
        return json.append('}').toString().getBytes(ISO_8859_1);
    }

    private void appendMember(int column, String cell) {
        json.append(column == 0 ? '{' : ',').append(names[column]);
        if (cell.isEmpty()) {
            json.append("null");
        } else {
            json.append(JSON_NUMBER.matcher(cell).matches() ? cell : JSON.toJSONString(cell));
        }
    }
}
