// Measured motion beside the replays before and after the fit.
import { errorUnit, number, rowAt, rowsOf, unitOf, unpacked } from "./format.js";
import { Card, Empty, JointPicker, LeftOut, Switch, Table } from "./parts.js";
import { Plot, useCursor, within, ZoomButtons } from "./plot.js";
import { Scatter } from "./scatter.js";
import { html, useMemo, useRef, useState } from "./vendor/preact.js";
import { Player, RobotView } from "./viewer.js";

const REPLAYS = ["before", "after"];
const MOMENT = 1.5; // s shown on each side of one
const FIRST_SHOWN = 3; // joints
const WORST_SHOWN = 3;
const ROUNDING = 1e-6; // s

const difference = (one, other, factor) => Array.from(one, (value, row) => factor * (value - other[row]));

function linesOf({ time, columns }, joint, residuals, factor) {
  const line = (name, values) => ({ label: name, tone: name, time, values, stepped: name === "command" });
  if (!residuals) {
    const names = ["command", "before", "measured", "after"].filter((name) =>
      columns[name]?.[joint].some(Number.isFinite),
    );
    return names.map((name) => line(name, columns[name][joint]));
  }
  return REPLAYS.map((name) => {
    const stored = columns[`${name}_residual`]?.[joint].map((value) => factor * value);
    return line(name, stored ?? difference(columns[name][joint], columns.measured[joint], factor));
  });
}

/** `frames` has every sample where the report does, and otherwise a few. */
function posesOf(chunk, frames, magnified) {
  const base = chunk.frames.base && rowsOf(chunk.frames.base, frames.time.length);
  return (time) => {
    const row = rowAt(frames.time, time + ROUNDING);
    const poses = { base: base?.map((values) => values[row]) };
    for (const name of ["measured", ...REPLAYS]) {
      poses[name] = { ...chunk.held };
      chunk.joints.forEach((joint, index) => {
        const [measured, own] = [frames.columns.measured[index][row], frames.columns[name][index][row]];
        const known = Number.isFinite(measured) ? measured : frames.columns.after[index][row];
        poses[name][joint] = Number.isFinite(own) ? known + magnified * (own - known) : known;
      });
    }
    return poses;
  };
}

function Patterns({ chunk, frames, joints, first }) {
  const [chosen, setJoint] = useState(/** @type {number | null} */ (null));
  const [which, setWhich] = useState("after");
  const joint = Math.min(chosen ?? first, joints.length - 1);
  const { unit, factor } = errorUnit(chunk.judged, [joints[joint]]);
  const { columns } = frames;
  const lines = useMemo(() => {
    const isScored = (time) => !chunk.skipped.some(([start, end]) => time >= start && time <= end);
    const scored = (error, row) => (isScored(frames.time[row]) ? factor * error : Number.NaN);
    return [{ tone: which, values: Array.from(columns[`${which}_error`][joint], scored) }];
  }, [frames, joint, which]);
  const slides = joints[joint].type === "prismatic";
  const against = [
    [`Speed, ${unitOf("velocity", slides)}`, columns.speed],
    [`${slides ? "Position" : "Angle"}, ${unitOf("position", slides)}`, columns.measured],
    [`Load from gravity, ${unitOf("effort", slides)}`, columns.load],
  ];
  const tools = html`<${Switch} label="Replay" options=${REPLAYS} value=${which} onChange=${setWhich} />
    <select aria-label="Joint" value=${joint} onChange=${(event) => setJoint(Number(event.target.value))}>
      ${chunk.joints.map((name, index) => html`<option value=${index}>${name}</option>`)}</select>`;
  return html`<${Card} title="What is left" note="${chunk.judged === "effort" ? "Torque" : "Position"} error in ${unit}. A pattern points to a missing effect." tools=${tools}>
    <div class="thirds">${against.map(([title, x]) => html`<${Scatter} title=${title} x=${x[joint]} lines=${lines} />`)}</div>
  <//>`;
}

function Disturbances({ disturbances, goTo }) {
  const rows = disturbances.map((each) => [
    html`<button class="link" onClick=${() => goTo(each)}>${each.recording}, ${number(each.start, 4)} to ${number(each.end, 4)} s</button>`,
    each.joints.join(", "),
    each.links.join(" or "),
    each.force?.map((part) => number(part, 2)).join(", ") ?? "not determined",
  ]);
  return html`<${Card} title="Disturbances" note="An outside force acts here, so the fit and the gates leave these out.">
    <${Table} head=${["When", "Felt by", "Acting on", "Force x, y, z in N"]} rows=${rows} kind="text" />
  <//>`;
}

/** The joints with the largest error after the fit. */
function worstJoints(chunk, scores) {
  const error = (index) => scores.after[chunk.role]?.joints[chunk.joints[index]]?.[`${chunk.judged}_rmse`] ?? 0;
  return chunk.joints.map((_, index) => index).sort((one, other) => error(other) - error(one));
}

function Explorer({ content }) {
  const { chunks, robot, scene, scores, summary } = content;
  const [view, setView] = useState(
    /** @type {Json} */ ({ chunk: 0, channel: chunks[0].judged, residuals: false, magnified: 1 }),
  );
  const [cursor, top] = [useCursor(), /** @type {Json} */ (useRef(null))];
  const update = (changes) => setView({ ...view, ...changes });
  const chunk = chunks[view.chunk];
  const channel = view.channel in chunk.channels ? view.channel : "position";
  const frames = useMemo(() => unpacked(chunk.frames), [chunk]);
  const series = useMemo(() => unpacked(chunk.channels[channel]), [chunk, channel]);
  const joints = chunk.joints.map((name) => robot.joints.find((joint) => joint.name === name));
  const lines = useMemo(
    () => joints.map((joint, index) => linesOf(series, index, view.residuals, errorUnit(channel, [joint]).factor)),
    [series, view.residuals],
  );
  const poses = useMemo(
    () => (chunk.channels.position.exact && !chunk.frames.base ? unpacked(chunk.channels.position) : frames),
    [chunk],
  );
  const posesAt = useMemo(() => posesOf(chunk, poses, view.magnified), [chunk, view.magnified]);
  const frameAt = (time) => poses.time[rowAt(poses.time, time + ROUNDING)];
  /** @type {Span} */
  const whole = [series.time[0], series.time[series.time.length - 1]];
  const range = within(view.range ?? whole, whole);
  const onRange = (span) => update({ range: span });
  const worst = worstJoints(chunk, scores);
  const shown = view.shown ?? worst.slice(0, FIRST_SHOWN).sort((one, other) => one - other);
  const bands = chunk.skipped.map(([start, end]) => ({ start, end, tone: "excluded" }));

  const goTo = (index, start, end, joint) => {
    const others = index === view.chunk ? shown : [];
    const own = Math.max(chunks[index].joints.indexOf(joint), 0);
    update({
      chunk: index,
      channel: chunks[index].judged,
      range: [start - MOMENT, end + MOMENT],
      shown: [...new Set([own, ...others])],
    });
    cursor.set(start);
    top.current.scrollIntoView({ block: "nearest" });
  };
  const toDisturbance = ({ recording, start, end, joints: felt }) => {
    const holds = (each) =>
      each.label.startsWith(`${recording}/`) && each.skipped.some(([from, to]) => from < end && to > start);
    if (chunks.some(holds)) goTo(chunks.findIndex(holds), start, end, felt[0]);
  };
  const moments = chunks
    .flatMap((each, index) => each.worst.map((one) => ({ ...one, index })))
    .sort((one, other) => Math.abs(other.error) - Math.abs(one.error));
  const moment = ({ time, joint, error, index }) => {
    const { unit, factor } = errorUnit(
      chunks[index].judged,
      robot.joints.filter((each) => each.name === joint),
    );
    return html`<button class="link" title=${chunks[index].label} onClick=${() => goTo(index, time, time, joint)}>
      ${number(Math.abs(factor * error))} ${unit} at ${time.toFixed(2)} s, ${joint} (${chunks[index].role})</button>`;
  };
  return html`
    <${Card}>
      <div class="row toolbar" ref=${top}>
        <select aria-label="Chunk" value=${view.chunk} onChange=${(event) => update({ chunk: Number(event.target.value), range: null, shown: null })}>
          ${chunks.map((each, index) => html`<option value=${index}>${each.label} (${each.role})</option>`)}</select>
        <${Switch} label="Channel" options=${Object.keys(chunk.channels)} value=${channel} onChange=${(each) => update({ channel: each })} />
        <${Switch} label="Show" value=${view.residuals} onChange=${(residuals) => update({ residuals })}
          options=${[[false, "Signals"], [true, "Residuals"]]} />
        <${ZoomButtons} range=${range} whole=${whole} onRange=${onRange} />
        <span class="muted">Drag to zoom.</span>
      </div>
      <div class="row toolbar"><span class="muted">Worst moments</span>${moments.slice(0, WORST_SHOWN).map(moment)}</div>
      <${JointPicker} joints=${chunk.joints} shown=${shown} onChange=${(each) => update({ shown: each })} />
      <${LeftOut} stretches=${chunk.skipped} />
      <div class="beside">
        <div>${shown.map((index) => {
          const unit = view.residuals
            ? errorUnit(channel, [joints[index]]).unit
            : unitOf(channel, joints[index].type === "prismatic");
          return html`<${Plot} key=${index} title=${chunk.joints[index]} unit=${unit} lines=${lines[index]} bands=${bands}
            range=${range} whole=${whole} onRange=${onRange} cursor=${cursor} />`;
        })}</div>
        <aside>
          <${RobotView} scene=${scene} cursor=${cursor} posesAt=${posesAt} ghosts=${REPLAYS} surface=${chunk.surface} />
          <${Player} cursor=${cursor} range=${range} frameAt=${frameAt} />
          <div class="row">
            <span class="grow muted">Ghosts: <i class="dot before"></i>before <i class="dot after"></i>after</span>
            <${Switch} label="Errors magnified" options=${[1, 10].map((times) => [times, `×${times}`])} value=${view.magnified}
              onChange=${(magnified) => update({ magnified })} />
          </div>
        </aside>
      </div>
    <//>
    <${Patterns} chunk=${chunk} frames=${frames} joints=${joints} first=${worst[0]} />
    ${summary.disturbances?.length > 0 && html`<${Disturbances} disturbances=${summary.disturbances} goTo=${toDisturbance} />`}`;
}

/** @param {{content: Json}} props the report's */
export const Motion = ({ content }) =>
  content.chunks.length ? html`<${Explorer} content=${content} />` : html`<${Empty} title="Nothing was replayed" />`;
