package io.mcgd.tools.reproduce;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The results of an experiment, as Markdown text and plots. */
public final class ExperimentReport {
    private final List<String> paragraphs = new ArrayList<>();
    private final List<Plot> plots = new ArrayList<>();

    ExperimentReport(String title, int seedCount, long sampleCount) {
        addParagraph("## " + title);
        addParagraph(
                String.format(Locale.ROOT, "Median (range) over %d seeds of %,d samples.", seedCount, sampleCount));
    }

    public String toMarkdown() {
        return String.join("\n\n", paragraphs) + "\n";
    }

    public List<Plot> getPlots() {
        return List.copyOf(plots);
    }

    void addParagraph(String paragraph) {
        paragraphs.add(paragraph);
    }

    void addTable(List<String> header, List<List<Object>> rows) {
        Stream<List<?>> headerRows = Stream.of(header, Collections.nCopies(header.size(), "---"));
        addParagraph(Stream.concat(headerRows, rows.stream())
                .map(row -> row.stream().map(Object::toString).collect(Collectors.joining(" | ", "| ", " |")))
                .collect(Collectors.joining("\n")));
    }

    void addPlot(Plot plot) {
        plots.add(plot);
    }
}
