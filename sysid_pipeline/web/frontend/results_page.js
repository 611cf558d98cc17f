// Step 6: the result, and what can be done with it.
import { Outcome } from "../../report/frontend/outcome.js";
import { html, useMemo, useRef } from "../../report/frontend/vendor/preact.js";
import { linkFor } from "./check_page.js";
import { Action, Editable, Loaded, Problem } from "./controls.js";
import { download, Exports } from "./exports.js";
import { Audit, History, Sweeps } from "./history.js";
import { Drift, Rehearsal } from "./later_logs.js";
import { edit, get, submit, useLoaded } from "./server.js";

function NextStep({ state, content: { summary } }) {
  const changes = summary.next_edits?.length > 0;
  const job = state.job?.kind === "excite" ? state.job : null;
  const apply = async () => {
    await edit("fix", { edits: summary.next_edits });
    await submit("run");
    location.assign("#solve");
  };
  const fault = summary.findings.find((finding) => finding.severity === "error");
  const [target, label] = fault
    ? linkFor(fault, Object.keys(state.config.recordings))
    : ["#parameters", "Open the gate's rules"];
  if (changes || !summary.accepted) {
    return html`${changes && state.fresh.end && html`<${Editable} state=${state}><${Action} onClick=${apply}>Apply and solve<//><//>`}
      ${!summary.accepted && html`<a href=${target}>${label}</a>`}`;
  }
  if (summary.next_action !== "record") return null;
  if (job?.status === "done" && job.stamp === state.stamp) {
    return html`<button onClick=${() => download("excite")}>Download the motion</button><small>It is not certified safe for hardware, and knows of no table or floor that the fit did not find.</small>`;
  }
  return html`<${Editable} state=${state}><${Action} onClick=${() => submit("excite")}>
    ${job?.status === "running" ? "Designing…" : "Design that motion"}<//><//><${Problem} brief error=${job?.error} />`;
}

/** @param {{state: Json}} props */
export function ResultsPage({ state }) {
  const results = useLoaded(() => get("results"), [state.results]);
  const latest = useRef(state);
  latest.current = state;
  const more = useMemo(() => {
    const withState = (Tab) => (props) => html`<${Tab} state=${latest.current} ...${props} />`;
    const tabs = { "New log": Drift, Rehearsal, History, Sweep: Sweeps, Audit };
    return {
      Export: Exports,
      ...Object.fromEntries(Object.entries(tabs).map(([name, Tab]) => [name, withState(Tab)])),
    };
  }, []);
  const page = (content) => {
    const action = (open) =>
      content.summary.accepted && html`<button class="primary" onClick=${() => open("Export")}>Get the asset</button>`;
    return html`<${Outcome} key=${content.summary.asset_sha256} content=${content} more=${more} action=${action}
      step=${html`<${NextStep} state=${state} content=${content} />`} />`;
  };
  return html`
    ${
      !state.fresh.end &&
      !results.data?.summary.stopped &&
      html`<div class="notice warn"><p class="grow">${state.changed_files.join(", ") || "The config"} has changed since this result.</p><a href="#check">Check and solve again</a></div>`
    }
    <${Loaded} of=${results} what="Loading the result…">${page}<//>`;
}
