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
  const [typed, setTyped] = useState(/** @type {{floor?: number} | null} */ (null));
  const events = useEvents(job);
  const isDone = job?.status === "done";
  // The server refuses a motion that is not for the robot as it is now.
  const loaded = useLoaded(
    () => (isDone ? get("motion") : null),
    [job?.number, isDone, state.robot, state.robot_stamp],
  );
  const motion = loaded.data;
  const designedFloor = loaded.last?.floor ?? undefined;
  const floor = typed ? typed.floor : designedFloor;
  const isMade = Boolean(motion?.motions) && floor === designedFloor;
  if (!open) return html`<div class="row"><button onClick=${() => setOpen(true)}>I have no log yet</button></div>`;
  const design = () => {
    setTyped({ floor });
    return submit("design", { floor });
  };
  const form = html`<div class="form">
    <${Labelled} text="Height of the table or floor in the model's world, m">
      <${Field} label="Height of the floor" hint="none" value=${floor} onSave=${(text) => setTyped({ floor: parsed(text) })} /><//>
    <${Action} kind=${isMade ? "" : "primary"} onClick=${design}>Design a motion<//>
    ${isMade && html`<button class="primary" onClick=${() => download("motion", floor === undefined ? {} : { floor })}>Download the motion</button>`}
  </div>`;
  return html`<${Card} title="A motion to record" note="It stays clear of the limits, the robot itself and the floor.">
      ${job?.status === "running" ? html`<${RunningBar} job=${job} events=${events} />` : form}
      <${Problem} error=${job?.error ?? loaded.error} />
      ${motion?.motions && !isMade && html`<p>The last motion was for another height. Design it again.</p>`}
      ${
        isMade &&
        html`<p>Play it from a terminal, and add the log here: <code>sysid record motion --driver DRIVER --output log.csv</code>.
          The driver <code>sim</code> tries that on a simulated robot.</p>`
      }
    <//>
    ${isMade && html`<${Playback} content=${motion} />`}`;
}
