// What only a fit by torque has: each joint's torque error, and the base parameters.
import { number } from "./format.js";
import { Card, Table } from "./parts.js";
import { html } from "./vendor/preact.js";

const MEANINGS = { motor: "the motor's torque", link: "the torque at the link", current: "a current" };

/** @param {{summary: Json}} props */
export function TorqueErrors({ summary }) {
  const reading = summary.analysis.torque;
  if (!summary.accepted || !reading) return null;
  const shown = (error, when) => `${number(error[when])} (${number(error[`${when}_percent`])}%)`;
  const rows = Object.entries(summary.torque_errors).map(([joint, error]) => [
    joint,
    html`<span class="muted">${shown(error, "before")}</span>`,
    html`<b>${shown(error, "after")}</b>`,
    number(reading.effort_scale[joint]),
  ]);
  const note = `In N m RMS, below ${number(reading.cutoff, 2)} Hz. The logged effort is ${MEANINGS[reading.meaning]}.`;
  return html`<${Card} title="Held-out torque error" note=${note}>
    <${Table} head=${["Joint", "Before", "After", "N m per unit of effort"]} rows=${rows} />
  <//>`;
}

/** Such as "link1.zz + 0.12 link2.mass". @param {Json} terms */
function sumOf(terms) {
  const parts = Object.entries(terms).map(([name, factor]) => {
    const size = number(Math.abs(factor));
    return `${factor < 0 ? "−" : "+"} ${Number(size) === 1 ? "" : `${size} `}${name}`;
  });
  return parts.join(" ").replace(/^\+ /, "");
}

/** @param {{content: Json}} props the report's */
export function BaseParameters({ content: { summary } }) {
  const rows = Object.values(summary.analysis.base_parameters).map((entry) => [
    sumOf(entry.terms),
    entry.unit,
    number(entry.initial),
    html`<b>${number(entry.value)}</b>`,
    `${number(entry.low)} to ${number(entry.high)}`,
  ]);
  const note = "Torque depends only on these sums. Moments are in each link's frame, about its origin.";
  return html`<${Card} title="Base parameters" note=${note}>
    <${Table} head=${["Sum", "Unit", "Before", "After", "95% interval"]} rows=${rows} kind="text" />
  <//>`;
}
