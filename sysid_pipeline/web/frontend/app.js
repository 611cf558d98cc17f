// The guided page: six steps, each open once the one before is valid.
import { Card, Empty, rewordMessages, ThemeButton } from "../../report/frontend/parts.js";
import { html, render, useEffect, useState } from "../../report/frontend/vendor/preact.js";
import { CheckPage } from "./check_page.js";
import { Busy, notice, Problem } from "./controls.js";
import { DataPage } from "./data_page.js";
import { ParametersPage } from "./parameters_page.js";
import { RunningBar } from "./progress.js";
import { ResultsPage } from "./results_page.js";
import { RobotPage } from "./robot_page.js";
import { get, refresh, settled, useEvents, useLoaded, useWorkspace } from "./server.js";
import { SolvePage } from "./solve_page.js";
import { UndoBar } from "./undo.js";
import { inThePagesWords } from "./wording.js";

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

/** What each step still lacks; nothing if it is valid. */
function lacking({ calibration, config, fresh, job, plan, results, robot: chosen, stamp }, robot) {
  const logs = Object.entries(plan?.logs ?? {});
  const unreadable = logs.find(([, log]) => log.error)?.[0];
  const phases = Object.entries(plan?.phases ?? {});
  const broken = phases.find(([, phase]) => phase.error)?.[0];
  const isEmpty = !calibration && phases.length > 0 && phases.every(([, phase]) => !phase.count);
  const solving = job?.kind === "run" && (job.status === "running" || job.stamp === stamp);
  return {
    robot: !chosen ? "Choose a robot." : (robot.error || robot.last?.error) && "The robot cannot be read as it is.",
    data: !config
      ? "Add a log."
      : unreadable
        ? `The log ${unreadable} cannot be read.`
        : plan && !logs.some(([, log]) => log.roles.includes("train")) && "No log or chunk has the role train.",
    parameters: broken
      ? `The phase ${broken} cannot run.`
      : isEmpty && "Nothing is left to fit. Choose a family, or a joint.",
    check: !fresh.check && !solving && "The check has not passed since the last change.",
    solve: !(fresh.end && results) && "No run has finished yet.",
  };
}

/** The step in the address. It does not change while a field holds something that cannot be saved. */
function useRoute() {
  const [{ hash, held }, set] = useState({ hash: location.hash, held: false });
  useEffect(() => {
    const changed = async ({ oldURL }) => {
      const free = await settled();
      if (!free) history.replaceState(null, "", oldURL);
      if (!free) /** @type {Json} */ (document.querySelector("[aria-invalid=true]"))?.focus();
      set({ hash: location.hash, held: !free });
    };
    addEventListener("hashchange", changed);
  }, []);
  const [name, query] = hash.slice(1).split("?");
  return { name, route: new URLSearchParams(query), held };
}

function Steps({ current, lacks, blocker, state }) {
  const busy = state.job?.status === "running" && { check: "check", run: "solve" }[state.job.kind];
  const refused = !lacks.solve && !state.accepted;
  const faulty = {
    data:
      Object.values(state.plan?.logs ?? {}).some((log) => log.error ?? log.fault) ||
      state.plan?.findings.some((finding) => finding.severity === "error"),
    solve: refused,
    results: refused,
  };
  return html`<nav aria-label="Steps">${NAMES.map((name, index) => {
    const reading = ["data", "parameters"].includes(name) && state.config && (state.planning || !state.plan);
    const done = !reading && !(name === "results" ? lacks.solve : lacks[name]);
    const kind = blocker(name) ? "locked" : faulty[name] && !reading ? "faulty" : done ? "done" : "";
    const mark = name === busy ? html`<i class="spinner"></i>` : ({ faulty: "!", done: "✓" }[kind] ?? index + 1);
    return html`<a href="#${name}" aria-current=${name === current ? "step" : null} class=${kind}>
      <span aria-hidden="true">${mark}</span>${titleOf(name)}</a>`;
  })}</nav>`;
}

function InvalidConfig({ state: { error, job } }) {
  const events = useEvents(job);
  return html`${job?.status === "running" && html`<${Card}><${RunningBar} job=${job} events=${events} /><//>`}
    <${Card}><${Empty} title="The config on disk is not valid"><${Problem} error=${error} /><p>This page goes on once that is corrected.</p><//><//>`;
}

function Guide({ state: received }) {
  const { name: asked, route, held } = useRoute();
  const robot = useLoaded(() => received.robot && get("robot"), [received.robot, received.robot_stamp]);
  const survey = useLoaded(
    () => (received.planning ? get("plan").then(refresh) : null),
    [received.planning, received.stamp, received.job?.status],
  );
  const state = survey.error ? { ...received, planning: false, plan: null } : received;
  const [dismissed, setDismissed] = useState("");
  const lacks = lacking(state, robot);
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
    if (state.error) return html`<${InvalidConfig} state=${state} />`;
    if (blocked) {
      return html`<${Card}><${Empty} title="${titleOf(name)} is not open yet"><p>${lacks[blocked]}</p>
        <a class="button primary" href="#${blocked}">Go to ${titleOf(blocked)}</a><//><//>`;
    }
    if (!robot.last && ["data", "parameters", "solve"].includes(name)) return html`<${Busy}>Reading the robot…<//>`;
    return html`<${PAGES[name]} state=${state} robot=${robot} route=${route} />`;
  };
  return html`
    <header class="top">
      <b title=${state.root}>${state.root.split(/[/\\]/).at(-1)}</b>
      <${Steps} current=${name} lacks=${lacks} blocker=${blocker} state=${state} />
      <span class="row end">
        ${next && !blocker(next) && !lacks[name] && html`<a class="button primary" href="#${next}">Next: ${titleOf(next)}</a>`}
        <${ThemeButton} />
      </span>
      ${(state.robot || state.error || state.redo) && html`<${UndoBar} state=${state} />`}
    </header>
    <main>
      <${Problem} error=${state.unreachable ?? (!lacks.robot && survey.error)} />
      ${notice(held && document.querySelector("[role=alert]") && "A field is not saved. Correct it, or press Escape in it to take it back.", "warn")}
      ${notice(state.elsewhere && "A run that was started in a terminal is using this workspace. Its result will show here.", "warn")}
      ${notice(dismissed !== state.notice + state.revision && state.notice, "", html`<button class="link" onClick=${() => setDismissed(state.notice + state.revision)}>Dismiss</button>`)}
      ${content()}
    </main>`;
}

function App() {
  const state = useWorkspace();
  if (state?.root) return html`<${Guide} state=${state} />`;
  return html`<main>${state ? html`<${Problem} error=${state.unreachable} />` : html`<${Busy}>Opening the workspace…<//>`}</main>`;
}

rewordMessages(inThePagesWords);
render(html`<${App} />`, /** @type {HTMLElement} */ (document.getElementById("app")));
