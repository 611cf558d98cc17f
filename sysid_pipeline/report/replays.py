"""Each chunk's measurement beside its replays, cut down so that the report stays small whatever the campaign."""

from collections.abc import Sequence

import numpy as np

from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.model.free_base import freed
from sysid_pipeline.model.recording import MEASURED
from sysid_pipeline.model.rigid_body import gravity_effort
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.report.artifacts import Artifacts
from sysid_pipeline.report.scene import surface_of
from sysid_pipeline.report.series import packed, series
from sysid_pipeline.support.arrays import Floats, Json
from sysid_pipeline.support.storage import read_npz

_NUMBERS = 1_000_000  # in all the plots, at 5.3 bytes each
_MOST_CHUNKS, _MOST_FRAMES, _WORST_MOMENTS = 40, 600, 3
_ROLES = ("validation", "test", "train")  # held-out chunks come first: they are the proof
_MOMENT = 0.5  # s; two errors nearer than this are one moment

Trace = dict[str, Floats]


def _trace(arrays: dict[str, Floats], index: int) -> Trace:
    return {key.partition(".")[2]: values for key, values in arrays.items() if key.startswith(f"{index}.")}


def _worst_moments(entry: Json, after: Trace) -> list[Json]:
    """Of the stretches that count."""
    time, measured = after["time"], after[f"{entry['judged']}.measured"]
    errors = np.where(np.isfinite(measured), np.nan_to_num(after[f"{entry['judged']}.simulated"] - measured), 0.0)
    for start, end in entry["skipped"]:
        errors[(time >= start) & (time <= end)] = 0.0
    moments = []
    for _ in range(_WORST_MOMENTS):
        row, joint = np.unravel_index(np.abs(errors).argmax(), errors.shape)
        if errors[row, joint]:
            moments.append({"time": time[row], "joint": entry["joints"][joint], "error": errors[row, joint]})
        errors[np.abs(time - time[row]) < _MOMENT] = 0.0
    return moments


def _frames(robot: Robot, entry: Json, before: Trace, after: Trace, most: int, worst: list[Json]) -> Json:
    """Evenly spaced samples and the worst moments, for the 3D view and for the scatter plots of residuals."""
    joints, judged = entry["joints"], entry["judged"]
    even = np.arange(0, len(after["time"]), -(-len(after["time"]) // most))
    rows = np.union1d(even, np.searchsorted(after["time"], [moment["time"] for moment in worst]))
    time, measured, own = after["time"], after["position.measured"], [robot.joint_names.index(name) for name in joints]
    poses = np.tile(after["held"], (len(time[rows]), 1))
    poses[:, own] = np.nan_to_num(np.where(np.isfinite(measured), measured, after["position.simulated"])[rows])
    # The replay's speed has none of the noise that differencing the measurement would add.
    with np.errstate(all="ignore"):
        speed = np.gradient(after["position.simulated"], time, axis=0)
        load = gravity_effort(robot, robot.dynamics, poses)[:, own]
    columns = {"measured": measured, "before": before["position.simulated"], "after": after["position.simulated"]}
    columns |= {
        f"{when}_error": trace[f"{judged}.simulated"] - trace[f"{judged}.measured"]
        for when, trace in (("before", before), ("after", after))
    }
    columns = {name: values[rows] for name, values in (columns | {"speed": speed}).items()} | {"load": load}
    return series(time[rows], columns, len(rows)) | {"base": packed(after["base"][rows].T) if "base" in after else None}


def _channels(chunk: Chunk | None, joints: list[str], before: Trace, after: Trace, most: int) -> Json:
    found = {}
    for channel in (name for name in MEASURED if f"{name}.measured" in after):
        measured, simulated = after[f"{channel}.measured"], after[f"{channel}.simulated"]
        columns = {"measured": measured, "before": before[f"{channel}.simulated"], "after": simulated}
        if chunk and not chunk.by_torque and (command := chunk.data.channels.get(f"{channel}_command")):
            held = np.hstack([command.held_at(after["time"]), np.full((len(measured), 1), np.nan)])
            logged = {name: column for column, name in enumerate(chunk.data.joints)}
            columns["command"] = held[:, [logged.get(name, -1) for name in joints]]
        if len(measured) > most:  # the difference of two thinned signals is no residual
            columns |= {f"{name}_residual": columns[name] - measured for name in ("before", "after")}
        found[channel] = series(after["time"], columns, most)
    return found


def replays(artifacts: Artifacts, robot: Robot, chunks: Sequence[Chunk]) -> list[Json]:
    """For each chunk: its `channels`, `frames`, `worst` moments and any `surface`."""
    if artifacts.before is None or artifacts.after is None:
        return []
    (_, first), (header, last) = (read_npz(folder / "traces.npz") for folder, _ in (artifacts.before, artifacts.after))
    entries, by_label = header["chunks"], {chunk.label: chunk for chunk in chunks}
    order = sorted(range(len(entries)), key=lambda index: _ROLES.index(entries[index]["role"]))
    shown = order if len(order) <= _MOST_CHUNKS else order[: _MOST_CHUNKS // 2] + order[-_MOST_CHUNKS // 2 :]
    traces = {index: (_trace(first, index), _trace(last, index)) for index in shown}
    lines = sum(values.shape[1] for _, after in traces.values() for key, values in after.items() if ".measured" in key)
    most, found = max(_NUMBERS // (7 * lines), 16), []
    for index, (before, after) in traces.items():
        entry: Json = {"skipped": [], "judged": "position"} | entries[index]
        stands, worst = "base" in after, _worst_moments(entry, after)
        has_surface = stands if robot.support.moves_base else "surface" in robot.dynamics.scene
        found.append(
            entry
            | {
                "channels": _channels(by_label.get(entry["label"]), entry["joints"], before, after, most),
                "frames": _frames(robot, entry, before, after, min(most // 2, _MOST_FRAMES), worst),
                "held": dict(zip(robot.joint_names, after["held"])),
                "worst": worst,
                "surface": surface_of(robot, (freed(robot) if stands else robot).gravity) if has_surface else None,
            }
        )
    return found
