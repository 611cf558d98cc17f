"""The numbers behind the report's charts, thinned and rounded so that the file stays small whatever the campaign."""

from typing import Any

import numpy as np

from sysid_pipeline.model.recording import MEASURED
from sysid_pipeline.model.rigid_body import link_poses
from sysid_pipeline.model.robot import Robot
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


def _stick_figure(robot: Robot, poses: Floats) -> Floats:
    """(T, points, 3) in mm: each link's joint or origin, then a tip beyond each link with no child."""
    frames = link_poses(robot, poses)
    anchors = np.zeros((len(robot.links), 3))
    for joint in robot.joints:
        anchors[joint.link] = joint.anchor
    tips = [(index, 2 * robot.source_dynamics.com[index] - anchors[index]) for index in _leaves(robot)]
    points = np.stack(
        [frames[:, link, :3, :3] @ local + frames[:, link, :3, 3] for link, local in (*enumerate(anchors), *tips)],
        axis=1,
    )
    # The page takes z as up.
    return 1000 * (points[..., [2, 0, 1]] if abs(robot.gravity[1]) > abs(robot.gravity[2]) else points)


def _leaves(robot: Robot) -> list[int]:
    return sorted(set(range(len(robot.links))) - {link.parent for link in robot.links})


def _player(
    robot: Robot, joints: list[str], held: Floats, time: Floats, positions: dict[str, Floats], frames: int
) -> Json:
    rows = slice(None, None, -(-len(time) // frames))
    figures = {}
    for name, values in positions.items():
        poses = np.tile(held, (len(time[rows]), 1))
        own = [robot.joint_names.index(joint) for joint in joints]
        poses[:, own] = np.where(
            np.abs(values[rows]) < 1e3, values[rows], positions["after"][rows] if name == "measured" else 0.0
        )
        figures[name] = (
            np.nan_to_num(_stick_figure(robot, np.clip(poses, -1e3, 1e3))).round().astype(int).reshape(len(poses), -1)
        )
    return {"time": time[rows].round(3), "figures": figures}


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
        (leaf, len(robot.links) + number) for number, leaf in enumerate(_leaves(robot))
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
                entry["player"] = _player(robot, entry["joints"], before[f"{index}.held"], time, series, frames)
        chunks.append(entry | {"time": time[rows].round(4), "channels": channels})
    return {"traces": traces, "chunks": chunks, "bones": bones}
