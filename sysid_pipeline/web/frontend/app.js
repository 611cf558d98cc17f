// The guided page: six steps, each open once the one before is valid.
import { Card, Empty, ThemeButton } from "../../report/frontend/parts.js";
import { html, render, useEffect, useState } from "../../report/frontend/vendor/preact.js";
import { CheckPage } from "./check_page.js";
import { Busy, Problem } from "./controls.js";
import { DataPage } from "./data_page.js";
import { ParametersPage } from "./parameters_page.js";
import { ResultsPage } from "./results_page.js";
import { RobotPage } from "./robot_page.js";
import { get, useLoaded, useWorkspace } from "./server.js";
import { SolvePage } from "./solve_page.js";

const PAGES = {
  robot: RobotPage,
  data: DataPage,
  parameters: ParametersPage,
  check: CheckPage,
  solve: SolvePage,
  results: ResultsPage,
};
const NAMES = Object.keys(PAGES);
const titleOf = (name) => name[0].toUpperCase() + name.slice(1);

function trains({ role, chunks, manifest }) {
  return chunks.length ? chunks.some((chunk) => (chunk.role ?? role) === "train") : role === "train" || manifest;
}

/** What each step still lacks; nothing if it is valid. */
function lacking(state, robot, unreadable) {
  const { config, fresh, job } = state;
  const recordings = Object.values(config?.recordings ?? {});
  const solving = job?.kind === "run" && (job.status === "running" || job.stamp === state.stamp);
  return {
    robot: !state.robot
      ? "Choose a robot."
      : (robot.error || robot.data?.error) && "The robot cannot be read as it is.",
    data: config?.recordings[unreadable]
      ? `The log ${unreadable} cannot be read.`
      : !recordings.length
        ? "Add a log."
        : !recordings.some(trains) && "No log or chunk has the role train.",
    parameters:
      config?.campaign.every((name) => !Object.keys(config.phases[name].parameters).length) &&
      "Choose a family to fit.",
    check: !fresh.check && !solving && "The check has not passed since the last change.",
    solve: !(fresh.end && state.results) && "No run has finished yet.",
  };
}

function useRoute() {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => addEventListener("hashchange", () => setHash(location.hash)), []);
  const [name, query] = hash.slice(1).split("?");
  return { name, route: new URLSearchParams(query) };
}

function Steps({ current, lacks, blocker, state }) {
  const busy = state.job?.status === "running" && { check: "check", run: "solve" }[state.job.kind];
  return html`<nav aria-label="Steps">${NAMES.map((name, index) => {
    const done = !blocker(name) && (name === "results" ? !lacks.solve : !lacks[name]);
    const mark = name === busy ? html`<i class="spinner"></i>` : done ? "✓" : index + 1;
    return html`<a href="#${name}" aria-current=${name === current ? "step" : null} class=${blocker(name) ? "locked" : done ? "done" : ""}>
      <span aria-hidden="true">${mark}</span>${titleOf(name)}</a>`;
  })}</nav>`;
}

function Guide({ state }) {
  const { name: asked, route } = useRoute();
  const robot = useLoaded(() => state.robot && get("robot"), [state.robot, state.robot_stamp]);
  const [unreadable, setUnreadable] = useState(null); // the log last seen to be
  const lacks = lacking(state, robot, unreadable);
  // An earlier result stays open, since its history can undo the edits made since.
  const blocker = (name) =>
    name === "results" && state.results ? null : NAMES.slice(0, NAMES.indexOf(name)).find((each) => lacks[each]);
  const landing =
    state.job?.kind === "run" && state.job.status === "running" ? "solve" : state.results ? "results" : "robot";
  const name = NAMES.includes(asked) ? asked : landing;
  useEffect(() => {
    if (name !== asked) location.replace(`#${name}`);
    scrollTo(0, 0);
  }, [name, asked]);
  const [blocked, next] = [blocker(name), NAMES[NAMES.indexOf(name) + 1]];
  const content = () => {
    if (state.error)
      return html`<${Card}><${Empty} title="The config on disk is not valid"><${Problem} error=${state.error} /><p>This page goes on once that is corrected.</p><//><//>`;
    if (blocked) {
      return html`<${Card}><${Empty} title="${titleOf(name)} is not open yet"><p>${lacks[blocked]}</p>
        <a class="button primary" href="#${blocked}">Go to ${titleOf(blocked)}</a><//><//>`;
    }
    if (!robot.data && ["data", "parameters", "solve"].includes(name)) return html`<${Busy}>Reading the robot…<//>`;
    return html`<${PAGES[name]} state=${state} robot=${robot} route=${route} onUnreadable=${setUnreadable} />`;
  };
  return html`
    <header class="top">
      <b title=${state.root}>${state.root.split("/").at(-1)}</b>
      <${Steps} current=${name} lacks=${lacks} blocker=${blocker} state=${state} />
      <span class="row end">
        ${next && !blocker(next) && !lacks[name] && html`<a class="button primary" href="#${next}">Next: ${titleOf(next)}</a>`}
        <${ThemeButton} />
      </span>
    </header>
    <main><${Problem} error=${state.unreachable} />${content()}</main>`;
}

function App() {
  const state = useWorkspace();
  if (state?.root) return html`<${Guide} state=${state} />`;
  return html`<main>${state ? html`<${Problem} error=${state.unreachable} />` : html`<${Busy}>Opening the workspace…<//>`}</main>`;
}

render(html`<${App} />`, /** @type {HTMLElement} */ (document.getElementById("app")));
