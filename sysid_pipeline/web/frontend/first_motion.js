// For a user with no log: a motion to record, designed from the model alone. The page moves no robot.
import { Card } from "../../report/frontend/parts.js";
import { Playback } from "../../report/frontend/playback.js";
import { html, useState } from "../../report/frontend/vendor/preact.js";
import { Action, Field, Labelled, Problem, parsed } from "./controls.js";
import { download } from "./exports.js";
import { RunningBar } from "./progress.js";
import { get, submit, useEvents, useLoaded } from "./server.js";

/** @param {{state: Json}} props */
export function FirstMotion({ state }) {
  const job = state.job?.kind === "design" ? state.job : null;
  const [open, setOpen] = useState(Boolean(job));
  const [floor, setFloor] = useState(/** @type {number | undefined} */ (undefined));
  const events = useEvents(job);
  const isMade = job?.status === "done";
  const motion = useLoaded(() => (isMade ? get("motion") : null), [job?.number, isMade]).data;
  if (!open) return html`<div class="row"><button onClick=${() => setOpen(true)}>I have no log yet</button></div>`;
  const form = html`<div class="form">
    <${Labelled} text="Height of the table or floor in the model's world, m">
      <${Field} label="Height of the floor" hint="none" value=${floor} onSave=${(text) => setFloor(parsed(text))} /><//>
    <${Action} kind=${isMade ? "" : "primary"} onClick=${() => submit("design", { floor })}>Design a motion<//>
    ${isMade && html`<button class="primary" onClick=${() => download("motion")}>Download the motion</button>`}
  </div>`;
  return html`<${Card} title="A motion to record" note="It stays clear of the limits, the robot itself and the floor.">
      ${job?.status === "running" ? html`<${RunningBar} job=${job} events=${events} />` : form}
      <${Problem} error=${job?.error} />
      ${
        isMade &&
        html`<p>Play it from a terminal, and add the log here: <code>sysid record motion --driver DRIVER --output log.csv</code>.
          The driver <code>sim</code> tries that on a simulated robot.</p>`
      }
    <//>
    ${isMade && motion?.motions && html`<${Playback} content=${motion} />`}`;
}
