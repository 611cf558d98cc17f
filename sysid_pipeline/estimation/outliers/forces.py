"""Explain joint efforts as one push: a force at a point of a link, whose size varies but whose direction does not."""

from typing import NamedTuple

import numpy as np

from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.engines.reach import measured_poses
from sysid_pipeline.model.rigid_body import link_poses, point_jacobian
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.model.touchers import chain_ends
from sysid_pipeline.support.arrays import Floats

_ROUNDS = 4
_AS_GOOD = 1.5  # times the least that is left unexplained
_AGREES = 0.25  # of the force, between explanations that are as good
_DETERMINED = 0.03  # the least singular value beside the largest


class Push(NamedTuple):
    """`share` is of the squared efforts."""

    share: float
    links: list[str]
    force: Floats  # (3,) N at its peak; the least that would do, if it is not `determined`
    determined: bool


def _points(robot: Robot) -> list[tuple[int, Floats]]:
    """Each link's centre and far ends. A tool that the model lacks may reach beyond the last."""
    points = list(enumerate(robot.source_dynamics.com))
    points += [(link.parent, link.link_to_parent[:3, 3]) for link in robot.links if link.parent >= 0]
    return points + [(link, reach * point) for _, link, point in chain_ends(robot) for reach in (1, 2)]


def _fitted(slopes: Floats, efforts: Floats) -> tuple[float, Floats, bool]:
    """What is left of efforts (T, n), the peak force, and whether that is determined, given slopes (T, n, 3)."""
    size = np.linalg.norm(efforts, axis=1)
    for _ in range(_ROUNDS):
        force, _, rank, _ = np.linalg.lstsq((size[:, None, None] * slopes).reshape(-1, 3), efforts.ravel(), _DETERMINED)
        felt = slopes @ force
        size = np.maximum((felt * efforts).sum(axis=1), 0) / ((felt**2).sum(axis=1) + 1e-300)
    return float(((efforts - size[:, None] * felt) ** 2).sum()), force * np.percentile(size, 90), rank == 3


def explain(experiment: Experiment, time: Floats, efforts: Floats, scales: Floats) -> Push:
    """The best explanation of efforts (T, n), each of which is uncertain by its entry of `scales` (n,)."""
    robot, joints = experiment.robot, experiment.joints.simulated
    poses, weighted = link_poses(robot, measured_poses(experiment, time)), np.nan_to_num(efforts / scales)
    fits = []
    for link, point in _points(robot):
        slopes = point_jacobian(robot, poses, link, (poses[:, link] @ [*point, 1])[:, :3])[:, joints]
        if slopes.any():
            fits.append((*_fitted(slopes / scales[:, None], weighted), robot.links[link].name))
    fits.sort(key=lambda fit: fit[0])
    total, (left, force, determined, _) = float((weighted**2).sum()), fits[0]
    rivals = [fit for fit in fits if fit[0] <= _AS_GOOD * left + 1e-3 * total]
    agreed = all(np.linalg.norm(fit[1] - force) < _AGREES * np.linalg.norm(force) for fit in rivals)
    return Push(1 - left / total, list(dict.fromkeys(fit[3] for fit in rivals)), force, determined and agreed)
