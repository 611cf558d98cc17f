"""The numbers that a fit may change, and how a vector of them becomes `Dynamics`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from sysid_pipeline.artifacts.solution import ParameterRecord
from sysid_pipeline.fitting.families import family_named
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.arrays import Floats, Json

_PRISMATIC_UNITS = {
    "N m": "N",
    "N m s/rad": "N s/m",
    "kg m^2": "kg",
    "N m/rad": "N/m",
    "N m/(rad s)": "N/(m s)",
    "rad": "m",
    "rad/s": "m/s",
    "rad/s^2": "m/s^2",
    "N m/A": "N/A",
}


@dataclass(frozen=True)
class Parameter:
    """One absolute value. Tied joints all take it; tied masses share it as their total."""

    family: str
    key: str  # a joint, a link, a tied group or `all`, then any component after a dot
    members: tuple[int, ...]  # joints or links
    component: int
    initial: float = 0.0
    lower: float = 0.0
    upper: float = 1.0
    typical: float = 1.0  # see `Range`
    logarithmic: bool = False
    prior: float | None = None  # standard deviation about the source's value; relative if logarithmic
    centre: float | None = None  # of the prior, in place of the source's value

    @property
    def name(self) -> str:
        """FAMILY.KEY."""
        return f"{self.family}.{self.key}"

    @property
    def owner(self) -> str:
        """The key without its component."""
        return self.key.rpartition(".")[0] if family_named(self.family).components[0] else self.key

    def unit(self, robot: Robot) -> str:
        """The SI unit, which depends on whether the joint turns or slides."""
        family = family_named(self.family)
        unit = family.units[self.component] if family.units else family.unit
        if family.on_links or family.member:
            return "kg" if family.components[self.component] == "mass" else unit
        return _PRISMATIC_UNITS.get(unit, unit) if robot.joints[self.members[0]].prismatic else unit

    def value_in(self, dynamics: Dynamics) -> float:
        """Its value in one robot's dynamics."""
        return self.pooled(
            [family_named(self.family).read(dynamics, member)[self.component] for member in self.members]
        )

    def pooled(self, values: Sequence[float]) -> float:
        """One value from the members': their total for masses, else their mean."""
        return float(np.sum(values) if self.family == "mass" else np.mean(values))

    def to_json(self) -> ParameterRecord:
        """As JSON holds it."""
        entry = {key: value for key, value in vars(self).items() if key != "centre" or value is not None}
        return cast(ParameterRecord, entry | {"members": list(self.members)})

    @classmethod
    def from_json(cls, entry: ParameterRecord) -> "Parameter":
        """The inverse of `to_json`."""
        given: Json = {**entry, "members": tuple(entry["members"])}
        return cls(**given)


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
        self._centre = np.array(
            [own if each.centre is None else each.centre for each, own in zip(parameters, self.source)]
        )
        self.with_prior = np.flatnonzero([parameter.prior is not None for parameter in parameters])
        self._prior_spread = np.array([self.parameters[index].prior for index in self.with_prior], dtype=float)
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

    def prior_errors(self, values: Floats) -> Floats:
        """(..., priors) distances from the priors' centres, in standard deviations."""
        return (self._warp(values) - self._warp(self._centre))[..., self.with_prior] / self._prior_spread

    def prior_jacobian(self, values: Floats) -> Floats:
        """(priors, P)."""
        return np.diag(self._span / self.stretch(values))[self.with_prior] / self._prior_spread[:, None]

    def dynamics(self, candidates: Floats) -> Dynamics:
        """A batch from candidates (B, P). Everything else keeps the robot's values."""
        batch = self.robot.dynamics.batch(len(candidates))
        for (name, member), writes in self._writes.items():
            family = family_named(name)
            values = np.tile(family.read(self.robot.dynamics, member), (len(candidates), 1))
            for component, column, share in writes:
                values[:, component] = share * candidates[:, column]
            family.write(batch, member, values)
        return batch
