// The dialog that adds logs. One that cannot be read stays in it, with what is needed to correct its mapping.
import { counted } from "../../report/frontend/format.js";
import { Switch } from "../../report/frontend/parts.js";
import { html, useRef, useState } from "../../report/frontend/vendor/preact.js";
import { Action, Busy, Problem, useAttempt } from "./controls.js";
import { Dialog, FileBrowser } from "./files.js";
import { MappingEditor } from "./mapping.js";
import { Questions } from "./questions.js";
import { labelOf, withValues } from "./remedy.js";
import { edit, post, useLoaded } from "./server.js";

const ROLES = {
  train: "The fit learns from these.",
  validation: "These decide whether a fit is accepted.",
  test: "These are only reported.",
};

/** @param {{joints: string[], onAdded: () => void, onClose: Function}} props */
export function AddLogs({ joints, onAdded, onClose }) {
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
  const add = (own) => attempt(() => edit("recordings", { paths, role, mapping: own }).then(onAdded));
  const setMapping = (next) => attempt(() => storeMapping(next));
  const choose = (chosen) => attempt(() => setPaths(chosen));
  const view = tried.data ?? last.current; // a mapping that is not valid must not take its editor away
  last.current = view;
  const problem = error ?? (step === "correct" && !tried.loading && (tried.error ?? view?.error));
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
      view &&
      html`<${MappingEditor} view=${view} joints=${joints} mapping=${(tried.loading || tried.error) && mapping?.constructor === Object ? mapping : (view.guess ?? view.mapping)} onChange=${setMapping} />`,
  };
  const steps = [
    ["logs", `Logs (${paths.length})`],
    ["file", "Use a mapping file"],
    ...(paths.length ? [["correct", "Edit the mapping"]] : []),
  ];
  return html`<${Dialog} title="Add logs" onClose=${onClose}>
    <${Switch} kind="tabs" label="Step" options=${steps} value=${step} onChange=${setStep} />
    ${asks ? html`<${Questions} questions=${error.questions.map(plotted)} label="Add with these answers" onAnswer=${answer} />` : bodies[step]()}
    ${(busy || (step === "correct" && tried.loading)) && html`<${Busy}>Reading…<//>`}
    <${Problem} error=${asks ? { ...problem, fix: "Answer the questions above.", message: undefined } : problem}><div class="row">
      ${!asks && offered.length > 0 && html`<${Action} onClick=${applyRemedy}>${labelOf(offered)}<//>`}
      ${step !== "correct" && html`<button onClick=${() => setStep("correct")}>Correct the mapping</button>`}
    </div><//>
    <footer>
      <${Switch} label="Role" options=${Object.keys(ROLES)} value=${role} onChange=${setRole} />
      <span class="muted grow">${ROLES[role]}</span>
      ${mapping && html`<button class="link" onClick=${() => setMapping(null)}>Infer the mapping instead</button>`}
      <button class="primary" disabled=${!paths.length || busy} onClick=${() => add(mapping)}>Add ${counted(paths.length, "log")}</button>
    </footer>
  <//>`;
}
