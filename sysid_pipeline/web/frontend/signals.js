// A log's plots, with its chunks above them and the robot beside them.
import { rowAt, unitOf, unpacked } from "../../report/frontend/format.js";
import { JointPicker, LeftOut, Switch } from "../../report/frontend/parts.js";
import { Plot, useCursor, within, ZoomButtons } from "../../report/frontend/plot.js";
import { html, useEffect, useMemo, useState } from "../../report/frontend/vendor/preact.js";
import { Player, RobotView } from "../../report/frontend/viewer.js";
import { changePieces, ROLES, Timeline, withPiece } from "./chunks.js";
import { Editable, Problem, useAttempt } from "./controls.js";
import { get, useLoaded } from "./server.js";

const POSE_SECONDS = 20; // of motion fetched at once for the 3D view
const FIRST_SHOWN = 3; // joints
const MOMENT = 1.5; // s shown on each side of one
const TOOLS = [
  ["zoom", "Zoom"],
  ...ROLES.map((role) => [role, role[0].toUpperCase() + role.slice(1)]),
  ["excluded", "Exclude"],
];

function usePoses(name, view, cursor, version) {
  const [page, setPage] = useState(0);
  useEffect(() => cursor.follow(() => setPage(Math.max(Math.floor(cursor.time / POSE_SECONDS), 0))), [cursor]);
  const query = { start: page * POSE_SECONDS, end: (page + 1.1) * POSE_SECONDS, points: 1200, sampled: true };
  const { last: data } = useLoaded(() => get(`recordings/${name}/signals`, query), [version, page]);
  return useMemo(() => {
    const { time, columns } = data?.series.length ? unpacked(data.series[0]) : { time: [], columns: {} };
    return (now) =>
      columns.position && {
        measured: Object.fromEntries(
          view.joints.map((joint, index) => [joint, columns.position[index]?.[rowAt(time, now)]]),
        ),
      };
  }, [data]);
}

function linesOf(data, joints, shift) {
  const all = (data?.series ?? []).map(unpacked).reverse();
  return joints.map((_, joint) =>
    all.flatMap(({ time, columns, exact }) =>
      Object.entries(columns).flatMap(([channel, values]) => {
        const label = channel.endsWith("_command") ? "command" : "measured";
        const own = label === "command" ? time.map((each) => each + shift) : time;
        return values[joint]
          ? [
              {
                label,
                tone: label === "command" ? "before" : label,
                time: own,
                values: values[joint],
                stepped: exact && label === "command",
              },
            ]
          : [];
      }),
    ),
  );
}

/** `version` changes when the signals do. `moment` is a time to show, and `joint` one to put on top.
 * `compact` leaves room for an editor below.
 * @param {{state: Json, name: string, view: Json, version: string, pieces: Json[], robot: Json, moment: number | null,
 *   joint: string | null, compact: boolean}} props */
export function Signals({ state, name, view, version, pieces, robot, moment, joint, compact }) {
  /** @type {Span} */
  const whole = [0, view.duration];
  const [zoomed, setRange] = useState(/** @type {Span | null} */ (null));
  const [wanted, setChannel] = useState("position");
  const [picked, setShown] = useState(Array.from({ length: FIRST_SHOWN }, (_, index) => index));
  const [tool, setTool] = useState("zoom");
  const [cursor, { error, attempt }] = [useCursor(), useAttempt()];
  useEffect(() => {
    if (moment == null) return;
    setRange([moment - MOMENT, moment + MOMENT]);
    cursor.set(moment);
  }, [moment]);
  useEffect(() => {
    if (view.joints.includes(joint)) setShown([...new Set([view.joints.indexOf(joint), ...picked])]);
  }, [joint, version]);
  const channels = ["position", "velocity", "effort"].filter((each) =>
    view.channels.some((own) => own.startsWith(each)),
  );
  const channel = channels.includes(wanted) ? wanted : "position";
  const [range, shown] = [
    within(zoomed ?? whole, whole),
    picked.filter((index) => index < view.joints.length).slice(0, compact ? 1 : undefined),
  ];
  const signals = useLoaded(
    () => get(`recordings/${name}/signals`, { channel, start: range[0], end: range[1] }),
    [version, channel, range],
  );
  const lines = useMemo(() => linesOf(signals.last, view.joints, view.shift ?? 0), [signals.last, view]);
  const posesAt = usePoses(name, view, cursor, version);
  const onChange = (change) => attempt(() => changePieces(name, view, change));
  const mark = ([start, end]) => onChange((latest) => withPiece(latest, { role: tool, start, end }, view));
  const leftOut = (!state.planning && state.plan?.logs[name]?.left_out) || [];
  const bands = [
    ...pieces.filter((piece) => piece.role !== "train").map((piece) => ({ ...piece, tone: piece.role })),
    ...leftOut.map(([start, end]) => ({ start, end, tone: "excluded" })),
  ];
  const slides = (own) => robot.joints.find((each) => each.name === own)?.type === "prismatic";
  const exact = signals.last?.series.every((each) => each.exact);
  return html`
    <div class="row toolbar">
      <${Switch} label="Channel" options=${channels} value=${channel} onChange=${setChannel} />
      <${ZoomButtons} range=${range} whole=${whole} onRange=${setRange} />
      <span class="muted">Drag to</span>
      <${Editable} state=${state}><div class="row">
        <${Switch} label="Dragging" options=${TOOLS} value=${tool} onChange=${setTool} />
        ${tool !== "zoom" && html`<button onClick=${() => mark(range)}>Mark what is in view</button>`}
      </div><//>
      <span class="grow"></span>
      <small role="status" id="detail">${signals.loading ? "Loading…" : exact ? "Every sample is drawn" : "Thinned, with every peak kept"}</small>
    </div>
    <${Problem} error=${error ?? signals.error} />
    <${JointPicker} joints=${view.joints} shown=${shown} onChange=${setShown} single=${compact} />
    <${LeftOut} stretches=${leftOut} />
    <div class="beside ${compact ? "compact" : ""}">
      <div aria-busy=${signals.loading}>
        <${Timeline} pieces=${pieces} view=${view} range=${range} onChange=${onChange} />
        ${shown.map(
          (
            index,
          ) => html`<${Plot} key=${index} title=${view.joints[index]} unit=${unitOf(channel, slides(view.joints[index]))}
            lines=${lines[index]} bands=${bands} range=${range} whole=${whole} cursor=${cursor} onRange=${setRange}
            onDrag=${tool === "zoom" ? undefined : mark} height=${150} />`,
        )}
      </div>
      <aside>
        <${RobotView} scene=${robot.scene} cursor=${cursor} posesAt=${posesAt} />
        <${Player} cursor=${cursor} range=${range} />
      </aside>
    </div>`;
}
