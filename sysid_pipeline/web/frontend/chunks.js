// A recording's chunks and excluded stretches: a timeline to drag, and a table for the keyboard.
import { Table } from "../../report/frontend/parts.js";
import { html, useRef, useState } from "../../report/frontend/vendor/preact.js";
import { Action, Choice, Field, Fields, parsed } from "./controls.js";
import { setConfig } from "./server.js";

export const ROLES = ["train", "validation", "test"];
const SLIVER = 8; // samples; the least that a chunk can be replayed on
const rounded = (time) => Number(time.toFixed(4));

/** Every chunk, then every exclusion, whose role is `excluded`, in seconds from the first sample.
 * @param {Json} settings the recording's @param {Json} view the log's */
export function piecesOf(settings, view) {
  const offset = settings.clock === "log" ? view.origin : 0;
  const stated = settings.chunks.map((chunk) => ({
    ...chunk,
    role: chunk.role ?? settings.role,
    start: (chunk.start ?? offset) - offset,
    end: (chunk.end ?? view.duration + offset) - offset,
  }));
  const excluded = settings.exclude.map(([start, end]) => ({
    role: "excluded",
    start: start - offset,
    end: end - offset,
  }));
  return [...(stated.length ? stated : view.chunks), ...excluded];
}

function checked(chunks, view) {
  if (!chunks.length) throw { cause: "A recording needs a chunk", fix: "Remove the recording instead." };
  for (const [index, one] of chunks.entries()) {
    if (one.start < -1e-3 || one.end > view.duration + 1.5 / view.rate) {
      throw { cause: `The recording runs from 0 to ${rounded(view.duration)} s`, fix: "Keep the chunk within that." };
    }
    for (const other of chunks.slice(0, index)) {
      if (other.name === one.name) throw { cause: `Two chunks are named ${one.name}`, fix: "Give each its own name." };
      if (other.role !== one.role && Math.min(one.end, other.end) - Math.max(one.start, other.start) > 1e-4) {
        throw {
          cause: `${one.name} would overlap ${other.name}`,
          fix: "Keep them apart, so that held-out samples are never fitted.",
        };
      }
    }
  }
  return chunks;
}

/** Save what `change` makes of the pieces. Chunks that it leaves alone stay as the config has them.
 * @param {string} name @param {Json} view @param {(pieces: Json[]) => Json[]} change */
export function changePieces(name, view, change) {
  return setConfig((config) => {
    const settings = config.recordings[name];
    const offset = settings.clock === "log" ? view.origin : 0;
    const [before, after] = [piecesOf(settings, view), change(piecesOf(settings, view))];
    const chunksIn = (pieces) => pieces.filter((piece) => piece.role !== "excluded");
    const span = ({ start, end }) => [rounded(start + offset), rounded(end + offset)];
    const written = (chunk) => {
      const [start, end] = span(chunk);
      const usual = ([key, value]) =>
        value == null || (key === "weight" && value === 1) || (key === "excitation" && value === "unspecified");
      return Object.fromEntries(Object.entries({ ...chunk, start, end }).filter((entry) => !usual(entry)));
    };
    const changes = { [`recordings.${name}.exclude`]: after.filter((piece) => piece.role === "excluded").map(span) };
    if (JSON.stringify(chunksIn(before)) !== JSON.stringify(chunksIn(after))) {
      changes[`recordings.${name}.chunks`] = checked(chunksIn(after), view).map(written);
    }
    return changes;
  });
}

/** With this piece, which takes its span from the chunks that it covers. @param {Json[]} pieces @param {Json} added @param {Json} view */
export function withPiece(pieces, added, view) {
  if (added.role === "excluded") return [...pieces, added];
  const parts = pieces.flatMap((piece) => {
    if (piece.role === "excluded" || piece.end <= added.start || piece.start >= added.end) return [piece];
    const sides = [
      { ...piece, end: added.start },
      { ...piece, start: added.end },
    ];
    return sides.filter(({ start, end }) => (end - start) * view.rate >= SLIVER);
  });
  const taken = new Set();
  const named = [...parts, { name: added.role, ...added }].map((piece) => {
    if (piece.role === "excluded") return piece;
    let name = piece.name;
    for (let count = 2; taken.has(name); count++) name = `${piece.name.replace(/_\d+$/, "")}_${count}`;
    taken.add(name);
    return { ...piece, name };
  });
  return named.sort(
    (one, other) => Number(one.role === "excluded") - Number(other.role === "excluded") || one.start - other.start,
  );
}

/** With one end of a piece moved. A chunk that met it there follows. */
function resized(pieces, index, side, time, view) {
  const [piece, opposite] = [pieces[index], side === "start" ? "end" : "start"];
  const least = (SLIVER + 1) / view.rate;
  const limited = side === "start" ? Math.min(time, piece.end - least) : Math.max(time, piece.start + least);
  const own = Math.min(Math.max(limited, 0), view.duration);
  const meets = (other) =>
    ![piece.role, other.role].includes("excluded") && Math.abs(other[opposite] - piece[side]) < 1e-3;
  const others = pieces
    .filter((other) => other !== piece)
    .map((other) => (meets(other) ? { ...other, [opposite]: own } : other));
  return withPiece(
    others.filter((other) => other.end - other.start > 0),
    { ...piece, [side]: own },
    view,
  );
}

/** @param {{pieces: Json[], view: Json, range: Span, onChange: Function}} props */
export function Timeline({ pieces, view, range: [first, last], onChange }) {
  const track = /** @type {Json} */ (useRef(null));
  const [drag, setDrag] = useState(/** @type {Json} */ (null));
  const place = (time) => (100 * (Math.min(Math.max(time, first), last) - first)) / (last - first);
  const timeOf = (event) => {
    const { left, width } = track.current.getBoundingClientRect();
    return first + ((last - first) * (event.clientX - left)) / width;
  };
  const begin = (index, side) => (event) => {
    track.current.setPointerCapture(event.pointerId);
    setDrag({ index, side, time: pieces[index][side] });
  };
  const finish = async () => {
    if (drag && drag.time !== pieces[drag.index][drag.side]) {
      setDrag({ ...drag, released: true });
      await onChange((latest) => resized(latest, drag.index, drag.side, drag.time, view));
    }
    setDrag(null);
  };
  const shown = drag ? resized(pieces, drag.index, drag.side, drag.time, view) : pieces;
  const handle = (piece, index, side) =>
    !drag &&
    piece[side] >= first - 1e-3 &&
    piece[side] <= last + 1e-3 &&
    html`<i class="handle ${side}" onPointerDown=${begin(index, side)}></i>`;
  return html`<div class="track timeline" ref=${track} onPointerUp=${finish}
    onPointerMove=${(event) => drag && !drag.released && setDrag({ ...drag, time: timeOf(event) })}>
    ${shown.map(
      (piece, index) =>
        piece.end > first &&
        piece.start < last &&
        html`<span class="piece ${piece.role}" title=${piece.role} style="left: ${place(piece.start)}%; width: ${place(piece.end) - place(piece.start)}%">
          ${piece.name}${handle(piece, index, "start")}${handle(piece, index, "end")}</span>`,
    )}
  </div>`;
}

/** @param {{name: string, pieces: Json[], view: Json}} props */
export function ChunkTable({ name, pieces, view }) {
  const rows = pieces.map((piece, index) => {
    const set = (changes) => changePieces(name, view, (latest) => latest.with(index, { ...latest[index], ...changes }));
    const [label, isChunk] = [piece.name ?? `exclusion ${index + 1}`, piece.role !== "excluded"];
    return [
      html`<i class="dot ${piece.role}"></i>${
        isChunk
          ? html`<${Field} kind="wide" label="Name of ${label}" value=${piece.name} onSave=${(text) => set({ name: text || piece.name })} />`
          : "Excluded"
      }`,
      isChunk
        ? html`<${Choice} label="Role of ${label}" options=${ROLES} value=${piece.role} onSave=${(role) => set({ role })} />`
        : html`<span class="muted">replayed, but not scored</span>`,
      html`<${Fields} labels=${[`Start of ${label}`, `End of ${label}`]} values=${[piece.start, piece.end].map(rounded)}
        onSave=${(start, end) => set({ start: parsed(start) ?? 0, end: parsed(end) ?? view.duration })} />`,
      isChunk &&
        html`<${Field} label="Weight of ${label}" value=${piece.weight} onSave=${(text) => set({ weight: parsed(text) })} />`,
      isChunk &&
        html`<${Field} kind="wide" label="Tag of ${label}" hint="such as chirp" value=${piece.excitation === "unspecified" ? "" : piece.excitation}
          onSave=${(text) => set({ excitation: text || undefined })} />`,
      html`<${Action} kind="quiet" label="Remove ${label}" onClick=${() => changePieces(name, view, (latest) => latest.toSpliced(index, 1))}>✕<//>`,
    ];
  });
  return html`<${Table} kind="text tight" head=${["Chunk", "Role", "Start and end, s", "Weight", "Tag", ""]} rows=${rows} />`;
}
