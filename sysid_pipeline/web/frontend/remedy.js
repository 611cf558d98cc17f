// The edits that a finding offers, as a button beside all that it will change; or the finding's questions.
import { html } from "../../report/frontend/vendor/preact.js";
import { Action } from "./controls.js";
import { Questions } from "./questions.js";
import { edit, isCurrent } from "./server.js";

const LONGEST_VALUE = 24; // characters

/** A setting's value, as the config would spell it. @param {Json} value */
export const spelled = (value) => (typeof value === "string" ? value : JSON.stringify(value).replaceAll(",", ", "));

/** @param {{key: string, value: Json}[]} edits */
function labelOf(edits) {
  const [{ key, value }] = edits;
  const text = spelled(value);
  const first = value === null ? `Remove ${key}` : `Set ${key}${text.length > LONGEST_VALUE ? "" : ` to ${text}`}`;
  return edits.length > 1 ? `${first}, and ${edits.length - 1} more` : first;
}

/** Every edit, with the files that it goes to. @param {{edits: {file?: string, key: string, value: Json}[]}} props */
function EditList({ edits }) {
  const alike = Map.groupBy(edits, ({ key, value }) =>
    value === null ? `remove ${key}` : `${key}: ${spelled(value)}`,
  );
  const where = (same) => same.flatMap(({ file }) => file ?? []).join(", ");
  return html`<ul class="plain edits" aria-label="What it changes">${[...alike].map(
    ([change, same]) => html`<li><code>${change}</code>${where(same) && html` <small>in ${where(same)}</small>`}</li>`,
  )}</ul>`;
}

/** @param {{edits: Json[], label?: string, disabled?: boolean, onClick: Function}} props */
export const EditButton = ({ edits, label = labelOf(edits), disabled, onClick }) =>
  html`<div class="remedy"><${Action} disabled=${disabled} onClick=${onClick}>${label}<//><${EditList} edits=${edits} /></div>`;

/** A mapping that is not saved yet, with values under dotted keys. @param {Json} mapping @param {Json[]} edits */
export function withValues(mapping, edits) {
  const next = structuredClone(mapping);
  for (const { key, value } of edits) {
    const [name, setting] = key.split(".");
    next[name] = setting ? { ...next[name], [setting]: value ?? undefined } : (value ?? undefined);
  }
  return { ...next, questions: undefined };
}

/** `stamp` is the digest of what the finding was made from. The edits are offered only while that holds.
 * @param {{edits?: Json[], questions?: Json[], stamp: string}} props */
export function Remedy({ edits = [], questions = [], stamp }) {
  const apply = (chosen) => edit("fix", { edits: chosen, stamp });
  const disabled = !isCurrent(stamp);
  if (questions.length) return html`<${Questions} questions=${questions} disabled=${disabled} onAnswer=${apply} />`;
  return edits.length > 0 && html`<${EditButton} edits=${edits} disabled=${disabled} onClick=${() => apply(edits)} />`;
}
