"""MuJoCo's solref and solimp as the numbers that the kernel's constraints use.

The formulas are those of "Solver parameters" in MuJoCo's modelling guide.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sysid_pipeline.model.robot import DEFAULT_SOFTNESS, Joint
from sysid_pipeline.support.arrays import Floats

_IMPEDANCE_RANGE = (1e-4, 0.9999)
_LEAST_WIDTH = 1e-15


class Softness(NamedTuple):
    """A constraint at some depth aims for the acceleration spring * impedance * depth - rate * velocity."""

    spring: Floats  # 1/s^2
    rate: Floats  # 1/s
    touching: Floats  # the impedance at no depth
    deep: Floats  # the impedance from `width` on
    width: Floats  # rad or m
    midpoint: Floats  # the share of `width` at which the rise turns from one parabola to the other


def softness(solref: ArrayLike, solimp: ArrayLike, timestep: float) -> Softness:
    """From solref (..., 2) and solimp (..., 5), at this step (s)."""
    (first, second), shape = np.moveaxis(np.asarray(solref), -1, 0), np.moveaxis(np.asarray(solimp), -1, 0)
    touching, deep, midpoint = np.clip(shape[[0, 1, 3]], *_IMPEDANCE_RANGE)
    time_constant = np.maximum(first, 2 * timestep)
    with np.errstate(divide="ignore"):
        spring = np.where(first > 0, 1 / (deep * time_constant * second) ** 2, -first / deep**2)
    rate = np.where(first > 0, 2 / (deep * time_constant), -second / deep)
    touching, deep = (np.where(shape[2] <= _LEAST_WIDTH, (touching + deep) / 2, each) for each in (touching, deep))
    return Softness(spring, rate, touching, deep, np.maximum(shape[2], _LEAST_WIDTH), midpoint)


def limit_softness(joint: Joint, timestep: float) -> Softness:
    """Of a joint's limits, at this step (s)."""
    stated = DEFAULT_SOFTNESS | joint.softness
    return softness(stated["solreflimit"], stated["solimplimit"], timestep)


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
