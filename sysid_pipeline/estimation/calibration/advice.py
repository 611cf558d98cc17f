"""The error to expect over the whole of the joints' ranges, and the poses that would lower it most.

Both are of the tip's place, from the doubt in the placements and the tip. Where the base stands is no part of that.
"""

import numpy as np

from sysid_pipeline.artifacts.calibration import NextPoses
from sysid_pipeline.estimation.calibration.chain import Kinematics
from sysid_pipeline.estimation.calibration.fit import CalibrationFit
from sysid_pipeline.estimation.calibration.residual import joint_steps
from sysid_pipeline.model.rotations import skew
from sysid_pipeline.support.arrays import Floats

_ADVISED = 10  # poses
_PLACES, _STARTS, _ROUNDS = 10, 40, 15  # that are tried for a socket, and of the search for poses that reach each
_REACHED = 1e-3  # share of the arm's reach
_LONGEST_STEP = 0.5  # rad or m
_MARGIN = 0.05  # of a joint's range, kept from each limit
_NEW_SETUP = 1.0  # m^2 or rad^2: the variance of where a new socket or a tracker stands


def next_poses(whole: CalibrationFit) -> NextPoses:
    """For the kind of measurement that the first training recording has."""
    design = _Design(whole)
    groups = design.at_sockets() if design.recording.point is None else [(None, design.above_the_base())]
    outcomes = [(*design.best_of(positions), socket) for socket, positions in groups]
    after, positions, socket = min(outcomes, key=lambda outcome: outcome[0])
    return {
        "joints": design.chain.names,
        "positions": positions.tolist(),
        "socket": None if socket is None else socket.tolist(),
        "expected": design.expected(design.covariance),
        "expected_after": after,
    }


class _Design:
    """Over G values: the placements, the tip, and last the six of a new setup."""

    def __init__(self, fit: CalibrationFit) -> None:
        self.fit, self.chain, self.recording = fit, fit.residual.chain, fit.residual.recordings[0]
        tip = fit.residual.tip_columns(self.recording.tip)
        self.placed, self.tip = fit.residual.placed(fit.values), fit.values[tip]
        columns = np.r_[: 6 * len(self.chain), tip]
        everything = np.zeros((len(fit.values), len(fit.values)))
        everything[np.ix_(fit.free, fit.free)] = fit.covariance
        self.covariance = _NEW_SETUP * np.eye(len(columns) + 6)
        self.covariance[:-6, :-6] = everything[np.ix_(columns, columns)]
        margin = _MARGIN * (self.chain.upper - self.chain.lower)
        self.limits = self.chain.lower + margin, self.chain.upper - margin
        slopes = self.slopes(self.at(self.chain.spread_poses))[:, :3].reshape(-1, len(self.covariance))
        slopes -= slopes[:, -6:] @ np.linalg.lstsq(slopes[:, -6:], slopes, rcond=None)[0]
        self.cost = slopes.T @ slopes / len(self.chain.spread_poses)

    def at(self, position: Floats) -> Kinematics:
        return self.chain.at(self.placed, position, self.tip)

    def slopes(self, found: Kinematics) -> Floats:
        """(M, 6, G) of a measured pose."""
        others = np.zeros((len(found.point), 6, 9))
        others[:, :3, :3], others[:, :3, 6:] = found.rotation, skew(found.point)
        others[:, :, 3:] -= np.eye(6)
        return np.concatenate([found.slopes().reshape(len(others), 6, -1), others], axis=2)

    def expected(self, covariance: Floats) -> float:
        """RMS, in m."""
        return float(np.sqrt(max((self.cost * covariance).sum(), 0.0)))

    def above_the_base(self) -> Floats:
        """(M, n) poses whose tip is no lower than the base, or than any that was measured."""
        poses, up = np.clip(self.chain.spread_poses, *self.limits), -self.chain.robot.gravity
        lowest = min((self.at(self.fit.residual.position).point @ up).min(), self.placed.to_parent[0, :3, 3] @ up)
        heights = self.at(poses).point @ up
        return poses[heights >= min(lowest, np.median(heights))]

    def at_sockets(self) -> list[tuple[Floats | None, Floats]]:
        """Places (3,), each with poses (M, n) that reach it."""
        reaching = self.above_the_base()[:_PLACES]
        places = self.at(reaching).point
        targets = np.repeat(places, _STARTS, axis=0)
        poses = np.tile(np.clip(self.chain.spread_poses[-_STARTS:], *self.limits), (len(places), 1))
        poses[::_STARTS] = reaching
        for _ in range(_ROUNDS):
            found = self.at(poses)
            steps = joint_steps(found, targets - found.point, self.chain.reach)
            steps /= np.maximum(np.abs(steps).max(axis=1, keepdims=True) / _LONGEST_STEP, 1.0)
            poses = np.clip(poses + steps, *self.limits)
        reached = np.linalg.norm(self.at(poses).point - targets, axis=1) < _REACHED * self.chain.reach
        by_place = zip(places, np.split(poses, len(places)), np.split(reached, len(places)))
        return [(place, tried[is_there]) for place, tried, is_there in by_place]

    def best_of(self, poses: Floats) -> tuple[float, Floats]:
        """The error to expect once the best of these poses (M, n) are measured, and those poses."""
        found, size = self.at(poses), 3 if self.recording.orientation is None else 6
        is_measured = np.ones((len(poses), size), dtype=bool)
        whitening = self.fit.whitening_for(self.fit.noise_shapes(found.by_joint()[:, :size], is_measured), is_measured)
        slopes = whitening @ self.slopes(found)[:, :size]
        covariance, chosen = self.covariance, list[int]()
        for _ in range(min(_ADVISED, len(poses))):
            shared = slopes @ covariance
            gain = np.linalg.solve(np.eye(size) + shared @ np.swapaxes(slopes, 1, 2), shared)
            falls = ((gain @ self.cost) * shared).sum(axis=(1, 2))
            falls[chosen] = -np.inf
            chosen.append(int(falls.argmax()))
            covariance = covariance - shared[chosen[-1]].T @ gain[chosen[-1]]
        return self.expected(covariance), poses[chosen]
