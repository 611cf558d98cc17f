// Step 3: what is fitted, in which phases, and what a fit must achieve to be accepted.
import { spaced } from "../../report/frontend/format.js";
import { Card, Prose, Switch } from "../../report/frontend/parts.js";
import { html, useState } from "../../report/frontend/vendor/preact.js";
import { Action, Choice, Editable, Field, Labelled, Loaded, parsed, Toggle } from "./controls.js";
import { FamilyTable } from "./family_table.js";
import { edit, get, setConfig, useLoaded } from "./server.js";

const OPTIMIZERS = ["auto", "levenberg_marquardt", "cma_es", "bayesian", "adam"].map((name) => [name, spaced(name)]);

function Plan({ config, choices: { recipe, recipes } }) {
  const others = Object.keys(recipes).filter((name) => !["auto", "custom"].includes(name));
  const options = [
    ["auto", "Automatic"],
    ...others.map((name) => [name, `Recipe: ${spaced(name).replace("inair", "in the air")}`]),
    ["custom", "Phases built by hand"],
  ];
  const set = (key) => (value) => setConfig({ [key]: value });
  return html`<${Card}>
    <div class="form">
      <${Labelled} text="Plan"><${Choice} label="Plan" options=${options} value=${recipe} onSave=${(name) => edit("recipe", { recipe: name })} /><//>
      <${Labelled} text="The controller feeds forward"><${Choice} label="Feedforward" value=${config.robot.controller.feedforward}
        options=${["auto", "none", "gravity", "inverse_dynamics"].map((name) => [name, spaced(name)])} onSave=${set("robot.controller.feedforward")} /><//>
      <${Labelled} text="Engine"><${Choice} label="Engine" value=${config.simulation.engine} onSave=${set("simulation.engine")}
        options=${["auto", "featherstone", "mujoco", "warp", "newton", "physx"]} /><//>
      <${Labelled} text="Time step, s"><${Field} label="Time step" hint="auto" value=${config.simulation.timestep === "auto" ? "" : config.simulation.timestep}
        onSave=${(text) => set("simulation.timestep")(parsed(text) ?? "auto")} /><//>
    </div>
    <p class="muted"><${Prose} text=${recipes[recipe] ?? ""} /> ${recipe === "auto" && "Nothing below needs changing for a first fit."}</p>
  <//>`;
}

function Rules({ name, phase: { gate, solver, required, refit } }) {
  const set = (key) => (value) => setConfig({ [`phases.${name}.${key}`]: value });
  const figure = (text, key, value, hint = "no rule") =>
    html`<${Labelled} text=${text}><${Field} label=${text} value=${value} hint=${hint} onSave=${(typed) => set(key)(parsed(typed) ?? null)} /><//>`;
  return html`<aside class="column">
    <${Card} title="Gate" note="Judged on held-out data.">
      <div class="rules">
        ${figure("Cost falls by at least (%)", "gate.cost_falls_percent", gate.cost_falls_percent)}
        ${figure("Error falls by at least (%)", "gate.improve_percent.position", gate.improve_percent.position)}
        <${Labelled} text="Error rises by at most (%)"><${Field} label="Error rises by at most (%)" hint="no rule"
          value=${gate.worsen_percent.position} onSave=${(text) => set("gate.worsen_percent")({ ...gate.worsen_percent, position: parsed(text) ?? null })} /><//>
        ${figure("A joint's error rises by at most (%)", "gate.joint_worsen_percent", gate.joint_worsen_percent)}
        <${Toggle} value=${gate.no_bound_hits} onSave=${set("gate.no_bound_hits")}>No value ends at a bound<//>
        <${Toggle} value=${gate.no_regression} onSave=${set("gate.no_regression")}>No joint or chunk gets worse<//>
        <${Toggle} value=${required} onSave=${set("required")}>A rejection stops the campaign<//>
      </div>
    <//>
    <${Card} title="Solver">
      <div class="rules">
        <${Labelled} text="Optimizer"><${Choice} label="Optimizer" options=${OPTIMIZERS} value=${solver.optimizer} onSave=${set("solver.optimizer")} /><//>
        ${figure("Most iterations", "solver.max_iterations", solver.max_iterations, "auto")}
        <${Toggle} value=${solver.search} onSave=${set("solver.search")}>Also search for a better model<//>
        <${Toggle} value=${refit} onSave=${set("refit")}>Refit what earlier phases found<//>
      </div>
    <//>
  </aside>`;
}

function AddFamily({ phase, absent }) {
  const [wanted, setWanted] = useState("");
  const family = absent.includes(wanted) ? wanted : absent[0];
  return html`<${Choice} label="Family to add" value=${family} options=${absent.map((each) => [each, spaced(each)])} onSave=${setWanted} />
    <${Action} label="Add the family" onClick=${() => setConfig({ [`phases.${phase}.parameters.${family}`]: {} })}>Add<//>`;
}

function Phases({ config, name, onChoose, byHand }) {
  const { campaign } = config;
  const place = campaign.indexOf(name);
  const add = async (added) => {
    if (!/^[A-Za-z_][\w-]*$/.test(added) || campaign.includes(added)) {
      throw {
        cause: `“${added}” cannot name a new phase`,
        fix: "Use letters, digits, _ and -, and a name that the plan does not have.",
      };
    }
    await setConfig({
      ...(!config.phases[added] && { [`phases.${added}.parameters.friction`]: {} }),
      campaign: [...campaign, added],
    });
    onChoose(added);
  };
  const earlier = () => setConfig({ campaign: campaign.with(place, campaign[place - 1]).with(place - 1, name) });
  return html`<div class="row">
    <span class="muted">Phase</span>
    <${Switch} label="Phase" options=${campaign.map((each, index) => [each, `${index + 1}. ${each}`])} value=${name} onChange=${onChoose} />
    ${
      byHand &&
      html`<${Field} kind="wide" label="Name of a new phase" hint="New phase's name" value="" onSave=${(text) => text && add(text)} />
        <${Action} disabled=${place === 0} onClick=${earlier}>Move earlier<//>
        <${Action} disabled=${campaign.length === 1} onClick=${() => setConfig({ campaign: campaign.toSpliced(place, 1) })}>Remove phase<//>`
    }
  </div>`;
}

/** @param {{state: Json, robot: Json}} props */
export function ParametersPage({ state, robot: { data: robot } }) {
  const { config } = state;
  const choices = useLoaded(() => get("choices"), [state.revision]);
  const opened = useLoaded(() => get("check"), [state.fresh.check, config.campaign]).data?.opened;
  const [chosen, setChosen] = useState("");
  const name = config.campaign.includes(chosen) ? chosen : config.campaign[0];
  const phase = config.phases[name];
  const page = (data) => {
    const absent = Object.keys(data.families).filter((family) => !phase.parameters[family]);
    const adding = html`<${AddFamily} phase=${name} absent=${absent} />`;
    return html`<${Editable} state=${state}><div class="column">
      <${Plan} config=${config} choices=${data} />
      <${Phases} config=${config} name=${name} onChoose=${setChosen} byHand=${data.recipe === "custom"} />
      <div class="beside">
        <${Card} title="Values to fit" note="Joints in one tie group share a value. An empty field takes its default." tools=${adding}>
          <${FamilyTable} phase=${name} parameters=${phase.parameters} families=${data.families} robot=${robot} opened=${opened?.[name] ?? []} />
        <//>
        <${Rules} key=${name} name=${name} phase=${phase} />
      </div>
    </div><//>`;
  };
  return html`<div class="row heading"><h1>Parameters</h1></div><${Loaded} of=${choices} what="Loading…">${page}<//>`;
}
