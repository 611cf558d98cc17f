"""An SO-100 or SO-101 follower arm, through LeRobot's own servo bus, calibration and servo settings.

Positions go over the bus as encoder ticks. LeRobot's own units differ between its releases, and give the gripper as a
share of its opening.
"""

from __future__ import annotations

import contextlib
import csv
import json
import os
from pathlib import Path
from typing import Any

import numpy as np

_TICK = 2 * np.pi / 4095  # rad, as LeRobot takes it
_ZERO_DOUBT = 0.15  # rad by which the model's zero may differ from the middle of the calibrated range
_RETRIES = 2


class Driver:
    """`id` names the calibration, as LeRobot's `--robot.id` does. It may be left out if there is only one."""

    def __init__(self, motion: str, port: str, id: str | None = None, calibration_dir: str | None = None) -> None:
        robot = _calibrated_robot(port, id, calibration_dir)
        self.robot, self.bus, self.joints = robot, robot.bus, list(robot.bus.motors)
        plan = json.loads((Path(motion) / "chunks.json").read_bytes())
        self.zeros = np.array([_zero_of(name, robot.calibration[name], plan["ranges"]) for name in self.joints])
        self._require_within_reach(Path(motion), plan)
        self.bus.connect()
        if not robot.is_calibrated:
            raise ValueError(f"the servos do not hold the calibration {robot.calibration_fpath}. Run lerobot-calibrate")
        if any(self._read_all("Operating_Mode")):
            raise ValueError("a servo is not in position mode. Rest the arm, and run lerobot-calibrate")
        self.limp = [name for name, enabled in zip(self.joints, self._read_all("Torque_Enable")) if not enabled]
        # LeRobot's `connect` writes these settings with the torque off, so that a raised arm falls.
        self.bus.torque_disabled = contextlib.nullcontext
        robot.configure()

    def _require_within_reach(self, motion: Path, plan: dict[str, Any]) -> None:
        """A servo stops at the ends of its calibrated range, whatever it is sent."""
        with (motion / "commands.csv").open(encoding="utf-8", newline="") as file:
            commands = np.array(list(csv.reader(file))[1:], dtype=float)[:, 1:]
        for name, column, centre, swing in zip(
            plan["joints"], commands.T, plan["limits"]["centre"], plan["first_pass"]
        ):
            if name not in self.joints:
                continue
            calibration, zero = self.robot.calibration[name], self.zeros[self.joints.index(name)]
            lower, upper = _TICK * (calibration.range_min - zero), _TICK * (calibration.range_max - zero)
            least, most = min(column.min(), centre - swing), max(column.max(), centre + swing)
            if least < lower or most > upper:
                raise ValueError(
                    f"the motion takes {name} from {least:.2f} to {most:.2f} rad, but this arm's is calibrated from "
                    f"{lower:.2f} to {upper:.2f}. Design it again with --centre and --max-reach, or with --joints"
                )

    def _read_all(self, register: str) -> list[int]:
        return [self.bus.read(register, name, normalize=False, num_retry=_RETRIES) for name in self.joints]

    def read(self) -> dict[str, Any]:
        """Positions, in rad."""
        ticks = self.bus.sync_read("Present_Position", normalize=False)
        return {"position": _TICK * (np.array([ticks[name] for name in self.joints]) - self.zeros)}

    def send(self, targets: Any) -> Any:
        """Returns the targets in whole ticks, in rad."""
        ticks = np.round(self.zeros + targets / _TICK)
        goals = {name: int(goal) for name, goal in zip(self.joints, ticks)}
        while self.limp:
            # With its torque on, a servo runs to the goal that it was last given. So it must confirm the new one first.
            self.bus.write("Goal_Position", self.limp[0], goals[self.limp[0]], normalize=False, num_retry=_RETRIES)
            self.bus.enable_torque(self.limp[0], num_retry=_RETRIES)
            del self.limp[0]
        self.bus.sync_write("Goal_Position", goals, normalize=False)
        return _TICK * (ticks - self.zeros)

    def stop(self) -> None:
        """The servos keep their torque and their last targets."""
        self.bus.disconnect(disable_torque=False)


def _calibrated_robot(port: str, name: str | None, calibration_dir: str | None) -> Any:
    """LeRobot's `Robot`, not yet connected."""
    os.environ.setdefault("HF_HUB_OFFLINE", "1")
    from lerobot.robots.so_follower import SOFollower, SOFollowerRobotConfig

    def robot_named(name: str | None) -> Any:
        folder = Path(calibration_dir) if calibration_dir else None
        # By default LeRobot cuts the torque as it disconnects, and the arm falls.
        config = SOFollowerRobotConfig(port, id=name, calibration_dir=folder, disable_torque_on_disconnect=False)
        return SOFollower(config)

    folder = robot_named(name).calibration_dir
    known = sorted(file.stem for file in folder.glob("*.json"))
    robot = robot_named(known[0] if name is None and len(known) == 1 else name)
    if not robot.calibration:
        choice = f"Give id=NAME, one of {', '.join(known)}" if known else "Run lerobot-calibrate first"
        raise ValueError(f"{folder} has no calibration of this arm. {choice}")
    return robot


def _zero_of(name: str, calibration: Any, ranges: dict[str, list[float | None]]) -> float:
    """The tick at which the model's angle is zero. Raises if the model and the calibration cannot mean the same one.

    LeRobot counts from the middle of the calibrated range, so the model must too. A closed gripper is at the model's
    lower limit.
    """
    if calibration.drive_mode:
        raise ValueError(f"{name} is calibrated as reversed, which no SO arm is. Run lerobot-calibrate")
    middle = (calibration.range_min + calibration.range_max) / 2
    if name not in ranges:
        return middle
    lower, upper = ranges[name]
    reach = _TICK * (calibration.range_max - middle)
    if lower is None or upper is None:
        if reach < np.pi - _ZERO_DOUBT:
            raise ValueError(f"the model gives {name} no limits, so its zero cannot be checked. Add them")
        return middle
    if name == "gripper":
        return calibration.range_min - lower / _TICK
    if abs(lower + upper) / 2 > _ZERO_DOUBT:
        raise ValueError(
            f"the model's {name} runs from {lower:.2f} to {upper:.2f} rad, so its zero is not LeRobot's, which is the "
            "middle of the range. Design the motion from a model with those zeros, such as so101_new_calib.xml"
        )
    if (upper - lower) / 2 - reach > _ZERO_DOUBT:
        raise ValueError(
            f"{name} is calibrated over {2 * reach:.2f} rad of the model's {upper - lower:.2f}, so the middle of that "
            "is not its zero. Run lerobot-calibrate, and move it from stop to stop"
        )
    return middle
