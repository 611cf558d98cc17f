// What only a calibration has: each pose's error, the joints' zeros, and the poses to add.
import { counted, interval, number } from "./format.js";
import { Card, Table, Verdict } from "./parts.js";
import { Scatter } from "./scatter.js";
import { html, useMemo } from "./vendor/preact.js";

const ROLES = { train: "fitted", validation: "held out", test: "test" };
const SHOWN = { m: ["mm", 1000], rad: ["degrees", 180 / Math.PI] };
const labelOf = (errors) => `${errors.recording}, ${ROLES[errors.role]}`;

function EachPose({ before, after }) {
  const [x, lines] = useMemo(() => {
    const line = (tone, { errors }) => ({ tone, values: errors.map((error) => 1000 * error) });
    return [after.errors.map((_, index) => index + 1), [line("before", before), line("after", after)]];
  }, [before, after]);
  return html`<${Scatter} title="${labelOf(after)}: each pose's error in mm" x=${x} lines=${lines} size=${6} />`;
}

function Zeros({ summary: { parameters, calibration } }) {
  const rows = Object.entries(parameters.placement ?? {})
    .filter(([key]) => key.endsWith(".zero"))
    .map(([key, entry]) => {
      const [unit, factor] = SHOWN[entry.unit];
      return [
        key.replace(/\.zero$/, ""),
        html`<b>${number(factor * entry.value)}</b>`,
        html`<span class="muted">${unit}</span>`,
        interval(factor * entry.low, factor * entry.high),
        html`<${Verdict} verdict=${entry.verdict} />`,
      ];
    });
  const note = "True position = reading + offset. Use them in the robot's calibration or in the model, not both.";
  return html`<${Card} title="Zeros" note=${note}>
    <${Table} head=${["Joint", "Offset", "Unit", "95% interval", "Verdict"]} rows=${rows} />
    ${Object.entries(calibration.tips).map(
      ([name, tip]) => html`<p class="muted">The ${name === "touch" ? "tip" : name} is at
        (${tip.map((value) => number(1000 * value, 4)).join(", ")}) mm in ${calibration.link}. That stays out of the asset.</p>`,
    )}
  <//>`;
}

/** @param {{content: Json}} props the report's */
export function Geometry({ content: { summary } }) {
  const { before, after } = summary.calibration;
  const inMm = (value) => (value == null ? "" : number(1000 * value));
  const rows = after.map((errors, index) => [
    labelOf(errors),
    errors.errors.length,
    html`<span class="muted">${inMm(before[index].mean)}</span>`,
    html`<b>${inMm(errors.mean)}</b>`,
    inMm(errors.spacing_error),
  ]);
  const note = html`In mm, with every pose counted. Below:<i class="dot before"></i>before <i class="dot after"></i>after`;
  return html`${summary.accepted && html`<${Zeros} summary=${summary} />`}
    <${Card} title="Mean error of the tool" note=${note}>
      <${Table} head=${["Recording", "Poses", "Before", "After", "Sockets too far apart by"]} rows=${rows} />
      ${after.map((errors, index) => html`<${EachPose} before=${before[index]} after=${errors} />`)}
    <//>`;
}

/** @param {{content: Json}} props the report's */
export function NextPoses({ content: { summary } }) {
  const { joints, positions, socket, expected, expected_after: after } = summary.calibration.next_poses;
  const where = socket ? `a socket near (${socket.map((value) => value.toFixed(2)).join(", ")}) m` : "the tracker";
  return html`<${Card} title="${counted(positions.length, "pose")} with ${where}" note="In rad or m. They are not checked for collisions.">
    <p>Over the joints' whole ranges, the geometry is in doubt by ${number(1000 * expected, 2)} mm. With these it would be${" "}
      ${number(1000 * after, 2)} mm. Poses that are roughly like them do as well.</p>
    <${Table} head=${["", ...joints]} rows=${positions.map((row, index) => [index + 1, ...row.map((value) => value.toFixed(2))])} />
  <//>`;
}
