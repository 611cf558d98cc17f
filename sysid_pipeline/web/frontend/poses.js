// A calibration's own parts of the steps: the tool, the tables of poses, and what is fitted.
import { number, spaced } from "../../report/frontend/format.js";
import { Card, Table } from "../../report/frontend/parts.js";
import { html } from "../../report/frontend/vendor/preact.js";
import { ROLES } from "./chunks.js";
import { AwaitingPlan, Choice, Editable, Field, Labelled, Marked, Problem, parsed, Toggle } from "./controls.js";
import { LogFindings } from "./log_findings.js";
import { edit, setConfig } from "./server.js";

const MEASURED = {
  touch: "In each table, the tip stays at one unknown place.",
  point: "A tracker measured where the marker is.",
  pose: "A tracker measured where the marker is, and how it is turned.",
};
const GOALS = [
  [false, "Dynamics: actuators and inertias, from logs of motion"],
  [true, "Calibration: joint zeros and geometry, from poses of the tool"],
];

/** For the Robot step. `tools` are the links that can carry one. @param {{state: Json, tools: string[]}} props */
export function Goal({ state: { calibration, config }, tools }) {
  const save = (changes) =>
    edit("calibration", (latest) => ({ calibration: changes && { ...latest.calibration, ...changes } }));
  if (!calibration && (config || !tools.length)) return null; // the first log has settled it
  const saveSpacing = (text) => save({ spacing: text ? Number(parsed(text)) / 1000 : null });
  return html`<${Card} title="What to fit" note=${config ? "This workspace is a calibration." : "The first log settles it."}>
    <div class="form">
      ${
        !config &&
        html`<${Labelled} text="Kind of fit"><${Choice} label="What to fit" options=${GOALS} value=${Boolean(calibration)}
          onSave=${(calibrates) => save(calibrates ? { link: tools[0] } : null)} /><//>`
      }
      ${
        calibration &&
        html`<${Labelled} text="Link that carries the tip or marker">
            <${Choice} label="Link of the tool" options=${tools} value=${calibration.link} onSave=${(link) => save({ link })} /><//>
          <${Labelled} text="Distance between two sockets, mm"><${Field} label="Distance between the sockets" hint="none"
            value=${calibration.spacing && number(1000 * calibration.spacing, 8)} onSave=${saveSpacing} /><//>`
      }
    </div>
  <//>`;
}

/** For the Data step. @param {{state: Json, name: string}} props */
export function Poses({ state, name }) {
  const [log, settings] = [state.plan?.logs[name], state.config.recordings[name]];
  if (!log) return html`<${AwaitingPlan} state=${state}>Reading the poses…<//>`;
  const rows = log.tables?.map(({ name: table, poses, fitted }) => [table, poses, fitted, poses - fitted]);
  return html`<${Marked} updating=${state.planning}><${Problem} error=${log.error} />
    <${Card} title="Poses" note=${settings.path}>
      <${Editable} state=${state}><div class="form"><${Labelled} text="Role"><${Choice} label="Role of the log" options=${ROLES}
        value=${settings.role} onSave=${(role) => setConfig({ [`recordings.${name}.role`]: role })} /><//></div><//>
      ${
        rows &&
        html`<${Table} head=${["Table", "Poses", "Fitted", "Held out"]} rows=${rows} />
          <p class="muted">${MEASURED[log.measured]} Its joints are ${log.joints.join(", ")}.</p>`
      }
    <//>
    ${rows && html`<${Card} title="Findings"><${LogFindings} state=${state} findings=${log.findings} /><//>`}
  <//>`;
}

/** For the Parameters step. @param {{state: Json}} props */
export function Placements({ state }) {
  const [name] = state.config.campaign;
  const { parameters, solver } = state.config.phases[name];
  const { components, joints } = parameters.placement;
  const [key, every] = [`phases.${name}.parameters.placement`, Object.values(state.plan?.logs ?? {})[0]?.joints ?? []];
  const plans = {
    auto: ["The zeros, and the geometry where the poses support it", null, true],
    zeros: ["The zeros alone, to correct the robot's own readings", ["zero"], false],
    whole: ["The whole geometry", null, false],
  };
  const isChosen = ([, parts, search]) => String(parts) === String(components) && search === solver.search;
  const chosen =
    Object.keys(plans).find((plan) => isChosen(plans[plan])) ??
    `As in conf/: ${(components ?? []).map(spaced).join(", ")}`;
  const choose = (plan) =>
    setConfig({ [`${key}.components`]: plans[plan][1], [`phases.${name}.solver.search`]: plans[plan][2] });
  const fit = (joint, wanted) =>
    setConfig((latest) => {
      const present = latest.phases[name].parameters.placement.joints ?? every;
      const next = every.filter((other) => (other === joint ? wanted : present.includes(other)));
      if (!next.length) throw { cause: "A calibration needs a joint to fit", fix: "Tick another one first." };
      return { [`${key}.joints`]: next };
    });
  return html`<${Editable} state=${state}><${Card} title="Values to fit" note="Nothing here needs changing for a first calibration.">
    <div class="form"><${Labelled} text="For each joint, fit">
      <${Choice} label="Plan" options=${Object.entries(plans).map(([plan, [title]]) => [plan, title])} value=${chosen} onSave=${choose} /><//></div>
    <div class="form">${every.map(
      (joint) =>
        html`<${Toggle} label="Fit ${joint}" value=${joints?.includes(joint) ?? true} onSave=${(wanted) => fit(joint, wanted)}>${joint}<//>`,
    )}</div>
  <//><//>`;
}
