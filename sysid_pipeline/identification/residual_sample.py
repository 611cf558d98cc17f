"""An evenly thinned sample of a problem's residuals, with their slopes.

Neighbouring residuals are so alike that a sample says as much about a model as all of them. Its slopes are few enough
to keep, so a larger model needs rollouts only for the values that it adds.
"""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from sysid_pipeline.engines.base import in_threads
from sysid_pipeline.fitting.least_squares import Linearisation
from sysid_pipeline.fitting.limbs import plan_perturbations
from sysid_pipeline.fitting.optimizers.levenberg_marquardt import WIDE_SECANT
from sysid_pipeline.fitting.parameters import Parameter
from sysid_pipeline.fitting.problem import Problem
from sysid_pipeline.fitting.residuals import Comparison, Objective
from sysid_pipeline.identification.policy import FOLDS
from sysid_pipeline.support.arrays import Floats, Ints

_MOST_RESIDUALS = 30_000


class Layout:
    """Where each of a sample's R residuals comes from. A column is one channel of one joint."""

    def __init__(self, objective: Objective) -> None:
        self.every = -(-objective.count // _MOST_RESIDUALS)
        index: dict[tuple[str, int], int] = {}
        columns, shares, times, elapsed = [], [], [], 0.0
        self.masks = []
        for comparison in objective.comparisons:
            experiment, time = comparison.experiment, comparison.experiment.chunk.time
            numbers = [
                index.setdefault((channel, int(joint)), len(index))
                for channel in comparison.channels
                for joint in (range(6) if channel == "pose" else experiment.joints.simulated)
            ]
            weights = np.concatenate([objective.target(comparison, slab.samples)[1] for slab in experiment.slabs()])
            mask = (weights > 0) & (np.arange(len(time)) % self.every == 0)[:, None]
            rows, places = mask.nonzero()
            self.masks.append(mask)
            columns.append(np.array(numbers)[places])
            shares.append(np.full(len(rows), objective.share(comparison)))
            times.append(elapsed + time[rows] - time[0])
            elapsed += experiment.chunk.duration
        self.columns: list[tuple[str, int]] = list(index)
        self.column: Ints = np.concatenate(columns)  # (R,)
        # Folds are equal stretches of time, whatever files the data came in.
        self.fold: Ints = np.minimum(FOLDS * np.concatenate(times) / elapsed, FOLDS - 1).astype(int)
        self.share: Floats = np.bincount(self.column, np.concatenate(shares), len(index)).astype(float)  # of the cost

    def squares(self, residuals: Floats) -> Floats:
        """(folds, columns) each fold's part of each column's mean squared residual."""
        count = len(self.columns)
        with np.errstate(over="ignore", invalid="ignore"):
            sums = np.bincount(self.fold * count + self.column, residuals**2, FOLDS * count)
        return sums.reshape(FOLDS, count) / np.maximum(self.share, 1e-300)


def _identity(parameter: Parameter) -> tuple[str, int, tuple[int, ...]]:
    return parameter.family, parameter.component, parameter.members


@dataclass(frozen=True, eq=False)
class Sample:
    """At a problem's initial values."""

    problem: Problem
    layout: Layout
    residuals: Floats  # (R,)
    slopes: Floats  # (P, R), per SI unit

    @property
    def finite(self) -> bool:
        """False if a rollout diverged."""
        return bool(np.isfinite(self.residuals).all() and np.isfinite(self.slopes).all())

    def sums(self) -> Linearisation:
        """Over the whole sample."""
        cost, gradient = self.residuals @ self.residuals, self.slopes @ self.residuals
        return Linearisation(np.array([cost]), gradient[None], (self.slopes @ self.slopes.T)[None], ("",))


def sample(problem: Problem, layout: Layout, near: Sample | None = None) -> Sample:
    """The slopes of any value that the sample `near` also has are taken from there."""
    space, values = problem.space, problem.initial
    known = {_identity(each): row for row, each in enumerate(near.problem.space.parameters)} if near else {}
    is_new = np.array([_identity(each) not in known for each in space.parameters], dtype=bool)
    rollouts, limbs = plan_perturbations(space.robot, list(compress(space.parameters, is_new)), problem.experiments)
    steps = problem.difference_steps(values, WIDE_SECANT * problem.rough)[is_new]
    moves = np.zeros((rollouts.max(initial=-1) + 2, len(space)))
    moves[rollouts + 1, np.flatnonzero(is_new)] = steps
    batch = space.dynamics(values + moves)

    def sampled(pair: tuple[Comparison, np.ndarray]) -> Floats:
        comparison, mask = pair
        rows = np.hstack(
            [
                problem.objective.residuals(comparison, motion, batch)[:, mask[motion.samples]]
                for motion in problem.engine.rollout(comparison.experiment, batch)
            ]
        )
        with np.errstate(over="ignore", invalid="ignore"):
            slopes = (rows[rollouts + 1] - rows[0]) / steps[:, None]
        if len(limbs) > 1:
            reaches = np.zeros((len(steps), mask.shape[1]), dtype=bool)
            for limb in limbs:
                reaches[np.ix_(limb.parameters, comparison.columns_of(limb.joints))] = True
            slopes = np.where(reaches[:, mask.nonzero()[1]], slopes, 0.0)
        return np.vstack([rows[:1], slopes])

    rows = np.hstack(in_threads(sampled, list(zip(problem.objective.comparisons, layout.masks))))
    slopes = np.empty((len(space), rows.shape[1]))
    slopes[is_new] = rows[1:]
    if near:
        slopes[~is_new] = near.slopes[[known[_identity(each)] for each in compress(space.parameters, ~is_new)]]
    return Sample(problem, layout, rows[0], slopes)
