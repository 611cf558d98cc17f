"""One offline page that plays some motions of a robot in 3D, beside their plots."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from sysid_pipeline.assets.visuals import Visuals
from sysid_pipeline.model.recording import Recording
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.model.scene import upright
from sysid_pipeline.report.bundle import FRONTEND, bundled
from sysid_pipeline.report.scene import scene_of
from sysid_pipeline.report.series import packed
from sysid_pipeline.support.arrays import Floats, Json
from sysid_pipeline.support.storage import plain, write_text

_MOST_FACES, _RATE = 30_000, 50.0  # Hz
BASE = "base"  # a channel of a motion: x, y, z, yaw, pitch and roll


def write_playback(
    path: Path,
    title: str,
    robot: Robot,
    visuals: Visuals,
    motions: Mapping[str, Recording],
    *,
    held: Floats,
    floor: float | None,
    notes: Sequence[str] = (),
    table: Sequence[Sequence[str]] = (),
) -> None:
    """`held` (J,) is where the joints that a motion lacks stay, and `table` has its header first."""
    stands = any(BASE in each.channels for each in motions.values())
    up = np.array([0.0, 0.0, 1.0]) if stands else upright(robot.gravity)[:, 2]
    content = {
        "title": title,
        "notes": notes,
        "table": table,
        "scene": scene_of(robot, visuals, _MOST_FACES),
        "held": dict(zip(robot.joint_names, held)),
        "surface": None if floor is None else {"point": floor * up, "normal": up},
        "motions": {name: _frames(each) for name, each in motions.items()},
    }
    write_text(path, bundled(title, FRONTEND / "playback_page.js", (), plain(content), title))


def _frames(motion: Recording) -> Json:
    time = np.arange(0, motion.position.time[-1] + 1 / _RATE, 1 / _RATE)
    rows = {name: packed(signal.interpolated_at(time).T) for name, signal in motion.channels.items()}
    return {"joints": motion.joints, "count": len(time), "period": 1 / _RATE} | rows
