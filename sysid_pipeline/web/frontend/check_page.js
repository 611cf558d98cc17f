// Step 4: what would stop the solve, and what the data can determine.
import { counted, spaced } from "../../report/frontend/format.js";
import { Card, Empty, Findings, Table, Verdict } from "../../report/frontend/parts.js";
import { CoupledGroups } from "../../report/frontend/values.js";
import { html } from "../../report/frontend/vendor/preact.js";
import { Action, banner, Editable, Loaded, Problem } from "./controls.js";
import { RunningBar } from "./progress.js";
import { Remedy } from "./remedy.js";
import { get, setConfig, submit, useEvents, useLoaded } from "./server.js";

// The settings that a finding concerns, where its place alone does not say.
const TABS = {
  Mapping: /degrees|sign|joints?$|order|channel|mapping|velocity_|effort_|wrap|limits$|time_scale/,
  Alignment: /lag|align|offset|shifted|late/,
};
const OF_THE_FIT = /no_gains|unstable_drive|feedforward|engine/;

/** Where a finding is looked at or mended, and the link's words. @param {Json} finding @param {string[]} names the recordings' */
export function linkFor({ code, recording, time }, names) {
  if (OF_THE_FIT.test(code)) return ["#parameters", "Open the parameters"];
  if (!recording && !/held_out|lag|align|offset|unexplained/.test(code)) return ["#robot", "Open the robot"];
  const tab = Object.keys(TABS).find((name) => TABS[name].test(code)) ?? "Chunks";
  const query = new URLSearchParams({ recording: recording ?? names[0], tab, ...(time != null && { time }) });
  return [`#data?${query}`, time != null ? `Show ${time.toFixed(2)} s` : `Open the ${tab.toLowerCase()}`];
}

/** Why a job failed, with a way to the setting at fault. @param {{error: Json}} props */
export function Failure({ error }) {
  const [group, name] = error.key?.split(".") ?? [];
  const target = {
    recordings: `#data?recording=${name}`,
    phases: "#parameters",
    simulation: "#parameters",
    robot: "#robot",
  }[group];
  return html`<${Problem} error=${error}><div class="row">
    <${Remedy} edits=${error.edits} questions=${error.questions} />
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
    return html`<${Remedy} edits=${finding.edits} questions=${finding.questions} /><a href=${target}>${label}</a>
      ${
        (finding.severity === "error" || waived) &&
        html`<${Action} kind="link" onClick=${() => setConfig({ waive: waived ? others : [...others, finding.code] })}>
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
    ${check.parameters && html`<${Determined} check=${check} />`}`;
}

/** @param {{state: Json}} props */
export function CheckPage({ state }) {
  const { job, fresh } = state;
  const [running, events] = [job?.status === "running", useEvents(job)];
  const loaded = useLoaded(() => get("check"), [job?.number, job?.status, fresh.check]);
  const failed = job?.status === "failed" && job.stamp === state.stamp && !fresh.check;
  const run = (label, kind) => html`<${Action} kind=${kind} onClick=${() => submit("check")}>${label}<//>`;
  const page = (check) => {
    const errors = check.findings.filter((finding) => finding.severity === "error").length;
    const details = html`<${Checked} state=${state} check=${check} />`;
    if (running) return html`<${Card}><${RunningBar} job=${job} events=${events} /><//>`;
    // The findings are those of the last check that got so far, which need not be this one.
    if (failed && !check.findings.some((finding) => finding.severity === "error" && finding.cause === job.error.cause))
      return html`${banner("bad", "The check stopped", "Correct this, then check again.", run("Check again"))}<${Failure} error=${job.error} />`;
    if (failed)
      return html`${banner("bad", `${counted(errors, "error")} to correct`, "A fit would give wrong numbers as things stand.", run("Check again"))}${details}`;
    if (fresh.check)
      return html`${banner("good", "The check passed", `The solve will use ${check.engine ?? "no engine"}.`, run("Check again"))}${details}`;
    if (check.findings.length || check.parameters) {
      const text = "The config or a file has changed since. What follows may no longer hold.";
      return html`${banner("warn", "The check is stale", text, run("Check again", "primary"))}<div class="column stale">${details}</div>`;
    }
    return html`<${Card}><${Empty} title="Check before you solve">
      <p>This reads every log, looks for wrong units, signs and clocks, and says which values the data can determine.</p>
      ${run("Run the check", "primary")}<//><//>`;
  };
  return html`<${Loaded} of=${loaded} what="Loading…">${page}<//>`;
}
