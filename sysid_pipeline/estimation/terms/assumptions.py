"""What a fit takes as given. Each is a value with a narrow prior, which the posterior leaves free."""

from collections.abc import Sequence
from dataclasses import replace

from sysid_pipeline.estimation.settings import FamilySettings
from sysid_pipeline.estimation.terms.families import CURRENT_SCALE
from sysid_pipeline.estimation.terms.magnitudes import Magnitudes
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.estimation.terms.selection import nuisance_parameters, overlap, select_parameters

JOINT_TERMS = ("friction", "viscous", "armature")
ASSUMED_FAMILIES = ("mass", "com", "gain", "delay", "damping", *JOINT_TERMS)


def assumptions(fitted: Sequence[Parameter], sizes: Magnitudes) -> list[Parameter]:
    """A parameter for each quantity that none of `fitted` covers, and that `robot.uncertainty` does not call known."""
    # A fitted stiffness is the delivered one, so the gain then has nothing left to explain.
    refitted_drives = {joint for value in fitted if value.family in ("stiffness", "motor") for joint in value.members}
    assumed = []
    for family in ASSUMED_FAMILIES:
        doubt = getattr(sizes.uncertainty, family)
        # A standing robot needs a rollout for each value, and its centres of mass show little.
        if not doubt or (family == "com" and sizes.support.joins_limbs):
            continue
        for parameter in select_parameters({family: FamilySettings(when="useful")}, sizes, "robot.uncertainty"):
            is_excluded = family == "gain" and parameter.members[0] in refitted_drives
            if is_excluded or any(overlap(parameter, other) for other in fitted):
                continue
            width = doubt * (parameter.prior or 0.0) if family in ("damping", *JOINT_TERMS) else doubt
            assumed.append(replace(parameter, centre=parameter.initial, prior=width))
    return assumed + _current_scales(fitted, sizes)


def _current_scales(fitted: Sequence[Parameter], sizes: Magnitudes) -> list[Parameter]:
    """Those that a fit took from the asset. They are as much in doubt as the motors' gains."""
    doubt = sizes.uncertainty.gain
    if not doubt or any(parameter.family == CURRENT_SCALE for parameter in fitted):
        return []
    return [
        replace(scale, prior=doubt * (1.0 if scale.logarithmic else abs(scale.initial)), alike=None)
        for scale in nuisance_parameters(sizes)
    ]


def what_settles(family: str, assumption: str) -> str:
    """What would determine a family's value where no motion can, since it trades with this assumption."""
    kind = assumption.partition(".")[0]
    if kind in ("period", "step"):
        return "logged effort, or the controller's update period, given to the fit as robot.uncertainty.period=SECONDS"
    if kind == "logging":
        return "a faster log. If this one has each command when it was sent, give the fit robot.uncertainty.logging=0"
    if kind == "clock":
        return "time stamps from a real clock. If the log's are, give the fit robot.uncertainty.clock=0"
    if kind == CURRENT_SCALE:
        return "a second log with a known weight on the robot, given as recordings.NAME.load=KG"
    if family in ("viscous", "damping"):
        return "a log at another damping gain, with the gains logged, or logged effort"
    return "a log with a known weight on the robot, or logged effort"
