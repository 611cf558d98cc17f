"""An SO-100 or SO-101 follower arm, through LeRobot's own `Robot` class and calibration."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np


class Driver:
    """`id` names the calibration, as LeRobot's `--robot.id` does. It may be left out if there is only one."""

    def __init__(self, motion: str, port: str, id: str | None = None, calibration_dir: str | None = None) -> None:
        os.environ.setdefault("HF_HUB_OFFLINE", "1")
        from lerobot.robots.so_follower import SOFollower, SOFollowerRobotConfig

        def robot(name: str | None) -> Any:
            folder = Path(calibration_dir) if calibration_dir else None
            # By default LeRobot cuts the torque as it disconnects, and the arm falls.
            config = SOFollowerRobotConfig(port, id=name, calibration_dir=folder, disable_torque_on_disconnect=False)
            return SOFollower(config)

        folder = robot(id).calibration_dir
        known = sorted(file.stem for file in folder.glob("*.json"))
        self.robot = robot(known[0] if id is None and len(known) == 1 else id)
        if not self.robot.calibration:
            choice = f"Give id=NAME, one of {', '.join(known)}" if known else "Run lerobot-calibrate first"
            raise ValueError(f"{folder} has no calibration of this arm. {choice}")
        self.robot.bus.connect()
        agrees = self.robot.is_calibrated
        self.robot.bus.disconnect(disable_torque=False)
        if not agrees:
            raise ValueError(
                f"the servos do not hold the calibration {self.robot.calibration_fpath}. Run lerobot-calibrate"
            )
        self.joints = list(self.robot.bus.motors)
        self.scale, self.offset = np.full(len(self.joints), np.pi / 180), np.zeros(len(self.joints))
        plan = json.loads((Path(motion) / "chunks.json").read_text(encoding="utf-8"))
        if "gripper" in plan["joints"]:  # it runs from 0 to 100, over the model's range
            lower, upper = (ends[plan["joints"].index("gripper")] for ends in plan["joint_limits"])
            self.scale[self.joints.index("gripper")], self.offset[self.joints.index("gripper")] = (
                (upper - lower) / 100,
                lower,
            )
        self.robot.connect(calibrate=False)

    def _in_radians(self, values: dict[str, float]) -> Any:
        return self.offset + self.scale * np.array([values[f"{name}.pos"] for name in self.joints])

    def read(self) -> dict[str, Any]:
        """Positions, in rad."""
        return {"position": self._in_radians(self.robot.get_observation())}

    def send(self, targets: Any) -> Any:
        """Returns the targets that LeRobot sent, in rad."""
        action = {f"{name}.pos": float(each) for name, each in zip(self.joints, (targets - self.offset) / self.scale)}
        return self._in_radians(self.robot.send_action(action))

    def stop(self) -> None:
        """The servos keep their torque and their last targets."""
        self.robot.disconnect()
