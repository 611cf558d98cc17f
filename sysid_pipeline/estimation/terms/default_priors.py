"""Each family's default prior, sized by the robot.

W is the most that a limb's weight can load any of its joints, and I the most inertia that its links give any. In
fourteen plausible fits of real robots, from a hobby servo to a UR10e, friction was up to 0.7 W, armature up to 3.4 I,
viscous friction up to 1.5 sqrt(W I), and stiffness 12 to 16 W. The widths put those largest values at about 2.5.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sysid_pipeline.actuator.effect import Range
from sysid_pipeline.estimation.settings import Uncertainty
from sysid_pipeline.estimation.terms.magnitudes import USUAL_STRENGTH, Magnitudes

_USUAL_STIFFNESS = 15.0  # W for each radian
_ORDER_OF_MAGNITUDE = 1.2  # the width of a logarithm of which only that is known


class DefaultPrior(NamedTuple):
    """In SI. Unless it is `linear`, the width of a logarithmic parameter is relative."""

    centre: float
    width: float
    linear: bool = False


def _about(stated: float, width: float) -> DefaultPrior:
    """Models often leave such a value at zero, and are seldom within a factor of two where they state it."""
    return DefaultPrior(stated, max(width, stated), linear=True)


def _stated_or_usual(stated: float, usual: float, least_width: float) -> DefaultPrior:
    """About the model's value, and wide enough to hold the usual one, since many models state a placeholder."""
    if not 0 < stated < np.inf:
        return DefaultPrior(usual, _ORDER_OF_MAGNITUDE)
    return DefaultPrior(stated, max(least_width, abs(np.log(stated / usual)) / 2))


def _usual_stiffness(sizes: Magnitudes, joint: int) -> float:
    return float(_USUAL_STIFFNESS * sizes.limb_weight[joint] / sizes.reach[joint])


def _friction(sizes: Magnitudes, joint: int, stated: float) -> DefaultPrior:
    return _about(stated, 0.3 * sizes.limb_weight[joint])


def _viscous(sizes: Magnitudes, joint: int, stated: float) -> DefaultPrior:
    return _about(stated, 0.6 * np.sqrt(sizes.limb_weight[joint] * sizes.limb_inertia[joint] / sizes.reach[joint]))


def _armature(sizes: Magnitudes, joint: int, stated: float) -> DefaultPrior:
    return _about(stated, 1.5 * sizes.limb_inertia[joint])


def _stiffness(sizes: Magnitudes, joint: int, stated: float) -> DefaultPrior:
    return _stated_or_usual(stated, _usual_stiffness(sizes, joint), least_width=0.5)


def _damping(sizes: Magnitudes, joint: int, stated: float) -> DefaultPrior:
    """The width is the critical damping of a drive of the usual stiffness."""
    return _about(stated, 2 * np.sqrt(_usual_stiffness(sizes, joint) * sizes.limb_inertia[joint]))


def _integral(sizes: Magnitudes, joint: int, stated: float) -> DefaultPrior:
    """The width removes a steady error in half a second."""
    return _about(stated, 2 * (sizes.robot.dynamics.stiffness[joint] or _usual_stiffness(sizes, joint)))


def _effort_limit(sizes: Magnitudes, joint: int, stated: float) -> DefaultPrior:
    return _stated_or_usual(stated, USUAL_STRENGTH * sizes.limb_weight[joint], least_width=0.4)


def _delay(sizes: Magnitudes, _: int, stated: float) -> DefaultPrior:
    return _about(stated, max(sizes.uncertainty.delay, 0.03))


# The user may have called a gain or a mass known. If it is fitted all the same, it has the default width.
def _gain(sizes: Magnitudes, _: int, stated: float) -> DefaultPrior:
    return DefaultPrior(stated, sizes.uncertainty.gain or Uncertainty().gain)


def _mass(sizes: Magnitudes, _: int, stated: float) -> DefaultPrior:
    return DefaultPrior(stated, sizes.uncertainty.mass or Uncertainty().mass)


_SIZED_BY_THE_ROBOT: dict[str, Callable[[Magnitudes, int, float], DefaultPrior]] = {
    "friction": _friction,
    "viscous": _viscous,
    "armature": _armature,
    "stiffness": _stiffness,
    "damping": _damping,
    "integral": _integral,
    "effort_limit": _effort_limit,
    "delay": _delay,
    "gain": _gain,
    "mass": _mass,
}


def default_prior(
    family: str, component: str, sizes: Magnitudes, member: int, stated: float, usual: Range
) -> DefaultPrior:
    """For one joint or link whose value is `stated`. Any other family has the `spread` of its range, or a wide one."""
    if family in _SIZED_BY_THE_ROBOT:
        return _SIZED_BY_THE_ROBOT[family](sizes, member, stated)
    if family == "torque_speed" and component == "stall":  # or it could stand in for a limit that no motor has
        return _effort_limit(sizes, member, float(sizes.robot.source_dynamics.effort_limit[member]))
    if family == "inertia" and component == "mass":
        return _mass(sizes, member, stated)
    width = usual.spread or (_ORDER_OF_MAGNITUDE if usual.logarithmic else (usual.upper - usual.lower) / 4)
    if family in ("com", "inertia") and component in ("x", "y", "z"):
        width = max(width, sizes.uncertainty.com)
    return DefaultPrior(stated, width)
