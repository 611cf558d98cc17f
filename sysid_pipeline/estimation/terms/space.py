"""A vector of parameters: its bounds and prior, and how it becomes `Dynamics`."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from sysid_pipeline.estimation.terms.families import family_named
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.estimation.terms.prior import Prior
from sysid_pipeline.model.chunk import MAX_DELAY
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.arrays import Floats


class ParameterSpace:
    """Optimizers work in the unit cube, which is logarithmic along parameters that span orders of magnitude."""

    def __init__(self, robot: Robot, parameters: Sequence[Parameter]) -> None:
        self.robot, self.parameters = robot, tuple(parameters)
        self.names = [parameter.name for parameter in parameters]
        self.initial, self.lower, self.upper, self.typical = (
            np.array([getattr(parameter, field) for parameter in parameters], dtype=float)
            for field in ("initial", "lower", "upper", "typical")
        )
        self._logarithmic = np.array([parameter.logarithmic for parameter in parameters], dtype=bool)
        self._start = self._warp(self.lower)
        self._span = self._warp(self.upper) - self._start
        source = np.array([parameter.value_in(robot.source_dynamics) for parameter in parameters])
        self.source = np.clip(source, self.lower, self.upper)
        self._writes: dict[tuple[str, int], list[tuple[int, int, float]]] = {}
        for column, parameter in enumerate(parameters):
            for member in parameter.members:
                share = (
                    robot.dynamics.mass[member] / parameter.value_in(robot.dynamics)
                    if parameter.family == "mass"
                    else 1.0
                )
                self._writes.setdefault((parameter.family, member), []).append((parameter.component, column, share))

    def __len__(self) -> int:
        return len(self.parameters)

    @cached_property
    def prior(self) -> Prior:
        """Of all the parameters together."""
        return Prior(self.parameters, self.source)

    def _warp(self, values: Floats) -> Floats:
        return np.where(self._logarithmic, np.log(np.maximum(values + self.typical, 1e-300)), values)

    def to_unit(self, values: Floats) -> Floats:
        """Values (..., P) as points of the unit cube."""
        return (self._warp(values) - self._start) / self._span

    def from_unit(self, unit: Floats) -> Floats:
        """Points (..., P) as values, within the bounds."""
        warped = self._start + np.clip(unit, 0, 1) * self._span
        values = np.where(self._logarithmic, np.exp(np.where(self._logarithmic, warped, 0)) - self.typical, warped)
        return np.where(unit <= 0, self.lower, np.where(unit >= 1, self.upper, values))

    def stretch(self, values: Floats) -> Floats:
        """d value / d unit."""
        return self._span * np.where(self._logarithmic, values + self.typical, 1.0)

    def reach(self, values: Floats) -> Floats:
        """The whole range, in the steps that the unit cube takes at `values`, which are tiny near zero."""
        return np.maximum((self.upper - self.lower) / self.stretch(values), 1.0)

    def at_bound(self, values: Floats) -> np.ndarray:
        """(P,) which values lie within a thousandth of their range from a bound."""
        return np.minimum(self.to_unit(values), 1 - self.to_unit(values)) < 1e-3

    def released_bounds(self) -> tuple[Floats, Floats]:
        """Lower and upper (P,), far wider where an initial value has stopped at one other than zero.

        Such a bound is no fact about the robot, and the other values have made up for it.
        """
        stopped, span = self.at_bound(self.initial), self.upper - self.lower
        at_top = stopped & (self.upper - self.initial < span / 2)
        lower = np.where(self.lower >= 0, self.lower / 10, self.lower - span)
        most = [MAX_DELAY if parameter.family == "delay" else np.inf for parameter in self.parameters]
        upper = np.minimum(self.upper + 10 * span, most)
        return np.where(stopped & ~at_top, lower, self.lower), np.where(at_top, upper, self.upper)

    def dynamics(self, candidates: Floats) -> Dynamics:
        """A batch from candidates (B, P). Everything else keeps the robot's values."""
        batch = self.robot.dynamics.batch(len(candidates))
        for (name, member), writes in self._writes.items():
            family = family_named(name)
            values = family.read(self.robot.dynamics, member)[None].repeat(len(candidates), axis=0)
            for component, column, share in writes:
                values[:, component] = share * candidates[:, column]
            family.write(batch, member, values)
        return batch
