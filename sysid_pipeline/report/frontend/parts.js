// The small pieces that every page is made of.
import { spaced } from "./format.js";
import { html, useEffect, useState } from "./vendor/preact.js";

const VERDICTS = {
  identifiable: ["good", "The data determines this value."],
  weak: ["warn", "The data hardly constrains this value."],
  coupled: ["bad", "The data determines only a combination of this value with others."],
  no_effect: ["", "This value does not change the replay."],
  at_bound: ["warn", "The fit stopped at a bound."],
};
const MOST_STRETCHES = 6; // that are listed
const SEVERITIES = { error: "bad", warning: "warn", note: "" };

/** @param {{tone?: string, title?: string, children: Json}} props */
export const Tag = ({ tone = "", title, children }) =>
  html`<span class="tag ${tone}" title=${title}>${children}</span>`;

/** @param {{verdict: string}} props */
export const Verdict = ({ verdict }) =>
  html`<${Tag} tone=${VERDICTS[verdict][0]} title=${VERDICTS[verdict][1]}>${spaced(verdict)}<//>`;

let reworded = (/** @type {string} */ text) => text;

/** Have every message passed through a function before it is shown. @param {(text: string) => string} reword */
export function rewordMessages(reword) {
  reworded = reword;
}

/** A message in which backticks mark code. @param {{text: string}} props */
export const Prose = ({ text }) =>
  reworded(text)
    .split("`")
    .map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));

/** @param {{title?: string, note?: Json, tools?: Json, children: Json}} props */
export const Card = ({ title, note, tools, children }) => html`
  <section class="card">
    ${title && html`<header><h2>${title}</h2><span class="muted grow">${note}</span>${tools}</header>`}
    ${children}
  </section>`;

/** The first cell of a row is its heading. @param {{head: Json[], rows: Json[][], kind?: string}} props */
export const Table = ({ head, rows, kind = "" }) => html`
  <div class="scroll"><table class=${kind}>
    <thead><tr>${head.map((title) => html`<th scope="col">${title}</th>`)}</tr></thead>
    <tbody>${rows.map(
      ([first, ...cells]) => html`<tr><th scope="row">${first}</th>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`,
    )}</tbody>
  </table></div>`;

/** @param {{title: string, children?: Json}} props */
export const Empty = ({ title, children }) => html`<div class="empty"><h2>${title}</h2>${children}</div>`;

/** @param {{findings: Json[], actions?: (finding: Json) => Json}} props */
export function Findings({ findings, actions }) {
  const rank = (finding) => Object.keys(SEVERITIES).indexOf(finding.severity);
  return html`<ul class="findings">${findings
    .toSorted((one, other) => rank(one) - rank(other))
    .map(
      (finding) => html`
      <li key=${finding.message}>
        <${Tag} tone=${SEVERITIES[finding.severity]} title=${finding.code}>${finding.severity}<//>
        <div>
          ${finding.where && html`<b>${finding.where}: </b>`}<${Prose} text=${finding.cause} />${" "}
          <span class="muted"><${Prose} text=${finding.fix} /></span>
          ${actions && html`<div class="row">${actions(finding)}</div>`}
        </div>
      </li>`,
    )}</ul>`;
}

/** One of a few options, each a value or [value, label]. @param {{label: string, options: Json[], value: Json, onChange: Function, kind?: string}} props */
export const Switch = ({ label, options, value, onChange, kind = "switch" }) => html`
  <div class=${kind} role="group" aria-label=${label}>${options.map((option) => {
    const [own, text] = Array.isArray(option) ? option : [option, option];
    return html`<button aria-pressed=${own === value} onClick=${() => onChange(own)}>${text}</button>`;
  })}</div>`;

/** Which joints are plotted, by their places. If `single`, one at a time.
 * @param {{joints: string[], shown: number[], single?: boolean, onChange: Function}} props */
export function JointPicker({ joints, shown, single, onChange }) {
  const every = joints.map((_, index) => index);
  const toggled = (index) => (single ? [index] : every.filter((other) => shown.includes(other) !== (other === index)));
  return html`<div class="chips" role="group" aria-label="Joints shown">
    ${joints.map(
      (name, index) =>
        html`<button aria-pressed=${shown.includes(index)} onClick=${() => onChange(toggled(index))}>${name}</button>`,
    )}
    ${!single && shown.length < joints.length && html`<button class="link" onClick=${() => onChange(every)}>Show all</button>`}
  </div>`;
}

/** What a plot's red bands are. @param {{stretches: number[][]}} props */
export function LeftOut({ stretches }) {
  const spans = stretches.slice(0, MOST_STRETCHES).map(([start, end]) => `${start.toFixed(1)} to ${end.toFixed(1)} s`);
  const more = stretches.length > MOST_STRETCHES && ` and ${stretches.length - MOST_STRETCHES} more`;
  return (
    spans.length > 0 &&
    html`<p class="muted"><i class="dot excluded"></i>Left out of the fit: ${spans.join(", ")}${more}.</p>`
  );
}

const SYSTEM_IS_DARK = matchMedia("(prefers-color-scheme: dark)");
const isDark = () => (document.documentElement.dataset.theme ?? (SYSTEM_IS_DARK.matches ? "dark" : "light")) === "dark";

/** Whether the theme is dark. A canvas must be drawn again when it changes. */
export function useDark() {
  const [dark, setDark] = useState(isDark);
  useEffect(() => {
    const update = () => setDark(isDark());
    const watcher = new MutationObserver(update);
    watcher.observe(document.documentElement, { attributeFilter: ["data-theme"] });
    SYSTEM_IS_DARK.addEventListener("change", update);
    return () => {
      watcher.disconnect();
      SYSTEM_IS_DARK.removeEventListener("change", update);
    };
  }, []);
  return dark;
}

/** A colour of the theme, for a canvas. @param {string} name */
export function colour(name) {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = `var(--${name})`;
  const found = getComputedStyle(probe).color;
  probe.remove();
  return found;
}

export function ThemeButton() {
  const other = useDark() ? "light" : "dark";
  const choose = () => document.documentElement.setAttribute("data-theme", other);
  return html`<button class="quiet" aria-label="Use the ${other} theme" title="Use the ${other} theme" onClick=${choose}>◐</button>`;
}
