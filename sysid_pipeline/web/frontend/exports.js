// The result for other tools, with what each loses.
import { mainChannel, rmse } from "../../report/frontend/errors.js";
import { errorUnit } from "../../report/frontend/format.js";
import { Card, Empty, Prose, Table, Tag } from "../../report/frontend/parts.js";
import { html, useState } from "../../report/frontend/vendor/preact.js";
import { Action, Field, parsed } from "./controls.js";
import { address, post } from "./server.js";

const TARGETS = {
  usd: ["USD", "One flattened layer, for Isaac Sim and Newton."],
  mjcf: ["MJCF", "For MuJoCo, with its meshes."],
  urdf: ["URDF", "Inertials, joint friction and limits, with no drives."],
  isaaclab: ["Isaac Lab", "The USD, its actuators and randomisation, and a script that checks them."],
  mjlab: ["mjlab", "The MJCF, its actuators and randomisation, and a script that checks them."],
  controller: ["Controller", "A Python module that applies every effect in MuJoCo."],
  torque: ["Torque model", "A NumPy module for gravity and friction compensation in a real controller."],
  ranges: ["Ranges", "For domain randomisation."],
  bam: ["BAM", "Parameters of servos that have a gain register."],
  runspec: ["RunSpec", "This campaign, for Isaac Sim's own tool."],
};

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
    <small>${made.written ? `Saved as ${made.output}` : `It would replace a good export, ${made.output}, so it was not saved.`}</small>`;
}

/** @param {{content: Json}} props the report's */
export function Exports({ content: { summary, robot } }) {
  const [made, setMade] = useState({});
  const [timestep, setTimestep] = useState(/** @type {number | undefined} */ (undefined));
  const report = html`<button onClick=${() => download("report")}>Download the report</button>`;
  if (!summary.accepted)
    return html`<${Empty} title="There is nothing to export"><p>Only an accepted fit makes an asset.</p>${report}<//>`;
  const make = async (to) => {
    const outcome = await post("exports", { to, timestep });
    setMade((earlier) => ({ ...earlier, [to]: outcome }));
  };
  const rows = Object.entries(TARGETS).map(([to, [title, about]]) => [
    html`<b>${title}</b>`,
    html`<span class="muted">${about}</span>${made[to] && html`<${Made} made=${made[to]} joints=${robot.joints} />`}`,
    made[to]?.written
      ? html`<button class="primary" aria-label="Download ${title}" onClick=${() => download(to, { digest: made[to].digest })}>Download</button>`
      : html`<${Action} label="Make ${title}" onClick=${() => make(to)}>Make<//>`,
  ]);
  const saveStep = (text) => {
    setTimestep(parsed(text));
    setMade({});
  };
  const tools = html`<span class="muted">That tool's time step, s</span>
    <${Field} label="Time step of the export" hint="the fit's" value=${timestep} onSave=${saveStep} />${report}`;
  return html`<${Card} title="Export" note="Make one to see what it loses." tools=${tools}>
    <${Table} kind="text exports" head=${["Format", "", ""]} rows=${rows} /><//>`;
}
