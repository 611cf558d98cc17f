// One table of a phase's values, as the server has resolved them. Each control sends one intent.
import { number, spaced } from "../../report/frontend/format.js";
import { Tag } from "../../report/frontend/parts.js";
import { html, useState } from "../../report/frontend/vendor/preact.js";
import { Action, Choice, Field, Fields, parsed, Toggle } from "./controls.js";
import { edit, setPhases } from "./server.js";

const LIMITS = { bounds: "absolute", scale: "× the asset's", offset: "+ the asset's" };
const HEAD = ["Family and joint", "In the asset", "Start", "Lower and upper bound", "Tie group", ""];

/** Two texts as [low, high], or null if both are empty. */
function interval(low, high) {
  const both = [parsed(low), parsed(high)];
  if (both.every((each) => each === undefined)) return null;
  if (both.includes(undefined)) throw { cause: "One bound is missing", fix: "Give both, or neither for the default." };
  return both;
}

function Row({ row, family, name, shared, kind, send }) {
  const label = `${spaced(name)} of ${row.name}`;
  const own = (intent, value, more) => send({ intent, member: row.name, value, ...more });
  const { opened, start, bounds } = row;
  const hint = (value) => (opened ? number(value) : "auto");
  const ownKind = bounds.kind ?? kind;
  const hints = ownKind === "bounds" ? [hint(opened?.lower), hint(opened?.upper)] : ["auto", "auto"];
  const cells = () => html`
    <td>${
      !family.components[0] &&
      html`<${Field} label="Start of the ${label}" value=${start.kind === "initial" ? start.value : ""} hint=${hint(opened?.initial)}
        onSave=${(text) => own("start", parsed(text) ?? null)} />`
    }</td>
    <td><div class="row">
      <${Fields} labels=${[`Lower bound of the ${label}`, `Upper bound of the ${label}`]} values=${bounds.value ?? []} hints=${hints}
        onSave=${(low, high) => own("bounds", interval(low, high), { kind: ownKind })} />
      ${
        bounds.kind &&
        (ownKind !== "bounds" || kind !== "bounds") &&
        html`<small>${LIMITS[ownKind]}${opened && `: ${number(opened.lower)} to ${number(opened.upper)}`}</small>`
      }
    </div></td>
    <td>${(!shared || row.tie) && html`<${Field} label="Tie group of the ${label}" hint="none" value=${row.tie} onSave=${(group) => own("tie", group || null)} />`}</td>`;
  return html`<tr>
    <th scope="row"><${Toggle} label="Fit the ${label}" value=${Boolean(row.key)} onSave=${(on) => own("fit", on)}>${row.name}<//></th>
    <td>${row.present != null && number(row.present)}</td>
    ${row.key ? cells() : html`<td colspan="3"></td>`}
    <td></td>
  </tr>`;
}

function Family({ phase, name, plan: { rows, shared, when, bounds, kind: stated }, family }) {
  const [wanted, setWanted] = useState("bounds"); // the kind of the next bounds, while none are stated
  const kind = stated ?? wanted;
  const send = (intent) => edit("values", { phase, family: name, ...intent });
  const units = [...new Set(family.units.length ? family.units : [family.unit])].filter(Boolean).join(", ");
  const isUsed = rows.some((row) => row.key);
  return html`<tbody>
    <tr class="family">
      <th scope="rowgroup" colspan="3" title="Determined by ${family.exposed_by}">
        <b>${spaced(name)}</b> <span class="muted">${units}</span>${" "}
        ${when !== "always" && html`<${Tag} title="It is fitted only if ${spaced(when)}.">${isUsed ? "called for by these logs" : "not needed for these logs"}<//>`}
      </th>
      <td><div class="row">
        <${Fields} labels=${[`Lower bound of every ${spaced(name)}`, `Upper bound of every ${spaced(name)}`]} values=${bounds.value ?? []}
          hints=${["all", "all"]} onSave=${(low, high) => send({ intent: "bounds", kind, value: interval(low, high) })} />
        <${Choice} label="Kind of the ${spaced(name)} bounds" options=${Object.entries(LIMITS)} value=${kind}
          onSave=${(next) => send({ intent: "kind", kind: next }).then(() => setWanted(next))} />
      </div></td>
      <td>${rows.length > 1 && html`<${Toggle} label="One ${spaced(name)} for all" value=${shared} onSave=${(value) => send({ intent: "shared", value })}>One for all<//>`}</td>
      <td><${Action} kind="quiet" label="Remove ${spaced(name)}" onClick=${() => setPhases({ [`phases.${phase}.parameters.${name}`]: false })}>✕<//></td>
    </tr>
    ${
      !family.member &&
      (isUsed || when === "always") &&
      rows.map(
        (row) =>
          html`<${Row} key=${row.name} row=${row} family=${family} name=${name} shared=${shared} kind=${kind} send=${send} />`,
      )
    }
  </tbody>`;
}

/** @param {{phase: string, plan: Json, families: Json}} props `plan` is the phase's */
export const FamilyTable = ({ phase, plan, families }) => html`
  <div class="scroll"><table class="text tight families">
    <thead><tr>${HEAD.map((title) => html`<th scope="col">${title}</th>`)}</tr></thead>
    ${Object.entries(plan.families).map(
      ([name, own]) =>
        html`<${Family} key=${`${phase}.${name}`} phase=${phase} name=${name} plan=${own} family=${families[name]} />`,
    )}
  </table></div>`;
