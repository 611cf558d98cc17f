// Step 6: the result, and what can be done with it.
import { Outcome } from "../../report/frontend/outcome.js";
import { html, useMemo, useRef } from "../../report/frontend/vendor/preact.js";
import { Failure, linkFor } from "./check_page.js";
import { banner, Editable, Loaded, Marked } from "./controls.js";
import { Exports } from "./exports.js";
import { Audit, History, Sweeps } from "./history.js";
import { Drift, NextMotion, Rehearsal } from "./later_logs.js";
import { EditButton } from "./remedy.js";
import { edit, get, isCurrent, submit, useLoaded } from "./server.js";

const TABS = { Export: Exports, "New log": Drift, Rehearsal, History, Sweep: Sweeps, Audit };
const OF_MOTION = ["New log", "Rehearsal", "Sweep"]; // which a calibration lacks

function NextStep({ state, content: { summary, stamp } }) {
  const edits = summary.next_edits ?? [];
  const apply = async () => {
    await edit("fix", { edits, stamp });
    await submit("run");
    location.assign("#solve");
  };
  const fault = summary.findings.find((finding) => finding.severity === "error");
  const [target, label] = fault
    ? linkFor(fault, Object.keys(state.config.recordings))
    : ["#parameters", "Open the gate's rules"];
  if (edits.length > 0 || !summary.accepted) {
    return html`${
      edits.length > 0 &&
      html`<${Editable} state=${state}><${EditButton} edits=${edits} label="Apply and solve" disabled=${!isCurrent(stamp)} onClick=${apply} /><//>`
    }${!summary.accepted && html`<a href=${target}>${label}</a>`}`;
  }
  return (
    summary.next_action === "record" &&
    !summary.calibration &&
    html`<${NextMotion} state=${state} label="Design that motion" />`
  );
}

/** Says so if the result below is not that of the present config and files, or of the last run that was started. */
function Superseded({ state: { changed_files: files, job, overrides, run, stopped }, stamp }) {
  const earlier = run
    ? `What follows is the result of run ${run}, an earlier one.`
    : "What follows is of an earlier attempt.";
  if (run && stopped && isCurrent(stopped.stamp)) {
    const title = `The last ${stopped.was_run ? "run" : "check"} stopped${stopped.stage ? ` in ${stopped.stage}` : ""}`;
    return html`${banner("bad", title, `It gave no result. ${earlier}`, null)}
      <${Failure} error=${stopped.error} stamp=${stopped.stamp} />`;
  }
  if (job?.kind === "run" && job.status === "running")
    return banner("warn", "A run is under way", earlier, html`<a class="button" href="#solve">Follow it</a>`);
  if (isCurrent(stamp)) {
    const lost =
      stopped?.was_run && `A later run, with other settings or files, stopped in ${stopped.stage ?? "its set-up"}.`;
    return (
      run &&
      lost &&
      banner(
        "warn",
        "The last run gave no result",
        `${lost} What follows is run ${run}, which is of the present ones.`,
        null,
      )
    );
  }
  const again = html`<a class="button" href="#check">Check and solve again</a>`;
  const cause =
    overrides.length > 0 && !files.length
      ? `Run ${run} had the overrides ${overrides.join(" ")}, and the config differs from what it ran with.`
      : `${files.join(", ") || "The config"} has changed since this result${run ? `, which is run ${run}` : ""}.`;
  return banner("warn", "This result is stale", cause, again);
}

/** @param {{state: Json}} props */
export function ResultsPage({ state }) {
  const results = useLoaded(() => get("results"), [state.results, state.run ?? state.check]);
  const latest = useRef(state);
  latest.current = state;
  const tabs = useMemo(() => {
    const withState = (Tab) => (props) => html`<${Tab} state=${latest.current} ...${props} />`;
    return Object.entries(TABS).map(([name, Tab]) => /** @type {const} */ ([name, withState(Tab)]));
  }, []);
  const page = (content) => {
    const { summary, stamp } = content;
    const more = Object.fromEntries(tabs.filter(([name]) => !(summary.calibration && OF_MOTION.includes(name))));
    const action = (open) =>
      summary.accepted && html`<button class="primary" onClick=${() => open("Export")}>Get the asset</button>`;
    const stale = !isCurrent(stamp) || Boolean(state.run && isCurrent(state.stopped?.stamp));
    return html`${!results.loading && html`<${Superseded} state=${state} stamp=${stamp} />`}
      <${Marked} stale=${stale}><${Outcome} key=${summary.asset_sha256} content=${content} more=${more} action=${action}
        step=${html`<${NextStep} state=${state} content=${content} />`} /><//>`;
  };
  return html`<${Loaded} of=${results} what="Loading the result…">${page}<//>`;
}
