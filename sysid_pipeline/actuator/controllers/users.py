"""A control law of the user's own: a class `Controller` in a Python file. docs/machines.md describes it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from sysid_pipeline.actuator.controllers.cartesian import tool_of
from sysid_pipeline.actuator.controllers.law import ControlLaw, LawValue, State, Stepped
from sysid_pipeline.actuator.effect import Range
from sysid_pipeline.model.controller import Cartesian
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.recording import Recording
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import InputError, first_line, unknown_name
from sysid_pipeline.support.user_code import load_module

_FORM = "Give it a class `Controller` with `joints`, `values` and `__call__(state, values)`: see docs/machines.md."
_SPAN = 100.0  # the factor by which a fit may move a value from its start


def _range(start: float) -> Range:
    """A positive value stays positive. Any other may take either sign."""
    if start > 0:
        return Range(0.0, _SPAN * start, start / _SPAN, start=start)
    size = abs(start) or 1.0
    return Range(start - 10 * size, start + 10 * size, size / 10, False, spread=size, start=start)


class UsersLaw(ControlLaw):
    """Whatever goes wrong in the user's code is reported as theirs."""

    longest_step = 0.001

    def __init__(self, robot: Robot, data: Recording, file: str) -> None:
        super().__init__(robot, data)
        self._file, self.description = file, "the controller of robot.controller.file"
        self._make = self._guarded(partial(getattr, load_module(file, "robot.controller.file"), "Controller"))
        given = self._guarded(self._make)
        self._joints: list[str] = self._guarded(lambda: list(given.joints))
        self._period = self._guarded(lambda: float(getattr(given, "period", 0.0)))
        self._starts = self._guarded(
            lambda: {str(name): np.array(start, float, ndmin=1) for name, start in getattr(given, "values", {}).items()}
        )
        for name in set(self._joints) - set(data.joints):
            raise unknown_name(f"{file}: joints", "logged joint", name, data.joints)
        for name, starts in self._starts.items():
            if starts.ndim != 1 or not np.isfinite(starts).all():
                raise InputError(file, f"its value '{name}' is neither a number nor a list of numbers", _FORM)
            keys = [name] if len(starts) == 1 else [f"{name}.{place}" for place in range(len(starts))]
            self.values += [LawValue(key, _range(start)) for key, start in zip(keys, starts.tolist())]
        if hasattr(given, "link") or "pose_command" in data.channels:
            frame = {key: getattr(given, key) for key in ("link", "offset", "rpy") if hasattr(given, key)}
            self.tool = tool_of(robot, data, Cartesian.parse(frame, file), file)

    def _guarded(self, work: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return work(*arguments)
        except Exception as error:
            raise InputError(self._file, f"it raised {type(error).__name__}: {first_line(error)}", _FORM) from None

    @property
    def joints(self) -> list[str]:
        """See `ControlLaw`."""
        return self._joints

    def stepped(self, candidates: Dynamics) -> Stepped:
        """See `ControlLaw`."""
        ends = np.cumsum([len(starts) for starts in self._starts.values()], dtype=int)
        parts = np.split(self.unknowns(candidates), ends, axis=1)
        values = {name: np.ascontiguousarray(part) for name, part in zip(self._starts, parts)}

        def effort(controller: Any, state: State) -> Floats:
            found = self._guarded(controller, state, values)
            if np.shape(found) != state.position.shape:
                cause = (
                    f"it returned the shape {np.shape(found)}, and not that of `state.position`, {state.position.shape}"
                )
                raise InputError(self._file, cause, "Return a row of efforts for each robot of the batch.")
            return found

        return Stepped(self._joints, self._period, lambda: partial(effort, self._guarded(self._make)))
