"""One number that a fit may change."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from sysid_pipeline.artifacts.solution import ParameterRecord
from sysid_pipeline.estimation.terms.families import family_named
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.arrays import Json

_OPTIONAL = ("centre", "linear_prior", "measured", "alike", "alike_width")  # JSON holds these only where they are set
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
    prior: float | None = None  # its width: see `Prior`
    centre: float | None = None  # of the prior; None for the source's value
    linear_prior: bool = False  # that width is absolute, although the value is searched as a logarithm
    measured: bool = False  # the centre is the user's own measurement, so the prior is normal and never lets go
    alike: str | None = None  # names a group of values that are believed to resemble each other,
    alike_width: float | None = None  # to within this share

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
        unit = family.unit_of(self.key, self.component)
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
        return float(sum(values) / (1 if self.family == "mass" else len(values)))

    def to_json(self) -> ParameterRecord:
        """As JSON holds it."""
        entry = {
            key: value
            for key, value in vars(self).items()
            if key not in _OPTIONAL or not (value is None or value is False)
        }
        return cast(ParameterRecord, entry | {"members": list(self.members)})

    @classmethod
    def from_json(cls, entry: ParameterRecord) -> "Parameter":
        """The inverse of `to_json`."""
        given: Json = {**entry, "members": tuple(entry["members"])}
        return cls(**given)


def stored_parameters(entries: Sequence[ParameterRecord]) -> list[Parameter]:
    """Those of a record that describe the robot. Runs of format 1 may list `hidden_servo`, which no asset held."""
    return [Parameter.from_json(entry) for entry in entries if entry["family"] != "hidden_servo"]
