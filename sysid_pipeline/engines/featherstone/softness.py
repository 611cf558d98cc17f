"""MuJoCo's solref and solimp as the numbers that the kernel's constraints use.

The formulas are those of "Solver parameters" in MuJoCo's modelling guide.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sysid_pipeline.model.robot import DEFAULT_SOFTNESS, Joint

_IMPEDANCE_RANGE = (1e-4, 0.9999)
_LEAST_WIDTH = 1e-15


class Softness(NamedTuple):
    """A constraint at some depth aims for the acceleration spring * impedance * depth - rate * velocity."""

    spring: float  # 1/s^2
    rate: float  # 1/s
    touching: float  # the impedance at no depth
    deep: float  # the impedance from `width` on
    width: float  # rad or m
    midpoint: float  # the share of `width` at which the rise turns from one parabola to the other


def _softness(solref: Sequence[float], solimp: Sequence[float], timestep: float) -> Softness:
    touching, deep, midpoint = np.clip([solimp[0], solimp[1], solimp[3]], *_IMPEDANCE_RANGE).tolist()
    if solref[0] > 0:
        time_constant, damping_ratio = max(solref[0], 2 * timestep), solref[1]
        spring, rate = 1 / (deep * time_constant * damping_ratio) ** 2, 2 / (deep * time_constant)
    else:
        spring, rate = -solref[0] / deep**2, -solref[1] / deep
    if solimp[2] <= _LEAST_WIDTH:
        touching = deep = (touching + deep) / 2
    return Softness(spring, rate, touching, deep, max(solimp[2], _LEAST_WIDTH), midpoint)


def friction_softness(joint: Joint, timestep: float) -> Softness:
    """Of a joint's dry friction, at this step (s)."""
    stated = DEFAULT_SOFTNESS | joint.softness
    return _softness(stated["solreffriction"], stated["solimpfriction"], timestep)


def limit_softness(joint: Joint, timestep: float) -> Softness:
    """Of a joint's limits, at this step (s)."""
    stated = DEFAULT_SOFTNESS | joint.softness
    return _softness(stated["solreflimit"], stated["solimplimit"], timestep)


def limit_margin(joint: Joint) -> float:
    """How far inside its range (rad, m) a joint's limits begin to push."""
    return (DEFAULT_SOFTNESS | joint.softness)["margin"]


def unsupported_softness(joint: Joint, travel: float) -> str | None:
    """What the kernel cannot do for a joint whose limits are `travel` apart."""
    stated = DEFAULT_SOFTNESS | joint.softness
    if stated["solimplimit"][4] != 2:
        return f"the power in solimplimit of '{joint.name}'"
    if any((first > 0) != (second > 0) for first, second in (stated["solreflimit"], stated["solreffriction"])):
        return f"the solref of '{joint.name}', whose signs differ"
    return f"the margin of '{joint.name}', which spans its range" if 2 * stated["margin"] >= travel else None
