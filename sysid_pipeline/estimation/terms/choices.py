"""Values of the actuator that are not searched: those taken from the data, and those with only a few options."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from sysid_pipeline.actuator.effect import Effect
from sysid_pipeline.actuator.friction import STICKS
from sysid_pipeline.actuator.registry import EFFECT_OF, switched_on, value_of
from sysid_pipeline.estimation.terms.magnitudes import Magnitudes
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.arrays import Floats, Mask

Choices = dict[str, list[Floats]]  # a value's name, and its options, each (J,)


def _opened(parameters: Sequence[Parameter], joints: int) -> dict[Effect, Mask]:
    found: dict[Effect, Mask] = {}
    for parameter in parameters:
        if parameter.family in EFFECT_OF:
            found.setdefault(EFFECT_OF[parameter.family], np.zeros(joints, dtype=bool))[list(parameter.members)] = True
    return found


def with_values_from_data(robot: Robot, parameters: Sequence[Parameter], sizes: Magnitudes) -> Robot:
    """An effect that is fitted on a joint for the first time takes what it needs from the training data."""
    dynamics = robot.dynamics
    for effect, joints in _opened(parameters, len(robot.joints)).items():
        new = joints & ~np.asarray(switched_on(effect, dynamics.effects))
        for value in effect.values:
            if value.from_data:
                stated = value_of(dynamics, value.name).copy()
                stated[new] = [value.from_data(sizes.scales(int(joint))) for joint in np.flatnonzero(new)]
                dynamics = dynamics.with_values(**{value.name: stated})
    return replace(robot, dynamics=dynamics)


def open_choices(robot: Robot, parameters: Sequence[Parameter], sizes: Magnitudes, stated: Collection[str]) -> Choices:
    """What a fit of these parameters must choose, the present option first. `stated` names what the config settles."""
    opened, found = _opened(parameters, len(robot.joints)), dict[str, list[Floats]]()
    if opened and not sizes.by_torque.any():
        present = value_of(robot.dynamics, "sticking")
        found["sticking"] = [present, np.where(sizes.simulated, np.where(present > 0, 0.0, STICKS), present)]
    for effect, joints in opened.items():
        for value in effect.values:
            if value.options:
                present = value_of(robot.dynamics, value.name)
                others = [
                    np.where(joints, option, present) for option in value.options(sizes.scales(int(joints.argmax())))
                ]
                found[value.name] = [present, *(each for each in others if not np.array_equal(each, present))]
    return {name: options for name, options in found.items() if name not in stated and len(options) > 1}
