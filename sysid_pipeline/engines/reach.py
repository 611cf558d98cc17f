"""Which of a robot's shapes one chunk brings to the surface. The rest cost nothing."""

from dataclasses import replace

import numpy as np

from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.model.rigid_body import link_poses, robot_size
from sysid_pipeline.model.robot import Toucher
from sysid_pipeline.model.scene import surface_pose
from sysid_pipeline.model.smoothing import spread_over
from sysid_pipeline.model.stance import Stance, stance
from sysid_pipeline.model.touchers import NEAR, clearances, near_a_plane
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
    """On a stand. Not a shape that the log shows deep below the surface: there, or on that day, there was none."""
    robot, near = experiment.robot, NEAR * robot_size(experiment.robot)
    touchers = movers(experiment, robot.touching)
    if robot.scenery:
        return touchers
    if robot.support != experiment.chunk.support:
        return ()
    position = measured_poses(experiment, glances(experiment)) - robot.dynamics.encoder_bias
    heights = clearances(robot, touchers, robot.dynamics, position)
    is_near = (heights < near) & (heights.min(axis=0) > -near)
    instants = is_near.any(axis=1)
    down = -surface_pose(robot.gravity, robot.dynamics)[1][:, 2] @ link_poses(robot, position[instants])[..., :3, :3]
    return near_a_plane(touchers, is_near[instants], down)
