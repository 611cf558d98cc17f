// A dialog in which to choose files from the folders that the user has opened.
import { number } from "../../report/frontend/format.js";
import { html, useEffect, useRef, useState } from "../../report/frontend/vendor/preact.js";
import { Loaded, Problem, useAttempt } from "./controls.js";
import { get, post, useLoaded } from "./server.js";

const FITS = {
  robot: (entry) => entry.robot,
  log: (entry) => entry.log,
  mapping: (entry) => /\.(ya?ml|json)$/i.test(entry.name),
};
let lastFolder = "";

/** @param {{title: string, onClose: Function, children: Json}} props */
export function Dialog({ title, onClose, children }) {
  const dialog = /** @type {Json} */ (useRef(null));
  useEffect(() => dialog.current.showModal(), []);
  return html`<dialog ref=${dialog} aria-label=${title} onClose=${onClose}>
    <header class="row"><h1 class="grow">${title}</h1><button class="quiet" aria-label="Close" onClick=${onClose}>✕</button></header>
    ${children}
  </dialog>`;
}

function Entry({ entry, kind, chosen, onChoose, onEnter }) {
  const fits = FITS[kind](entry);
  const size =
    entry.size == null ? "" : entry.size < 1e6 ? `${Math.ceil(entry.size / 1e3)} kB` : `${number(entry.size / 1e6)} MB`;
  const box = html`<input type=${kind === "log" ? "checkbox" : "radio"} name="entry" aria-label=${entry.name}
    checked=${chosen} onChange=${() => onChoose(entry.path)} />`;
  if (entry.folder) {
    return html`<li>${fits ? box : html`<i></i>`}<button class="link" onClick=${() => onEnter(entry.path)}>${entry.name}/</button></li>`;
  }
  return fits && html`<li><label>${box}<span class="grow">${entry.name}</span><small>${size}</small></label></li>`;
}

/** `kind` is robot, log or mapping; several logs can be chosen. @param {{kind: string, chosen: string[], onChange: Function}} props */
export function FileBrowser({ kind, chosen, onChange }) {
  const [folder, setFolder] = useState(lastFolder);
  const [typed, setTyped] = useState("");
  const { busy, error, attempt } = useAttempt();
  const places = useLoaded(() => get("folders"), [folder]).last;
  const listing = useLoaded(() => get("files", { path: folder || "." }), [folder]);
  lastFolder = folder;
  // The folder that is being left may hold a file of the same name, which must not be ticked in its place.
  const shown = busy || listing.loading ? {} : listing;
  const choose = (path) => {
    if (kind !== "log") onChange([path]);
    else onChange(chosen.includes(path) ? chosen.filter((each) => each !== path) : [...chosen, path]);
  };
  const open = (path) =>
    attempt(async () => {
      const opened = await post("folders", { path });
      setFolder(opened.path);
      if (opened.file && !chosen.includes(opened.file)) choose(opened.file);
    });
  const submitted = (event) => {
    event.preventDefault();
    open(typed);
  };
  const entries = ({ path, parent, log, entries: all, more }) => html`
    <div class="row"><button disabled=${!parent} onClick=${() => setFolder(parent)}>Up</button><code>${path}</code></div>
    <ul class="entries">
      ${
        kind === "log" &&
        log &&
        html`<li><label><input type="checkbox" checked=${chosen.includes(path)} onChange=${() => choose(path)} />
          <span class="grow muted">This whole folder, as one log</span></label></li>`
      }
      ${all.map(
        (entry) => html`<${Entry} key=${entry.path} entry=${entry} kind=${kind} chosen=${chosen.includes(entry.path)}
          onChoose=${choose} onEnter=${setFolder} />`,
      )}
      ${!all.some(FITS[kind]) && !(kind === "log" && log) && html`<li class="muted">There is no ${kind} in this folder. Open the one that holds yours.</li>`}
      ${more > 0 && html`<li class="muted">${more} more are not listed.</li>`}
    </ul>`;
  return html`
    <form class="row" onSubmit=${submitted}>
      <input class="grow" aria-label="Folder to open" placeholder="The path of a file or a folder. The page reads only the folders that you open."
        value=${typed} onInput=${(event) => setTyped(event.target.value)} autofocus />
      <button disabled=${!typed}>Open folder</button>
    </form>
    <${Problem} brief error=${error} />
    <div class="chips">${[...new Set([...(places?.opened ?? []), ...(places?.suggested ?? [])])].map(
      (path) => html`<button aria-pressed=${path === listing.data?.path} onClick=${() => open(path)}>${path}</button>`,
    )}</div>
    <${Loaded} of=${shown} what="Listing the folder…">${entries}<//>`;
}
