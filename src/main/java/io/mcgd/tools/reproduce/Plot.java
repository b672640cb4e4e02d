package io.mcgd.tools.reproduce;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import java.awt.BasicStroke;
import java.awt.Color;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.knowm.xchart.BitmapEncoder;
import org.knowm.xchart.XYChart;
import org.knowm.xchart.XYSeries;
import org.knowm.xchart.style.Styler;
import org.knowm.xchart.style.markers.SeriesMarkers;

/** A log-log plot of median learning curves against the sample count. */
public final class Plot {
    private static final int WIDTH = 860;
    private static final int HEIGHT = 440;
    private static final float LINE_WIDTH = 2;

    /** A logarithmic axis cannot show an excess loss that has been rounded to 0. */
    private static final double MIN_PLOTTED_VALUE = 1e-16;

    /** The Okabe-Ito palette, which is distinguishable with color blindness. */
    private static final int[] COLOURS = {0x000000, 0x0072B2, 0x56B4E9, 0x009E73, 0xE69F00, 0xD55E00, 0xCC79A7};

    private record Line(String label, List<Double> values, int colorIndex, boolean dashed) {}

    private final String name;
    private final String title;
    private final String yAxisTitle;
    private final List<Line> lines = new ArrayList<>();

    Plot(String name, String title, String yAxisTitle) {
        this.name = name;
        this.title = title;
        this.yAxisTitle = yAxisTitle;
    }

    /**
     * Adds the median curve of {@code result}. Related lines use the same {@code colorIndex} and differ in {@code
     * dashed}.
     */
    void addLine(String label, MethodResult result, int colorIndex, boolean dashed) {
        lines.add(new Line(label, result.computeMedianCurve(), colorIndex, dashed));
    }

    /** Writes the plotted values to NAME.csv in {@code directory}. */
    public void writeCsv(Path directory) throws IOException {
        try (CsvWriter csv =
                CsvWriter.builder().lineDelimiter(LineDelimiter.LF).build(directory.resolve(name + ".csv"))) {
            csv.writeRecord("method", "samples", "median");
            for (Line line : lines) {
                for (int pointIndex = 0; pointIndex < line.values.size(); pointIndex++) {
                    csv.writeRecord(
                            line.label,
                            Long.toString(LearningCurve.getSampleCountAt(pointIndex)),
                            line.values.get(pointIndex).toString());
                }
            }
        }
    }

    /** Renders the plot to NAME.png in {@code directory}. */
    public void writeImage(Path directory) throws IOException {
        XYChart chart = new XYChart(WIDTH, HEIGHT);
        chart.setTitle(title);
        chart.setXAxisTitle("Samples read");
        chart.setYAxisTitle(yAxisTitle);
        chart.getStyler()
                .setXAxisLogarithmic(true)
                .setYAxisLogarithmic(true)
                .setPlotGridLinesColor(new Color(0xE0E0E0));
        chart.getStyler()
                .setChartBackgroundColor(Color.WHITE)
                .setLegendBorderColor(Color.WHITE)
                .setLegendPosition(Styler.LegendPosition.OutsideE);
        for (Line line : lines) {
            List<Long> sampleCounts = IntStream.range(0, line.values.size())
                    .mapToObj(LearningCurve::getSampleCountAt)
                    .toList();
            List<Double> clampedValues = line.values.stream()
                    .map(value -> Math.max(MIN_PLOTTED_VALUE, value))
                    .toList();
            XYSeries series = chart.addSeries(line.label, sampleCounts, clampedValues);
            series.setMarker(SeriesMarkers.NONE);
            series.setSmooth(false);
            series.setLineColor(new Color(COLOURS[line.colorIndex]));
            float[] dashPattern = line.dashed ? new float[] {4, 3} : null;
            series.setLineStyle(
                    new BasicStroke(LINE_WIDTH, BasicStroke.CAP_BUTT, BasicStroke.JOIN_ROUND, 1, dashPattern, 0));
        }
        ImageIO.write(
                BitmapEncoder.getBufferedImage(chart),
                "png",
                directory.resolve(name + ".png").toFile());
    }
}
