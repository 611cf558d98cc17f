"""A public Go2 walking policy, in the form that `sysid rehearse` takes. It needs onnxruntime.

The network is from github.com/johnnynunez-nv/newton-assets (Apache-2.0). POLICY_DIR names the folder with its
policy.onnx and policy.yaml.
"""

import os
from pathlib import Path
from typing import Any

import numpy as np
import yaml

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

FOLDER = Path(os.environ["POLICY_DIR"])
SETTINGS = yaml.safe_load((FOLDER / "policy.yaml").read_text())
NETWORK = onnxruntime.InferenceSession(str(FOLDER / "policy.onnx"))
COMMAND = (1.0, 0.0, 0.0)  # m/s forward and sideways, and rad/s


class Policy:
    """Made anew for each rollout."""

    period = 0.02
    joints, start = SETTINGS["mjw_joint_names"], np.array(SETTINGS["mjw_joint_pos"])
    stiffness, damping = SETTINGS["mjw_joint_stiffness"], SETTINGS["mjw_joint_damping"]

    def __init__(self) -> None:
        self.action = np.zeros(len(self.joints))

    def __call__(self, state: Any) -> Any:
        """Position targets, in rad."""
        base = state.base_velocity, state.base_angular_velocity, state.gravity, COMMAND
        seen = np.concatenate([*base, state.position - self.start, state.velocity, self.action])
        self.action = NETWORK.run(None, {NETWORK.get_inputs()[0].name: seen[None].astype(np.float32)})[0][0]
        return self.start + SETTINGS["action_scale"] * self.action
