// Numbers and units as people read them, and arrays as the server packs them.

/** @param {number | null | undefined} value */
export function number(value, digits = 3) {
  if (value == null || !Number.isFinite(value)) return "–";
  const size = Math.abs(value);
  if (size >= 1e6 || (size && size < 1e-4)) return value.toExponential(Math.max(digits - 2, 0));
  return String(size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)));
}

/** With as many digits as it takes to tell its ends apart. @param {number} low @param {number} high */
export function interval(low, high) {
  const needed = Math.ceil(Math.log10(Math.max(Math.abs(low), Math.abs(high)) / (high - low))) + 1;
  const digits = Math.min(Math.max(needed || 0, 3), 8);
  return `${number(low, digits)} to ${number(high, digits)}`;
}

/** @param {number} share */
export const percent = (share) => `${Math.round(100 * share)}%`;

/** @param {number | null} before @param {number | null} after */
export function change(before, after) {
  if (!before || after == null) return "";
  return `${after > before ? "+" : "−"}${percent(Math.abs(after / before - 1))}`;
}

/** @param {string} name */
export const spaced = (name) => name.replaceAll("_", " ");

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** The SI unit of a channel. @param {string} channel @param {boolean} slides */
export function unitOf(channel, slides) {
  const length = slides ? "m" : "rad";
  return { position: length, velocity: `${length}/s`, effort: slides ? "N" : "N m", pose: "m" }[channel] ?? "rad";
}

/** The unit in which errors on these joints are shown, and its factor. @param {string} channel @param {Json[]} joints */
export function errorUnit(channel, joints) {
  const small = channel !== "effort";
  const units = new Set(joints.map((joint) => `${small ? "m" : ""}${unitOf(channel, joint.type === "prismatic")}`));
  return { unit: [...units].join(" or "), factor: small ? 1000 : 1 };
}

/** @param {string} text Base64 */
export function bytes(text) {
  const characters = atob(text);
  const array = new Uint8Array(characters.length);
  for (let index = 0; index < array.length; index++) array[index] = characters.charCodeAt(index);
  return array.buffer;
}

/** One array for each of the rows that are packed here. @param {string} text @param {number} length */
export function rowsOf(text, length) {
  const all = new Float32Array(bytes(text));
  return Array.from({ length: all.length / (length || 1) }, (_, row) => all.subarray(row * length, (row + 1) * length));
}

/** The inverse of `report.series.series`. @param {Json} series */
export function unpacked(series) {
  const time = new Float64Array(bytes(series.time));
  const columns = Object.entries(series.columns).map(([name, text]) => [name, rowsOf(text, time.length)]);
  return { time, exact: series.exact, columns: Object.fromEntries(columns) };
}

/** The last row at or before a time. @param {ArrayLike<number>} times @param {number} time */
export function rowAt(times, time) {
  let [low, high] = [0, times.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (times[middle] <= time) low = middle;
    else high = middle - 1;
  }
  return low;
}
