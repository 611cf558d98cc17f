"""Real robots, fitted to the gentlest two thirds of their motion and tested on the rest, beside a plain model.

The logs are cut into stretches, which are ranked by their RMS speed. Every sixth gentle one is held out for the gate.
Usage: python -m benchmarks.gentle_to_hard DATASETS [ROBOT...]
"""

import contextlib
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.harness import without_dvc
from sysid_pipeline import SysidError, Workspace
from sysid_pipeline.artifacts.summary import Summary
from sysid_pipeline.assets.formats import load_robot
from sysid_pipeline.campaign.scaffold import Blueprint, create_workspace, listed_phase
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.telemetry.loading import load_recording
from sysid_pipeline.telemetry.mapping import joint_facts, load_mapping

_JOINT_TERMS = ("friction", "viscous", "armature", "delay")
_STRETCH = 4.0  # s, at least
_SPEED_OVER = 0.1  # s, so that an encoder's noise does not pass for speed


class RealRobot(NamedTuple):
    model: Path
    logs: list[Path]
    plain: tuple[str, ...]
    mapping: Path | None = None


def robots(data: Path) -> dict[str, RealRobot]:
    go2, so101, servo = data / "go2", data / "so101", data / "xl330"
    in_the_air = ("chirp_sweep", "prbs_excitation", "step_response", "friction_gravity")
    in_the_air += ("fast_transitions", "square_pattern", "symmetric_motion")
    return {
        "go2-xing": RealRobot(go2 / "go2.xml", sorted(go2.glob("xing_traj_*.npz")), (*_JOINT_TERMS, "gain")),
        "go2-iit": RealRobot(go2 / "go2.xml", [go2 / "iit_2026-04.npz"], (*_JOINT_TERMS, "gain")),
        "so101": RealRobot(
            so101 / "so101_new_calib.xml",
            [so101 / name for name in in_the_air],
            (*_JOINT_TERMS, "stiffness", "damping"),
            so101 / "mapping.yaml",
        ),
        "xl330": RealRobot(servo / "bench.xml", sorted(servo.glob("kp*")), (*_JOINT_TERMS, "motor")),
    }


def split_by_speed(robot: RealRobot) -> list[Json]:
    """Each log's settings, with its stretches as chunks."""
    joints, ranked, recordings = joint_facts(load_robot(robot.model)), [], []
    for log in robot.logs:
        position = load_recording(log, load_mapping(robot.mapping), joints)[0].position
        edges = np.linspace(0, position.time[-1], max(int(position.time[-1] / _STRETCH), 1) + 1)
        chunks = [
            {"name": f"part{number}", "start": float(start), "end": float(end)}
            for number, (start, end) in enumerate(pairwise(edges))
        ]
        for chunk in chunks:
            steps = np.diff(position.interpolated_at(np.arange(chunk["start"], chunk["end"], _SPEED_OVER)), axis=0)
            ranked.append((float(np.nanmean(steps**2)), chunk))
        recordings.append({"path": log, "role": "train", "mapping": robot.mapping, "chunks": chunks})
    ranked.sort(key=lambda pair: pair[0])
    for place, (_, chunk) in enumerate(ranked):
        chunk["role"] = "test" if place >= 2 * len(ranked) / 3 else "validation" if place % 6 == 3 else "train"
    return recordings


def fitted(robot: RealRobot, *, plain: bool) -> Summary:
    phases = dict([listed_phase(robot.plain)]) if plain else {}
    with tempfile.TemporaryDirectory() as folder, without_dvc():
        create_workspace(Path(folder) / "work", Blueprint(robot.model, split_by_speed(robot), phases=phases))
        with contextlib.suppress(SysidError):
            Workspace(Path(folder) / "work").run()
        return Workspace(Path(folder) / "work").summary()


def described(summary: Summary) -> str:
    """Position RMSE in mrad."""
    if not summary["accepted"]:
        return f"refused: {summary['next']}"
    train, held_out, rest = (1000 * summary[role]["after"]["position_rmse"] for role in ("train", "held_out", "test"))
    expected = 1000 * summary["unlike_motion"]["position_rmse"]
    return (
        f"{rest:.3g} on the rest, where {expected:.3g} was expected (training {train:.3g}, held out {held_out:.3g}): "
        f"{' '.join(summary['parameters'])}"
    )


if __name__ == "__main__":
    for name, robot in robots(Path(sys.argv[1])).items():
        if name.startswith(tuple(sys.argv[2:]) or ""):
            print(f"{name}\n  default {described(fitted(robot, plain=False))}", flush=True)
            print(f"  plain   {described(fitted(robot, plain=True))}", flush=True)
