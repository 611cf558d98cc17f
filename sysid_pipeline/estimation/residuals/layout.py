"""An evenly thinned sample of a replay's residuals, in units of their noise.

Neighbouring residuals are so alike that a sample says as much about a model as all of them, and its slopes are few
enough to keep in memory.
"""

import numpy as np

from sysid_pipeline.estimation.noise import (
    FILTERED_NOISE,
    PLAIN_NOISE,
    ErrorModel,
    Weighting,
    error_model,
    independent_samples,
    slow_part,
)
from sysid_pipeline.estimation.residuals.replay import Objective
from sysid_pipeline.support.arrays import Floats, Ints, Mask

MOST_RESIDUALS = 30_000


class Layout:
    """Where each of a sample's R residuals comes from. They fall into C columns, each one channel of one joint.

    Residuals are scaled so that a column's squares sum to its mean square over its noise variance. `moves` (J,) marks
    the joints that travel far enough to show their error.
    """

    def __init__(self, objective: Objective, moves: Mask, most: int = MOST_RESIDUALS) -> None:
        self.every = -(-objective.count // most)
        self.masks: list[Mask] = []  # for each chunk (S, K), the residuals that are in the sample
        numbers: dict[tuple[str, int], int] = {}
        found = []
        for chunk, comparison in enumerate(objective.comparisons):
            experiment = comparison.experiment
            names = [
                (channel, int(joint))
                for channel in comparison.channels
                for joint in (range(6) if channel == "pose" else experiment.joints.simulated)
            ]
            weights = np.concatenate([objective.target(comparison, slab.samples)[1] for slab in experiment.slabs()])
            mask = (weights > 0) & (np.arange(len(weights)) % self.every == 0)[:, None]
            self.masks.append(mask)
            columns = [
                numbers.setdefault(name, len(numbers)) if used else -1 for name, used in zip(names, mask.any(axis=0))
            ]
            samples, places = mask.nonzero()
            found.append([np.array(columns)[places], np.full(len(samples), chunk), samples])
        self.columns = list(numbers)
        self.column: Ints = np.concatenate([rows[0] for rows in found])  # (R,)
        self.chunk: Ints = np.concatenate([rows[1] for rows in found])  # (R,) among the objective's comparisons
        self.sample: Ints = np.concatenate([rows[2] for rows in found])  # (R,) within that chunk
        shares = np.array([objective.share(comparison) for comparison in objective.comparisons])[self.chunk]
        self.share = self.sums(shares)  # (C,) of the cost
        self.weight: Floats = shares / self.share[self.column]  # (R,) within its column
        self.channel = np.array([channel for channel, _ in self.columns])  # (C,)
        self.moving = np.array([channel == "pose" or moves[joint] for channel, joint in self.columns])  # (C,)
        self._rows = [np.flatnonzero(self.column == column) for column in range(len(self.columns))]
        joints = {(channel == "pose", joint) for channel, joint in self.columns}
        self._channels_per_joint = len(self.columns) / len(joints)

    def sums(self, rows: Floats) -> Floats:
        """(C,) each column's sum of numbers (R,)."""
        return np.bincount(self.column, rows, len(self.columns)).astype(float)

    def to_noise_units(self, objective: Objective) -> Floats:
        """(R,) what multiplies an objective's residuals, whatever its own weights."""
        noise_costs = np.array([objective.noise_costs(channel)[joint] for channel, joint in self.columns])
        return 1 / np.sqrt(noise_costs * self.share)[self.column]

    def errors(self, residuals: Floats) -> ErrorModel:
        """What residuals (R,) can say. A joint that stands still hides its error, so it says no more than the rest."""
        samples = np.array([independent_samples(residuals[rows]) for rows in self._rows])
        most_noise = np.where(self.channel == "position", PLAIN_NOISE, FILTERED_NOISE)
        errors = error_model(
            self.sums(residuals**2), samples, self._channels_per_joint, most_noise, self._slow(residuals)
        )
        misfit = errors.from_misfit.copy()
        for channel in set(self.channel[self.moving]):
            moving, still = ((self.channel == channel) & side for side in (self.moving, ~self.moving))
            misfit[still] = np.maximum(misfit[still], np.median(misfit[moving]))
        return errors._replace(from_misfit=misfit)

    def _slow(self, residuals: Floats) -> Floats:
        """(C,) the slow part of each joint's position error. Its other channels hide as much in their noise."""
        by_joint = {
            joint: slow_part(residuals[rows])
            for (channel, joint), rows in zip(self.columns, self._rows)
            if channel == "position"
        }
        return np.array([0.0 if channel == "pose" else by_joint.get(joint, 0.0) for channel, joint in self.columns])

    def weighting(self, objective: Objective, errors: ErrorModel) -> Weighting:
        """The weights under which least squares finds the most probable values. The cost keeps its scale."""
        if not objective.settings.by_noise:  # the user has said what each channel is worth
            return Weighting(None, float(errors.counts.sum()))
        ratios = np.sqrt(errors.variance * self.share)
        levels = {channel: noise.copy() for channel, noise in objective.noise.items()}
        for (channel, joint), ratio in zip(self.columns, ratios / np.exp(np.log(ratios).mean())):
            levels[channel][joint] *= ratio
        return Weighting(levels, float(errors.counts.sum()))
