// Controls that save as they are used, and show a refusal beside themselves without losing what was typed.
import { Prose } from "../../report/frontend/parts.js";
import { html, useEffect, useRef, useState } from "../../report/frontend/vendor/preact.js";
import { unsaved } from "./server.js";

const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}${/[.?]$/.test(text) ? "" : "."}`;

/** An error's cause and fix. `brief` leaves out its file. @param {{error: Json, brief?: boolean, children?: Json}} props */
export const Problem = ({ error, brief, children }) =>
  error &&
  html`<div class="problem ${brief ? "brief" : ""}" role="alert">
    ${!brief && error.where && html`<small><${Prose} text=${error.where} /></small>`}
    <p><b><${Prose} text=${sentence(error.cause ?? String(error))} /></b> <${Prose} text=${error.fix ?? ""} /></p>
    ${children}
  </div>`;

/** @param {{children: Json}} props */
export const Busy = ({ children }) => html`<p class="busy muted" role="status"><i class="spinner"></i>${children}</p>`;

/** In place of something that needs the state's plan. @param {{state: Json, children: Json}} props */
export const AwaitingPlan = ({ state, children }) =>
  state.planning
    ? html`<${Busy}>${children}<//>`
    : html`<p class="muted">This shows once the error above is corrected.</p>`;

/** Marks what no longer holds: `stale` until the user makes it again, `updating` until the server has.
 * @param {{stale?: boolean, updating?: boolean, children: Json}} props */
export const Marked = ({ stale, updating, children }) =>
  html`<div class="marked ${stale ? "stale" : ""}" aria-busy=${Boolean(updating)}>${children}</div>`;

/** What `useLoaded` has. @param {{of: Json, what: string, children: Json}} props */
export function Loaded({ of: { last, error, loading }, what, children }) {
  if (error) return html`<${Problem} error=${error} />`;
  return last ? html`<${Marked} updating=${loading}>${children(last)}<//>` : html`<${Busy}>${what}<//>`;
}

/** `attempt(work)` resolves to whether the work succeeded. */
export function useAttempt() {
  const [{ busy, error }, set] = useState(/** @type {Json} */ ({}));
  async function attempt(work) {
    set({ busy: true });
    try {
      await work();
      set({});
      return true;
    } catch (caught) {
      set({ error: caught });
      return false;
    }
  }
  return { busy, error, attempt };
}

/** Keep the user on this step until `settle` resolves to true. @param {() => Promise<boolean> | boolean} settle */
export function useSettling(settle) {
  const latest = useRef(settle);
  latest.current = settle;
  useEffect(() => {
    const own = () => latest.current();
    unsaved.add(own);
    return () => void unsaved.delete(own);
  }, []);
}

/** A button that waits for its work. @param {{onClick: Function, kind?: string, label?: string, disabled?: boolean, children: Json}} props */
export function Action({ onClick, kind, label, disabled, children }) {
  const { busy, error, attempt } = useAttempt();
  return html`<span class="control">
    <button class=${kind} aria-label=${label} disabled=${disabled || busy} onClick=${() => attempt(onClick)}>
      ${busy && html`<i class="spinner"></i>`}${children}</button>
    <${Problem} brief error=${error} />
  </span>`;
}

/** Text as a number, or `undefined` if it is empty. @param {string} text */
export function parsed(text) {
  const value = Number(text.replace("−", "-"));
  if (!Number.isFinite(value))
    throw { cause: `“${text}” is not a number`, fix: "Write it with a decimal point, such as 0.25." };
  return text.trim() ? value : undefined;
}

/**
 * One text for each label, saved together on Enter or on leaving. Escape takes the edit back.
 * @param {{labels: string[], values: Json[], hints?: Json[], onSave: Function, kind?: string, list?: string}} props
 */
export function Fields({ labels, values, hints = [], onSave, kind = "", list }) {
  const texts = labels.map((_, index) => String(values[index] ?? ""));
  const [draft, setDraft] = useState(/** @type {string[] | null} */ (null));
  const [base, tried] = [useRef(""), useRef("")];
  const { error, attempt } = useAttempt();
  const typed = (index, text) => {
    if (!draft) base.current = texts.join();
    setDraft((draft ?? texts).with(index, text));
  };
  const saving = /** @type {Json} */ (useRef(null));
  async function send() {
    tried.current = draft?.join() ?? "";
    const saved = await attempt(() => {
      const seen = base.current;
      base.current = texts.join();
      if (seen === base.current) return onSave(...(draft ?? []).map((text) => text.trim()));
      throw {
        cause: `This was changed on disk to ${texts.filter(Boolean).join(" to ") || "its default"} while you typed`,
        fix: "Press Enter to save yours, or Escape to keep that.",
      };
    });
    if (saved) setDraft((now) => (now === draft ? null : now));
    saving.current = null;
    return saved;
  }
  const save = () => {
    if (draft) saving.current ??= send();
    return saving.current ?? true;
  };
  const isRefused = () => error && tried.current === draft?.join();
  useSettling(() => !isRefused() && save());
  const pressed = (event) => {
    if (event.key === "Enter") save();
    if (event.key !== "Escape" || !draft) return;
    event.preventDefault(); // or a dialog around the field would close
    attempt(() => setDraft(null));
  };
  const left = (event) => !event.currentTarget.contains(event.relatedTarget) && !isRefused() && save();
  return html`<span class="control fields ${kind}" onKeyDown=${pressed} onfocusout=${left}>
    <span>${labels.map(
      (
        label,
        index,
      ) => html`<input aria-label=${label} aria-invalid=${Boolean(error)} value=${(draft ?? texts)[index]} list=${list}
        placeholder=${hints[index]} spellcheck=${false} onInput=${(event) => typed(index, event.target.value)} />`,
    )}</span>
    <${Problem} brief error=${error} />
  </span>`;
}

/** @param {{label: string, value: Json, hint?: Json, onSave: Function, kind?: string, list?: string}} props */
export const Field = ({ label, value, hint, ...rest }) =>
  html`<${Fields} labels=${[label]} values=${[value]} hints=${[hint]} ...${rest} />`;

/** Options are values, or [value, label]. @param {{label: string, options: Json[], value: Json, onSave: Function}} props */
export function Choice({ label, options, value, onSave }) {
  const { busy, error, attempt } = useAttempt();
  const [wanted, setWanted] = useState(0);
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  if (!pairs.some(([own]) => own === value)) pairs.unshift([value, String(value ?? "")]);
  const chosen = (event) => {
    setWanted(event.target.selectedIndex);
    attempt(() => onSave(pairs[event.target.selectedIndex][0]));
  };
  return html`<span class="control">
    <select aria-label=${label} aria-invalid=${Boolean(error)} onChange=${chosen} value=${busy ? wanted : pairs.findIndex(([own]) => own === value)}>
      ${pairs.map(([, text], index) => html`<option value=${index}>${text}</option>`)}</select>
    <${Problem} brief error=${error} />
  </span>`;
}

/** @param {{label?: string, value: boolean, onSave: Function, children?: Json}} props */
export function Toggle({ label, value, onSave, children }) {
  const { busy, error, attempt } = useAttempt();
  const [wanted, setWanted] = useState(value);
  const toggled = ({ target: { checked } }) => {
    setWanted(checked);
    attempt(() => onSave(checked));
  };
  return html`<span class="control">
    <label class="toggle"><input type="checkbox" aria-label=${label} checked=${busy ? wanted : value} onChange=${toggled} />${children}</label>
    <${Problem} brief error=${error} />
  </span>`;
}

/** A caption above a control. @param {{text: string, children: Json}} props */
export const Labelled = ({ text, children }) =>
  html`<div class="labelled"><span class="muted">${text}</span>${children}</div>`;

/** Nothing in here can be edited while a job uses the workspace. @param {{state: Json, children: Json}} props */
export const Editable = ({ state, children }) =>
  html`<fieldset disabled=${state.job?.status === "running" || state.elsewhere}>${children}</fieldset>`;

/** How a step stands, with what to do about it. @param {string} tone @param {string} title @param {string} text @param {Json} action */
export const banner = (tone, title, text, action) =>
  html`<section class="trust ${tone}"><div class="grow"><h1>${title}</h1><p>${text}</p></div>${action}</section>`;

/** A line that says how things stand. @param {Json} text @param {string} tone @param {Json} action */
export const notice = (text, tone = "", action = null) =>
  text && html`<div class="notice ${tone}" role="status"><p class="grow">${text}</p>${action}</div>`;
