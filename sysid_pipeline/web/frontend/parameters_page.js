// Step 3: what is fitted, in which phases, and what a fit must achieve to be accepted.
import { spaced } from "../../report/frontend/format.js";
import { Card, Prose, Switch } from "../../report/frontend/parts.js";
import { html, useState } from "../../report/frontend/vendor/preact.js";
import { Controller } from "./controller.js";
import {
  Action,
  AwaitingPlan,
  Choice,
  Editable,
  Field,
  Labelled,
  Loaded,
  Marked,
  Problem,
  parsed,
  Toggle,
} from "./controls.js";
import { FamilyTable } from "./family_table.js";
import { Placements } from "./poses.js";
import { edit, get, setConfig, setPhases, useLoaded } from "./server.js";

const OPTIMIZERS = ["auto", "levenberg_marquardt", "cma_es", "bayesian", "adam"].map((name) => [name, spaced(name)]);

function Plan({ config, links, choices: { recipe, recipes, bases } }) {
  const others = Object.keys(recipes).filter((name) => !["auto", "custom"].includes(name));
  const shipped = (name) => (name === "auto" ? "Automatic" : `Recipe: ${spaced(name).replace("inair", "in the air")}`);
  const title = (name) => {
    if (!name.startsWith("custom")) return shipped(name);
    const count = name === "custom" ? "" : ` (${name.slice("custom_".length)})`;
    return (bases[name] ? `${shipped(bases[name])}, with your changes` : "Phases built by hand") + count;
  };
  const options = ["auto", ...others, "custom"].map((name) => [name, title(name)]);
  const set = (key) => (value) => setConfig({ [key]: value });
  return html`<${Card}>
    <div class="form">
      <${Labelled} text="Plan"><${Choice} label="Plan" options=${options} value=${recipe} onSave=${(name) => edit("recipe", { recipe: name })} /><//>
      <${Labelled} text="Engine"><${Choice} label="Engine" value=${config.simulation.engine} onSave=${set("simulation.engine")}
        options=${["auto", "featherstone", "mujoco", "warp", "newton", "physx"]} /><//>
      <${Labelled} text="Time step, s"><${Field} label="Time step" hint="auto" value=${config.simulation.timestep === "auto" ? "" : config.simulation.timestep}
        onSave=${(text) => set("simulation.timestep")(parsed(text) ?? "auto")} /><//>
    </div>
    <p class="muted"><${Prose} text=${recipes[recipe] ?? ""} /> ${recipe === "auto" && "Nothing below needs changing for a first fit. Your changes are kept apart from this plan."}</p>
    <${Controller} controller=${config.robot.controller} links=${links} />
  <//>`;
}

function Rules({ name, phase: { gate, solver, required, refit } }) {
  const set = (key) => (value) => setPhases({ [`phases.${name}.${key}`]: value });
  const figure = (text, key, value, hint = "no rule") =>
    html`<${Labelled} text=${text}><${Field} label=${text} value=${value} hint=${hint} onSave=${(typed) => set(key)(parsed(typed) ?? null)} /><//>`;
  return html`<aside class="column">
    <${Card} title="Gate" note="Judged on held-out data.">
      <div class="rules">
        ${figure("Cost falls by at least (%)", "gate.cost_falls_percent", gate.cost_falls_percent)}
        ${figure("Error falls by at least (%)", "gate.improve_percent.position", gate.improve_percent.position)}
        ${figure("Error rises by at most (%)", "gate.worsen_percent.position", gate.worsen_percent.position)}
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
    <${Action} label="Add the family" onClick=${() => setPhases({ [`phases.${phase}.parameters.${family}`]: {} })}>Add<//>`;
}

function Phases({ config, name, onChoose, byHand }) {
  const { campaign } = config;
  const place = campaign.indexOf(name);
  const add = (added) => edit("phases", { add: added }).then(() => onChoose(added));
  const reorder = (order) =>
    setPhases((latest) => ({ campaign: order(latest.campaign, latest.campaign.indexOf(name)) }));
  const earlier = () => reorder((names, own) => names.with(own, names[own - 1]).with(own - 1, name));
  return html`<div class="row">
    <span class="muted">Phase</span>
    <${Switch} label="Phase" options=${campaign.map((each, index) => [each, `${index + 1}. ${each}`])} value=${name} onChange=${onChoose} />
    ${
      byHand &&
      html`<${Field} kind="wide" label="Name of a new phase" hint="New phase's name" value="" onSave=${(text) => text && add(text)} />
        <${Action} disabled=${place === 0} onClick=${earlier}>Move earlier<//>
        <${Action} disabled=${campaign.length === 1} onClick=${() => reorder((names, own) => names.toSpliced(own, 1))}>Remove phase<//>`
    }
  </div>`;
}

function Values({ state, name, families }) {
  const [phase, plan] = [state.config.phases[name], state.plan?.phases[name]];
  const byTorque = Object.values(state.plan?.logs ?? {}).some((log) => log.by_torque);
  if (!plan) return html`<${AwaitingPlan} state=${state}>Reading the logs…<//>`;
  const more = [
    byTorque && "These logs are fitted by torque, so the drives' gains play no part.",
    plan.also.length > 0 && `This phase also fits ${plan.also.map(spaced).join(", ")}.`,
    phase.solver.search && "The search starts from these values, and adds the effects that the logs show.",
  ];
  return html`<${Problem} error=${plan.error} /><${FamilyTable} phase=${name} plan=${plan} families=${families} />
    <p class="muted">${more.filter(Boolean).join(" ")}</p>`;
}

function Dynamics({ state, robot }) {
  const { config } = state;
  const choices = useLoaded(() => get("choices"), [state.revision]);
  const [chosen, setChosen] = useState("");
  const name = config.campaign.includes(chosen) ? chosen : config.campaign[0];
  const phase = config.phases[name];
  const note = `Joints in one tie group share a value. An empty field takes its default.${
    name === config.campaign[0] ? "" : " This phase starts from what the earlier ones find."
  }`;
  const page = (data) => {
    const absent = Object.keys(data.families).filter((family) => !phase.parameters[family]);
    return html`<${Editable} state=${state}><div class="column">
      <${Plan} config=${config} links=${robot.tools} choices=${data} />
      <${Phases} config=${config} name=${name} onChoose=${setChosen} byHand=${data.recipe?.startsWith("custom")} />
      <div class="beside values">
        <${Card} title="Values to fit" note=${note} tools=${html`<${AddFamily} phase=${name} absent=${absent} />`}>
          <${Marked} updating=${state.planning}><${Values} state=${state} name=${name} families=${data.families} /><//>
        <//>
        <${Rules} key=${name} name=${name} phase=${phase} />
      </div>
    </div><//>`;
  };
  return html`<${Loaded} of=${choices} what="Loading…">${page}<//>`;
}

/** @param {{state: Json, robot: Json}} props */
export const ParametersPage = ({ state, robot }) => html`<div class="row heading"><h1>Parameters</h1></div>
  <${state.calibration ? Placements : Dynamics} state=${state} robot=${robot.last} />`;
