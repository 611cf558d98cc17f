// Residuals against speed, angle or load: a pattern there names the effect that the model lacks.
import { colour, useDark } from "./parts.js";
import { axis, fitted } from "./plot.js";
import { html, useLayoutEffect, useRef } from "./vendor/preact.js";
import { uPlot } from "./vendor/uplot.js";

/** @param {{title: string, x: ArrayLike<number>, lines: {tone: string, values: number[]}[], size?: number}} props */
export function Scatter({ title, x, lines, size = 3 }) {
  const holder = /** @type {Json} */ (useRef(null));
  useLayoutEffect(() => {
    const rows = Array.from(x, (_, row) => row).filter((row) => Number.isFinite(x[row]));
    rows.sort((one, other) => x[one] - x[other]);
    const columns = lines.map(({ values }) => rows.map((row) => (Math.abs(values[row]) < 1e6 ? values[row] : null)));
    const series = lines.map(({ tone }) => ({
      paths: () => null,
      alpha: 0.6,
      points: { show: true, size, width: 0, fill: colour(tone) },
    }));
    const options = {
      width: holder.current.clientWidth,
      height: 200,
      legend: { show: false },
      cursor: { points: { show: false }, drag: { x: true, y: true } },
      scales: { x: { time: false } },
      axes: [
        { ...axis(), size: 24 },
        { ...axis(), size: 48 },
      ],
      series: [{}, ...series],
    };
    return fitted(new uPlot(options, [rows.map((row) => x[row]), ...columns], holder.current), holder.current);
  }, [x, lines, useDark()]);
  return html`<figure class="plot"><figcaption><b>${title}</b></figcaption><div ref=${holder}></div></figure>`;
}
