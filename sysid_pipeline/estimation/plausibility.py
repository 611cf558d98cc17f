"""Values far outside their priors.

Models are often grossly wrong in one place, such as a placeholder inertia, and never everywhere. So one such place is a
finding that names it. Many mean that the values stand in for something else, however well they fit.
"""

from collections.abc import Collection

import numpy as np

from sysid_pipeline.estimation.terms.families import family_named
from sysid_pipeline.estimation.terms.like_motors import EVERY_MOTOR
from sysid_pipeline.estimation.terms.magnitudes import Magnitudes
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.estimation.terms.prior import FAR_OUT
from sysid_pipeline.estimation.terms.space import ParameterSpace
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding

_MANY = 1 / 3  # share of the moving joints


def far_out_finding(
    space: ParameterSpace, sizes: Magnitudes, chosen_by_user: Collection[str], *, is_only_noise: bool
) -> Finding | None:
    """For a space's initial values, but for the families `chosen_by_user`. A fit down to the noise is no accident."""
    distances = np.abs(space.prior.distances(space.initial))
    far = [
        space.parameters[index]
        for index in np.argsort(-distances, kind="stable")
        if distances[index] > FAR_OUT and space.parameters[index].family not in chosen_by_user
    ]
    if not far:
        return None
    named = listing(dict.fromkeys(_in_words(parameter, space.robot) for parameter in far), 4)
    places = {place for parameter in far for place in _places(parameter, space.robot)}
    if is_only_noise or len(places) < max(2, _MANY * sizes.moves.sum()):
        cause = f"The fit is far from what the model would lead one to expect in {named}."
        return Finding("far_from_model", "warning", cause, "Check that part of the model against the robot.")
    cause = f"The best fit needs values that no such robot has: {named}. So they stand in for something else."
    fix = (
        "Check that the model is of this robot, with any tool or load, that nothing held it, and the log's units and "
        "zeros. If such values are right, give the family its `bounds`."
    )
    return Finding("implausible", "error", cause, fix)


def _places(parameter: Parameter, robot: Robot) -> list[object]:
    """A joint and the links that it turns are one place. So is all that has one cause, such as the motors' supply."""
    family = family_named(parameter.family)
    if family.member or family.shared or parameter.alike == EVERY_MOTOR:
        return [parameter.family]
    if family.on_links:
        return [next(iter(robot.joints_above(link)), "base") for link in parameter.members]
    return list(parameter.members)


def _in_words(parameter: Parameter, robot: Robot) -> str:
    if parameter.family in ("com", "inertia"):
        label = (
            "mass" if parameter.key.endswith(".mass") else "inertia" if parameter.component > 3 else "centre of mass"
        )
        return f"the {label} of {parameter.owner}"
    value = f"{parameter.initial:.3g} {parameter.unit(robot)}".strip()
    return f"the {parameter.family} of {parameter.key} ({value}, against {parameter.centre or 0.0:.3g})"
