"""Joints with the same motor. Their values are believed to be alike, and a search may give them one in common."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from sysid_pipeline.actuator.registry import EFFECT_OF
from sysid_pipeline.estimation.terms.magnitudes import Magnitudes
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.model.robot import Robot

LIKE_MOTORS_DIFFER = 0.4  # share of their value; a real Go2's frictions differ about so much
_CONSTANTS_DIFFER = 0.1  # share of the N m for each ampere; data sheets give a torque constant to about this
EVERY_MOTOR = "all motors"
_OF_THE_MOTOR = (
    "friction",
    "viscous",
    "armature",
    "effort_limit",
)  # with its effects, and not of its controller's settings
_SIGNATURE = ("stiffness", "damping", "armature", "friction", "viscous")
_GROUP = "like motors "
_STILL_TIED = 0.02  # share by which values may part that a search found no reason to tell apart


def like_motors(sizes: Magnitudes) -> list[list[int]]:
    """Among the joints that the training data drives."""
    return joints_with_like_motors(sizes.robot, np.flatnonzero(sizes.driven).tolist())


def joints_with_like_motors(robot: Robot, among: Iterable[int]) -> list[list[int]]:
    """The groups of joints for which the asset states one effort limit or, without that, one drive."""
    groups = defaultdict(list)
    for joint in among:
        values = robot.dynamics.of_joint(joint)
        # An effort limit names a motor. The other values may have been identified joint by joint before.
        names = ("effort_limit",) if np.isfinite(values["effort_limit"]) else _SIGNATURE
        if any(values[name] for name in names):
            groups[robot.joints[joint].prismatic, *(f"{values[name]:.4g}" for name in names)].append(joint)
    return [joints for joints in groups.values() if len(joints) > 1]


def believed_alike(parameters: Sequence[Parameter], sizes: Magnitudes) -> list[Parameter]:
    """The parameters, each in the group that its prior belongs to, if there is one.

    All motors share a supply, a firmware and a data sheet, so their gains err together whatever their size.
    """
    group_of = {joint: f"{_GROUP}{number}" for number, joints in enumerate(like_motors(sizes)) for joint in joints}
    grouped = []
    for parameter in parameters:
        is_a_motors = (
            parameter.family in (*_OF_THE_MOTOR, *EFFECT_OF) and parameter.logarithmic and len(parameter.members) == 1
        )
        if parameter.family == "gain":
            parameter = replace(parameter, alike=EVERY_MOTOR, alike_width=parameter.prior)
        elif parameter.family == "current_scale" and parameter.logarithmic and parameter.members[0] in group_of:
            parameter = replace(parameter, alike=group_of[parameter.members[0]], alike_width=_CONSTANTS_DIFFER)
        elif is_a_motors and parameter.members[0] in group_of:
            parameter = replace(parameter, alike=group_of[parameter.members[0]], alike_width=LIKE_MOTORS_DIFFER)
        grouped.append(parameter)
    return grouped


def tied(parameters: Sequence[Parameter], family: str, sizes: Magnitudes) -> list[Parameter]:
    """One parameter of a family for each group of like motors, at their median. Empty if there is no such group."""
    shared = []
    for number, joints in enumerate(like_motors(sizes)):
        by_component = defaultdict(list)
        for parameter in parameters:
            if parameter.family == family and len(parameter.members) == 1 and parameter.members[0] in joints:
                by_component[parameter.component].append(parameter)
        shared += [_in_common(members, f"{_GROUP}{number}") for members in by_component.values() if len(members) > 1]
    return shared


def _in_common(members: Sequence[Parameter], group: str) -> Parameter:
    def median(field: str) -> float:
        return float(np.median([getattr(member, field) for member in members]))

    first = members[0]
    return replace(
        first,
        key=group + first.key.removeprefix(first.owner),
        members=tuple(member.members[0] for member in members),
        lower=min(member.lower for member in members),
        upper=max(member.upper for member in members),
        initial=median("initial"),
        typical=median("typical"),
        centre=None if first.centre is None else median("centre"),
    )


def is_tied(parameter: Parameter) -> bool:
    """Whether `tied` made it, as opposed to the user or a family's own default."""
    return parameter.key.startswith(_GROUP)


def untied(parameter: Parameter, sizes: Magnitudes, *, held_together: bool = False) -> list[Parameter]:
    """One for each of its joints. If `held_together`, their prior keeps them within a few percent of each other."""
    suffix = parameter.key.removeprefix(parameter.owner)
    if held_together:
        parameter = replace(parameter, alike=parameter.owner, alike_width=_STILL_TIED)
    return [
        replace(parameter, key=sizes.robot.joint_names[joint] + suffix, members=(joint,)) for joint in parameter.members
    ]


def loosened(parameters: Sequence[Parameter], sizes: Magnitudes) -> list[Parameter]:
    """With the usual belief in place of `held_together`: to have found no difference is not to know of none."""
    usual = believed_alike([replace(value, alike_width=LIKE_MOTORS_DIFFER) for value in parameters], sizes)
    return [loose if value.alike_width == _STILL_TIED else value for value, loose in zip(parameters, usual)]
