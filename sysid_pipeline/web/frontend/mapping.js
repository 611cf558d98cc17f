// Which field of a log is which channel of which joint.
import { spaced } from "../../report/frontend/format.js";
import { Table } from "../../report/frontend/parts.js";
import { html, useState } from "../../report/frontend/vendor/preact.js";
import { columnsOf, withJointOf } from "./columns.js";
import { Choice, Field, Fields, parsed, Toggle } from "./controls.js";

const [ANGLES, EFFORTS] = [
  ["rad", "deg", "mrad", "rev", "m", "mm", "normalized", "percent"],
  ["Nm", "mNm", "N", "A", "mA"],
];
const SPEEDS = ["rad/s", "deg/s", "rpm", "rev/s", "m/s", "mm/s"];
const UNITS = {
  position: ANGLES,
  position_command: ANGLES,
  velocity: SPEEDS,
  velocity_command: SPEEDS,
  effort: EFFORTS,
  effort_command: EFFORTS,
  stiffness: [],
  damping: [],
};
const RARE = [
  "duty_gain",
  "voltage",
  "max_duty",
  "torque_enable",
  "pose",
  "pose_command",
  "base_pose",
  "base_orientation",
  "base_angular_velocity",
  "base_acceleration",
];
const CONSTANTS = ["stiffness", "damping", ...RARE.slice(0, 4)];
const SIGNED = Object.keys(UNITS).slice(0, 6);

/** A channel's scale for each joint. */
function scales(entry, columns) {
  const { scale = 1 } = entry ?? {};
  const kept = columns.filter((column) => column.joint);
  const listed = scale.length === kept.length ? kept : columns;
  const of = (column) =>
    typeof scale === "number" ? scale : (scale[Array.isArray(scale) ? listed.indexOf(column) : column.joint] ?? 1);
  return Object.fromEntries(kept.map((column) => [column.joint, of(column)]));
}

function withScales(mapping, channel, columns, factors) {
  const all = Object.entries(scales(mapping[channel], columns)).map(([joint, own]) => [
    joint,
    own * (factors[joint] ?? 1),
  ]);
  const scale = Object.fromEntries(all.filter(([, own]) => own !== 1));
  return { ...mapping, [channel]: { ...mapping[channel], scale: Object.keys(scale).length ? scale : undefined } };
}

/** One scale for a whole channel, under which its reversed joints stay reversed. */
function keepingSigns(scale, entry, columns) {
  if (typeof scale !== "number" || typeof entry?.scale !== "object") return scale;
  return Object.fromEntries(
    Object.entries(scales(entry, columns)).map(([joint, own]) => [joint, Math.sign(own) * scale]),
  );
}

function Origin({ channel, entry, sources, onSave }) {
  const several = sources.length > 1 && channel !== "time"; // each source has its own time
  const every = sources.flatMap(({ name, fields }) =>
    Object.entries(fields).map(([field, width]) => ({ source: several ? name : undefined, field, width })),
  );
  const label = ({ source, field, width }) =>
    `${field}${width > 1 ? ` [${width}]` : ""}${source ? ` in ${source}` : ""}`;
  const found = [...new Map(every.map((each) => [label(each), each])).values()];
  const own = found.findIndex(
    (each) =>
      each.field === (entry?.field ?? channel) &&
      [undefined, each.source].includes(several ? entry?.source : undefined),
  );
  const stated =
    entry?.value !== undefined
      ? `constant ${JSON.stringify(entry.value)}`
      : [entry?.field ?? "inferred"].flat().join(", ");
  const options = [
    ["none", channel === "time" ? "inferred" : "not used"],
    ...found.map((each, index) => [index, label(each)]),
  ];
  const choose = (index) => {
    const { source, field } = found[index] ?? {};
    onSave(
      field && {
        ...entry,
        field,
        source,
        value: undefined,
        alternatives: undefined,
      },
    );
  };
  return html`<${Choice} label="Field of ${spaced(channel)}" options=${options} value=${!entry ? "none" : own >= 0 ? own : stated} onSave=${choose} />`;
}

function Channels({ view, mapping, onChange }) {
  const [all, setAll] = useState(false);
  const rows = ["time", ...Object.keys(UNITS), ...RARE.filter((channel) => all || mapping[channel])].map((channel) => {
    const entry = mapping[channel];
    const set = (changes) => onChange({ ...mapping, [channel]: { ...entry, ...changes } });
    const units = channel === "time" ? ["s", "ms", "us", "ns"] : (UNITS[channel] ?? []);
    const plain = (value) => typeof value !== "object";
    const setColumns = (text) => set({ field: text.split(",").map((name) => name.trim() || null), value: undefined });
    const constant = CONSTANTS.includes(channel);
    const setConstant = (text) => {
      const numbers = text.split(",").map(parsed);
      onChange({ ...mapping, [channel]: text ? { value: numbers.length > 1 ? numbers : numbers[0] } : undefined });
    };
    const used = entry || channel === "time";
    return [
      spaced(channel),
      html`<${Origin} channel=${channel} entry=${entry} sources=${view.sources} onSave=${(next) => onChange({ ...mapping, [channel]: next })} />`,
      channel === "time"
        ? html`<${Field} label="Sample rate in Hz" kind="wide" hint="rate, Hz" value=${entry?.rate}
          onSave=${(text) => onChange({ ...mapping, time: text ? { rate: parsed(text) } : undefined })} />`
        : constant
          ? html`<${Field} label="Constant ${spaced(channel)}" kind="wide" hint="constant" onSave=${setConstant}
          value=${entry?.value?.constructor === Object ? "" : [entry?.value ?? []].flat().join(", ")} />`
          : html`<${Field} label="Columns of ${spaced(channel)}" kind="wide" hint="columns" value=${Array.isArray(entry?.field) ? entry.field.join(", ") : ""}
          onSave=${(text) => text && setColumns(text)} />`,
      used &&
        units.length > 0 &&
        html`<${Choice} label="Unit of ${spaced(channel)}" options=${[[undefined, "default"], ...units]}
          value=${plain(entry?.unit) ? entry?.unit : "by joint"} onSave=${(unit) => unit !== "by joint" && set({ unit })} />`,
      used &&
        html`<${Fields} labels=${[`Scale of ${spaced(channel)}`, `Offset of ${spaced(channel)}`]}
          values=${[entry?.scale, entry?.offset].map((each) => (plain(each) ? each : ""))}
          hints=${[plain(entry?.scale) ? "1" : "by joint", plain(entry?.offset) ? "0" : "by joint"]}
          onSave=${(...texts) => {
            const [scale, offset] = [entry?.scale, entry?.offset].map(
              (own, index) => parsed(texts[index]) ?? (plain(own) ? undefined : own),
            );
            set({ scale: keepingSigns(scale, entry, view.columns), offset });
          }} />`,
    ];
  });
  const meanings = [[undefined, "the default"], "commanded", "motor", "link", "current"];
  return html`<div>
    <${Table} kind="text tight" head=${["Channel", "Field", "Or by hand", "Unit", "Scale and offset"]} rows=${rows} />
    <div class="row foot">
      <span class="muted">Angles with no unit of their own are in</span>
      <${Choice} label="Unit of every angle" options=${[[undefined, "rad"], "deg", "mrad", "rev"]} value=${mapping.unit}
        onSave=${(unit) => onChange({ ...mapping, unit })} />
      ${
        mapping.effort &&
        html`<span class="muted">Effort means</span><${Choice} label="Meaning of effort" options=${meanings} value=${mapping.effort.meaning}
          onSave=${(meaning) => onChange({ ...mapping, effort: { ...mapping.effort, meaning } })} />`
      }
      ${!all && html`<button class="link" onClick=${() => setAll(true)}>More channels</button>`}
    </div>
  </div>`;
}

function Joints({ view, mapping, joints, onChange }) {
  const columns = columnsOf(view, mapping, "position");
  const channels = SIGNED.filter((channel) => mapping[channel] && mapping[channel].value === undefined);
  const assign = (index, joint) => onChange(withJointOf(view, mapping, joints, index, joint), joint);
  const size = (joint) => Number(Math.abs(scales(mapping.position, columns)[joint]).toPrecision(12));
  const resize = (joint, text) => {
    const typed = parsed(text) ?? 1;
    if (!typed) throw { cause: "A scale cannot be zero", fix: "Leave the column out instead." };
    // The field shows a size, so a positive number keeps each sign. A negative one reverses what is not yet reversed.
    const resized = (next, channel) => {
      const sign = typed < 0 && scales(next[channel], columns)[joint] > 0 ? -1 : 1;
      return withScales(next, channel, columns, { [joint]: (sign * Math.abs(typed)) / size(joint) });
    };
    onChange(channels.filter((channel) => !channel.startsWith("effort")).reduce(resized, mapping), joint);
  };
  const fields = [mapping.position?.field].flat();
  const labelOf = (index) =>
    columns[index].name || (fields.length === columns.length && fields[index]) || `column ${index + 1}`;
  const rows = columns.map(({ joint }, index) => [
    labelOf(index),
    html`<${Choice} label="Joint of ${labelOf(index)}" options=${[[null, "leave out"], ...joints]} value=${joint}
      onSave=${(chosen) => assign(index, chosen)} />`,
    joint &&
      html`<${Field} label="Scale of ${joint}" hint="1" value=${size(joint) === 1 ? "" : size(joint)} onSave=${(text) => resize(joint, text)} />`,
    ...channels.map(
      (channel) =>
        joint &&
        html`<${Toggle} label="Reverse the ${spaced(channel)} of ${joint}" value=${scales(mapping[channel], columns)[joint] < 0}
          onSave=${() => onChange(withScales(mapping, channel, columns, { [joint]: -1 }), joint)} />`,
    ),
  ]);
  const head = [
    "In the log",
    "Robot's joint",
    html`Scale<small>of its motion</small>`,
    ...channels.map((channel) => html`Reverse<small>${spaced(channel)}</small>`),
  ];
  return rows.length > 0 && html`<${Table} kind="text tight" head=${head} rows=${rows} />`;
}

/** `view` has the log's `sources` and `columns`. @param {{view: Json, mapping: Json, joints: string[], onChange: Function}} props */
export const MappingEditor = (props) =>
  html`<div class="mapping"><${Channels} ...${props} /><${Joints} ...${props} /></div>`;
