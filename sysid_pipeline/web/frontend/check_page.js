// Step 4: what would stop the solve, and what the data can determine.
import { counted, spaced } from "../../report/frontend/format.js";
import { Card, Empty, Findings, Table, Verdict } from "../../report/frontend/parts.js";
import { CoupledGroups } from "../../report/frontend/values.js";
import { html } from "../../report/frontend/vendor/preact.js";
import { Action, banner, Editable, Loaded, Marked, Problem } from "./controls.js";
import { RunningBar } from "./progress.js";
import { Remedy } from "./remedy.js";
import { get, isCurrent, setConfig, submit, useEvents, useLoaded } from "./server.js";

// The settings that a finding concerns, where its place alone does not say.
const TABS = {
  Mapping: /degrees|sign|joints?$|order|channel|mapping|velocity_|effort_|wrap|limits$|time_scale/,
  Alignment: /lag|align|offset|shifted|late/,
};
const OF_THE_FIT = /no_gains|unstable_drive|feedforward|engine/;

/** Where a finding is looked at or mended, and the link's words. @param {Json} finding @param {string[]} names the recordings' */
export function linkFor({ code, recording, time }, names) {
  if (OF_THE_FIT.test(code)) return ["#parameters", "Open the parameters"];
  if (/no_held_out|held_out_overlap|too_few_poses/.test(code)) return ["#data", "Open the data"];
  if (!recording && !/held_out|lag|align|offset|unexplained/.test(code)) return ["#robot", "Open the robot"];
  const tab = Object.keys(TABS).find((name) => TABS[name].test(code)) ?? "Chunks";
  const query = new URLSearchParams({ recording: recording ?? names[0], tab, ...(time != null && { time }) });
  return [`#data?${query}`, time != null ? `Show ${time.toFixed(2)} s` : `Open the ${tab.toLowerCase()}`];
}

/** Why a job failed, with a way to the setting at fault. @param {{error: Json, stamp: string}} props */
export function Failure({ error, stamp }) {
  const [group, name] = error.key?.split(".") ?? [];
  const target = {
    recordings: `#data?recording=${name}`,
    phases: "#parameters",
    simulation: "#parameters",
    robot: "#robot",
  }[group];
  return html`<${Problem} error=${error}><div class="row">
    <${Remedy} edits=${error.edits} questions=${error.questions} stamp=${stamp} />
    ${target && html`<a href=${target}>Open ${error.key}</a>`}</div><//>`;
}

function Determined({ check }) {
  const entries = Object.entries(check.parameters).map(([name, entry]) => {
    const family = name.split(".")[0];
    return { family, key: name.slice(family.length + 1), entry };
  });
  const [families, keys] = ["family", "key"].map((part) => [...new Set(entries.map((each) => each[part]))]);
  const cell = (family, key) => {
    const found = entries.find((each) => each.family === family && each.key === key);
    return found && html`<${Verdict} verdict=${found.entry.verdict} />`;
  };
  const note = `At their starting values, the logs tell apart ${check.rank} of these ${counted(check.size, "parameter")}.`;
  return html`<${Card} title="What the data can determine" note=${note}>
    <${Table} kind="text" head=${["", ...families.map(spaced)]} rows=${keys.map((key) => [key, ...families.map((family) => cell(family, key))])} />
    <${CoupledGroups} groups=${check.groups} />
  <//>`;
}

function Checked({ state, check }) {
  const { waive, recordings } = state.config;
  const actions = (finding) => {
    const [target, label] = linkFor(finding, Object.keys(recordings));
    const waived = waive.includes(finding.code);
    const others = waive.filter((code) => code !== finding.code);
    return html`<${Remedy} edits=${finding.edits} questions=${finding.questions} stamp=${check.stamp} /><a href=${target}>${label}</a>
      ${
        (finding.severity === "error" || waived) &&
        html`<${Action} kind="link" disabled=${!isCurrent(check.stamp)} onClick=${() => setConfig({ waive: waived ? others : [...others, finding.code] })}>
          ${waived ? "Stop waiving it" : "It is mistaken: waive it"}<//>`
      }`;
  };
  return html`
    <${Card} title="Findings" note="Worst first. Only errors block the solve.">
      ${
        check.findings.length
          ? html`<${Editable} state=${state}><${Findings} findings=${check.findings} actions=${actions} /><//>`
          : html`<p class="muted">Nothing looks wrong.</p>`
      }
    <//>
    ${check.understood?.length > 0 && html`<${Card} title="What the logs were taken to be"><p class="lines">${check.understood.join("\n")}</p><//>`}
    ${check.parameters && html`<${Determined} check=${check} />`}`;
}

/** The banner's tone, title and text, for a check whose inputs are the present ones. */
function standing({ passed, engine, findings, error }) {
  const errors = findings.filter((finding) => finding.severity === "error").length;
  if (passed) return ["good", "The check passed", engine ? `The solve will use ${engine}.` : "Go on to the solve."];
  if (errors && findings.some((finding) => finding.cause === error.cause))
    return ["bad", `${counted(errors, "error")} to correct`, "A fit would give wrong numbers as things stand."];
  return ["bad", "The check stopped", "Correct this, then check again."];
}

/** @param {{state: Json}} props */
export function CheckPage({ state }) {
  const { job } = state;
  const events = useEvents(job);
  const loaded = useLoaded(() => get("check"), [state.check]);
  const run = (label, kind) =>
    html`<${Editable} state=${state}><${Action} kind=${kind} onClick=${() => submit("check")}>${label}<//><//>`;
  const page = (check) => {
    if (!check.stamp) {
      return html`<${Card}><${Empty} title="Check before you solve">
        <p>This reads every log, looks for wrong units, signs and clocks, and says which values the data can determine.</p>
        ${run("Run the check", "primary")}<//><//>`;
    }
    const stale = !isCurrent(check.stamp);
    const [tone, title, text] = standing(check);
    const details =
      title === "The check stopped"
        ? html`<${Failure} error=${check.error} stamp=${check.stamp} />`
        : html`<${Checked} state=${state} check=${check} />`;
    const why = "The config or a file has changed since. What follows may no longer hold, so its buttons are off.";
    return html`${stale ? banner("warn", "The check is stale", why, run("Check again", "primary")) : banner(tone, title, text, run("Check again"))}
      <${Marked} stale=${stale}>${details}<//>`;
  };
  if (job?.status === "running") return html`<${Card}><${RunningBar} job=${job} events=${events} /><//>`;
  // One that never began, as when a terminal had the workspace, has left no outcome.
  const lost = job?.kind === "check" && isCurrent(job.stamp) && !isCurrent(state.stopped?.stamp) && job.error;
  return html`<${Problem} error=${lost} /><${Loaded} of=${loaded} what="Loading…">${page}<//>`;
}
