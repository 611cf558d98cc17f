// What a result is tried against afterwards: a new log of the robot, and the user's own policy.
import { mainChannel, rmse } from "../../report/frontend/errors.js";
import { errorUnit, interval, number, spaced } from "../../report/frontend/format.js";
import { Card, Empty, Findings, Prose, Switch, Table } from "../../report/frontend/parts.js";
import { Playback } from "../../report/frontend/playback.js";
import { html, useState } from "../../report/frontend/vendor/preact.js";
import { Action, Editable, Marked, notice, Problem } from "./controls.js";
import { download } from "./exports.js";
import { FileBrowser } from "./files.js";
import { RunningBar } from "./progress.js";
import { get, isCurrent, post, refresh, submit, useEvents, useLoaded } from "./server.js";

const ANSWERS = {
  unchanged: "No change was found",
  changed: "The robot has changed since the fit",
  no_longer_matches: "This log no longer matches the fit",
};

function Changes({ found, joints }) {
  const error = (figures) =>
    `${rmse(figures, mainChannel(figures), joints)} ${errorUnit(mainChannel(figures), joints).unit}`;
  const rows = found.changes.map((each) => [
    `${spaced(each.family)} ${each.key}`,
    number(each.before),
    number(each.after),
    interval(each.low, each.high),
    each.unit,
  ]);
  const channel = mainChannel(found.before);
  const sized = (error) => rmse({ [`${channel}_rmse`]: error }, channel, joints);
  const places = found.mismatches.map((at) => [at.joint, sized(at.error), sized(at.expected), number(at.worst_at)]);
  const placesHead = ["Joint", `Error, ${errorUnit(channel, joints).unit}`, "Expected at most", "Worst at, s"];
  const stretches = found.disturbances.map(
    ({ start, end, joints: felt }) => `${start.toFixed(1)} to ${end.toFixed(1)} s (${felt.join(", ")})`,
  );
  return html`<${Card} title=${ANSWERS[found.answer]} note=${html`<code>${found.log}</code>`}>
    ${places.length > 0 && html`<p><${Prose} text=${found.message} /></p>`}
    ${places.length > 0 && html`<${Table} head=${placesHead} rows=${places} />`}
    ${rows.length > 0 && html`<${Table} head=${["Value", "Was", "Is now", "95% interval", "Unit"]} rows=${rows} />`}
    <p>The fitted model replays this log to ${error(found.before)}${rows.length > 0 && `, and to ${error(found.after)} with these changes`}.
      Its held-out error was ${error(found.held_out)}.</p>
    ${stretches.length > 0 && html`<p>These errors leave out where an outside force acted: ${stretches.join(", ")}.</p>`}
    ${found.findings.length > 0 && html`<${Findings} findings=${found.findings} />`}
  <//>`;
}

/** A motion that determines what the fit has left open. @param {{state: Json, label?: string}} props */
export function NextMotion({ state, label = "Design a motion" }) {
  const job = state.job?.kind === "excite" && isCurrent(state.job.stamp) ? state.job : null;
  if (job?.status === "done") {
    return html`<button onClick=${() => download("excite")}>Download the motion</button>
      <small>It is not certified safe for hardware, and knows of no table or floor that the fit did not find.</small>`;
  }
  return html`<${Editable} state=${state}><${Action} onClick=${() => submit("excite")}>
    ${job?.status === "running" ? "Designing…" : label}<//><//><${Problem} brief error=${job?.error} />`;
}

/** @param {{state: Json, content: Json}} props */
export function Drift({ state, content: { summary, robot } }) {
  const [path, setPath] = useState(/** @type {string | undefined} */ (undefined));
  const [mapping, setMapping] = useState(/** @type {string | undefined} */ (undefined));
  const [picking, setPicking] = useState("log");
  const [found, setFound] = useState(/** @type {Json} */ (null));
  if (!summary.accepted) return html`<${Empty} title="Only an accepted fit can be compared with a new log" />`;
  const compare = async () => {
    setFound(null);
    const answer = await post("drift", { path, mapping });
    await refresh();
    setFound({ ...answer, chosen: [path, mapping].join() });
  };
  const stale = found?.stamp !== state.drift_stamp;
  return html`${
    found &&
    found.chosen === [path, mapping].join() &&
    html`${notice(stale && "The log or the result has changed since this comparison. Compare them again.", "warn")}
      <${Marked} stale=${stale}><${Changes} found=${found} joints=${robot.joints} /><//>`
  }
    <${Card} title="Has my robot changed?" note="Choose a new log. Nothing in the workspace is changed.">
      <div class="row toolbar">
        <${Switch} label="Choose" options=${[["log", "The log"], ["mapping", "A mapping file"]]} value=${picking} onChange=${setPicking} />
        <span class="muted grow">${mapping ? `It is read with ${mapping}.` : "It is read as the first training log was."}</span>
        ${mapping && html`<button class="link" onClick=${() => setMapping(undefined)}>Use no mapping file</button>`}
      </div>
      <${FileBrowser} key=${picking} kind=${picking} chosen=${[picking === "log" ? path : mapping].filter(Boolean)}
        onChange=${(paths) => (picking === "log" ? setPath : setMapping)(paths.at(-1))} />
      <${Editable} state=${state}><${Action} key=${[path, mapping].join()} kind="primary" disabled=${!path} onClick=${compare}>Compare with the fit<//><//>
    <//>
    <${Card} title="What should I record next?" note="A motion that determines what this fit has left open.">
      <div class="row"><${NextMotion} state=${state} /></div>
    <//>`;
}

/** The server has a rehearsal only while its policy and its fit are the present ones. @param {{state: Json}} props */
export function Rehearsal({ state }) {
  const job = state.job?.kind === "rehearse" ? state.job : null;
  const events = useEvents(job);
  const { data } = useLoaded(() => get("rehearsal"), [state.rehearsal_stamp]);
  const running = job?.status === "running";
  const start = state.policy
    ? html`<${Editable} state=${state}><${Action} onClick=${() => submit("rehearse")}>Rehearse<//> <code>${state.policy}</code><//>`
    : html`<p>The page runs only a policy that it was started with: <code>sysid ui --policy FILE</code>. A rehearsal that you
        run in a terminal shows here too.</p>`;
  const isShown = data?.stamp && data.stamp === state.rehearsal_stamp && !running;
  return html`<${Card} title="Your policy, in closed loop" note="On the original model, the fit, and robots drawn from its uncertainty.">
      ${running ? html`<${RunningBar} job=${job} events=${events} />` : start}<${Problem} error=${job?.error} />
    <//>
    ${isShown && html`<${Playback} key=${data.stamp} content=${data} />`}`;
}
