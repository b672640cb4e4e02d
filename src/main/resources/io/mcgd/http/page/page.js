// Polls /status.json every second and renders it. Record content is inserted only as text, never as HTML.
import { createChart, formatTime, formatNumber } from "./charts.js";

const VERDICT_DESCRIPTIONS = {
  converging: "Convergence is not yet established",
  converged: "The gradient is small, and the served model is up to date",
  drifting: "Drift was detected",
  diverged: "Snapshots are not published",
};

const getElement = (id) => document.getElementById(id);
const formatInteger = (value) => (value == null ? "–" : Math.round(value).toLocaleString("en"));

function setText(id, text) {
  getElement(id).textContent = text;
}

function createElement(name, ...children) {
  const node = document.createElement(name);
  node.append(...children);
  return node;
}

const createRow = (...cells) => createElement("tr", ...cells.map((cell) => createElement("td", cell)));

function createCharts(hasBaselines) {
  const baselines = [
    { key: "prior", label: "Prior", color: "grey", dashed: true },
    { key: "repeat_last", label: "Repeat last label", color: "violet", dashed: true },
  ];
  const createSingleSeriesChart = (id, key, label) => createChart(getElement(id), [{ key, label, color: "blue" }]);
  return [
    createChart(getElement("loss-chart"), [
      { key: "served", label: "Served", color: "blue" },
      { key: "live", label: "Live", color: "teal" },
      ...(hasBaselines ? baselines : []),
    ]),
    createChart(getElement("gradient-chart"), [
      { key: "gradient", label: "Upper bound", color: "blue" },
      { key: "tolerance", label: "Tolerance", color: "grey", dashed: true },
    ], { isLogScale: true }),
    createSingleSeriesChart("time-chart", "autocorrelation_time", "Samples"),
    createSingleSeriesChart("rate-chart", "rate", "Samples per second"),
    createSingleSeriesChart("lag-chart", "lag", "Offsets"),
    createSingleSeriesChart("return-chart", "episode_return", "Return"),
  ];
}

function describeBaselineComparison({ comparison, accuracy, loss, samples }) {
  if (loss.served == null) return samples.trained > 0 ? "Available after the first horizon" : "";
  const beatsBaselines = comparison.beats_baselines.served;
  if (beatsBaselines == null) return "";
  const gain = `${formatNumber(Math.floor(1000 * comparison.gain.served) / 10)}% below the best baseline`;
  const text = beatsBaselines ? gain : "No better than a baseline";
  return accuracy ? `${text}; ${(100 * accuracy.served).toFixed(1)}% accuracy` : text;
}

function showSummaryTiles(report) {
  const { samples, mixing } = report;
  const verdict = samples.trained > 0 ? report.status : "waiting";
  getElement("verdict-tile").dataset.verdict = verdict;
  setText("verdict", verdict);
  setText("verdict-note", report.status_reason
    ? report.status_reason.replace(/^./, (letter) => letter.toUpperCase())
    : VERDICT_DESCRIPTIONS[verdict] ?? "No samples trained in this process yet");
  setText("trained", formatInteger(samples.trained));
  setText("trained-note",
    `${formatInteger(samples.unlabelled)} unlabelled, ${formatInteger(samples.rejected)} rejected`);
  const isKnown = mixing.effective_samples != null;
  const [atMost, atLeast] = isKnown && mixing.lower_bound ? ["≤ ", "at least "] : ["", ""];
  setText("effective", atMost + formatInteger(mixing.effective_samples));
  setText("effective-note",
    isKnown ? `Autocorrelation time ${atLeast}${formatNumber(mixing.autocorrelation_time)}` : "");
  setText("served", formatNumber(report.comparison.loss.served));
  setText("served-note", describeBaselineComparison(report));
  setText("drift", formatInteger(report.drift_events));
  setText("drift-note",
    report.drift_events > 0 ? `The last at sample ${formatInteger(report.last_drift_at)}` : "No drift detected");
  const loss = report.comparison.by.replace(/^./, (letter) => letter.toUpperCase());
  setText("loss-note", `${loss}, averaged over about 1,000 samples. Each is scored before it is trained on.`);
  setText("rejections-note", `${formatInteger(samples.rejected)} over the job's lifetime.`);
}

function showWeights(weights) {
  const top = weights?.top ?? [];
  setText("weights-note", !weights || weights.signed
    ? "Per unit of the field; bars show the standardized magnitude."
    : "The norm of each feature's outgoing weights.");
  getElement("weights").replaceChildren(...top.map(({ feature, weight, norm }) => {
    const bar = createElement("div");
    bar.className = weight < 0 ? "bar negative" : "bar";
    bar.style.width = `${(100 * norm) / (top[0].norm || 1)}%`;
    return Object.assign(createRow(feature, bar, formatNumber(weight)), { title: feature });
  }));
}

function showRecentEvents({ snapshots, rejections }) {
  getElement("snapshots").replaceChildren(...snapshots.map((it) => createRow(
    formatInteger(it.version), formatTime(it.time / 1000), formatInteger(it.samples), formatNumber(it.weight_norm))));
  getElement("rejections").replaceChildren(...rejections.map((it) => createElement("li",
    createElement("b", it.reason),
    ` at ${it.partition}:${it.position}${it.cause ? `, ${it.cause}` : ""}`,
    createElement("code", it.record ?? "The record is shown only on the job's own host."))));
}

function showNotice(text) {
  getElement("notice").hidden = !text;
  setText("notice", text ?? "");
}

/** Drops the points before the first sample, which would leave much of each chart empty. */
function trimIdlePrefix(history) {
  const firstIndex = Math.max(0, history.rate.findIndex((rate) => rate > 0));
  return Object.fromEntries(Object.entries(history).map(([key, series]) => [key, series.slice(firstIndex)]));
}

let charts = [];
let chartedTask;

function showStatus(status) {
  const { report } = status;
  document.title = `${status.job} · mcgd`;
  setText("job", status.job);
  setText("task", status.task);
  // The task is known only once the job has samples.
  getElement("task").hidden = report.samples.read === 0;
  getElement("episodes").hidden = report.episodes?.mean_return == null;
  showNotice(status.not_ready_reason && `Not ready: ${status.not_ready_reason}`);
  showSummaryTiles(report);
  showWeights(status.weights);
  showRecentEvents(status);
  if (chartedTask !== status.task) {
    document.querySelectorAll(".chart").forEach((container) => container.replaceChildren());
    charts = createCharts(!report.episodes);
    chartedTask = status.task;
  }
  const history = trimIdlePrefix(status.history);
  charts.forEach((updateChart) => updateChart(history));
}

async function pollStatus() {
  setTimeout(pollStatus, 1000);
  if (document.hidden) return;
  const status = await fetch("status.json").then((response) => response.json()).catch(() => null);
  if (status) showStatus(status);
  else showNotice("The job is not responding. This is its last known status.");
}

pollStatus();
