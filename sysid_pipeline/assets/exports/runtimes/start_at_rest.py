"""For an MJCF export with a delay. It needs only NumPy and MuJoCo."""

from typing import Any

import mujoco
import numpy as np


def start_at_rest(model: Any, data: Any) -> None:
    """Call this after each reset, once `data.qpos` is set. Every servo has then long been told to stay where it is.

    MuJoCo otherwise takes the commands from before a reset as zero, and plays those for the whole delay.
    """
    mujoco.mj_fwdPosition(model, data)
    for actuator, length in enumerate(data.actuator_length):
        gain, stiffness = model.actuator_gainprm[actuator, 0], -model.actuator_biasprm[actuator, 1]
        is_servo = model.actuator_biastype[actuator] != mujoco.mjtBias.mjBIAS_NONE and gain > 0
        data.ctrl[actuator] = length * stiffness / gain if is_servo else 0.0
        samples = model.actuator_history[actuator, 0]
        if samples:
            mujoco.mj_initCtrlHistory(model, data, actuator, None, np.full(samples, data.ctrl[actuator]))
