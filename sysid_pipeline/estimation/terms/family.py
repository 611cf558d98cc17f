"""What a parameter family declares."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sysid_pipeline.actuator.effect import Range
from sysid_pipeline.actuator.registry import EFFECT_OF, EFFECTS, VALUES, value_of
from sysid_pipeline.estimation.terms.magnitudes import Magnitudes
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.support.arrays import Floats, Mask


@dataclass(frozen=True)
class Family:
    """One kind of value that a fit can change."""

    unit: str  # for a revolute joint
    exposed_by: str  # the motion that determines it
    default_range: Callable[[Magnitudes, int, int], Range]  # of a joint or link, and a component
    applies: Callable[[Magnitudes], Mask]  # the joints or links on which the training data can show it
    fields: tuple[str, ...]  # of `Dynamics`; two families that share one overlap
    components: tuple[str, ...] = ("",)
    on_links: bool = False
    shared: bool = False  # one value for all, unless the config says otherwise
    signed: bool = False
    member: str = ""  # the name of its one member, for a family of the scene and not of joints or links
    units: tuple[str, ...] = ()  # of each component, where they differ
    on_request: tuple[str, ...] = ()  # components that are fitted only if the config lists them

    def members(self, sizes: Magnitudes) -> list[str]:
        """The names of all that it could be fitted on."""
        return [self.member] if self.member else sizes.robot.link_names if self.on_links else sizes.robot.joint_names

    def unit_of(self, key: str, component: int) -> str:
        """For a revolute joint."""
        return self.units[component] if self.units else self.unit

    def is_absent(self, dynamics: Dynamics, index: int) -> bool:
        """Whether a search should begin at its default range's `start`, since the present values have no effect."""
        return False

    def stands_alone(self, component: int) -> bool:
        """Whether the others mean something without this component, so that a search may drop it by itself."""
        return bool(self.member) or self.fields == ("lower", "upper")

    def read(self, dynamics: Dynamics, index: int) -> Floats:
        """(components,) the values of one joint or link."""
        return np.concatenate([getattr(dynamics, name)[index] for name in self.fields], axis=None)

    def write(self, batch: Dynamics, index: int, values: Floats) -> None:
        """Set one joint or link of every candidate from `values` (B, components)."""
        width = values.shape[1] // len(self.fields)
        for place, name in enumerate(self.fields):
            target = getattr(batch, name)[:, index]
            target[...] = values[:, place * width : (place + 1) * width].reshape(target.shape)


@dataclass(frozen=True)
class EffectFamily(Family):
    """Values that an effect of the actuator declares."""

    def read(self, dynamics: Dynamics, index: int) -> Floats:
        """See `Family`."""
        return np.array([value_of(dynamics, name)[index] for name in self.fields])

    def write(self, batch: Dynamics, index: int, values: Floats) -> None:
        """See `Family`."""
        for name, column in zip(self.fields, values.T):
            batch.effects.setdefault(name, value_of(batch, name))[:, index] = column

    def is_absent(self, dynamics: Dynamics, index: int) -> bool:
        """See `Family`."""
        switches = {name for effect in EFFECTS.values() for name in effect.switches} & set(self.fields)
        return all(value_of(dynamics, name)[index] == VALUES[name].neutral for name in switches)

    def stands_alone(self, component: int) -> bool:
        """True of a limit within an effect, which has none by default."""
        switches = [name for effect in EFFECTS.values() for name in effect.switches if name in self.fields]
        return np.isinf(VALUES[self.fields[component]].neutral) and not any(
            np.isinf(VALUES[name].neutral) for name in switches
        )

    @classmethod
    def declared(cls, name: str) -> "EffectFamily":
        """The family of this name, from its effect's declarations."""
        effect = EFFECT_OF[name]
        values = [value for value in effect.values if value.family == name]
        ranges = [value.default_range for value in values if value.default_range]
        return cls(
            values[0].unit,
            effect.exposed_by,
            lambda sizes, joint, component: ranges[component](sizes.scales(joint)),
            lambda sizes: getattr(sizes, effect.needs),
            tuple(value.name for value in values),
            tuple(value.component for value in values),
            signed=any(value.signed for value in values),
            units=tuple(value.unit for value in values),
            on_request=tuple(value.component for value in values if value.on_request),
        )
