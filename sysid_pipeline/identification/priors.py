"""What was believed before the log, of the quantities that a fit takes as given."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sysid_pipeline.fitting.magnitudes import Magnitudes
from sysid_pipeline.fitting.parameters import Parameter
from sysid_pipeline.fitting.selection import overlap, select_parameters
from sysid_pipeline.fitting.settings import FamilySettings
from sysid_pipeline.identification.uncertainty import Uncertainty
from sysid_pipeline.model.dynamics import Dynamics

JOINT_TERMS = ("friction", "viscous", "armature")
_OF_THE_RANGE = 0.05  # the least doubt of a joint term, which a model often leaves at zero


class Belief(NamedTuple):
    """A normal prior in SI. An infinite width is none."""

    parameter: Parameter
    centre: float
    width: float


def damping_shows(sizes: Magnitudes) -> np.ndarray:
    """(J,) where the drive's damping can be told from the joint's."""
    return sizes.effort_known & ~sizes.effort_commanded | sizes.speed_commanded | sizes.logs_current


def _usual_width(parameter: Parameter, value: float, uncertainty: Uncertainty) -> float:
    relative = {"mass": uncertainty.mass, "gain": uncertainty.gain, "stiffness": uncertainty.gain}
    absolute = {"com": uncertainty.com, "delay": uncertainty.delay}
    return (
        relative[parameter.family] * value if parameter.family in relative else absolute.get(parameter.family, np.inf)
    )


def of_fitted(parameter: Parameter, fitted: Dynamics, source: Dynamics, uncertainty: Uncertainty | None) -> Belief:
    """Its own prior, if any. With `uncertainty`, a search added it, and it keeps an assumption's."""
    value, stated = parameter.value_in(fitted), parameter.value_in(source)
    usual = _usual_width(parameter, stated, uncertainty) if uncertainty and parameter.family != "delay" else np.inf
    if 0 < usual < np.inf:
        return Belief(parameter, stated, usual)
    if parameter.prior is None or parameter.family not in ("mass", "com", "inertia", "payload", "encoder_bias"):
        return Belief(parameter, value, np.inf)
    return Belief(parameter, value, parameter.prior * (abs(value) + parameter.typical if parameter.logarithmic else 1))


def assumptions(
    fitted: Sequence[Parameter], sizes: Magnitudes, source: Dynamics, uncertainty: Uncertainty
) -> Iterator[Belief]:
    """Each quantity that no fitted value covers, as a parameter that starts at the robot's present value."""
    present = sizes.robot.dynamics
    # A fitted stiffness is the delivered one, so the gain has nothing left to explain but the damping.
    own_drive = {joint for each in fitted if each.family in ("stiffness", "motor") for joint in each.members}
    # A standing robot needs a rollout for each value, and its centres of mass show little.
    for family in ("mass", *["com"] * (not sizes.standing), "gain", "delay", "damping", *JOINT_TERMS):
        doubt = getattr(uncertainty, family)
        for each in select_parameters({family: FamilySettings(when="useful")}, sizes, "analysis") if doubt else ():
            value, joint = each.value_in(present), each.members[0]
            skipped = (family == "gain" and joint in own_drive) or (family == "damping" and joint not in own_drive)
            if skipped or any(overlap(each, other) for other in fitted):
                continue
            width = _usual_width(each, value, uncertainty)
            if family in JOINT_TERMS:
                width = doubt * max(value, _OF_THE_RANGE * each.upper)
            elif family == "damping":
                # The asset's damping is as doubtful as its stiffness turned out to be.
                stated, total = source.stiffness[joint], value + present.viscous[joint] / present.gain[joint]
                off = abs(present.stiffness[joint] / stated - 1) if stated and value else np.inf
                width = doubt * min(value * (uncertainty.gain + off) if value else np.inf, total)
            if width > 0:
                yield Belief(
                    replace(each, initial=value, prior=None, upper=max(each.upper, value + 3 * width)), value, width
                )


def beliefs_about(
    fitted: Sequence[Parameter], sizes: Magnitudes, source: Dynamics, uncertainty: Uncertainty, *, searched: bool
) -> list[Belief]:
    """The fitted values' first, and then every assumption's."""
    own = [of_fitted(each, sizes.robot.dynamics, source, uncertainty if searched else None) for each in fitted]
    return [*own, *assumptions(fitted, sizes, source, uncertainty)]


def what_settles(family: str, assumption: str) -> str:
    """What would determine a family's value where no motion can, since it trades with this assumption."""
    kind = assumption.partition(".")[0]
    if kind in ("period", "step"):
        return "logged effort, or the controller's update period, given to the fit as robot.uncertainty.period=SECONDS"
    if kind == "logging":
        return "a faster log. If this one has each command when it was sent, give the fit robot.uncertainty.logging=0"
    if kind == "clock":
        return "time stamps from a real clock. If the log's are, give the fit robot.uncertainty.clock=0"
    if family in ("viscous", "damping"):
        return "a log at another damping gain, with the gains logged, or logged effort"
    return "a log with a known weight on the robot, or logged effort"
