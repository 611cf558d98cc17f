// Step 2: the logs, how they are read, and which parts of them are used.
import { number } from "../../report/frontend/format.js";
import { Card, Empty, Switch, Tag } from "../../report/frontend/parts.js";
import { html, useRef, useState } from "../../report/frontend/vendor/preact.js";
import { AddLogs } from "./add_logs.js";
import { ChunkTable, piecesOf, ROLES } from "./chunks.js";
import {
  Action,
  Busy,
  Choice,
  Editable,
  Field,
  Labelled,
  Loaded,
  Marked,
  Problem,
  parsed,
  Toggle,
  useAttempt,
  useSettling,
} from "./controls.js";
import { FirstMotion } from "./first_motion.js";
import { LogFindings } from "./log_findings.js";
import { MappingEditor } from "./mapping.js";
import { Poses } from "./poses.js";
import { Questions } from "./questions.js";
import { Remedy, withValues } from "./remedy.js";
import { edit, get, isCurrent, setConfig, useLoaded } from "./server.js";
import { Signals } from "./signals.js";

function Mapping({ state, name, view, joints, onJoint }) {
  const [draft, setDraft] = useState(/** @type {Json} */ (null));
  const [everyLog, setEveryLog] = useState(false);
  const { busy, error, attempt } = useAttempt();
  const names = Object.keys(state.config.recordings);
  const saved = /** @type {Json} */ (useRef(null));
  const save = (mapping, joint) => {
    const base = draft?.base ?? JSON.stringify(view.mapping);
    if (joint) onJoint(joint);
    setDraft({ mapping, base });
    attempt(async () => {
      if (![base, saved.current].includes(JSON.stringify(view.mapping))) {
        setDraft({ mapping, base: JSON.stringify(view.mapping) });
        throw { cause: "The mapping was changed on disk meanwhile", fix: "Save yours over it, or discard yours." };
      }
      await edit("mapping", { names: everyLog ? [name, ...names.filter((each) => each !== name)] : [name], mapping });
      saved.current = JSON.stringify((await get(`recordings/${name}`, { findings: false })).mapping);
      setDraft((now) => (now?.mapping === mapping ? { ...now, saved: saved.current } : now));
    });
  };
  useSettling(() => !error);
  if (draft?.saved && draft.saved === JSON.stringify(view.mapping)) setDraft(null);
  return html`
    <div class="row toolbar">
      <span class="muted grow">A change is saved once it reads the log, and the plots show its effect.</span>
      ${busy && html`<${Busy}>Reading the log…<//>`}
      ${names.length > 1 && html`<${Toggle} value=${everyLog} onSave=${setEveryLog}>Make the same change in every log<//>`}
    </div>
    <${Problem} error=${error}><div class="row">
      <button onClick=${() => save(draft.mapping)}>Save again</button>
      <button onClick=${() => attempt(() => setDraft(null))}>Discard</button>
    </div><//>
    <${MappingEditor} view=${view} mapping=${draft?.mapping ?? view.guess ?? view.mapping} joints=${joints} onChange=${save} />`;
}

function Alignment({ name, config, view }) {
  const settings = config.recordings[name];
  const align = settings.align ?? config.align;
  const set = (key) => (value) => setConfig({ [`recordings.${name}.${key}`]: value });
  const modes = [
    ["none", "As logged"],
    ["auto", "Estimate the offset"],
    ["stated", "Move by a stated time"],
  ];
  const moved =
    view.shift == null
      ? "The next check estimates the offset."
      : `Commands are drawn ${number(1000 * view.shift)} ms later than logged.`;
  return html`<div class="form">
    <${Labelled} text="Commands' clock"><${Choice} label="Alignment" options=${modes} value=${typeof align === "number" ? "stated" : align}
      onSave=${(mode) => set("align")(mode === "stated" ? (view.shift ?? 0) : mode)} /><//>
    ${
      typeof align === "number" &&
      html`<${Labelled} text="Later by, ms"><${Field} label="Offset in ms" value=${number(1000 * align, 8)}
        onSave=${(text) => set("align")((parsed(text) ?? 0) / 1000)} /><//>`
    }
    ${
      !settings.chunks.length &&
      html`<${Labelled} text="Role"><${Choice} label="Role of the log" options=${ROLES} value=${settings.role} onSave=${set("role")} /><//>`
    }
    <${Labelled} text="Base in this log"><${Choice} label="Base in this log" value=${settings.base} onSave=${set("base")}
      options=${[[null, "As the robot's"], "fixed", "free"]} /><//>
  </div>
  <p class="muted">${moved} ${
    view.response_lag != null &&
    `As logged, the motion lags them by ${number(1000 * view.response_lag)} ms, which includes the drive's own lag.`
  }</p>`;
}

function Recording({ state, name, robot, route }) {
  const settings = state.config.recordings[name];
  const log = useLoaded(
    () => get(`recordings/${name}`, { findings: false }),
    [state.revision, state.stamp, state.job?.status],
  );
  const known = state.plan?.logs[name];
  const [joint, setJoint] = useState(null);
  const [tab, setTab] = useState(route.get("tab") ?? "Chunks");
  const shown = (view) => {
    const read = Boolean(view.joints);
    const pieces = read ? piecesOf(settings, view) : [];
    const version = JSON.stringify([view.version, view.shift]);
    const panels = {
      Chunks: () => html`<${ChunkTable} name=${name} pieces=${pieces} view=${view} />`,
      Mapping: () =>
        html`<${Mapping} onJoint=${setJoint} state=${state} name=${name} view=${view} joints=${robot.joints.map((each) => each.name)} />`,
      Alignment: () => html`<${Alignment} name=${name} config=${state.config} view=${view} />`,
      Findings: () => html`<${LogFindings} state=${state} findings=${known?.findings} />`,
    };
    const answer = (changes) =>
      edit("mapping", { names: [name], mapping: withValues(view.guess ?? view.mapping, changes) });
    const serious = known?.findings.filter((finding) => finding.severity !== "note").length;
    const label = (each) =>
      each === "Findings" && serious ? html`${each} <span class="count">${serious}</span>` : each;
    const open = read && tab in panels ? tab : "Mapping";
    return html`
      ${
        view.questions?.length
          ? html`<${Card} title="Confirm what this log holds"><${Questions} questions=${view.questions} disabled=${!isCurrent(view.stamp)} onAnswer=${answer} /><//>`
          : html`<${Problem} error=${view.error ?? (!state.planning && known?.error)}><${Remedy} edits=${view.error?.edits} stamp=${view.stamp} /><//>`
      }
      ${
        known?.fault &&
        open !== "Findings" &&
        html`<${Marked} updating=${state.planning}><${Problem} error=${known.fault}>
          <${Editable} state=${state}><${Remedy} edits=${known.fault.edits} questions=${known.fault.questions} stamp=${state.plan.stamp} /><//>
        <//><//>`
      }
      ${
        read &&
        html`<${Card}><${Signals} state=${state} name=${name} view=${view} version=${version} pieces=${pieces} robot=${robot}
          joint=${joint} compact=${open === "Mapping"} moment=${route.has("time") ? Number(route.get("time")) : null} /><//>`
      }
      <${Card}>
        <${Switch} kind="tabs" label="Settings of the log" options=${Object.keys(panels).map((each) => [each, label(each)])} value=${open} onChange=${setTab} />
        <${Editable} state=${state}><div class="panel">${panels[open]()}</div><//>
        ${read && html`<small>${settings.path}: ${number(view.duration, 4)} s at ${number(view.rate)} Hz</small>`}
      <//>`;
  };
  return html`<${Loaded} of=${log} what="Reading the log…">${shown}<//>`;
}

function LogTag({ log }) {
  if (log?.error ?? log?.fault) return html`<${Tag} tone="bad">${log.error ? "unreadable" : "error"}<//>`;
  return log && !log.roles.includes("train") && html`<${Tag}>${log.roles.join(", ")}<//>`;
}

/** @param {{state: Json, robot: Json, route: URLSearchParams}} props */
export function DataPage({ state, robot: { last: robot }, route }) {
  const [adding, setAdding] = useState(false);
  const recordings = state.config?.recordings ?? {};
  const names = Object.keys(recordings);
  const name = names.find((each) => each === route.get("recording")) ?? names[Number(route.get("number"))] ?? names[0];
  const add = html`<button class=${name ? "" : "primary"} onClick=${() => setAdding(true)}>Add logs</button>`;
  const added = () => {
    setAdding(false);
    location.assign(`#data?number=${names.length}`);
  };
  const dialog =
    adding &&
    html`<${AddLogs} key="add" joints=${robot.joints.map((joint) => joint.name)} tool=${state.calibration?.link} onAdded=${added} onClose=${() => setAdding(false)} />`;
  const remove = () => {
    if (names.length > 1) return setConfig({ [`recordings.${name}`]: undefined });
    throw { cause: "A workspace needs a log", fix: "Add another, then remove this one." };
  };
  if (!name && state.calibration) {
    return html`<${Card}><${Empty} title="Add the poses that you measured">
      <p>Add a tracker's log, with joint positions and the tool's point or pose. Or add a folder for each place that the tip
        touched, with a table of joint angles for each socket. The end of each training table is held out, unless you add
        others for validation.</p>${add}<//><//>${dialog}`;
  }
  if (!name) {
    return html`<${Card}><${Empty} title="Add what the real robot did">
      <p>A log needs joint positions, and the commands or efforts that caused them. ROS bags, MCAP, CSV, NumPy, HDF5,
        Parquet and LeRobot are read. The end of each training log is held out, unless you choose otherwise.</p>${add}<//><//>
      <${FirstMotion} state=${state} />${dialog}`;
  }
  const together = state.plan?.findings.filter((finding) => finding.severity === "error") ?? [];
  const label = (each) =>
    html`${each} <${Marked} updating=${state.planning}><${LogTag} log=${state.plan?.logs[each]} /><//>`;
  return html`
    <div class="row heading">
      <h1>Data</h1>
      <div class="grow"><${Switch} label="Log" options=${names.map((each) => [each, label(each)])} value=${name}
        onChange=${(each) => location.assign(`#data?recording=${each}`)} /></div>
      <${Editable} state=${state}><div class="row">
        <${Action} key=${name} onClick=${remove}>Remove this log<//>${add}
      </div><//>
    </div>
    ${together.length > 0 && html`<${Card} title="The logs together"><${LogFindings} state=${state} findings=${together} /><//>`}
    <${state.calibration ? Poses : Recording} key=${name} state=${state} name=${name} robot=${robot} route=${route} />${dialog}`;
}
