// Step 1: the robot's file, and how it is mounted.
import { counted, number } from "../../report/frontend/format.js";
import { JointTable } from "../../report/frontend/inputs.js";
import { Card, Empty, Findings } from "../../report/frontend/parts.js";
import { html, useState } from "../../report/frontend/vendor/preact.js";
import { RobotView } from "../../report/frontend/viewer.js";
import { Action, Choice, Editable, Fields, Labelled, Loaded, Problem, parsed } from "./controls.js";
import { Dialog, FileBrowser } from "./files.js";
import { Goal } from "./poses.js";
import { edit } from "./server.js";

const DEGREE = Math.PI / 180;
const setRobot = (robot) => edit("robot", { robot });

function ChooseRobot({ onClose }) {
  const [chosen, setChosen] = useState([]);
  return html`<${Dialog} title="Choose a robot" onClose=${onClose}>
    <${FileBrowser} kind="robot" chosen=${chosen} onChange=${setChosen} />
    <footer><${Action} key=${chosen[0]} kind="primary" disabled=${!chosen.length}
      onClick=${() => setRobot({ path: chosen[0] }).then(onClose)}>Use this robot<//></footer>
  <//>`;
}

function Placement({ settings, choices }) {
  const variants = Object.entries(choices.variants).map(
    ([key, { options, selected }]) => html`<${Labelled} text="Variant ${key.split(":").at(-1)}">
      <${Choice} label="Variant ${key}" options=${options} value=${selected}
        onSave=${(name) => setRobot({ variants: { ...settings.variants, [key]: name } })} /><//>`,
  );
  const bases = [
    ["auto", "As each log shows"],
    ["fixed", "Fixed: bolted down, or hanging"],
    ["free", "Free: standing on the ground"],
  ];
  return html`<div class="form">
    ${
      choices.prims.length > 0 &&
      html`<${Labelled} text="Prim"><${Choice} label="Prim" value=${settings.prim} onSave=${(prim) => setRobot({ prim })}
        options=${[[null, choices.prims.length > 1 ? "Choose one" : "The only robot"], ...choices.prims]} /><//>`
    }
    ${variants}
    <${Labelled} text="Base"><${Choice} label="Base" options=${bases} value=${settings.base} onSave=${(base) => setRobot({ base })} /><//>
    <${Labelled} text="Mount: roll, pitch and yaw in degrees">
      <${Fields} labels=${["Mount roll", "Mount pitch", "Mount yaw"]} values=${settings.base_rpy.map((each) => number(each / DEGREE, 6))}
        onSave=${(...texts) => setRobot({ base_rpy: texts.map((text) => DEGREE * (parsed(text) ?? 0)) })} />
    <//>
  </div>`;
}

function Understood({ state, robot }) {
  const placement = html`<${Editable} state=${state}><${Placement} settings=${state.robot} choices=${robot.choices} /><//>`;
  if (robot.error) return html`<${Card}><${Problem} error=${robot.error} />${placement}<//>`;
  const bare = robot.scene.links.filter((link) => link.joint && !link.parts.length).length;
  const facts = `${counted(robot.joints.length, "joint")}, ${counted(robot.links.length, "link")}, ${number(robot.mass)} kg`;
  return html`<div class="halves">
    <${Card} title=${robot.name} note=${facts}>
      <div class="tall"><${RobotView} scene=${robot.scene} /></div>
      ${bare > 0 && html`<p class="muted">No mesh or shape was found for ${counted(bare, "link")}, drawn as rods. The fit needs none.</p>`}
      ${placement}
    <//>
    <div class="column">
      <${Editable} state=${state}><${Goal} state=${state} tools=${robot.tools} /><//>
      ${robot.findings.length > 0 && html`<${Card} title="Findings"><${Findings} findings=${robot.findings} /><//>`}
      <${Card} title="Joints" note="As they will be simulated, before any fit."><${JointTable} joints=${robot.joints} />
        ${robot.couplings.length > 0 && html`<p class="muted">Joints are coupled by ${robot.couplings.join("; ")}.</p>`}<//>
    </div>
  </div>`;
}

/** @param {{state: Json, robot: Json}} props `robot` is as `useLoaded` gives it */
export function RobotPage({ state, robot }) {
  const [choosing, setChoosing] = useState(false);
  const dialog = choosing && html`<${ChooseRobot} onClose=${() => setChoosing(false)} />`;
  if (!state.robot) {
    return html`<${Card}><${Empty} title="Make your simulated robot move like the real one">
      <p>Start with its model, in USD, MJCF or URDF. You will then add logs, fit the model to them, and download an
        asset that is proved on motion the fit never saw. Your own files are never changed.</p>
      <div class="row">
        <button class="primary" onClick=${() => setChoosing(true)}>Choose a robot</button>
        <${Action} onClick=${() => edit("demo", {})}>Try the demo<//>
      </div>
      <small>The demo is a Franka Panda with a simulated log.</small>
    <//><//>${dialog}`;
  }
  return html`
    <div class="row heading"><h1>Robot</h1><code>${state.robot.path}</code><span class="grow"></span>
      <${Editable} state=${state}><button onClick=${() => setChoosing(true)}>Choose another</button><//></div>
    <${Loaded} of=${robot} what="Reading the robot…">${(data) => html`<${Understood} state=${state} robot=${data} />`}<//>
    ${dialog}`;
}
