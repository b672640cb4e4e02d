package io.mcgd.http;

import com.alibaba.fastjson2.JSONObject;
import io.mcgd.evaluation.TrainingStatistics;
import io.mcgd.evaluation.TrainingStatistics.ScoreSource;
import io.mcgd.runtime.JobStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * The time series of the status page, stored on the server so that a page opened later still shows them. When the
 * buffer is full it is downsampled by 2, until it spans about an hour; after that the oldest point is dropped.
 */
final class StatusHistory {
    static final Duration TICK_INTERVAL = Duration.ofMillis(500);

    private static final int MAX_POINTS = 480;
    private static final int MAX_TICKS_PER_POINT = 16;

    /** The rate is averaged over this many points, because records arrive in bursts. */
    private static final int RATE_WINDOW_POINTS = 4;

    private record Point(long timeMillis, long readCount, double lag, TrainingStatistics statistics) {}

    private final JobStatus jobStatus;
    private final List<Point> points = new ArrayList<>();
    private long tickCount;
    private int ticksPerPoint = 1;

    StatusHistory(JobStatus jobStatus) {
        this.jobStatus = jobStatus;
    }

    synchronized void recordTick(long timeMillis) {
        if (tickCount++ % ticksPerPoint != 0) {
            return;
        }
        points.add(
                new Point(timeMillis, jobStatus.getProcessReadCount(), jobStatus.getLag(), jobStatus.getStatistics()));
        if (points.size() <= MAX_POINTS) {
            return;
        }
        if (ticksPerPoint == MAX_TICKS_PER_POINT) {
            points.remove(0);
            return;
        }
        ticksPerPoint *= 2;
        for (int i = 1; i < points.size(); i++) {
            points.remove(i);
        }
    }

    /** Returns one JSON array per series. */
    synchronized JSONObject toJson() {
        JSONObject series = new JSONObject()
                .fluentPut(
                        "time",
                        points.stream()
                                .map(point -> (double) point.timeMillis / 1e3)
                                .toList())
                .fluentPut(
                        "rate",
                        IntStream.range(0, points.size())
                                .mapToObj(this::computeRate)
                                .toList())
                .fluentPut("lag", points.stream().map(Point::lag).toList())
                .fluentPut("drift_events", buildSeries(it ->
                        (double) it.convergence().driftEventCount()))
                .fluentPut(
                        "gradient",
                        buildSeries(it -> it.convergence().gradientNorm().getUpperBound()))
                .fluentPut(
                        "tolerance",
                        buildSeries(it -> it.convergence().gradientNorm().getTolerance()))
                .fluentPut(
                        "autocorrelation_time",
                        buildSeries(it -> it.convergence().autocorrelationTime().samples()))
                .fluentPut("episode_return", buildSeries(it -> it.episodes().meanReturn()));
        // Losses in the first horizon can be large enough to dominate the chart's scale, so they are omitted once it
        // ends.
        boolean anyPastFirstHorizon =
                points.stream().map(Point::statistics).anyMatch(StatusHistory::isPastFirstHorizon);
        for (ScoreSource source : ScoreSource.values()) {
            series.put(
                    source.getWireName(),
                    buildSeries(it -> anyPastFirstHorizon && !isPastFirstHorizon(it)
                            ? Double.NaN
                            : it.getComparisonScore(source).recent()));
        }
        return series;
    }

    private static boolean isPastFirstHorizon(TrainingStatistics statistics) {
        return statistics.getLoss(ScoreSource.LIVE).isPastFirstHorizon();
    }

    private double computeRate(int index) {
        Point from = points.get(Math.max(0, index - RATE_WINDOW_POINTS));
        Point to = points.get(index);
        return Math.rint(1e4 * (double) (to.readCount - from.readCount) / (double) (to.timeMillis - from.timeMillis))
                / 10;
    }

    /** Uses floats, which need half as many digits in JSON. */
    private List<Float> buildSeries(ToDoubleFunction<TrainingStatistics> value) {
        return points.stream()
                .map(point -> (float) value.applyAsDouble(point.statistics))
                .toList();
    }
}
