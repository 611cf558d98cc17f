"""Which of a robot's shapes one chunk brings to the surface. The rest cost nothing, and need no MuJoCo."""

from dataclasses import replace

import numpy as np

from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.engines.restarts import feet
from sysid_pipeline.model.rigid_body import robot_size
from sysid_pipeline.model.robot import Toucher
from sysid_pipeline.model.smoothing import spread_over
from sysid_pipeline.model.stance import Stance, stance
from sysid_pipeline.model.touchers import NEAR, clearances
from sysid_pipeline.support.arrays import Floats

_RATE = 25.0  # Hz


def measured_poses(experiment: Experiment, at: Floats) -> Floats:
    """(T, J) the whole robot's joint positions, as the log has them at these times."""
    joints = experiment.joints
    position = joints.gather(experiment.chunk.data.position.interpolated_at(at))
    return experiment.all_positions(np.where(np.isfinite(position), position, joints.held[joints.simulated]))


def measured_stance(experiment: Experiment, at: Floats) -> Stance:
    """A standing robot's poses at these times (T,). Its speeds mean nothing."""
    position = measured_poses(experiment, at)
    robot = replace(experiment.robot, touching=experiment.touching)
    return stance(robot, experiment.chunk.data, np.stack([position, 0 * position, 0 * position]), at)


def glances(experiment: Experiment) -> Floats:
    """(T,) times that are close enough to miss no contact, and not skipped."""
    chunk = experiment.chunk
    time = chunk.time[chunk.counted()]
    return spread_over(time if len(time) else chunk.time, round(_RATE * chunk.duration) + 1)


def movers(experiment: Experiment, touchers: tuple[Toucher, ...]) -> tuple[Toucher, ...]:
    """Those that a simulated joint moves."""
    simulated = set(experiment.joints.simulated)
    return tuple(each for each in touchers if set(experiment.robot.joints_above(each.link)) & simulated)


def within_reach(experiment: Experiment) -> tuple[Toucher, ...]:
    """Not a shape that the log shows deep below the surface: there, or on that day, there was none."""
    robot, chunk, size = experiment.robot, experiment.chunk, robot_size(experiment.robot)
    if robot.scenery:
        return robot.touching if chunk.support.moves_base else movers(experiment, robot.touching)
    if chunk.support.moves_base:
        return feet(robot, chunk, experiment.joints)
    if robot.support != chunk.support:
        return ()
    touchers, position = movers(experiment, robot.touching), measured_poses(experiment, glances(experiment))
    lowest = clearances(robot, touchers, robot.dynamics, position - robot.dynamics.encoder_bias).min(axis=0)
    return tuple(each for each, height in zip(touchers, lowest) if abs(height) < NEAR * size)
