"""Output error: the logged commands are replayed, and the simulated signals are compared with the measured ones.

A residual is (simulated - measured) / noise, through the loss, times sqrt(chunk weight / total weighted count).
The cost is the sum of their squares: a mean square, which is near 1 when only noise is left.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sysid_pipeline.engines.base import Motion, Target
from sysid_pipeline.engines.compiled.layout import DIVERGED
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.estimation.noise import EFFECTIVE_SAMPLES_PER_JOINT, Noise, Weighting
from sysid_pipeline.estimation.settings import ResidualSettings
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.recording import MEASURED
from sysid_pipeline.model.rigid_body import link_pose
from sysid_pipeline.model.rotations import from_quaternion, rotation_vector
from sysid_pipeline.support.arrays import Floats, Ints, Mask
from sysid_pipeline.support.errors import InputError, unknown_name

# Before a fit has shown its errors, the data counts this many times more than misfit would let it. A value that the
# model has grossly wrong can then leave its prior, and the priors take their full weight in the next round.
_FIRST_ROUND = 10.0


def channel_weights(noise: Noise, settings: ResidualSettings) -> Noise:
    """What multiplies each channel's error. Channels that are left out are absent."""
    if settings.by_noise:
        return {
            channel: np.nan_to_num(1 / levels) for channel, levels in noise.items() if channel not in settings.weights
        }
    given = {str(channel): weight for channel, weight in settings.weights.items()}
    return {
        channel: np.full_like(levels, np.sqrt(given[channel]))
        for channel, levels in noise.items()
        if given.get(channel)
    }


@dataclass(frozen=True, eq=False)
class Comparison:
    """One experiment's rollouts against its log.

    Errors are (B, S, K): n joints for each channel, then any pose's six.
    """

    experiment: Experiment
    channels: tuple[str, ...]

    @classmethod
    def of(cls, experiment: Experiment, wanted: Sequence[str] = (*MEASURED, "pose")) -> "Comparison":
        """On those `wanted` channels that are both logged and simulated."""
        logged = ("effort",) if experiment.chunk.by_torque else experiment.chunk.data.channels
        return cls(
            experiment, tuple(name for name in (*experiment.channels, "pose") if name in logged and name in wanted)
        )

    def columns(self, channel: str) -> slice:
        """Where a channel lies along K."""
        first = self.channels.index(channel) * self.experiment.size
        return slice(first, first + (6 if channel == "pose" else self.experiment.size))

    def columns_of(self, joints: Mask) -> Ints:
        """Where some of the robot's joints (J,) lie along K, in every channel."""
        own = joints[self.experiment.joints.simulated]
        return np.flatnonzero(
            np.concatenate([np.ones(6, dtype=bool) if name == "pose" else own for name in self.channels])
        )

    def measured(self, samples: slice = slice(None)) -> Floats:
        """(S, K), NaN where missing or skipped. A pose's columns are zero, since `simulated` gives its error."""
        logged, parts = self.experiment.chunk.data.channels, []
        for channel in self.channels:
            values = logged[channel].values[samples]
            parts.append(
                np.repeat(0 * values.sum(axis=1, keepdims=True), 6, axis=1)
                if channel == "pose"
                else self.experiment.joints.gather(values)
            )
        return np.where(self.experiment.chunk.counted(samples)[:, None], np.hstack(parts), np.nan)

    def simulated(self, motion: Motion, candidates: Dynamics) -> Floats:
        """(B, S, K) what the sensors would have read; all NaN for a candidate that has diverged.

        May overwrite `motion`.
        """
        experiment = self.experiment
        values = motion.values
        joints = experiment.joints.simulated
        if values.shape[1]:
            values[~(np.abs(values[:, :: max(1, values.shape[1] // 16), :2]).max(axis=(1, 2, 3)) < DIVERGED)] = np.nan
        pose = [self._pose_error(values[:, :, 0], motion.samples)] if "pose" in self.channels else []
        if candidates.encoder_bias.any():
            values[:, :, 0] += candidates.encoder_bias[:, None, joints]
        if experiment.effort and experiment.chunk.data.effort_meaning == "current":
            values[:, :, 2] *= candidates.current_scale[:, None, joints]
        kept = [index for index, name in enumerate(experiment.channels) if name in self.channels]
        flat = (values if len(kept) == values.shape[2] else values[:, :, kept]).reshape(
            *values.shape[:2], len(kept) * len(joints)
        )
        return np.concatenate([flat, *pose], axis=2) if pose else flat

    def _pose_error(self, position: Floats, samples: slice) -> Floats:
        """Position error, then the rotation vector that takes the measured orientation to the simulated one."""
        robot, data = self.experiment.robot, self.experiment.chunk.data
        if data.pose_link is not None and data.pose_link not in robot.link_names:
            raise unknown_name(f"{data.name}: pose.link", "link", data.pose_link, robot.link_names)
        parents = {link.parent for link in robot.links}
        tips = [
            name for index, name in enumerate(robot.link_names) if index not in parents and robot.joints_above(index)
        ]
        if data.pose_link is None and len(tips) > 1:
            raise InputError(
                data.name,
                "the pose could belong to several links",
                f"Set pose.link in the mapping, such as {tips[-1]}.",
            )
        pose = link_pose(
            robot, robot.link_names.index(data.pose_link or tips[0]), self.experiment.all_positions(position)
        )
        logged = data.channels["pose"].values[samples]
        logged = np.where(np.isfinite(logged).all(axis=1, keepdims=True), logged, [0, 0, 0, 0, 0, 0, 1])
        turn = pose[..., :3, :3] @ np.swapaxes(from_quaternion(logged[:, [6, 3, 4, 5]]), 1, 2)
        return np.concatenate([pose[..., :3, 3] - logged[:, :3], rotation_vector(turn)], axis=-1)


class Objective:
    """The weighted residuals of a set of experiments.

    Columns are weighted by their sensor noise, until a fit gives a `weighting` from the errors that it has left.
    """

    def __init__(
        self,
        experiments: Sequence[Experiment],
        noise: Noise,
        settings: ResidualSettings,
        weighting: Weighting | None = None,
    ) -> None:
        self.noise = noise
        self.weighting = weighting
        self.settings = settings
        self._targets: dict[tuple[Comparison, int, int], tuple[Floats, Floats]] = {}
        self._tables: dict[Comparison, Floats] = {}  # the same for whole chunks, as `Target` has them
        self._channel_weights = channel_weights(weighting.levels if weighting and weighting.levels else noise, settings)
        compared = [Comparison.of(experiment, list(self._channel_weights)) for experiment in experiments]
        self.comparisons = [comparison for comparison in compared if comparison.channels]
        self.counts = {
            comparison: sum(
                np.count_nonzero(self.target(comparison, slab.samples)[1]) for slab in comparison.experiment.slabs()
            )
            for comparison in self.comparisons
        }
        self._total = sum(comparison.experiment.chunk.weight * count for comparison, count in self.counts.items())
        if not self._total:
            raise InputError(
                "residuals.weights", "no measured channel has any weight", f"Give weight to one of {', '.join(noise)}."
            )

    def on(self, experiments: Sequence[Experiment]) -> "Objective":
        """The same weights and loss, on other experiments."""
        return Objective(experiments, self.noise, self.settings, self.weighting)

    @property
    def count(self) -> int:
        """The number of residuals that have any weight."""
        return int(sum(self.counts.values()))

    @property
    def independent_errors(self) -> float:
        """How many the residuals hold, which sets their weight against the priors."""
        if self.weighting and self.weighting.independent_errors:
            return self.weighting.independent_errors
        joints = max(comparison.experiment.size for comparison in self.comparisons)
        return min(_FIRST_ROUND * EFFECTIVE_SAMPLES_PER_JOINT * joints, self.count)

    def noise_costs(self, channel: str) -> Floats:
        """The mean squared residual that noise alone leaves in each of a channel's columns."""
        return (self._channel_weights[channel] * self.noise[channel]) ** 2

    def target(self, comparison: Comparison, samples: slice) -> tuple[Floats, Floats]:
        """Measured values and their weights (S, K). A sample that is missing or still settling has weight zero."""
        key = (comparison, samples.start, samples.stop)
        if key not in self._targets:
            self._targets[key] = self._target(comparison, samples)
        return self._targets[key]

    def _target(self, comparison: Comparison, samples: slice) -> tuple[Floats, Floats]:
        experiment = comparison.experiment
        measured = comparison.measured(samples)
        chunk, by_channel = experiment.chunk, self._channel_weights
        weights = np.concatenate(
            [
                by_channel[name] if name == "pose" else by_channel[name][experiment.joints.simulated]
                for name in comparison.channels
            ]
        )
        settle = 0.0 if experiment.restarts.windowed else min(self.settings.settle, chunk.duration / 10)
        settled = (chunk.time[samples] >= chunk.time[0] + settle) & chunk.counted(samples, settle)
        counted = np.isfinite(measured) & settled[:, None]
        if chunk.by_torque:
            counted &= experiment.sliding[samples]
        return np.where(counted, measured, 0.0), counted * weights

    def share(self, comparison: Comparison) -> float:
        """What multiplies a chunk's sum of losses."""
        return comparison.experiment.chunk.weight / self._total

    def whole_target(self, comparison: Comparison, candidates: Dynamics) -> Target:
        """A chunk's losses, for an engine that sums them itself. The comparison must hold no pose."""
        experiment, joints = comparison.experiment, comparison.experiment.joints.simulated
        shape = (len(experiment.channels), experiment.size)
        if comparison not in self._tables:
            tables = np.zeros((2, len(experiment.sample_steps), *shape))
            kept = [experiment.channels.index(name) for name in comparison.channels]
            for _, samples in experiment.slabs():
                tables[:, samples, kept] = np.reshape(self.target(comparison, samples), (2, -1, len(kept), len(joints)))
            self._tables[comparison] = tables
        tables = self._tables[comparison]
        scale, offset = np.ones((len(candidates), *shape)), np.zeros((len(candidates), *shape))
        offset[:, 0] = candidates.encoder_bias[:, joints]
        if experiment.effort:
            scale[:, 2] = experiment.effort_scale(candidates)
        return Target(tables[0], tables[1], scale, offset, self.settings.loss, self.settings.loss_scale)

    def residuals(self, comparison: Comparison, motion: Motion, candidates: Dynamics) -> Floats:
        """(B, S, K). May overwrite `motion`."""
        measured, weights = self.target(comparison, motion.samples)
        share = np.sqrt(self.share(comparison))
        with np.errstate(over="ignore", invalid="ignore"):
            errors = comparison.simulated(motion, candidates)
            errors -= measured
            if self.settings.loss == "squared":
                errors *= weights * share
                return errors
            errors *= weights
            square = np.maximum((errors / self.settings.loss_scale) ** 2, 1e-300)
            softened = 2 / (np.sqrt(1 + square) + 1) if self.settings.loss == "soft_l1" else np.log1p(square) / square
            return errors * np.sqrt(softened) * share


def sum_of_squares(residuals: Floats) -> Floats:
    """(B,) from (B, ...), the same for a candidate whatever else is in the batch."""
    with np.errstate(over="ignore", invalid="ignore"):
        return np.array([np.einsum("i,i->", row, row) for row in residuals.reshape(len(residuals), -1)])
