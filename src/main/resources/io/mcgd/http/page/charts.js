// Line charts over the job's history, in the colors of the page's theme.

const FONT = "11px system-ui, sans-serif";
const COMPACT_FORMAT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export function formatNumber(value) {
  if (value == null) return "–";
  const magnitude = Math.abs(value);
  const needsExponent = magnitude !== 0 && (magnitude < 1e-3 || magnitude >= 1e15);
  return needsExponent ? value.toExponential(1) : COMPACT_FORMAT.format(value);
}

export function formatTime(seconds) {
  return new Date(seconds * 1000).toLocaleTimeString("en-GB");
}

const createColorGetter = (name) => () => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

function createAxis(options) {
  return { stroke: createColorGetter("muted"), font: FONT, ticks: { show: false }, ...options };
}

function drawDriftMarkers(plot, times) {
  const { ctx, bbox } = plot;
  ctx.save();
  ctx.strokeStyle = ctx.fillStyle = createColorGetter("amber")();
  ctx.lineWidth = devicePixelRatio;
  ctx.font = FONT.replace("11", 11 * devicePixelRatio);
  ctx.textAlign = "right";
  ctx.textBaseline = "top";
  ctx.setLineDash([3, 3]);
  for (const time of times) {
    const x = Math.round(plot.valToPos(time, "x", true));
    ctx.beginPath();
    ctx.moveTo(x, bbox.top);
    ctx.lineTo(x, bbox.top + bbox.height);
    ctx.stroke();
    if (time === times.at(-1)) ctx.fillText("drift ", x, bbox.top);
  }
  ctx.restore();
}

/**
 * Returns a function that updates the chart from the history in /status.json.
 * Each element of `lines` is {key, label, color, dashed}, where `key` names a series of the history.
 */
export function createChart(element, lines, { isLogScale = false } = {}) {
  let driftTimes = [];
  const getSize = () => ({
    width: element.clientWidth,
    height: Number(getComputedStyle(element).getPropertyValue("--height")),
  });
  const getRangeFromZero = (_, low, high) => uPlot.rangeNum(Math.min(0, low), high || 1, 0.1, true);
  const filterTicks = (_, ticks) => (isLogScale ? ticks.map(filterLogTick) : ticks);
  const plot = new uPlot({
    ...getSize(),
    padding: [8, 26, 0, 0],
    cursor: { y: false, drag: { x: false }, sync: { key: "time" } },
    scales: { y: isLogScale ? { distr: 3 } : { range: getRangeFromZero } },
    axes: [
      createAxis({ size: 24, space: 90, grid: { show: false }, values: (_, times) => times.map(formatTime) }),
      createAxis({
        size: 48,
        space: 24,
        grid: { stroke: createColorGetter("line"), width: 1, filter: filterTicks },
        values: (_, values) => values.map((value) => (value == null ? "" : formatNumber(value))),
        filter: filterTicks,
      }),
    ],
    series: [
      {},
      ...lines.map((line) => ({
        label: line.label,
        stroke: createColorGetter(line.color),
        width: line.dashed ? 1.25 : 2,
        dash: line.dashed ? [5, 4] : undefined,
        points: { show: false },
        // While the cursor is outside the chart, the legend shows the latest value.
        value: (self, value, seriesIndex, pointIndex) =>
          formatNumber(pointIndex == null ? self.data[seriesIndex]?.at(-1) : value),
      })),
    ],
    hooks: { draw: [(self) => drawDriftMarkers(self, driftTimes)] },
  }, [[], ...lines.map(() => [])], element);
  new ResizeObserver(() => plot.setSize(getSize())).observe(element);

  return (history) => {
    const seriesValues = lines.map((line) =>
      history[line.key].map((value) => (isLogScale && !(value > 0) ? null : value)));
    const driftEventCounts = history.drift_events;
    // Restoring a checkpoint also increases the count, but then the previous point has no live loss.
    driftTimes = history.time.filter((_, i) =>
      driftEventCounts[i] > driftEventCounts[i - 1] && history.live[i - 1] != null);
    element.classList.toggle("empty", seriesValues.flat().every((value) => value == null));
    plot.setData([history.time, ...seriesValues]);
    plot.setLegend({ idx: plot.cursor.idx });
  };
}

/** Keeps the ticks at powers of ten, and also at 2 and 5 times those if the axis spans at most two decades. */
function filterLogTick(value, _, ticks) {
  const leadingDigits = ticks.at(-1) / ticks[0] > 101 ? "1" : "125";
  return leadingDigits.includes(value.toExponential(0)[0]) ? value : null;
}
