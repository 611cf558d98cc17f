"""What goes with any fit of a robot that stands: the ground, and for a search its load, gain and delay."""

from collections.abc import Sequence
from dataclasses import replace

from sysid_pipeline.estimation.settings import FamilySettings
from sysid_pipeline.estimation.terms.magnitudes import Magnitudes
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.estimation.terms.selection import select_parameters
from sysid_pipeline.model.scene import FOOTING, LEVEL_SURFACE, POINT_LOAD
from sysid_pipeline.support.errors import InputError

_SCALE_ERROR = 0.002  # of what a scale reads
_LIGHTER, _WEIGHED_LIGHTER = 0.1, 0.5  # of the base's mass, that a load may take away


def ground_parameters(
    opened: Sequence[Parameter], sizes: Magnitudes, total_mass: float | None, *, searched: bool
) -> list[Parameter]:
    """`opened`, with whatever it lacks of those. `total_mass` (kg) sizes the load, and so frees the gain."""
    families = {each.family for each in opened}
    if not sizes.support.moves_base:
        return list(opened)
    own_links = bool(families & {"mass", "com", "inertia"})
    if total_mass and own_links:
        cause = "it sizes a load on the base, so the links' own masses and centres cannot be fitted too"
        raise InputError("robot.total_mass", cause, "Fit `payload` in their place, or leave the total out.")
    more = {"surface": FamilySettings(components=LEVEL_SURFACE + FOOTING)}
    if (searched or total_mass) and not own_links:
        more["payload"] = FamilySettings(components=POINT_LOAD)
    if searched:
        more["delay"] = FamilySettings(when="useful")
    # Whoever asks for the load to be weighed takes the motors as the scale, unless the total is known.
    if searched and not families & {"stiffness", "motor"} and (total_mass or "payload" not in families):
        more["gain"] = FamilySettings(when="useful", shared=True)
    added = select_parameters({name: each for name, each in more.items() if name not in families}, sizes, "ground")
    # A robot may be lighter than its model, unless the user has said that it carries something.
    lighter = [_as_weighed(each, sizes, None) for each in added]
    return [_as_weighed(each, sizes, total_mass) if total_mass else each for each in (*opened, *lighter)]


def _as_weighed(parameter: Parameter, sizes: Magnitudes, total_mass: float | None) -> Parameter:
    if parameter.family != "payload" or parameter.component:
        return parameter
    dynamics = sizes.robot.dynamics
    carried, base = parameter.value_in(dynamics), float(dynamics.mass[parameter.members[0]])
    if total_mass is None:
        return replace(parameter, lower=carried - _LIGHTER * base)
    lower, weighed = carried - _WEIGHED_LIGHTER * base, carried + total_mass - float(dynamics.mass.sum())
    if not lower < weighed < parameter.upper:
        cause = f"{total_mass:g} kg is too far from the model's {dynamics.mass.sum():.3g} kg to be a load"
        raise InputError("robot.total_mass", cause, "Give it in kg, or correct the model's masses.")
    width = _SCALE_ERROR * total_mass
    return replace(parameter, lower=lower, initial=weighed, centre=weighed, prior=width, measured=True)
