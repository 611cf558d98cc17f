"""What can move a fitted value and leave no trace in the residuals."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sysid_pipeline.actuator.registry import value_of
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.terms.assumptions import JOINT_TERMS
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.model.rigid_body import mass_matrix
from sysid_pipeline.support.arrays import Floats

_USUAL_BANDWIDTH = 30.0  # rad/s, of a position loop whose gains are not known


def from_late_logging(parameter: Parameter, dataset: Dataset) -> float:
    """How much a value would gain if what drives the replay were logged one whole sample late. No log can show that."""
    sizes, joint = dataset.magnitudes, parameter.members[0]
    if parameter.family == "delay":  # commands that changed between two rows look delayed, unless effort shows them
        effort_is_measured = (sizes.effort_known & ~sizes.effort_commanded).any()
        return sizes.command_period if not effort_is_measured and all(map(_is_polled, dataset.training)) else 0.0
    if parameter.family not in JOINT_TERMS or not sizes.effort_replayed[joint]:
        return 0.0
    # Samples of a servo's effort miss its feedback in between, which the joint's terms make up for.
    chunk = dataset.training[0].chunk
    period = chunk.data.position.period
    if chunk.smoothing:
        # A servo that holds its target shows in torque: sampled just after each step, its effort is half a hold early.
        period = min(max(-2 * value_of(sizes.robot.dynamics, "effort_lag")[joint], 0.0), chunk.smoothing.period)
    if parameter.family == "friction":  # in torque, each reversal then loses about one sample's friction
        return (
            float(-parameter.initial * period * sizes.acceleration[joint] / sizes.speed[joint])
            if chunk.by_torque
            else 0.0
        )
    inertia = sizes.inertia[joint] + sizes.robot.dynamics.armature[joint]
    return float(inertia * period * _USUAL_BANDWIDTH ** (2 if parameter.family == "viscous" else 1))


def _is_polled(experiment: Experiment) -> bool:
    """Whether commands were sampled with the positions, and not logged as they were sent."""
    data = experiment.chunk.data
    if (commands := data.channels.get("position_command")) is None:
        return False
    changes = np.abs(np.diff(commands.values[:, commands.present], axis=0)).sum(axis=1) > 0
    return bool(np.isclose(commands.period, data.position.period, rtol=0.01) and (changes[1:] & changes[:-1]).any())


def from_scaled_moments(fitted: Sequence[Parameter], dataset: Dataset) -> Floats:
    """(P,) how much each armature has gained, if a link's mass was wrong in the source and its moments were right.

    A fitted mass scales its link's moments of inertia with it, and an armature makes up for any error in those.
    """
    robot, held = dataset.robot, dataset.training[0].joints.held
    moments = robot.dynamics.inertia.copy()
    links = [link for parameter in fitted if parameter.family == "mass" for link in parameter.members]
    moments[links] = robot.source_dynamics.inertia[links]
    unscaled = replace(robot.dynamics, inertia=moments)
    lacking = np.diag(mass_matrix(robot, unscaled, held) - mass_matrix(robot, robot.dynamics, held))
    return np.array([lacking[value.members[0]] if value.family == "armature" else 0.0 for value in fitted])
