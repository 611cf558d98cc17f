"use strict";
// Users' text reaches the page only through textContent and Option, never as markup.
const data = JSON.parse(document.getElementById("charts").textContent);
const byId = (id) => document.getElementById(id);
const colours = { measured: "#1c2430", before: "#e08a1e", after: "#1f6feb", skipped: "#f9dcdc" };

function surface(canvas) {
  const ratio = window.devicePixelRatio || 1, width = canvas.clientWidth, height = canvas.clientHeight;
  canvas.width = width * ratio;
  canvas.height = height * ratio;
  const pen = canvas.getContext("2d");
  pen.scale(ratio, ratio);
  pen.font = "11px system-ui, sans-serif";
  pen.lineJoin = pen.lineCap = "round";
  return { pen, width, height };
}

function stroke(pen, points, colour, width) {
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.beginPath();
  points.forEach((point, index) => point && pen[points[index - 1] ? "lineTo" : "moveTo"](...point));
  pen.stroke();
}

function extent(values) {
  let low = Infinity, high = -Infinity;
  for (const value of values) if (value !== null) [low, high] = [Math.min(low, value), Math.max(high, value)];
  return low < high ? [low, high] : Number.isFinite(low) ? [low - 0.5, low + 0.5] : [0, 1];
}

function ticks([low, high], most) {
  const rough = (high - low) / most, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough), first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
}

function draw(canvas, { x, lines, logarithmic, skipped = [] }) {
  const { pen, width, height } = surface(canvas), left = 48, bottom = height - 18;
  const xRange = extent(x), yRange = extent(lines.flatMap((line) => line.y));
  const across = (value) => left + (width - left - 10) * (value - xRange[0]) / (xRange[1] - xRange[0]);
  const up = (value) => bottom - (bottom - 8) * (value - yRange[0]) / (yRange[1] - yRange[0]);
  pen.fillStyle = colours.skipped;
  for (const stretch of skipped) {
    const [start, end] = stretch.map((time) => across(Math.min(Math.max(time, xRange[0]), xRange[1])));
    pen.fillRect(start, 4, end - start, bottom - 4);
  }
  pen.fillStyle = "#667085";
  pen.textAlign = "right";
  const roundLog = (value) => Math.log10(Number((10 ** value).toPrecision(yRange[1] - yRange[0] > 1 ? 1 : 2)));
  for (const value of ticks(yRange, 5).map((tick) => (logarithmic ? roundLog(tick) : tick))) {
    stroke(pen, [[left, up(value)], [width, up(value)]], "#e2e6ec", 1);
    const label = Number(logarithmic ? (10 ** value).toPrecision(3) : value.toPrecision(5));
    pen.fillText(Math.abs(label) >= 1e5 ? label.toExponential(0) : label, left - 5, up(value) + 4);
  }
  pen.textAlign = "center";
  for (const value of ticks(xRange, width / 60)) pen.fillText(Number(value.toPrecision(6)), across(value), height - 3);
  for (const line of lines) stroke(pen, line.y.map((y, index) => y !== null && [across(x[index]), up(y)]), line.colour, line.width || 1.2);
}

function showCharts(id, charts) {
  const canvases = charts.map(() => document.createElement("canvas"));
  byId(id).replaceChildren(...charts.map((chart, index) => {
    const figure = document.createElement("figure"), caption = document.createElement("figcaption");
    caption.textContent = chart.title;
    figure.append(caption, canvases[index]);
    return figure;
  }));
  charts.forEach((chart, index) => draw(canvases[index], chart));
}

const decoded = (signal, name) => signal[name].map((code) => (code === null ? null : signal.low + code * signal.step));

function showTraces() {
  const logs = (trace, column) => trace.map((row) => (row[column] > 0 ? Math.log10(row[column]) : null));
  showCharts("traces", Object.entries(data.traces).map(([name, trace]) => ({
    title: `${name}: cost by iteration, and the best so far`,
    x: trace.map((row) => row[0]),
    lines: [{ y: logs(trace, 1), colour: "#b4bcc8" }, { y: logs(trace, 2), colour: colours.after, width: 2 }],
    logarithmic: true,
  })));
}

function showSignals() {
  const chunk = data.chunks[byId("signal-chunk").value];
  showCharts("signals", Object.entries(chunk.channels).map(([channel, signals]) => ({
    title: `${channel} of every joint, by second`,
    x: chunk.time,
    skipped: chunk.skipped,
    lines: signals.map((signal, index) => ({ y: decoded(signal, "measured"), colour: `hsl(${215 + index * 137.5} 55% 48%)`, width: 1 })),
  })));
}

function showComparison() {
  const chunk = data.chunks[byId("result-chunk").value], channel = byId("result-channel").value;
  showCharts("comparison", (chunk.channels[channel] || []).map((signal) => {
    const measured = decoded(signal, "measured"), residuals = byId("residuals").checked;
    const less = (values) => values.map((value, index) => (value === null || measured[index] === null ? null : value - measured[index]));
    const names = residuals ? ["before", "after"] : ["before", "measured", "after"];
    const lines = names.map((name) => ({ y: residuals ? less(decoded(signal, name)) : decoded(signal, name), colour: colours[name], width: name === "measured" ? 2.4 : 1.2 }));
    return { title: signal.joint, x: chunk.time, skipped: chunk.skipped, lines };
  }));
}

function fillWithChunks(id, wanted = () => true) {
  data.chunks.forEach((chunk, index) => wanted(chunk) && byId(id).add(new Option(`${chunk.label} (${chunk.role})`, index)));
}

const views = [showTraces];
if (data.chunks.length) {
  fillWithChunks("signal-chunk");
  fillWithChunks("result-chunk");
  new Set(data.chunks.flatMap((chunk) => Object.keys(chunk.channels))).forEach((name) => byId("result-channel").add(new Option(name)));
  byId("signal-chunk").onchange = showSignals;
  for (const id of ["result-chunk", "result-channel", "residuals"]) byId(id).onchange = showComparison;
  views.push(showSignals, showComparison);
}
views.forEach((view) => view());
window.addEventListener("resize", () => views.forEach((view) => view()));
