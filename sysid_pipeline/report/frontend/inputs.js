// The robot and the recordings that a result came from.
import { number } from "./format.js";
import { Card, Table } from "./parts.js";
import { html } from "./vendor/preact.js";

const COLUMNS = {
  stiffness: "N m/rad",
  damping: "N m s/rad",
  friction: "N m",
  viscous: "N m s/rad",
  armature: "kg m²",
  effort_limit: "N m",
  lower: "rad",
  upper: "rad",
};

/** A column's title above its unit. @param {string} title @param {string} unit */
export const titled = (title, unit) => html`${title}<small>${unit}</small>`;

/** @param {{joints: Json[], more?: Record<string, string>}} props */
export function JointTable({ joints, more = {} }) {
  const columns = Object.entries({ ...COLUMNS, ...more });
  const name = (joint) => html`${joint.name}${joint.type === "prismatic" && html`<small>slides: N, m and kg</small>`}`;
  return html`<${Table} head=${["Joint", ...columns.map(([key, unit]) => titled(key.replace("effort_", ""), unit))]}
    rows=${joints.map((joint) => [name(joint), ...columns.map(([key]) => number(joint[key]))])} />`;
}

function Recording({ name, recording, disturbances }) {
  const { duration, alignment, response_lag: lag } = recording;
  if (recording.chunks[0]?.residual === "points") {
    const rows = recording.chunks.map((chunk) => [
      chunk.name,
      chunk.role,
      `${chunk.start} to ${chunk.end}`,
      chunk.samples,
    ]);
    return html`<h3>${name}</h3><p class="muted">SHA-256 <code>${recording.sha256.slice(0, 12)}</code>.</p>
      <${Table} head=${["Table", "Role", "Rows", "Poses"]} rows=${rows} />`;
  }
  const piece = ({ start, end }, tone, label) =>
    html`<span class="piece ${tone}" title="${label}: ${number(start, 4)} to ${number(end, 4)} s"
      style="left: ${(100 * start) / duration}%; width: ${(100 * (end - start)) / duration}%">${tone !== "excluded" && label}</span>`;
  return html`<h3>${name}</h3>
    <p class="muted">${number(duration)} s at ${number(recording.rate)} Hz: ${recording.channels.join(", ")}. Commands
      moved ${number(1000 * alignment.offset)} ms (${alignment.method})${lag != null && `; the motion lags them by ${number(1000 * lag)} ms`}.
      SHA-256 <code>${recording.sha256.slice(0, 12)}</code>.</p>
    <div class="track">
      ${recording.chunks.map((chunk) => piece(chunk, chunk.role, [...new Set([chunk.name, chunk.role])].join(", ")))}
      ${disturbances.filter((each) => each.recording === name).map((each) => piece(each, "excluded", "disturbed"))}
    </div>`;
}

function Checks({ phases }) {
  const rows = phases
    .filter((phase) => phase.check.rank != null)
    .map(({ name, check }) => [
      name,
      check.size,
      check.rank,
      number(check.condition),
      number(check.gradient_agreement?.all, 2),
    ]);
  const note = "Where the gradients agree (near 1), what helps on training data helps on held-out data.";
  return (
    rows.length > 0 &&
    html`<${Card} title="Before each solve" note=${note}>
      <${Table} head=${["Phase", "Values", "Rank", "Condition", "Gradient agreement"]} rows=${rows} /><//>`
  );
}

/** @param {{content: Json}} props the report's */
export function Inputs({ content: { robot, recordings, summary } }) {
  const drives = summary.analysis.drives?.map((drive) => [
    drive.joint,
    ...[drive.natural_frequency, drive.damping_ratio, drive.stable_step].map((each) => number(each)),
    number(summary.analysis.effort_gain?.[drive.joint]?.gain),
  ]);
  const head = [
    "Joint",
    titled("Natural frequency", "Hz"),
    "Damping ratio",
    titled("Longest stable step", "s"),
    "Gain from effort alone",
  ];
  return html`
    <${Card} title="Recordings">${Object.entries(recordings).map(
      ([name, recording]) =>
        html`<${Recording} name=${name} recording=${recording} disturbances=${summary.disturbances ?? []} />`,
    )}${!Object.keys(recordings).length && html`<p class="muted">The run stopped before every recording was read.</p>`}<//>
    ${
      robot &&
      html`<${Card} title="The final asset" note="${number(robot.mass)} kg">
        <${JointTable} joints=${robot.joints} more=${{ gain: "ratio", delay: "s" }} /><//>`
    }
    ${drives?.length > 0 && html`<${Card} title="Drives, on their full inertia"><${Table} head=${head} rows=${drives} /><//>`}
    <${Checks} phases=${summary.phases} />`;
}
