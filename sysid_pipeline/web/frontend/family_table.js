// One table of a phase's values, by family and joint.
import { number, spaced } from "../../report/frontend/format.js";
import { Tag } from "../../report/frontend/parts.js";
import { html } from "../../report/frontend/vendor/preact.js";
import { Action, Choice, Field, Fields, parsed, Toggle } from "./controls.js";
import { setConfig } from "./server.js";

const LIMITS = { bounds: "absolute", scale: "× the asset's", offset: "+ the asset's" };
const isTable = (value) => value?.constructor === Object;
const matches = (pattern, name) =>
  pattern === name ||
  new RegExp(
    `^${pattern
      .replace(/[.+^$|(){}\\[\]]/g, "\\$&")
      .replaceAll("*", ".*")
      .replaceAll("?", ".")}$`,
  ).test(name);

/** Two texts as [low, high], or `undefined` if both are empty. */
function interval(low, high) {
  const both = [parsed(low), parsed(high)];
  if (both.every((each) => each === undefined)) return undefined;
  if (both.includes(undefined)) throw { cause: "One bound is missing", fix: "Give both, or neither for the default." };
  return both;
}

/** A setting that may be one value or one for each key, with one key's changed. */
function withOwn(setting, keys, key, value) {
  const all = isTable(setting)
    ? setting
    : Object.fromEntries(setting == null ? [] : keys.map((each) => [each, setting]));
  const kept = Object.entries({ ...all, [key]: value }).filter(([, each]) => each !== undefined);
  return kept.length ? Object.fromEntries(kept) : undefined;
}

function requireWithin(start, bounds) {
  if (start != null && bounds && bounds[0] < bounds[1] && (start < bounds[0] || start > bounds[1])) {
    throw {
      cause: `The start, ${start}, is outside ${bounds[0]} to ${bounds[1]}`,
      fix: "Move the start, or widen the bounds.",
    };
  }
}

/** Which members are fitted, and the key under which each one's start and bounds stand. */
function grouping(settings, family, names) {
  const listed = (patterns, member) => patterns?.some((pattern) => matches(pattern, member));
  const included = (member) => listed(settings[family.on_links ? "links" : "joints"], member) ?? true;
  const shared = settings.shared ?? family.shared;
  const groupOf = (member) => Object.keys(settings.tie).find((group) => listed(settings.tie[group], member));
  const keyOf = (member) => (shared ? "all" : (groupOf(member) ?? member));
  return { included, shared, groupOf, keyOf, keys: [...new Set(names.filter(included).map(keyOf))] };
}

/** The starts and bounds, less those under a key that is gone. */
function withoutStrays(settings, before, after) {
  const stray = (key) => before.includes(key) && !after.includes(key);
  const affected = ["initial", "initial_scale", ...Object.keys(LIMITS)].filter(
    (each) => isTable(settings[each]) && Object.keys(settings[each]).some(stray),
  );
  const kept = (table) => Object.entries(table).filter(([key]) => !stray(key));
  return Object.fromEntries(
    affected.map((each) => [each, kept(settings[each]).length ? Object.fromEntries(kept(settings[each])) : null]),
  );
}

function Family({ phase, name, settings, family, robot, opened }) {
  const listKey = family.on_links ? "links" : "joints";
  const members = family.member ? [] : robot[listKey];
  const names = members.map((member) => member.name);
  const { included, shared, groupOf, keyOf, keys } = grouping(settings, family, names);
  const set = (changes) =>
    setConfig((config) => {
      const latest = config.phases[phase].parameters[name];
      const own = typeof changes === "function" ? changes(latest) : changes;
      const all = {
        ...own,
        ...withoutStrays({ ...latest, ...own }, keys, grouping({ ...latest, ...own }, family, names).keys),
      };
      return Object.fromEntries(
        Object.entries(all).map(([key, value]) => [`phases.${phase}.parameters.${name}.${key}`, value ?? null]),
      );
    });
  const kind = Object.keys(LIMITS).find((key) => settings[key] != null) ?? "bounds";
  const single = !family.components[0];
  const own = (setting, key) => (isTable(setting) ? setting[key] : setting);
  const bulk = Array.isArray(settings[kind]) ? settings[kind] : [];
  const tie = (member, group) => (latest) => {
    const groups = Object.entries({ ...(group && { [group]: [] }), ...latest.tie }).map(([each, tied]) => [
      each,
      members
        .map((one) => one.name)
        .filter((one) => (one === member ? each === group : tied.some((pattern) => matches(pattern, one)))),
    ]);
    return { tie: Object.fromEntries(groups.filter(([, tied]) => tied.length)) };
  };
  const row = (member) => {
    const [key, label] = [keyOf(member.name), `${spaced(name)} of ${member.name}`];
    const last = opened.find((each) => each.family === name && each.key === key);
    const [start, bounds] = [own(settings.initial, key), own(settings[kind], key)];
    const include = (on) =>
      set({
        [listKey]: members.map((each) => each.name).filter((each) => (each === member.name ? on : included(each))),
      });
    const saveStart = (text) => {
      requireWithin(parsed(text), kind === "bounds" && bounds);
      return set((latest) => ({ initial: withOwn(latest.initial, keys, key, parsed(text)) }));
    };
    const saveBounds = (low, high) => {
      requireWithin(start, kind === "bounds" && interval(low, high));
      return set((latest) => ({ [kind]: withOwn(latest[kind], keys, key, interval(low, high)) }));
    };
    const active = included(member.name);
    const hint = (value) => (last && value != null ? number(value) : "auto");
    return html`<tr key=${member.name}>
      <th scope="row"><${Toggle} label="Fit the ${label}" value=${active} onSave=${include}>${member.name}<//></th>
      <td>${typeof member[name] === "number" ? number(member[name]) : ""}</td>
      <td>${active && single && html`<${Field} label="Start of the ${label}" value=${start} hint=${hint(last?.initial)} onSave=${saveStart} />`}</td>
      <td>${
        active &&
        html`<${Fields} labels=${[`Lower bound of the ${label}`, `Upper bound of the ${label}`]} values=${bounds ?? []} onSave=${saveBounds}
          hints=${kind === "bounds" ? [hint(last?.lower), hint(last?.upper)] : ["auto", "auto"]} />`
      }</td>
      <td>${active && !shared && html`<${Field} label="Tie group of the ${label}" hint="none" value=${groupOf(member.name)} onSave=${(group) => set(tie(member.name, group))} />`}</td>
      <td></td>
    </tr>`;
  };
  const setKind = (next) =>
    set({ [kind]: undefined, [next]: { bounds: undefined, scale: [0.5, 2], offset: [-0.01, 0.01] }[next] });
  return html`<tbody>
    <tr class="family">
      <th scope="rowgroup" colspan="3" title="Determined by ${family.exposed_by}">
        <b>${spaced(name)}</b> <span class="muted">${[...new Set(family.units.length ? family.units : [family.unit])].filter(Boolean).join(", ")}</span>${" "}
        ${settings.when !== "always" && html`<${Tag} title="This family is fitted only if the logs call for it.">if ${spaced(settings.when)}<//>`}
      </th>
      <td><div class="row">
        <${Fields} labels=${[`Lower bound of every ${spaced(name)}`, `Upper bound of every ${spaced(name)}`]} values=${bulk} hints=${["all", "all"]}
          onSave=${(low, high) => set({ [kind]: interval(low, high) })} />
        <${Choice} label="Kind of the ${spaced(name)} bounds" options=${Object.entries(LIMITS)} value=${kind} onSave=${setKind} />
      </div></td>
      <td>${members.length > 1 && html`<${Toggle} label="One ${spaced(name)} for all" value=${shared} onSave=${(on) => set({ shared: on })}>One for all<//>`}</td>
      <td><${Action} kind="quiet" label="Remove ${spaced(name)}" onClick=${() => setConfig({ [`phases.${phase}.parameters.${name}`]: false })}>✕<//></td>
    </tr>
    ${(settings.when === "always" || opened.some((each) => each.family === name)) && members.map(row)}
  </tbody>`;
}

/** `opened` are the parameters of the phase's last check, whose defaults show as hints.
 * @param {{phase: string, parameters: Json, families: Json, robot: Json, opened: Json[]}} props */
export const FamilyTable = ({ phase, parameters, families, robot, opened }) => html`
  <div class="scroll"><table class="text tight families">
    <thead><tr>${["Family and joint", "In the asset", "Start", "Lower and upper bound", "Tie group", ""].map((title) => html`<th scope="col">${title}</th>`)}</tr></thead>
    ${Object.entries(parameters).map(
      ([name, settings]) =>
        html`<${Family} key=${`${phase}.${name}`} phase=${phase} name=${name} settings=${settings} family=${families[name]} robot=${robot} opened=${opened} />`,
    )}
  </table></div>`;
