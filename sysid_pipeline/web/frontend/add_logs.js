// The dialog that adds logs. One that cannot be read stays in it, with what is needed to correct its mapping.
import { counted } from "../../report/frontend/format.js";
import { Switch } from "../../report/frontend/parts.js";
import { html, useRef, useState } from "../../report/frontend/vendor/preact.js";
import { Busy, notice, Problem, useAttempt } from "./controls.js";
import { Dialog, FileBrowser } from "./files.js";
import { MappingEditor } from "./mapping.js";
import { Questions } from "./questions.js";
import { EditButton, withValues } from "./remedy.js";
import { edit, post, settled, useLoaded } from "./server.js";

const ROLES = {
  train: "The fit learns from these.",
  validation: "These decide whether a fit is accepted.",
  test: "These are only reported.",
};

/** For a calibration, `tool` is the link that it is about. Its tables have no mapping editor.
 * @param {{joints: string[], tool?: string, onAdded: () => void, onClose: Function}} props */
export function AddLogs({ joints, tool, onAdded, onClose }) {
  const [paths, setPaths] = useState(/** @type {string[]} */ ([]));
  const [role, setRole] = useState("train");
  const [mapping, storeMapping] = useState(/** @type {Json} */ (null)); // a file's path, or the mapping itself
  const [step, setStep] = useState("logs");
  const { busy, error, attempt } = useAttempt();
  const asks = step !== "correct" && error?.questions?.length > 0;
  const tried = useLoaded(
    () => (step === "correct" || asks ? post("inspect", { paths, mapping }) : null),
    [step, asks, paths, mapping],
  );
  const last = /** @type {Json} */ (useRef(null));
  const latest = /** @type {Json} */ (useRef(null));
  const add = (given) => attempt(() => edit("recordings", { paths, role, mapping: given }).then(onAdded));
  const setMapping = (next) => {
    latest.current = next;
    return attempt(() => storeMapping(next));
  };
  const choose = (chosen) => {
    if (chosen[0] !== paths[0]) last.current = null;
    // One that was edited here is that of the log which the form showed.
    if (chosen[0] !== paths[0] && mapping?.constructor === Object) storeMapping(null);
    return attempt(() => setPaths(chosen));
  };
  const view = tried.data ?? last.current; // a mapping that is not valid must not take its editor away
  last.current = view;
  const inForm =
    (tried.loading || tried.error) && mapping?.constructor === Object ? mapping : (view?.guess ?? view?.mapping);
  // What the form shows is what is added, so a guess that stands in it counts as the answer to its questions.
  latest.current = step === "correct" && tried.data?.guess ? tried.data.guess : mapping;
  const addAsShown = async () => (await settled()) && add(latest.current);
  const problem = error ?? (step === "correct" && (tried.error ?? (!tried.data?.guess && tried.data?.error)));
  const first = paths[0]?.split(/[/\\]/).at(-1);
  const shared =
    paths.length > 1 &&
    (mapping || step === "correct") &&
    notice(
      `This mapping is used for all ${paths.length} ticked logs.${step === "correct" ? ` The form shows ${first}.` : ""}`,
      "warn",
      html`<button onClick=${() => choose(paths.slice(0, 1))}>Add only ${first}</button>`,
    );
  const offered = (problem?.changes ?? []).filter((change) => change.action === "mapping");
  const applyRemedy = async () => {
    const next = withValues((await post("inspect", { paths, mapping })).mapping, offered);
    await setMapping(next);
    if (step !== "correct") await add(next);
  };
  const answer = async (changes) => {
    const next = withValues(error.draft, changes);
    storeMapping(next);
    await add(next);
  };
  const plotted = (asked) => tried.data?.questions?.find(({ question }) => question === asked.question) ?? asked;
  const bodies = {
    logs: () => html`<${FileBrowser} key="logs" kind="log" chosen=${paths} onChange=${choose} />`,
    file: () =>
      html`<${FileBrowser} key="file" kind="mapping" chosen=${[mapping]} onChange=${([file]) => setMapping(file)} />`,
    correct: () =>
      view && html`<${MappingEditor} view=${view} joints=${joints} mapping=${inForm} onChange=${setMapping} />`,
  };
  const steps = [
    ["logs", `Logs (${paths.length})`],
    ["file", "Use a mapping file"],
    ...(paths.length && !tool ? [["correct", "Edit the mapping"]] : []),
  ];
  return html`<${Dialog} title="Add logs" onClose=${onClose}>
    <${Switch} kind="tabs" label="Step" options=${steps} value=${step} onChange=${setStep} />
    ${shared}${notice(tool && `Each pose needs every joint that moves ${tool}. If the tool is on another link, choose that on the Robot step.`)}
    ${asks ? html`<${Questions} questions=${error.questions.map(plotted)} label="Add with these answers" onAnswer=${answer} />` : bodies[step]()}
    ${(busy || (step === "correct" && tried.loading)) && html`<${Busy}>Reading…<//>`}
    <${Problem} error=${asks ? { ...problem, fix: "Answer the questions above.", message: undefined } : problem}><div class="row">
      ${!asks && !tool && offered.length > 0 && html`<${EditButton} edits=${offered} onClick=${applyRemedy} />`}
      ${step !== "correct" && !tool && html`<button onClick=${() => setStep("correct")}>Correct the mapping</button>`}
    </div><//>
    <footer>
      <${Switch} label="Role" options=${Object.keys(ROLES)} value=${role} onChange=${setRole} />
      <span class="muted grow">${ROLES[role]}</span>
      ${mapping && html`<button class="link" onClick=${() => setMapping(null)}>Infer the mapping instead</button>`}
      <button class="primary" disabled=${!paths.length || busy} onClick=${addAsShown}>Add ${counted(paths.length, "log")}</button>
    </footer>
  <//>`;
}
