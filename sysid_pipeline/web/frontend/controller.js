// The law that turned the logged commands into effort, which the replay must follow too.
import { spaced } from "../../report/frontend/format.js";
import { html } from "../../report/frontend/vendor/preact.js";
import { Choice, Field, Labelled, parsed } from "./controls.js";
import { setConfig } from "./server.js";

const KEY = "robot.controller";
const CARTESIAN = {
  stiffness: "Stiffness: x, y, z, then about them",
  damping: "Damping, likewise",
  joint_stiffness: "Joints' stiffness",
  joint_damping: "Joints' damping",
  rest: "Joints' rest pose, rad",
};

function Cartesian({ cartesian, links }) {
  const set = (name, value) => setConfig({ [`${KEY}.cartesian.${name}`]: value });
  const save = (name) => (text) => {
    const numbers = text
      .split(/[,;\s]+/)
      .filter(Boolean)
      .map(parsed);
    return set(name, numbers.length > 1 ? numbers : (numbers[0] ?? null));
  };
  const field = ([name, text]) => {
    const byJoint = cartesian[name]?.constructor === Object;
    return html`<${Labelled} text=${text}><${Field} kind="wider" label="Controller's ${spaced(name)}" onSave=${save(name)}
      hint=${byJoint ? "by joint, in conf/" : "fitted"} value=${byJoint ? "" : [cartesian[name] ?? []].flat().join(", ")} /><//>`;
  };
  return html`<div class="form">
    <${Labelled} text="Link that it moves"><${Choice} label="Controller's link" value=${cartesian.link}
      options=${[[null, "The one that follows the targets"], ...links]} onSave=${(link) => set("link", link)} /><//>
    ${Object.entries(CARTESIAN).map(field)}
  </div>`;
}

/** @param {{controller: Json, links: string[]}} props */
export function Controller({ controller: { cartesian, file, feedforward }, links }) {
  const laws = [
    ["joints", "As the logs' targets imply"],
    ["cartesian", "Cartesian impedance"],
    ...(file ? [["file", `Yours: ${file}`]] : []),
  ];
  const choose = (law) =>
    setConfig({ [`${KEY}.cartesian`]: law === "cartesian" ? {} : null, ...(file && { [`${KEY}.file`]: null }) });
  return html`<div class="form">
      <${Labelled} text="Controller"><${Choice} label="Controller" options=${laws} onSave=${choose}
        value=${file ? "file" : cartesian ? "cartesian" : "joints"} /><//>
      <${Labelled} text="It feeds forward"><${Choice} label="Feedforward" value=${feedforward}
        options=${["auto", "none", "gravity", "inverse_dynamics"].map((name) => [name, spaced(name)])}
        onSave=${(value) => setConfig({ [`${KEY}.feedforward`]: value })} /><//>
    </div>
    ${cartesian && html`<${Cartesian} cartesian=${cartesian} links=${links} />`}`;
}
