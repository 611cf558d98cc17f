// Undo and Redo, each beside what it would change.
import { html } from "../../report/frontend/vendor/preact.js";
import { Editable, Problem, useAttempt } from "./controls.js";
import { spelled } from "./remedy.js";
import { edit } from "./server.js";

const MOST_KEYS = 3; // of a group of settings that is spelled out

/** @param {{key: string, before: Json, after: Json}} change */
function described({ key, before, after }) {
  if (after === null) return before?.constructor === Object ? `removes ${key}` : `clears ${key}`;
  if (after.constructor === Object && Object.keys(after).length > MOST_KEYS) return `brings back ${key}`;
  return `sets ${key} to ${spelled(after)}`;
}

function Step({ name, changes, busy, onClick }) {
  const lines =
    changes?.length === 0 ? ["restores the files, whose settings stay the same"] : (changes ?? []).map(described);
  const id = `${name.toLowerCase()}-changes`;
  return html`<div class="row" title=${lines.join("\n")}>
    <button disabled=${!changes || busy} aria-describedby=${id} onClick=${onClick}>${name}</button>
    <small id=${id}>${lines.length > 1 && `makes ${lines.length} changes: `}${lines.join("; ")}</small>
  </div>`;
}

/** It is always there, so that the page does not move under the pointer at the first edit. @param {{state: Json}} props */
export function UndoBar({ state }) {
  const { busy, error, attempt } = useAttempt();
  const take = (route) => () => attempt(() => edit(route, {}));
  return html`<div class="undo">
    <${Editable} state=${state}>
      <${Step} name="Undo" changes=${state.undo} busy=${busy} onClick=${take("undo")} />
      <${Step} name="Redo" changes=${state.redo} busy=${busy} onClick=${take("redo")} />
    <//>
    <${Problem} error=${error}><button class="link" onClick=${() => attempt(() => {})}>Dismiss</button><//>
  </div>`;
}
