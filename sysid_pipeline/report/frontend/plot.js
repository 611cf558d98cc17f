// Plots against time. Those of one page share a cursor and a range, and zoom to single samples.
import { number, rowAt } from "./format.js";
import { colour, useDark } from "./parts.js";
import { html, useEffect, useLayoutEffect, useMemo, useRef, useState } from "./vendor/preact.js";
import { uPlot } from "./vendor/uplot.js";

const AXIS_WIDTH = 58; // px; `.timeline` in the style sheet lines up with it
const BUSY_TRAVEL = 8; // px up and down for each px across
const OFF_SCREEN_MS = 400;
const DIVERGED = 1e6;
const LEAST_SPAN = 1e-3; // s

/** A time that changes too often to be a component's state. The pointer only borrows it, while it is over a plot.
 * @returns {Cursor} */
export function useCursor() {
  return useMemo(() => {
    const listeners = new Set();
    let chosen = 0;
    const cursor = {
      time: 0,
      set(time) {
        chosen = time;
        cursor.borrow(null);
      },
      borrow(time) {
        cursor.time = time ?? chosen;
        for (const listener of listeners) listener();
      },
      follow(listener) {
        listeners.add(listener);
        listener();
        return () => void listeners.delete(listener);
      },
    };
    return cursor;
  }, []);
}

/** The span, moved and if need be shortened to lie within the whole. @param {Span} span @param {Span} whole @returns {Span} */
export function within([start, end], whole) {
  const length = Math.min(Math.max(end - start, LEAST_SPAN), whole[1] - whole[0]);
  const first = Math.min(Math.max(start, whole[0]), whole[1] - length);
  return [first, first + length];
}

/** @param {Span} span @param {number} factor @param {number} about @returns {Span} */
const scaled = ([start, end], factor, about) => [about + factor * (start - about), about + factor * (end - about)];

/** @param {{range: Span, whole: Span, onRange: Function}} props */
export function ZoomButtons({ range, whole, onRange }) {
  const zoom = (factor) => () => onRange(within(scaled(range, factor, (range[0] + range[1]) / 2), whole));
  return html`<div class="switch" role="group" aria-label="Zoom">
    <button aria-label="Zoom in" onClick=${zoom(0.4)}>+</button>
    <button aria-label="Zoom out" onClick=${zoom(2.5)}>−</button>
    <button onClick=${() => onRange(whole)}>Whole</button>
  </div>`;
}

/** Tick labels without round-off, whatever the locale. @param {Json} _ @param {number[]} ticks */
const tickLabels = (_, ticks) => ticks.map((tick) => (tick == null ? "" : String(Number(tick.toFixed(10)))));

/** An axis in the theme's colours. */
export const axis = () => ({
  stroke: colour("muted"),
  font: "11px system-ui, sans-serif",
  grid: { stroke: colour("grid"), width: 1 },
  ticks: { show: false },
  values: tickLabels,
});

/** Keep a chart as wide as its holder, and return what ends both. @param {Json} chart @param {HTMLElement} holder */
export function fitted(chart, holder) {
  const resizing = new ResizeObserver(() => chart.setSize({ width: holder.clientWidth, height: chart.height }));
  resizing.observe(holder);
  return () => {
    resizing.disconnect();
    chart.destroy();
  };
}

function drawBands(chart, bands, tones) {
  const { ctx, bbox } = chart;
  ctx.save();
  ctx.globalAlpha = 0.14;
  for (const { start, end, tone } of bands) {
    const [left, right] = [start, end].map((time) =>
      Math.min(Math.max(chart.valToPos(time, "x", true), bbox.left), bbox.left + bbox.width),
    );
    ctx.fillStyle = tones[tone];
    ctx.fillRect(left, bbox.top, right - left, bbox.height);
  }
  ctx.restore();
}

/** [x, top, height] in each pixel, for a signal that swings within single pixels; otherwise null. */
function bars(chart, series, first, last) {
  const [times, values, found] = [chart.data[0], chart.data[series], /** @type {number[][]} */ ([])];
  let [column, low, high, previous, travel] = [Number.NaN, 0, 0, Number.NaN, 0];
  for (let row = first; row <= last; row++) {
    if (values[row] == null) continue;
    const [x, y] = [Math.round(chart.valToPos(times[row], "x", true)), chart.valToPos(values[row], "y", true)];
    if (x !== column) {
      found.push([column, Math.floor(low), Math.ceil(high - low) + 1]);
      [column, low, high] = x - column <= 2 ? [x, previous, previous] : [x, y, y];
    }
    [low, high, travel, previous] = [Math.min(low, y), Math.max(high, y), travel + (Math.abs(y - previous) || 0), y];
  }
  found.push([column, Math.floor(low), Math.ceil(high - low) + 1]);
  return travel > BUSY_TRAVEL * chart.bbox.width ? found : null;
}

/** A line, or `bars` for `drawBars`: stroking such a signal takes a second without a GPU. */
function pathsOf(index, latest) {
  const [stepped, linear] = /** @type {Json[]} */ ([uPlot.paths.stepped?.({ align: 1 }), uPlot.paths.linear?.()]);
  return (chart, series, first, last) => {
    const { lines, range } = latest.current;
    const { time } = lines[index];
    const dense = rowAt(time, range[1]) - rowAt(time, range[0]) > chart.bbox.width;
    chart.series[series].bars = dense && bars(chart, series, first, last);
    return chart.series[series].bars ? {} : (lines[index].stepped ? stepped : linear)(chart, series, first, last);
  };
}

function drawBars({ ctx, bbox, series }, index) {
  ctx.save();
  ctx.fillStyle = series[index].stroke();
  for (const [x, top, height] of series[index].bars || []) {
    if (x >= bbox.left && x < bbox.left + bbox.width) ctx.fillRect(x, top, 1, height);
  }
  ctx.restore();
}

function makeChart(holder, latest) {
  const { lines, height = 170, logarithmic } = latest.current;
  const tones = Object.fromEntries(["validation", "test", "excluded"].map((tone) => [tone, colour(tone)]));
  const series = lines.map((line, index) => ({
    stroke: colour(line.tone),
    width: line.tone === "measured" ? 1.75 : 1.25,
    paths: pathsOf(index, latest),
    points: { size: 5, space: 9, fill: colour(line.tone) },
  }));
  const selected = (chart) => {
    const { left, width } = chart.select;
    const { onDrag, onRange, whole } = latest.current;
    /** @type {Span} */
    const span = [chart.posToVal(left, "x"), chart.posToVal(left + width, "x")];
    chart.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
    if (width > 3) (onDrag ?? onRange)?.(within(span, whole));
  };
  const values = logarithmic ? (_, ticks) => ticks.map((tick) => (tick == null ? "" : number(tick))) : tickLabels;
  // With no range yet, uPlot would leave the axis out, and the plot would move under the pointer when its data came.
  const range = (_, low, high) =>
    logarithmic ? uPlot.rangeLog(low ?? 1, high ?? 10, 10, false) : uPlot.rangeNum(low ?? 0, high ?? 1, 0.1, true);
  return new uPlot(
    {
      width: holder.clientWidth,
      height,
      padding: [6, 12, 0, 0],
      legend: { show: false },
      cursor: { x: false, y: false, points: { show: false }, drag: { x: true, setScale: false } },
      scales: { x: { time: false, range: () => latest.current.range }, y: { distr: logarithmic ? 3 : 1, range } },
      axes: [
        { ...axis(), size: 24, space: 80 },
        { ...axis(), size: AXIS_WIDTH, values },
      ],
      series: [{}, ...series],
      hooks: {
        setSelect: [selected],
        drawSeries: [drawBars],
        drawClear: [(chart) => drawBands(chart, latest.current.bands ?? [], tones)],
      },
    },
    [[], ...lines.map(() => [])],
    holder,
  );
}

/** Draw now if the element is on screen, and otherwise a little later. Returns what calls that off. */
function inSightFirst(element, draw) {
  const { top, bottom } = element.getBoundingClientRect();
  if (bottom > 0 && top < innerHeight) return void draw();
  const timer = setTimeout(draw, OFF_SCREEN_MS);
  return () => clearTimeout(timer);
}

function listen(chart, latest) {
  const timeOf = (event) => chart.posToVal(event.clientX - chart.over.getBoundingClientRect().left, "x");
  chart.over.addEventListener("pointermove", (event) => latest.current.cursor?.borrow(timeOf(event)));
  chart.over.addEventListener("pointerleave", () => latest.current.cursor?.borrow(null));
  chart.over.addEventListener("click", (event) => latest.current.cursor?.set(timeOf(event)));
  chart.over.addEventListener("dblclick", () => latest.current.onRange?.(latest.current.whole));
  chart.over.addEventListener("wheel", (event) => {
    const { range, whole, onRange } = latest.current;
    if (!onRange || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    onRange(within(scaled(range, event.deltaY > 0 ? 1.4 : 1 / 1.4, timeOf(event)), whole));
  });
}

function pressed(event, props) {
  const { range, whole, onRange } = props;
  const [step, middle] = [(range[1] - range[0]) / 4, (range[0] + range[1]) / 2];
  const span = {
    ArrowLeft: [range[0] - step, range[1] - step],
    ArrowRight: [range[0] + step, range[1] + step],
    "+": scaled(range, 0.5, middle),
    "-": scaled(range, 2, middle),
    0: whole,
  }[event.key];
  if (!span || !onRange) return;
  event.preventDefault();
  onRange(within(span, whole));
}

/**
 * Dragging zooms, unless `onDrag` takes the span. `lines` must stay the same array while its data does.
 * @param {{title: string, unit: string, lines: Line[], range: Span, whole: Span, onRange?: Function, onDrag?: Function,
 *   bands?: Band[], cursor?: Cursor, height?: number, logarithmic?: boolean}} props
 */
export function Plot(props) {
  const { title, unit, lines, range, bands, cursor } = props;
  const [holder, caption, chart, latest] = /** @type {Json[]} */ ([
    useRef(null),
    useRef(null),
    useRef(null),
    useRef(null),
  ]);
  const [hidden, setHidden] = useState(/** @type {string[]} */ ([]));
  const look = `${useDark()} ${props.logarithmic} ${lines.map((line) => line.label)}`;
  latest.current = props;

  useLayoutEffect(() => {
    chart.current = makeChart(holder.current, latest);
    chart.current.over.appendChild(document.createElement("b")).className = "playhead";
    listen(chart.current, latest);
    return fitted(chart.current, holder.current);
  }, [look]);
  useLayoutEffect(() => {
    const shown = (line) => (value) => (Math.abs(value) < DIVERGED && !hidden.includes(line.label) ? value : null);
    const table = (line) => [Array.from(line.time), Array.from(line.values, shown(line))];
    return inSightFirst(
      holder.current,
      () => lines.length && chart.current.setData(uPlot.join(/** @type {Json} */ (lines.map(table)))),
    );
  }, [look, lines, hidden]);
  useLayoutEffect(
    () => inSightFirst(holder.current, () => chart.current.setScale("x", { min: range[0], max: range[1] })),
    [look, range[0], range[1], JSON.stringify(bands)],
  );
  useEffect(
    () =>
      cursor?.follow(() => {
        const share = (cursor.time - range[0]) / (range[1] - range[0]);
        const playhead = chart.current.over.querySelector(".playhead");
        playhead.hidden = !(share >= 0 && share <= 1);
        playhead.style.left = `${100 * share}%`;
        caption.current.querySelectorAll("output").forEach((output, index) => {
          output.textContent = number(lines[index].values[rowAt(lines[index].time, cursor.time)], 4);
        });
      }),
    [look, lines, range[0], range[1]],
  );

  const toggle = (label) =>
    setHidden(hidden.includes(label) ? hidden.filter((each) => each !== label) : [...hidden, label]);
  return html`<figure class="plot" data-range=${range.map((each) => each.toFixed(3)).join(" ")}>
    <figcaption ref=${caption}>
      <b>${title}</b><span class="muted grow">${unit}</span>
      ${lines.map(
        ({
          label,
          tone,
        }) => html`<button class="key" aria-pressed=${!hidden.includes(label)} onClick=${() => toggle(label)}>
          <i style="background: var(--${tone})"></i>${label} <output aria-live="off"></output></button>`,
      )}
    </figcaption>
    <div ref=${holder} tabindex="0" role="img" onKeyDown=${(event) => pressed(event, props)}
      aria-label="${title} against seconds. Plus and minus zoom, the arrows pan, and 0 shows the whole."></div>
  </figure>`;
}
