// A job as it goes: its bar, its stages and what it says.
import { Prose } from "../../report/frontend/parts.js";
import { html } from "../../report/frontend/vendor/preact.js";
import { Action } from "./controls.js";
import { post, refresh } from "./server.js";

const PER_RECORDING = ["ingest", "align", "chunk"];
const PER_PHASE = ["check", "baseline", "solve", "apply", "replay", "gate"];
const MARKS = { cached: "↺", done: "✓", failed: "✕", cancelled: "■" };

const duration = (seconds) =>
  seconds >= 90 ? `${Math.round(seconds / 60)} min` : `${5 * Math.max(Math.round(seconds / 5), 1)} s`;

/** @param {{job: Json, events: Json[]}} props */
export function RunningBar({ job, events }) {
  const progress = events.findLast((event) => event.event === "progress");
  const stage = events.findLast((event) => event.event === "stage_started");
  const cancel = () => post(`runs/${job.number}/cancel`).then(refresh);
  return html`<div class="row">
    <b role="status">${stage ? [stage.stage, stage.name].filter(Boolean).join(" ") : "Working"}</b>
    <progress class="grow" aria-label="Progress" value=${progress?.share}></progress>
    <span class="muted">${progress?.seconds_left != null && `About ${duration(progress.seconds_left)} left`}</span>
    <${Action} onClick=${cancel}>Cancel<//>
  </div>`;
}

/** A row for each recording and phase. @param {{config: Json, job: Json, events: Json[]}} props */
export function Stages({ config, job, events }) {
  const reached = events.filter((event) => ["stage_started", "stage_cached"].includes(event.event));
  const statusOf = (stage, name) => {
    const event = reached.find((each) => each.stage === stage && each.name === name);
    if (!event) return "waiting";
    if (event.event === "stage_cached") return "cached";
    return event === reached.at(-1) ? job.status : "done";
  };
  const rows = [
    ["robot", null, ["source"]],
    ...Object.keys(config.recordings).map((name) => [name, name, PER_RECORDING]),
    ...config.campaign.map((name) => [`phase ${name}`, name, PER_PHASE]),
    ["result", null, ["analyse", "report"]],
  ];
  const chip = (stage, status) => html`<span class="stage ${status}" title=${status} aria-label="${stage}: ${status}">
    ${status === "running" ? html`<i class="spinner"></i>` : MARKS[status]} ${stage}</span>`;
  return html`<div class="stages">${rows.map(
    ([label, name, stages]) =>
      html`<span class="muted">${label}</span><div>${stages.map((stage) => chip(stage, statusOf(stage, name)))}</div>`,
  )}</div><small>✓ ran, ↺ came from the cache</small>`;
}

/** The latest lines, newest first. @param {{events: Json[]}} props */
export function Messages({ events }) {
  const lines = events.filter((event) => event.event === "message").slice(-8);
  return html`<ul class="plain messages">${lines.reverse().map(({ text }) => html`<li><${Prose} text=${text} /></li>`)}</ul>`;
}
