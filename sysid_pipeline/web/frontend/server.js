// Requests to our own server, and the state of the workspace that they keep up to date.
import { useEffect, useState } from "../../report/frontend/vendor/preact.js";

const TOKEN = new URLSearchParams(location.search).get("token") ?? "";
const POLL_MS = 1500;
const UNREACHABLE = {
  cause: "The server does not answer",
  fix: "Start `sysid ui` again, and open the address that it prints.",
};

/** The address of a route, for what cannot send a header. @param {string} path @param {Json} query */
export const address = (path, query = {}) => `/api/${path}?${new URLSearchParams({ ...query, token: TOKEN })}`;

/** Rejects with the server's own record of the error. */
async function request(url, options) {
  const response = await fetch(url, { ...options, headers: { "X-Errors-In-Body": "1" } }).catch(() =>
    Promise.reject(UNREACHABLE),
  );
  const failed = { refused: { cause: `The server failed (${response.status})`, fix: "Its terminal has the details." } };
  const content = await response.json().catch(() => failed);
  if (content.refused) throw content.refused;
  return content;
}

/** @param {string} path @param {Json} query */
export const get = (path, query = {}) => request(address(path, query), {});

/** @param {string} path @param {Json} body */
export const post = (path, body = {}) => request(address(path), { method: "POST", body: JSON.stringify(body) });

/** @type {{state: Json, listener: Function, edits: number, queue: Promise<Json>}} */
const store = { state: null, listener: () => {}, edits: 0, queue: Promise.resolve() };

function publish(received) {
  // While the logs are read again, the last plan stays: a table that vanished would drop the keyboard's focus.
  const earlier = received.config ? store.state?.plan : null;
  const state = { ...received, planning: Boolean(received.config && !received.plan) };
  state.plan = received.plan ? { ...received.plan, stamp: received.stamp } : earlier;
  if (JSON.stringify(state) === JSON.stringify(store.state)) return;
  store.state = state;
  store.listener(state);
}

/** Read the state again. An answer that an edit has overtaken is dropped. */
export async function refresh() {
  await store.queue;
  const edits = store.edits;
  const state = await get("state").catch((error) => ({ ...store.state, plan: null, unreachable: error }));
  if (edits === store.edits) publish(state);
}

/** Whether something that was made from the config and the files with this digest still holds. @param {Json} stamp */
export const isCurrent = (stamp) => Boolean(stamp) && stamp === store.state.stamp;

/** Changes go one at a time. `send` resolves to the state after its own. @param {() => Promise<Json>} send */
function change(send) {
  const sent = store.queue.then(async () => {
    store.edits++;
    try {
      publish(await send());
    } catch (error) {
      refresh();
      throw error;
    } finally {
      store.edits++;
    }
  });
  store.queue = sent.catch(() => {});
  return sent;
}

/** `body` may be a function of the state that the earlier edits left. @param {string} path @param {Json} body */
export function edit(path, body) {
  return change(() => {
    const given = typeof body === "function" ? body(store.state) : body;
    return post(path, { ...given, revision: store.state.revision });
  });
}

/** Save values under dotted keys, in place of what is there. `undefined` removes a key. @param {Json} changes */
export function setConfig(changes) {
  return edit("config", (state) => {
    const given = typeof changes === "function" ? changes(state.config) : changes;
    const replaced = (key) => given[key] === undefined || given[key]?.constructor === Object;
    return { changes: given, unset: Object.keys(given).filter(replaced) };
  });
}

/** Save values under keys of the phases, in a copy of the recipe. `changes` may be a function of the latest config.
 * @param {Json} changes */
export const setPhases = (changes) =>
  edit("phases", (state) => ({ changes: typeof changes === "function" ? changes(state.config) : changes }));

/** Each field that holds typing which is not saved. Calling one saves it, and resolves to whether that worked. */
export const unsaved = new Set();

/** Whether all that was typed is saved, after trying to. */
export async function settled() {
  const outcomes = await Promise.all([...unsaved].map((settle) => settle()));
  await store.queue;
  return outcomes.every(Boolean);
}

/** Submit a job. It goes in the edits' queue, so no other step opens before the state shows it.
 * @param {string} kind @param {Json} settings */
export async function submit(kind, settings = {}) {
  if (!(await settled())) throw { cause: "A field is not saved", fix: "Correct it, or press Escape in it." };
  await change(async () => {
    await post("runs", { kind, ...settings });
    return get("state");
  });
}

/** The state, which follows edits made by hand too. */
export function useWorkspace() {
  const [state, setState] = useState(store.state);
  useEffect(() => {
    store.listener = setState;
    const poll = () =>
      (document.hidden && store.state ? Promise.resolve() : refresh()).then(() => setTimeout(poll, POLL_MS));
    poll();
  }, []);
  return state;
}

/** What `load` gives, again whenever a key changes. `data` and `error` are always those of the present keys.
 * `last` is the latest data, which may be of earlier keys, so it must be marked while `loading`.
 * @param {() => Promise<Json> | null} load @param {Json[]} keys
 * @returns {{data?: Json, error?: Json, last?: Json, loading: boolean}} */
export function useLoaded(load, keys) {
  const [found, setFound] = useState(/** @type {Json} */ ({}));
  const key = JSON.stringify(keys);
  useEffect(() => {
    let wanted = true;
    Promise.resolve(load()).then(
      (data) => wanted && setFound({ data, key }),
      (error) => wanted && setFound({ error, key }),
    );
    return () => {
      wanted = false;
    };
  }, [key]);
  return found.key === key ? { ...found, last: found.data, loading: false } : { last: found.data, loading: true };
}

/** A job's events from its start, whenever the page was opened. @param {Json} job */
export function useEvents(job) {
  const [events, setEvents] = useState(/** @type {Json[]} */ ([]));
  useEffect(() => {
    setEvents([]);
    if (!job) return;
    const source = new EventSource(address(`runs/${job.number}/events`));
    source.onopen = () => setEvents([]);
    source.onmessage = ({ data }) => {
      const event = JSON.parse(data);
      setEvents((earlier) => [...earlier, event]);
      if (event.event !== "ended") return;
      source.close();
      refresh();
    };
    return () => source.close();
  }, [job?.number]);
  return events;
}
