"""The limbs of a fixed base do not move each other, so one rollout can perturb a parameter of each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.estimation.terms.families import family_named
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.arrays import Ints, Mask


class Limb(NamedTuple):
    """The part of the Jacobian that belongs to one limb."""

    joints: Mask  # (J,)
    parameters: Ints  # those that act on it
    rollouts: Ints  # in which each of those is perturbed


def _limb_numbers(robot: Robot, experiments: Sequence[Experiment]) -> Ints:
    """(J,) the same number for joints that act on each other."""
    numbers, index = np.arange(len(robot.joints)), {name: joint for joint, name in enumerate(robot.joint_names)}
    moving = {int(joint) for each in experiments for joint in each.joints.simulated}
    groups = [[above for above in robot.joints_above(robot.joints[joint].link) if above in moving] for joint in moving]
    groups += [[index[name] for name in group] for group in robot.coupled_groups]
    groups += [[index[name] for name in experiment.law.joints] for experiment in experiments]
    if any("pose" in each.chunk.data.channels or each.chunk.support.joins_limbs for each in experiments):
        groups.append(list(moving))
    for group in filter(None, groups):
        numbers[np.isin(numbers, numbers[group])] = numbers[group[0]]
    return numbers


def _acts_on(parameter: Parameter, robot: Robot) -> list[int]:
    family = family_named(parameter.family)
    if family.member or (family.on_links and robot.support.joins_limbs):
        return list(range(len(robot.joints)))
    return (
        [joint for link in parameter.members for joint in robot.joints_above(link)]
        if family.on_links
        else list(parameter.members)
    )


def plan_perturbations(
    robot: Robot, parameters: Sequence[Parameter], experiments: Sequence[Experiment]
) -> tuple[Ints, list[Limb]]:
    """The rollout (P,) in which each parameter is perturbed, and the limbs."""
    numbers = _limb_numbers(robot, experiments)
    simulated = np.unique(numbers[np.concatenate([each.joints.simulated for each in experiments])]).tolist()
    reach = [set(numbers[_acts_on(each, robot)].tolist()) & set(simulated) for each in parameters]
    taken: list[set[int]] = []
    rollouts = np.zeros(len(parameters), dtype=np.int64)
    for index in sorted(range(len(parameters)), key=lambda index: -len(reach[index])):
        rollouts[index] = next((row for row, limbs in enumerate(taken) if not limbs & reach[index]), len(taken))
        if rollouts[index] == len(taken):
            taken.append(set())
        taken[rollouts[index]] |= reach[index]
    members = [np.flatnonzero([number in limbs for limbs in reach]) for number in simulated]
    return rollouts, [Limb(numbers == number, own, rollouts[own]) for number, own in zip(simulated, members)]
