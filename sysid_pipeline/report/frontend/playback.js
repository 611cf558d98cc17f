// Motions of a robot: one at a time in 3D, and all together in the plots.
import { rowAt, rowsOf, unitOf } from "./format.js";
import { Card, JointPicker, Prose, Switch, Table } from "./parts.js";
import { Plot, useCursor, within } from "./plot.js";
import { html, useMemo, useState } from "./vendor/preact.js";
import { Player, RobotView } from "./viewer.js";

const FIRST_SHOWN = 3; // joints
const TONES = ["after", "before"]; // of the fitted model and the source

function unpackedMotion({ joints, count, period, position, base }, held) {
  const time = Float64Array.from({ length: count }, (_, row) => row * period);
  const [positions, bases] = [rowsOf(position, count), base && rowsOf(base, count)];
  const posesAt = (at) => {
    const row = rowAt(time, at);
    const moved = Object.fromEntries(joints.map((joint, index) => [joint, positions[index][row]]));
    return { measured: { ...held, ...moved }, base: bases?.map((values) => values[row]) };
  };
  return { joints, time, positions, posesAt };
}

/** Each motion by its name, and for each joint a line of every motion. */
function unpackedMotions({ motions, held }) {
  const named = Object.entries(motions).map(([name, motion]) => ({ name, ...unpackedMotion(motion, held) }));
  const line = ({ name, time, positions }, place, joint) => ({
    label: named.length > 1 ? name : "position",
    tone: (named.length > 1 && TONES[place]) || "measured",
    time,
    values: positions[joint],
  });
  return { named, lines: named[0].joints.map((_, joint) => named.map((motion, place) => line(motion, place, joint))) };
}

/** @param {{content: Json}} props as `report/playback.py` makes it */
export function Playback({ content }) {
  const names = Object.keys(content.motions);
  const [name, setName] = useState(names[0]);
  const [zoom, setZoom] = useState(/** @type {Span | null} */ (null));
  const { named, lines } = useMemo(() => unpackedMotions(content), [content]);
  const { joints, posesAt } = named[names.indexOf(name)];
  const [shown, setShown] = useState(joints.slice(0, FIRST_SHOWN).map((_, index) => index));
  const cursor = useCursor();
  /** @type {Span} */
  const whole = [0, Math.max(...named.map(({ time }) => time[time.length - 1]))];
  const range = within(zoom ?? whole, whole);
  const slides = (joint) => content.scene.links.some((link) => link.joint?.name === joint && link.joint.prismatic);
  const tools =
    names.length > 1 && html`<${Switch} label="Model in 3D" options=${names} value=${name} onChange=${setName} />`;
  return html`<${Card} title=${content.title} tools=${tools}>
    ${content.notes.map((note) => html`<p><${Prose} text=${note} /></p>`)}
    ${content.table.length > 0 && html`<${Table} head=${content.table[0]} rows=${content.table.slice(1)} kind="text" />`}
    <${JointPicker} joints=${joints} shown=${shown} onChange=${setShown} />
    <div class="beside">
      <div>${shown.map(
        (index) => html`<${Plot} key=${index} title=${joints[index]} unit=${unitOf("position", slides(joints[index]))}
          lines=${lines[index]} bands=${[]} range=${range} whole=${whole} onRange=${setZoom} cursor=${cursor} />`,
      )}</div>
      <aside>
        <${RobotView} scene=${content.scene} cursor=${cursor} posesAt=${posesAt} surface=${content.surface} />
        <${Player} cursor=${cursor} range=${range} />
      </aside>
    </div>
  <//>`;
}
