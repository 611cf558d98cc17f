// The edits that a finding offers, as a button, or its questions.
import { html } from "../../report/frontend/vendor/preact.js";
import { Action } from "./controls.js";
import { Questions } from "./questions.js";
import { edit } from "./server.js";

const LONGEST_VALUE = 24; // characters

/** @param {{key: string, value: Json}[]} edits */
export function labelOf(edits) {
  const [{ key, value }] = edits;
  const text = typeof value === "string" ? value : JSON.stringify(value);
  const first = value === null ? `Remove ${key}` : `Set ${key}${text.length > LONGEST_VALUE ? "" : ` to ${text}`}`;
  return edits.length > 1 ? `${first}, and ${edits.length - 1} more` : first;
}

/** A mapping that is not saved yet, with values under dotted keys. @param {Json} mapping @param {Json[]} edits */
export function withValues(mapping, edits) {
  const next = structuredClone(mapping);
  for (const { key, value } of edits) {
    const [name, setting] = key.split(".");
    next[name] = setting ? { ...next[name], [setting]: value ?? undefined } : (value ?? undefined);
  }
  return { ...next, questions: undefined };
}

/** @param {{edits?: Json[], questions?: Json[]}} props */
export function Remedy({ edits = [], questions = [] }) {
  const apply = (chosen) => edit("fix", { edits: chosen });
  if (questions.length) return html`<${Questions} questions=${questions} onAnswer=${apply} />`;
  return edits.length > 0 && html`<${Action} onClick=${() => apply(edits)}>${labelOf(edits)}<//>`;
}
