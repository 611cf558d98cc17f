// The fitted values with their intervals, how the model was chosen, and what the data can determine.
import { change, counted, interval, number, percent, spaced } from "./format.js";
import { Card, Empty, Prose, Table, Tag, Verdict } from "./parts.js";
import { Plot } from "./plot.js";
import { html, useMemo } from "./vendor/preact.js";

const OPEN_ROWS = 36;

/** A bar that spans the start, the result and its interval, and any bound that is near. */
function IntervalBar({ entry }) {
  const marks = ["initial", "value", "low", "high"].map((key) => entry[key]).filter((each) => each != null);
  const [least, most, [lower, upper]] = [Math.min(...marks), Math.max(...marks), entry.bounds];
  const room = 0.35 * (most - least) || 0.05 * (upper - lower);
  const [start, stop] = [Math.min(least, Math.max(lower, least - room)), Math.max(most, Math.min(upper, most + room))];
  const place = (value) => 3 + (94 * (value - start)) / (stop - start || 1);
  const mark = (kind, value) =>
    value != null && value >= start && value <= stop && html`<i class=${kind} style="left: ${place(value)}%"></i>`;
  return html`<div class="bar">
    <i class="interval" style="left: ${place(entry.low)}%; width: ${place(entry.high) - place(entry.low)}%"></i>
    ${mark("bound", lower)}${mark("bound", upper)}${mark("start", entry.initial)}${mark("result", entry.value)}
  </div>`;
}

/** @param {{groups?: Json[]}} props */
export const CoupledGroups = ({ groups = [] }) =>
  groups.length > 0 &&
  html`<h3>Determined only together</h3>
    <ul class="plain">${groups.map((group) => html`<li title=${group.parameters.join(", ")}><${Prose} text=${group.text} /></li>`)}</ul>`;

function Assumptions({ assumed = {} }) {
  const rows = Object.entries(/** @type {Json} */ (assumed)).map(([name, { value, deviation }]) => [
    name,
    number(value),
    interval(value - 2 * deviation, value + 2 * deviation),
  ]);
  return (
    rows.length > 0 &&
    html`<details><summary><b>Assumptions</b> <span class="muted">not fitted, but allowed for in the intervals above</span></summary>
      <${Table} head=${["", "Most probable, in SI units", "95% interval"]} rows=${rows} /></details>`
  );
}

/** @param {{content: Json}} props the report's */
export function Values({ content: { summary } }) {
  if (!summary.phases.some((phase) => phase.accepted)) {
    return html`<${Empty} title="No value was changed"><p>No phase was accepted, so the asset keeps its own.</p><//>`;
  }
  const families = Object.entries(summary.parameters).map(([family, entries]) => {
    const rows = Object.entries(entries).map(([key, entry]) => [
      key,
      number(entry.initial),
      html`<b>${number(entry.value)}</b>`,
      html`<span class="muted">${entry.unit}</span>`,
      interval(entry.low, entry.high),
      html`<${IntervalBar} entry=${entry} />`,
      html`<${Verdict} verdict=${entry.verdict} /> ${entry.held_by_prior && html`<${Tag} title="A prior holds it.">prior<//>`}`,
    ]);
    const sure = Object.values(entries).filter((entry) => entry.verdict === "identifiable").length;
    return html`<details open=${rows.length <= OPEN_ROWS}>
      <summary><b>${spaced(family)}</b> <span class="muted">${sure} of ${rows.length} identifiable</span></summary>
      <${Table} kind="values" head=${["", "Start", "Result", "Unit", "95% interval", "", "Verdict"]} rows=${rows} />
    </details>`;
  });
  if (!families.length) return html`<${Empty} title="Nothing was fitted" />`;
  const legend = html`<span class="bar legend"><i class="start"></i>start <i class="result"></i>result <i class="bound"></i>bound, if near</span>`;
  return html`<${Card} title="Values" note=${legend}>${families}<${CoupledGroups} groups=${summary.analysis.groups} />
    <${Assumptions} assumed=${summary.analysis.assumed} /><//>`;
}

function Solve({ solve }) {
  const lines = useMemo(() => {
    const [time, values] = ["iteration", "best_cost"].map((key) => solve.trace.map((row) => row[key] ?? Number.NaN));
    return [{ label: "best", tone: "after", time, values }];
  }, [solve]);
  const whole = [0, Math.max(solve.trace.length - 1, 1)];
  const path = solve.path?.map((step) => [
    spaced(step.change),
    html`<${Tag} tone=${step.outcome === "kept" ? "good" : ""}>${step.outcome}<//>`,
    percent(step.gain),
    step.reason,
  ]);
  const note =
    solve.timestep &&
    `${counted(solve.evaluations, "rollout")} in ${solve.engine}, at a step of ${number(1000 * solve.timestep)} ms`;
  return html`<${Card} title="Phase ${solve.name}" note=${note}>
    <p>${solve.reason[0].toUpperCase()}${solve.reason.slice(1)}.</p>
    ${path?.length > 0 && html`<${Table} kind="text" head=${["The search tried", "Outcome", "Squared error removed", "Why"]} rows=${path} />`}
    ${
      solve.trace.length > 0 &&
      html`<${Plot} title="Training cost" unit="by iteration of the last descent" lines=${lines} range=${whole} whole=${whole} height=${140}
      logarithmic=${lines[0].values[0] > 20 * lines[0].values.at(-1) && lines[0].values.at(-1) > 0} />`
    }
  <//>`;
}

/** @param {{content: Json}} props the report's */
export function Search({ content: { solves, summary } }) {
  if (!solves.length) return html`<${Empty} title="Nothing was solved" />`;
  const { unopened = [], leave_one_out: leftOut = {} } = summary.analysis;
  const without = Object.entries(leftOut).map(([name, each]) => [
    name,
    each.others_improve == null ? "" : change(1, 1 - each.others_improve),
    change(1, each.own_cost_ratio),
  ]);
  return html`${solves.map((solve) => html`<${Solve} solve=${solve} />`)}
    ${
      unopened.length > 0 &&
      html`<${Card} title="Families that are not fitted"><${Table} head=${["Family", "Values", "Predicted fall in cost"]}
        rows=${unopened.map((each) => [spaced(each.family), each.parameters, percent(each.predicted_gain)])} /><//>`
    }
    ${
      without.length > 0 &&
      html`<${Card} title="Leaving one recording out">
        <${Table} head=${["Without", "The others' cost", "Its own cost"]} rows=${without} /><//>`
    }`;
}
