// Earlier runs, sweeps, and the record of what made the asset.
import { ErrorTable, mainChannel, rmse } from "../../report/frontend/errors.js";
import { errorUnit, interval, number, spaced } from "../../report/frontend/format.js";
import { Card, Empty, Prose, Table, Tag } from "../../report/frontend/parts.js";
import { html, useState } from "../../report/frontend/vendor/preact.js";
import { Action, Editable, Loaded, Marked, notice, Problem, useAttempt } from "./controls.js";
import { Messages, RunningBar } from "./progress.js";
import { edit, get, isCurrent, setConfig, setPhases, submit, useEvents, useLoaded } from "./server.js";

/** For a column of position errors. A fit by torque has none, so its torque error stands there, with its unit. */
function mainError(figures, joints) {
  const channel = mainChannel(figures);
  return rmse(figures, channel, joints) + (channel === "position" ? "" : ` ${errorUnit(channel, joints).unit}`);
}

function Comparison({ state, pair: [first, second], joints }) {
  const compared = useLoaded(() => get("compare", { first, second }), [first, second, state.robot_stamp]);
  const head = (title) => [title, `Run ${first}`, `Run ${second}`];
  const value = (entry) => (entry ? `${number(entry.value)} (${interval(entry.low, entry.high)})` : "–");
  const shown = ({ notes, config, parameters, held_out: heldOut }) => html`
    ${notes.map((text) => html`<p class="muted"><${Prose} text=${text} /></p>`)}
    <${ErrorTable} title="Held out by both" joints=${joints} rows=${Object.entries(heldOut).map(([name, both]) => [name, ...both])} />
    <${Table} kind="text" head=${head("Settings that differ")}
      rows=${Object.entries(config).map(([key, both]) => [key, ...both.map((each) => (each === null ? "not set" : html`<code>${JSON.stringify(each)}</code>`))])} />
    <${Table} head=${head("Values, with 95% intervals")} rows=${Object.entries(parameters).flatMap(
      ([family, entries]) =>
        Object.entries(entries).map(([key, both]) => [`${spaced(family)} ${key}`, ...both.map(value)]),
    )} />`;
  return html`<${Card} title="Run ${first} against run ${second}"><${Loaded} of=${compared} what="Replaying both…">${shown}<//><//>`;
}

/** @param {{state: Json, content: Json}} props */
export function History({ state, content }) {
  const history = useLoaded(() => get("history"), [state.results, state.run, state.fresh.end]);
  const [picked, setPicked] = useState(/** @type {number[]} */ ([]));
  const joints = content.robot?.joints ?? [];
  const pick = (run) =>
    setPicked(picked.includes(run) ? picked.filter((each) => each !== run) : [...picked.slice(-1), run]);
  const row = (run) => [
    html`<label class="toggle"><input type="checkbox" aria-label="Compare run ${run.number}" checked=${picked.includes(run.number)}
      onChange=${() => pick(run.number)} />Run ${run.number}</label>`,
    new Date(run.time).toLocaleString(),
    html`<${Tag} tone=${run.accepted ? "good" : "bad"}>${run.accepted ? "accepted" : "rejected"}<//>`,
    `${mainError(run.held_out.before, joints)} → ${mainError(run.held_out.after, joints)}`,
    run.overrides.join(" "),
    run.current && state.fresh.end
      ? html`<span class="muted">Shown now</span>`
      : html`<${Action} label="Restore run ${run.number}" disabled=${!run.restorable} onClick=${() => edit("restore", { number: run.number })}>Restore<//>`,
  ];
  const head = ["", "When", "Verdict", `Held-out error, ${errorUnit("position", joints).unit}`, "Overrides", ""];
  return html`<${Card} title="History" note="Tick two runs to compare them. Restoring brings back a run's config and its result.">
      <${Loaded} of=${history} what="Loading…">${({ runs }) => html`<${Table} kind="text" head=${head} rows=${runs.toReversed().map(row)} />`}<//>
    <//>
    ${picked.length === 2 && html`<${Comparison} key=${picked.join()} state=${state} pair=${picked.toSorted((one, other) => one - other)} joints=${joints} />`}`;
}

/** Changes to the phases go where the Parameters step's do, so that the recipe stays what it was. */
async function adopt(changes) {
  const { phases, others } = Object.groupBy(Object.entries(changes), ([key]) =>
    /^(phases\.|campaign$)/.test(key) ? "phases" : "others",
  );
  if (others) await setConfig(Object.fromEntries(others));
  if (phases) await setPhases(Object.fromEntries(phases));
}

/** @param {{state: Json, content: Json}} props */
export function Sweeps({ state, content }) {
  const job = state.job?.kind === "sweep" ? state.job : null;
  const [events, table] = [useEvents(job), useLoaded(() => get("sweep"), [state.sweep_stamp, job?.status])];
  const [typed, setTyped] = useState("");
  const { error, attempt } = useAttempt();
  const joints = content.robot?.joints ?? [];
  const begin = (event) => {
    event.preventDefault();
    attempt(() => submit("sweep", { overrides: typed.trim().split(/\s+/) }));
  };
  const row = (each) => [
    each.rank,
    html`<${Tag} tone=${each.status === "accepted" ? "good" : "bad"}>${each.status}<//>`,
    each.position_rmse || each.effort_rmse
      ? mainError(
          each.position_rmse
            ? { position_rmse: Number(each.position_rmse) }
            : { effort_rmse: Number(each.effort_rmse) },
          joints,
        )
      : "–",
    html`<code>${each.overrides}</code> <span class="muted"><${Prose} text=${each.error || each.reasons} /></span>`,
    html`<${Action} label="Adopt job ${each.job}" onClick=${() => adopt(each.changes)}>Adopt<//>`,
  ];
  const head = ["Rank", "Verdict", `Held-out error, ${errorUnit("position", joints).unit}`, "Settings", ""];
  const ranked = ({ rows, stamp }) => {
    const stale = !isCurrent(stamp);
    return (
      rows.length > 0 &&
      job?.status !== "running" &&
      html`${notice(stale && "The config or a file has changed since this sweep, so its ranking may no longer hold.", "warn")}
        <${Marked} stale=${stale}><${Table} kind="text" head=${head} rows=${rows.map(row)} /><//>`
    );
  };
  return html`<${Card} title="Sweep" note="Run every combination of some settings, and rank the results.">
    <${Editable} state=${state}><form class="row toolbar" onSubmit=${begin}>
      <input class="grow" aria-label="Settings to sweep" placeholder="simulation.friction=sticking,creeping  align=none,auto"
        value=${typed} onInput=${(event) => setTyped(event.target.value)} /><button disabled=${!typed.trim()}>Run the sweep</button>
    </form><//>
    <${Problem} error=${error ?? job?.error} />
    ${job?.status === "running" && html`<${RunningBar} job=${job} events=${events} /><${Messages} events=${events} />`}
    <${Loaded} of=${table} what="Loading…">${ranked}<//>
  <//>`;
}

/** @param {{state: Json, content: Json}} props */
export function Audit({ state, content }) {
  const audit = useLoaded(() => content.summary.asset && get("audit"), [state.results, state.stamp]);
  if (!content.summary.asset) return html`<${Empty} title="The run made no asset" />`;
  const file = (role) => (each) => [role, each.path, html`<code>${each.sha256.slice(0, 16)}</code>`];
  const phase = (each) => html`<h3>Phase ${each.name}</h3>
    <p class="muted">Fitted ${each.parameters.length} values in ${each.engine} with seed ${each.seed}, by sysid-pipeline
      ${" "}${each.code.versions["sysid-pipeline"]} (code <code>${each.code.sha256.slice(0, 12)}</code>${each.git && html`, git <code>${each.git}</code>`}).</p>
    <${Table} kind="text" head=${["Recording", "File", "SHA-256"]} rows=${Object.entries(each.recordings).map(([name, own]) => file(name)(own))} />`;
  const figures = (value) =>
    value === null
      ? "no limit"
      : [value]
          .flat(2)
          .map((each) => number(each))
          .join(" ");
  const shown = ({ verified, problems, scope, source, phases, changed }) => html`
    ${
      content.summary.accepted
        ? html`<p><${Tag} tone=${verified ? "good" : "bad"}>${verified ? "verified" : "not verified"}<//> ${scope}</p>`
        : html`<p><${Tag} tone="bad">refused<//> This run gave no model that can be trusted. What follows only says what it read.</p>`
    }
    <ul class="plain">${problems.map((text) => html`<li>${text}</li>`)}</ul>
    <${Table} kind="text" head=${["Value that differs from the source", "Source", "This asset"]}
      rows=${Object.entries(changed).map(([name, each]) => [name, ...[each.source, each.value].map(figures)])} />
    <${Table} kind="text" head=${["Source", "File", "SHA-256"]} rows=${source.files.map(file(source.kind))} />${phases.map(phase)}`;
  return html`<${Card} title="Audit trail" note=${content.summary.asset}><${Loaded} of=${audit} what="Verifying…">${shown}<//><//>`;
}
