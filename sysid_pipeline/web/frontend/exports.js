// The result for other tools, with what each loses.
import { mainChannel, rmse } from "../../report/frontend/errors.js";
import { errorUnit } from "../../report/frontend/format.js";
import { Card, Empty, Prose, Table, Tag } from "../../report/frontend/parts.js";
import { html, useState } from "../../report/frontend/vendor/preact.js";
import { Action, Problem, parsed } from "./controls.js";
import { address, post } from "./server.js";

const TARGETS = {
  usd: ["USD", "One flattened layer, for Isaac Sim and Newton."],
  mjcf: ["MJCF", "For MuJoCo, with its meshes."],
  urdf: ["URDF", "Inertials, joint friction and limits, with no drives."],
  isaaclab: [
    "Isaac Lab",
    "An archive with the USD, its actuators, robots drawn from the fit, and a script that checks them there.",
  ],
  mjlab: [
    "mjlab",
    "An archive with the MJCF, its actuators, robots drawn from the fit, and a script that checks them there.",
  ],
  ranges: ["Ranges", "For domain randomisation in any other trainer."],
  torque: ["Torque model", "A NumPy module for gravity and friction compensation in a real controller."],
  controller: ["Controller", "A Python module that applies every effect in MuJoCo."],
  bam: ["BAM", "Parameters of servos that have a gain register."],
  runspec: ["RunSpec", "This campaign, for Isaac Sim's own tool."],
};
const USES = {
  "For a simulator": ["usd", "mjcf", "urdf", "controller"],
  "For training a policy": ["isaaclab", "mjlab", "ranges"],
  "For the real robot's controller": ["torque"],
  "For other tools": ["bam", "runspec"],
};

/** The groups of targets that suit a result, the likeliest first. @returns {[string, string[]][]} */
function usesOf(summary) {
  if (summary.calibration) return [["With the calibrated geometry", ["urdf", "mjcf", "usd"]]];
  const isForTorque = ([, targets]) => Number(Boolean(summary.analysis.torque) && targets.includes("torque"));
  return Object.entries(USES).sort((one, other) => isForTorque(other) - isForTorque(one));
}

/** Have the browser save a file that the server has made. @param {string} name @param {Json} query */
export function download(name, query = {}) {
  Object.assign(document.createElement("a"), { href: address(`downloads/${name}`, query), download: "" }).click();
}

function Made({ made, joints }) {
  const error = (figures) =>
    `${rmse(figures, mainChannel(figures), joints)} ${errorUnit(mainChannel(figures), joints).unit}`;
  return html`
    ${made.reasons.map((text) => html`<p><${Tag} tone="bad">worse<//> <${Prose} text=${text} /></p>`)}
    ${made.held_out && html`<p>Held-out error ${error(made.held_out.export)}, against the fit's ${error(made.held_out.usd)}.</p>`}
    ${
      made.not_represented.length
        ? html`<p><b>It loses</b></p><ul class="losses">${made.not_represented.map((text) => html`<li><${Prose} text=${text} /></li>`)}</ul>`
        : html`<p>It loses nothing.</p>`
    }
    <small>${made.written ? `Saved as ${made.output}` : `It would replace a good export, ${made.output}, so it was not saved there.`}</small>`;
}

/** Text as `{timestep}` in seconds, which is null if it is empty, or as `{error}`. @param {string} text */
function stepIn(text) {
  try {
    return { timestep: parsed(text) ?? null };
  } catch (error) {
    return { error };
  }
}

/** An export is shown only while the result and the field are those that it was made from.
 * @param {{state: Json, content: Json}} props */
export function Exports({ state, content: { summary, robot } }) {
  const [made, setMade] = useState({});
  const [typed, setTyped] = useState("");
  const report = html`<button onClick=${() => download("report")}>Download the report</button>`;
  if (!summary.accepted)
    return html`<${Empty} title="There is nothing to export"><p>Only an accepted fit makes an asset.</p>${report}<//>`;
  const { timestep, error } = stepIn(typed);
  const make = async (to) => {
    const outcome = await post("exports", { to, timestep });
    setMade((earlier) => ({ ...earlier, [to]: outcome }));
  };
  const row = (to) => {
    const [title, about] = TARGETS[to];
    const from = made[to]?.made_from;
    const shown = from?.results === state.results && from.timestep === timestep && made[to];
    return [
      html`<b>${title}</b>`,
      html`<span class="muted">${summary.calibration ? "The source model, with its joints' origins moved." : about}</span>
        ${shown && html`<${Made} made=${shown} joints=${robot.joints} />`}`,
      shown
        ? html`<button class="primary" aria-label="Download ${title}" onClick=${() => download(to, { digest: shown.digest })}>Download</button>`
        : html`<${Action} key=${typed} label="Make ${title}" disabled=${Boolean(error)} onClick=${() => make(to)}>Make<//>`,
    ];
  };
  const step = html`<span class="muted">That tool's time step, s</span>
    <span class="control fields"><input aria-label="Time step of the export" placeholder="the fit's" aria-invalid=${Boolean(error)}
      value=${typed} onInput=${(event) => setTyped(event.target.value)} /></span>`;
  return html`<${Card} title="Export" note="Make one to see what it loses." tools=${html`${!summary.calibration && step}${report}`}>
    <${Problem} error=${error} />
    ${usesOf(summary).map(([use, targets]) => html`<h3>${use}</h3><${Table} kind="text exports" head=${["Format", "What it is", "File"]} rows=${targets.map(row)} />`)}
  <//>`;
}
