"""A control law on NumPy arrays, for `PlainSteps`. It runs the compiled kernel's own functions."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from sysid_pipeline.engines.compiled.laws import UsersSteps, law_fields, law_gains
from sysid_pipeline.engines.compiled.task_space import find_impedance_effort, find_pose_error, place_tool
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.support.arrays import Floats

_SIGNALS = {
    "reading": "reading",
    "rate": "rate",
    "target": "target",
    "speed_target": "velocity_target",
    "push": "effort_command",
}


class PlainLaw:
    """For B robots of n joints. Its records have the batch last, where the kernel has its lanes."""

    def __init__(self, experiment: Experiment, candidates: Dynamics) -> None:
        count, size, stepped = len(candidates), experiment.size, experiment.law.stepped(candidates)
        self._drives: Any = SimpleNamespace(**law_fields(experiment, candidates))
        self._users = UsersSteps(experiment, stepped) if stepped else None
        gains = {name: np.moveaxis(values, 0, -1) for name, values in law_gains(experiment, candidates).items()}
        if gains:
            gains["tool_gains"] = gains["tool_gains"].reshape(2, 2, 3, count)
        shapes = {
            "tool_position": (1, 3),
            "tool_rotation": (1, 3, 3),
            "pose_error": (1, 2, 3),
            "jacobian": (size, 2, 3),
        }
        arrays = {name: np.zeros((*shape, count)) for name, shape in (shapes | {"law_effort": (size,)}).items()}
        self._joints: Any = SimpleNamespace(**gains, **{name: _Spreading(array) for name, array in arrays.items()})
        self._arrays = arrays

    @property
    def first_joint(self) -> int:
        """Of the chain to the tool."""
        return int(self._drives.chain_joint[0])

    def effort(self, step: int, signals: dict[str, Floats], pose_target: Floats | None) -> Floats:
        """(B, n) the commanded effort, with the law's on its own joints."""
        drives, joints, arrays = self._drives, self._joints, self._arrays
        vars(joints).update({name: signals[signal].T for name, signal in _SIGNALS.items()})
        if drives.chain_size:
            place_tool(drives, joints)
        if pose_target is not None and drives.follows_pose:
            joints.pose_target = pose_target.T
            find_pose_error(joints)
        if drives.has_impedance:
            find_impedance_effort(drives, joints)
        if self._users and self._users.steps_within(slice(step, step + 1)):
            columns = self._users.columns
            arrays["law_effort"][columns] = self._users.effort(
                step,
                *(signals[signal][:, columns] for signal in _SIGNALS.values()),
                arrays["tool_position"][0].T,
                np.moveaxis(arrays["tool_rotation"][0], -1, 0),
                arrays["pose_error"].reshape(6, -1).T,
                arrays["jacobian"][columns].reshape(len(columns), 6, -1).T,
            ).T
        return np.where(drives.by_law, arrays["law_effort"].T, signals["effort_command"])


class _Spreading:
    """An array (entries, ..., B) that takes nested tuples of arrays and plain numbers, as lanes do."""

    def __init__(self, array: Floats) -> None:
        self._array = array

    def __getitem__(self, index: int) -> Floats:
        return self._array[index].copy()

    def __setitem__(self, index: Any, value: Any) -> None:
        if self._array[index].ndim == 1:
            self._array[index] = value
            return
        for place, part in enumerate(value):
            _Spreading(self._array[index])[place] = part
