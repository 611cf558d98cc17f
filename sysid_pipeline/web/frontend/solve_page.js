// Step 5: the run.
import { number, unitOf, unpacked } from "../../report/frontend/format.js";
import { Card, Empty, JointPicker } from "../../report/frontend/parts.js";
import { Plot, useCursor } from "../../report/frontend/plot.js";
import { html, useEffect, useMemo, useState } from "../../report/frontend/vendor/preact.js";
import { Failure } from "./check_page.js";
import { Action, banner } from "./controls.js";
import { Messages, RunningBar, Stages } from "./progress.js";
import { get, submit, useEvents, useLoaded } from "./server.js";

const PREVIEW_MS = 1000;

function Cost({ preview }) {
  const lines = useMemo(() => {
    const [time, values] = [0, 1].map((column) => preview.costs.map((row) => row[column]));
    return [{ label: "best", tone: "after", time, values, stepped: true }];
  }, [preview]);
  const [{ time, values }] = lines;
  const whole = [0, Math.max(time.at(-1), 1)];
  return html`<${Plot} title="Training cost ${number(values.at(-1), 4)}" unit="against seconds" lines=${lines} range=${whole} whole=${whole}
    logarithmic=${Math.min(...values) > 0 && Math.max(...values) > 20 * Math.min(...values)} height=${190} />`;
}

function BestRollout({ preview, robot }) {
  const [[shown, setShown], [zoomed, setRange], cursor] = [useState([0, 1]), useState(null), useCursor()];
  const { time, columns } = useMemo(() => unpacked(preview.series), [preview]);
  const lines = useMemo(
    () =>
      preview.joints.map((_, joint) => [
        { label: "measured", tone: "measured", time, values: columns.measured[joint] },
        { label: "best so far", tone: "after", time, values: columns.best[joint] },
      ]),
    [columns],
  );
  const whole = [time[0], time[time.length - 1]];
  useEffect(() => setRange(null), whole);
  const slides = (name) => robot.joints.find((joint) => joint.name === name)?.type === "prismatic";
  return html`<${Card} title="Best rollout so far" note="A stretch of ${preview.chunk}">
    <${JointPicker} joints=${preview.joints} shown=${shown} onChange=${setShown} />
    ${shown.map(
      (joint) =>
        lines[joint] &&
        html`<${Plot} key=${joint} title=${preview.joints[joint]} unit=${unitOf(preview.channel, slides(preview.joints[joint]))}
          lines=${lines[joint]} range=${zoomed ?? whole} whole=${whole} onRange=${setRange} cursor=${cursor} />`,
    )}
  <//>`;
}

function Status({ state, job, events }) {
  const start = (label, kind = "primary") => html`<${Action} kind=${kind} onClick=${() => submit("run")}>${label}<//>`;
  if (state.job?.status === "running") {
    return html`<${Card}><${RunningBar} job=${state.job} events=${events} />
      <small>You can close this tab. The run goes on as long as <code>sysid ui</code> does.</small><//>`;
  }
  if (state.elsewhere) return null;
  if (job?.status === "cancelled")
    return banner("warn", "Cancelled", "Finished stages and the solver's checkpoint are kept.", start("Resume"));
  if (job?.status === "failed")
    return html`${banner("bad", "The run stopped", "Finished stages are kept.", start("Run again"))}<${Failure} error=${job.error} stamp=${job.stamp} />`;
  if (state.fresh.end && state.results && !state.accepted) {
    const why = html`<a class="button primary" href="#results">See why, and what to do</a>`;
    return banner("bad", "The fit was refused", "The run is finished, but it gave no model that can be trusted.", why);
  }
  if (state.fresh.end && state.results)
    return banner("good", "The run is finished", "Its result is on the next page.", start("Run again", ""));
  return html`<${Card}><${Empty} title="Ready to solve">
    <p>This fits the training data, then replays the written asset on motion that the fit never saw. What is unchanged comes from the cache.</p>
    ${start("Solve")}<//><//>`;
}

/** @param {{state: Json, robot: Json}} props */
export function SolvePage({ state, robot: { last: robot } }) {
  const running = state.job?.status === "running" || state.elsewhere;
  const job = state.job?.kind === "run" && (running || state.job.stamp === state.stamp) ? state.job : null;
  const [events, [tick, setTick]] = [useEvents(state.job), useState(0)];
  useEffect(() => {
    const timer = running ? setInterval(() => setTick(Date.now()), PREVIEW_MS) : undefined;
    return () => clearInterval(timer);
  }, [running]);
  const load = async () => (job || running) && { ...(await get("preview")), job: job?.number };
  const preview = useLoaded(load, [job?.number, job?.status, tick]).last;
  const solving = (job || running) && preview?.job === job?.number && preview?.costs;
  return html`<${Status} state=${state} job=${job} events=${events} />
    ${
      job &&
      html`<div class="halves even">
        <${Card} title="Stages"><${Stages} config=${state.config} job=${job} events=${events} /><//>
        <${Card} title="Cost">
          ${solving ? html`<${Cost} preview=${preview} />` : html`<p class="muted">${state.calibration ? "A calibration is solved at once." : job.status === "done" ? "No solve had to run." : "It shows once a solve begins."}</p>`}
          <${Messages} events=${events} />
        <//>
      </div>`
    }
    ${solving && preview.series && html`<${BestRollout} preview=${preview} robot=${robot} />`}`;
}
