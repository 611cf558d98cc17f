"""The numbers behind the report's charts, thinned and rounded so that the file stays small whatever the campaign."""

from typing import Any

import numpy as np

from sysid_pipeline.model.free_base import freed
from sysid_pipeline.model.recording import MEASURED
from sysid_pipeline.model.rigid_body import link_poses
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.model.scene import scene_value, surface_pose
from sysid_pipeline.model.touchers import can_touch
from sysid_pipeline.report.artifacts import Artifacts
from sysid_pipeline.support.arrays import Floats, Json
from sysid_pipeline.support.storage import read_npz

_SIGNAL_NUMBERS, _POSE_NUMBERS = 1_000_000, 250_000  # at about 6 and 4 bytes each
_MOST_CHUNKS, _MOST_PLAYED, _MOST_FRAMES = 40, 6, 400
_LEVELS = 20_000  # a signal's range is stored as whole numbers up to this


def _quantised(series: dict[str, Floats]) -> Json:
    """One joint's measured and simulated signals on one scale. What a diverged replay did far outside it is cut off."""
    known = series["measured"][np.isfinite(series["measured"])]
    low, span = known.min(), np.ptp(known) or 1.0
    coded = {name: np.clip((values - low) / span, -2, 3) * _LEVELS for name, values in series.items()}
    return {"low": low, "step": span / _LEVELS} | {
        name: [round(value) if value == value else None for value in values.tolist()] for name, values in coded.items()
    }


def _tips(robot: Robot) -> list[tuple[int, Floats]]:
    """Where each chain is drawn to: what meets the surface, or else a point beyond each link with no child."""
    touchers = can_touch(robot) if robot.on_ground or "surface" in robot.dynamics.scene else ()
    shifts, leaves = scene_value(robot.dynamics, "tip"), robot.leaves()
    own = {
        each.link: each.shape.shape_to_link[:3, 3] + each.movable * shifts[each.link]
        for each in sorted(touchers, key=lambda each: float(np.linalg.norm(each.shape.shape_to_link[:3, 3])))
        if each.movable or each.link in leaves
    }
    for link in leaves:
        anchor = next((joint.anchor for joint in robot.joints if joint.link == link), np.zeros(3))
        own.setdefault(link, 2 * robot.source_dynamics.com[link] - anchor)
    return list(own.items())


def _upright(robot: Robot, points: Floats) -> Floats:
    """(..., 3) in mm, with z up as the page takes it."""
    return 1000 * (points[..., [2, 0, 1]] if abs(robot.gravity[1]) > abs(robot.gravity[2]) else points)


def _stick_figure(robot: Robot, poses: Floats, base: Floats | None) -> Floats:
    """(T, points, 3) in mm: each link's joint or origin, then the tips. `base` (T, 6) places a robot that stands."""
    placed = robot if base is None else freed(robot)
    frames = link_poses(placed, poses if base is None else np.hstack([base, poses]))[:, -len(robot.links) :]
    anchors = np.zeros((len(robot.links), 3))
    for joint in robot.joints:
        anchors[joint.link] = joint.anchor
    ends = (*enumerate(anchors), *_tips(robot))
    return _upright(
        placed, np.stack([frames[:, link, :3, :3] @ local + frames[:, link, :3, 3] for link, local in ends], axis=1)
    )


def _surface(robot: Robot, figure: Floats, standing: bool) -> Floats | None:
    """(4, 3) mm: the corners of a patch of the surface beneath a figure's points (T, 3 * points)."""
    if not (standing if robot.on_ground else "surface" in robot.dynamics.scene):
        return None
    placed = freed(robot) if standing else robot
    point, axes = surface_pose(placed.gravity, robot.dynamics)
    point, across = _upright(placed, point), _upright(placed, axes.T[:2]) / 1000
    along = (figure.reshape(-1, 3) - point) @ across.T
    margin = 0.15 * np.ptp(along, axis=0).max() + 20
    (left, near), (right, far) = along.min(axis=0) - margin, along.max(axis=0) + margin
    return (point + np.array([[left, near], [right, near], [right, far], [left, far]]) @ across).round()


def _player(
    robot: Robot, joints: list[str], trace: dict[str, Floats], positions: dict[str, Floats], frames: int
) -> Json:
    time = trace["time"]
    rows = slice(None, None, -(-len(time) // frames))
    figures, base = {}, trace["base"][rows] if "base" in trace else None
    for name, values in positions.items():
        poses = np.tile(trace["held"], (len(time[rows]), 1))
        own = [robot.joint_names.index(joint) for joint in joints]
        poses[:, own] = np.where(
            np.abs(values[rows]) < 1e3, values[rows], positions["after"][rows] if name == "measured" else 0.0
        )
        figure = np.nan_to_num(_stick_figure(robot, np.clip(poses, -1e3, 1e3), base))
        figures[name] = figure.round().astype(int).reshape(len(poses), -1)
    surface = _surface(robot, figures["measured"], base is not None)
    return {"time": time[rows].round(3), "figures": figures, "surface": surface}


def chart_data(artifacts: Artifacts, robot: Robot | None) -> Json:
    """What the page's script draws."""
    traces = {
        phase.name: [[row["iteration"], row["cost"], row["best_cost"]] for row in phase.solution["trace"]]
        for phase in artifacts.phases
        if phase.solution and phase.solution["trace"]
    }
    if robot is None or artifacts.before is None or artifacts.after is None:
        return {"traces": traces, "chunks": [], "bones": []}
    (header, before), (_, after) = (
        read_npz(folder / "traces.npz") for folder, _ in (artifacts.before, artifacts.after)
    )
    # Held-out chunks come first: they are the proof.
    order = sorted(
        range(len(header["chunks"])),
        key=lambda index: ("validation", "test", "train").index(header["chunks"][index]["role"]),
    )
    shown = order if len(order) <= _MOST_CHUNKS else order[: _MOST_CHUNKS // 2] + order[-_MOST_CHUNKS // 2 :]
    lines = 3 * sum(
        before[f"{index}.{channel}.measured"].shape[1]
        for index in shown
        for channel in MEASURED
        if f"{index}.{channel}.measured" in before
    )
    bones = [(link.parent, index) for index, link in enumerate(robot.links) if link.parent >= 0] + [
        (leaf, len(robot.links) + number) for number, (leaf, _) in enumerate(_tips(robot))
    ]
    frames = int(np.clip(_POSE_NUMBERS / (9 * (len(bones) + 1) * min(len(shown), _MOST_PLAYED)), 2, _MOST_FRAMES))
    chunks = []
    for rank, index in enumerate(shown):
        entry: dict[str, Any] = header["chunks"][index]
        time = before[f"{index}.time"]
        rows = slice(None, None, -(-len(time) * lines // _SIGNAL_NUMBERS))
        channels = {}
        for channel in (name for name in MEASURED if f"{index}.{name}.measured" in before):
            series = {
                "measured": before[f"{index}.{channel}.measured"],
                "before": before[f"{index}.{channel}.simulated"],
                "after": after[f"{index}.{channel}.simulated"],
            }
            channels[channel] = [
                {"joint": joint} | _quantised({name: values[rows, column] for name, values in series.items()})
                for column, joint in enumerate(entry["joints"])
                if np.isfinite(series["measured"][rows, column]).any()
            ]
            if channel == "position" and rank < _MOST_PLAYED:
                trace = {name: before[key] for name in ("time", "held", "base") if (key := f"{index}.{name}") in before}
                entry["player"] = _player(robot, entry["joints"], trace, series, frames)
        chunks.append(entry | {"time": time[rows].round(4), "channels": channels})
    return {"traces": traces, "chunks": chunks, "bones": bones}
