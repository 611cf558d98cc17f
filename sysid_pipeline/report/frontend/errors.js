// The errors before and after the fit, and the gates' rules.
import { change, errorUnit, number } from "./format.js";
import { Card, Empty, Table, Tag } from "./parts.js";
import { html } from "./vendor/preact.js";

const ROLES = { validation: "Held-out data", test: "Test data", train: "Training data" };

/** The channels that some figures have, such as `position`. @param {Json} figures */
export const channelsIn = (figures) =>
  Object.keys(figures ?? {})
    .filter((key) => key.endsWith("_rmse"))
    .map((key) => key.replace("_rmse", ""));

/** The channel by which some figures are judged: as `artifacts.scores.main_channel`. @param {Json} figures */
export const mainChannel = (figures) =>
  ["position", "effort", "pose"].find((channel) => `${channel}_rmse` in (figures ?? {})) ?? "position";

/** An RMSE in its unit for errors. @param {Json} figures @param {string} channel @param {Json[]} joints */
export function rmse(figures, channel, joints) {
  const value = figures?.[`${channel}_rmse`];
  return value === null ? "diverged" : number(value * errorUnit(channel, joints).factor);
}

/** Rows of [name, before, after]. @param {{title: string, rows: Json[][], joints: Json[]}} props */
export function ErrorTable({ title, rows, joints }) {
  const channels = [...new Set(rows.flatMap(([, , after]) => channelsIn(after)))];
  const cell = (before, after, channel) => html`<span class="muted">${rmse(before, channel, joints)} →</span>${" "}
    <b>${rmse(after, channel, joints)}</b><span class="change muted">${change(before?.[`${channel}_rmse`], after?.[`${channel}_rmse`])}</span>`;
  return html`<${Table} head=${[title, ...channels.map((channel) => `${channel}, ${errorUnit(channel, joints).unit}`)]}
    rows=${rows.map(([name, before, after]) => [name, ...channels.map((channel) => cell(before, after, channel))])} />`;
}

/** @param {{phase: Json}} props */
const PhaseTag = ({ phase }) =>
  phase.skipped
    ? html`<${Tag}>skipped<//>`
    : html`<${Tag} tone=${phase.accepted ? "good" : "bad"}>${phase.accepted ? "accepted" : "rejected"}<//>`;

function Gates({ summary, joints }) {
  const rows = summary.phases.map((phase) => [
    html`${phase.name} <${PhaseTag} phase=${phase} />`,
    phase.before,
    phase.after,
  ]);
  return html`<${Card} title="Gates" note="Each phase is judged on held-out data, against its own input.">
    <${ErrorTable} title="Phase" rows=${rows} joints=${joints} />
    <ul class="findings">${summary.phases.flatMap((phase) =>
      phase.rules.map(
        (rule) => html`<li><${Tag} tone=${rule.passed ? "good" : "bad"}>${rule.passed ? "pass" : "fail"}<//>
          <div><b>${phase.name}: </b>${rule.text}</div></li>`,
      ),
    )}</ul>
  <//>`;
}

function Role({ role, scores, whole, calm, joints }) {
  const [before, after] = [scores.before[role], scores.after[role]];
  const broken = (by) => Object.keys(after[by]).map((name) => [name, before[by][name], after[by][name]]);
  const overall = [["All", before, after]];
  if (calm) overall.push(["All, undisturbed", calm.before, calm.after]);
  if (whole && whole.after[`${mainChannel(after)}_rmse`] !== after[`${mainChannel(after)}_rmse`]) {
    overall.push(["All, on every sample", whole.before, whole.after]);
  }
  const parts = { Chunk: broken("chunks"), Tag: broken("excitations") };
  return html`<${Card} title=${ROLES[role]} note="RMSE, before the fit and with the accepted phases">
    <${ErrorTable} title="Joint" rows=${[...overall, ...broken("joints")]} joints=${joints} />
    ${Object.entries(parts).map(([title, rows]) => rows.length > 1 && html`<${ErrorTable} title=${title} rows=${rows} joints=${joints} />`)}
  <//>`;
}

/** @param {{content: Json}} props the report's */
export function Errors({ content: { summary, scores, robot } }) {
  const roles = Object.keys(ROLES).filter((role) => role in scores.after);
  if (!roles.length) return html`<${Empty} title="Nothing was replayed" />`;
  const units = Object.entries(summary.units ?? {}).map(([name, unit]) => [
    html`${name} <${PhaseTag} phase=${unit} /> <span class="muted">${unit.asset ?? unit.reasons.join("; ")}</span>`,
    unit.held_out.before,
    unit.held_out.after,
  ]);
  const ratios = Object.entries(summary.analysis.noise_ratio ?? {}).map(
    ([name, ratio]) => `${name} ${number(ratio, 2)}`,
  );
  return html`
    ${summary.phases.length > 0 && html`<${Gates} summary=${summary} joints=${robot.joints} />`}
    ${units.length > 0 && html`<${Card} title="Units"><${ErrorTable} title="Unit" rows=${units} joints=${robot.joints} /><//>`}
    ${roles.map(
      (role) => html`<${Role} role=${role} scores=${scores} joints=${robot.joints}
        whole=${summary.every_sample?.[role === "validation" ? "held_out" : role]}
        calm=${summary.undisturbed?.[role === "validation" ? "held_out" : role]} />`,
    )}
    ${ratios.length > 0 && html`<p class="muted">Training error over the estimated noise, where 1 is the floor: ${ratios.join(", ")}.</p>`}`;
}
