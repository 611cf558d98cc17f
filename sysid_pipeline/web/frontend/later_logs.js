// What a result is tried against afterwards: a new log of the robot, and the user's own policy.
import { mainChannel, rmse } from "../../report/frontend/errors.js";
import { errorUnit, interval, number, spaced } from "../../report/frontend/format.js";
import { Card, Empty, Table } from "../../report/frontend/parts.js";
import { Playback } from "../../report/frontend/playback.js";
import { html, useState } from "../../report/frontend/vendor/preact.js";
import { Action, Editable, Problem } from "./controls.js";
import { FileBrowser } from "./files.js";
import { RunningBar } from "./progress.js";
import { get, post, submit, useEvents, useLoaded } from "./server.js";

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
  return html`<${Card} title=${ANSWERS[found.answer]} note=${places.length > 0 && found.message}>
    ${places.length > 0 && html`<${Table} head=${placesHead} rows=${places} />`}
    ${rows.length > 0 && html`<${Table} head=${["Value", "Was", "Is now", "95% interval", "Unit"]} rows=${rows} />`}
    <p>The fitted model replays this log to ${error(found.before)}${rows.length > 0 && `, and to ${error(found.after)} with these changes`}.
      Its held-out error was ${error(found.held_out)}.</p>
  <//>`;
}

/** @param {{state: Json, content: Json}} props */
export function Drift({ state, content: { summary, robot } }) {
  const [{ path, found }, set] = useState(/** @type {Json} */ ({}));
  if (!summary.accepted) return html`<${Empty} title="Only an accepted fit can be compared with a new log" />`;
  const compare = async () => set({ path, found: await post("drift", { path }) });
  return html`${found && html`<${Changes} found=${found} joints=${robot.joints} />`}
    <${Card} title="Has my robot changed?" note="Choose a new log. Nothing in the workspace is changed.">
      <${FileBrowser} kind="log" chosen=${path ? [path] : []} onChange=${(paths) => set({ path: paths.at(-1) })} />
      <${Editable} state=${state}><${Action} key=${path} kind="primary" disabled=${!path} onClick=${compare}>Compare with the fit<//><//>
    <//>`;
}

/** @param {{state: Json}} props */
export function Rehearsal({ state }) {
  const job = state.job?.kind === "rehearse" ? state.job : null;
  const events = useEvents(job);
  const last = useLoaded(() => get("rehearsal"), [job?.number, job?.status, state.results]).data;
  const start = state.policy
    ? html`<${Editable} state=${state}><${Action} onClick=${() => submit("rehearse")}>Rehearse<//> <code>${state.policy}</code><//>`
    : html`<p>Run <code>sysid rehearse --policy FILE</code>, or start this page with <code>sysid ui --policy FILE</code>.</p>`;
  return html`<${Card} title="Your policy, in closed loop" note="On the original model, the fit, and robots drawn from its uncertainty.">
      ${job?.status === "running" ? html`<${RunningBar} job=${job} events=${events} />` : start}<${Problem} error=${job?.error} />
    <//>
    ${last?.motions && html`<${Playback} content=${last} />`}`;
}
