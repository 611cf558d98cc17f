// What the check will find in the logs, before it has run.
import { Findings } from "../../report/frontend/parts.js";
import { html } from "../../report/frontend/vendor/preact.js";
import { AwaitingPlan, Editable, Marked } from "./controls.js";
import { Remedy } from "./remedy.js";

/** `findings` are from the state's plan, and undefined until that has them. @param {{state: Json, findings?: Json[]}} props */
export function LogFindings({ state, findings }) {
  if (!findings || (state.planning && !findings.length))
    return html`<${AwaitingPlan} state=${state}>Looking for faults…<//>`;
  if (!findings.length) return html`<p class="muted">Nothing looks wrong in this log.</p>`;
  const remedy = ({ edits, questions }) =>
    html`<${Remedy} edits=${edits} questions=${questions} stamp=${state.plan.stamp} />`;
  return html`<${Marked} updating=${state.planning}>
    <${Editable} state=${state}><${Findings} findings=${findings} actions=${remedy} /><//><//>`;
}
