"""How much a residual can say. This is the only such model: fits, choices, intervals and designs all weigh by it.

A column is one channel of one joint. Its residual has two parts. Sensor noise is new in every sample, so it averages
out. Misfit, which is what the model lacks, repeats with the motion, so a longer log does not make it any smaller.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.model.recording import MEASURED
from sysid_pipeline.model.rotations import from_quaternion, rotation_vector
from sysid_pipeline.model.smoothing import noise_level
from sysid_pipeline.support.arrays import Floats

Noise = dict[str, Floats]  # standard deviations in SI by channel: (J,) over the robot's joints, or (6,) for a pose

# Independent errors in one joint's misfit. With 10, intervals from two halves of a real robot's logs overlap as often
# as they should.
EFFECTIVE_SAMPLES_PER_JOINT = 10.0
# How many times its estimated variance noise alone can leave. The estimate is good to a factor of two in size. Filtered
# noise, as in a velocity or a current, looks smaller still: in simulated logs it left up to the second figure.
PLAIN_NOISE, FILTERED_NOISE = 4.0, 25.0
_BEYOND_CHANCE = 3.0  # standard deviations
_LEAST_LEFT = 0.2  # share of the independent errors
_NOISE_IS_KNOWN_TO = 0.1  # share of its variance, within which misfit can hide
_LEAST_NOISE = 1e-4  # share of a signal's spread; it stands for the time step's error in a log with no noise


class Weighting(NamedTuple):
    """How a fit weighs its columns against each other, and all of them against the priors."""

    levels: Noise | None  # what divides each column's error; None for its sensor noise, or for the user's weights
    independent_errors: float | None  # None for the count of a first round


class ErrorModel(NamedTuple):
    """The errors that a fit leaves in C columns. Each array is (C,), in units of that column's noise variance.

    A change of the model that moves a column's mean square by `variance` changes chi-squared by one.
    """

    mean_square: Floats
    from_noise: Floats  # the part of `variance` that more samples would shrink
    from_misfit: Floats

    @property
    def variance(self) -> Floats:
        """Of one independent error."""
        return self.from_noise + self.from_misfit

    @property
    def counts(self) -> Floats:
        """How many independent errors each column holds."""
        return self.mean_square / self.variance

    @property
    def is_only_noise(self) -> bool:
        """Whether the fit has left nothing that sensor noise could not be."""
        return not self.from_misfit.any()

    def before_fitting(self, values: float) -> "ErrorModel":
        """With the misfit that a fit of so many values has hidden. Each takes up one of the independent errors.

        The misfit's size is known only from those few errors, so its variance is that of Student's t: two more go.
        """
        left = max(1 - values / self.counts.sum() - 2 / EFFECTIVE_SAMPLES_PER_JOINT, _LEAST_LEFT)
        return self._replace(from_misfit=self.from_misfit / left)


def error_model(
    mean_square: Floats,
    independent_samples: Floats,
    channels_per_joint: float,
    most_noise: Floats | float = FILTERED_NOISE,
    slow: Floats | float = 0.0,
) -> ErrorModel:
    """Split each column's mean square m (C,), in units of its noise variance, into noise and misfit.

        variance = (m - misfit) / independent_samples + misfit / (10 / channels_per_joint)

    While every column is within the `most_noise` (C,) that noise alone leaves, there is no misfit. Once any is far
    beyond that, the model is known to lack something, and all that exceeds the noise is misfit, in every channel.
    Short of that, any `slow` part (C,) of the noise counts as seldom as misfit does.
    """
    mean_square = np.maximum(mean_square, 1.0)
    certainty = max(1.0 - float((most_noise / mean_square).min()), 0.0)
    misfit = certainty * np.maximum(mean_square - 1.0, _NOISE_IS_KNOWN_TO * mean_square)
    patterns = EFFECTIVE_SAMPLES_PER_JOINT / channels_per_joint
    from_noise = (mean_square - misfit) / np.maximum(independent_samples, patterns) + (1 - certainty) * slow / patterns
    return ErrorModel(mean_square, from_noise, misfit / patterns)


def slow_part(residuals: Floats) -> float:
    """How much of the sum of squares of a series (N,) carries over from one sample to the next, beyond chance.

    Sensor noise in a position does not. So this shows a misfit that is too small to raise the mean square clearly.
    """
    chance = _BEYOND_CHANCE * (residuals @ residuals) / np.sqrt(len(residuals))
    return max(float(residuals[1:] @ residuals[:-1] - chance), 0.0)


def independent_samples(residuals: Floats) -> float:
    """The length of a series (N,) over its autocorrelation time, summed until that first turns negative."""
    power = np.abs(np.fft.rfft(residuals, 2 * len(residuals))) ** 2
    covariance = np.fft.irfft(power)[: len(residuals)]
    if not covariance[0] > 0:
        return float(len(residuals))
    first_negative = np.argmax(np.append(covariance, 0.0) <= 0)
    return float(len(residuals) / (2 * covariance[:first_negative].sum() / covariance[0] - 1))


def sensor_noise(training: Sequence[Experiment]) -> Noise:
    """Each channel's noise, from high-order differences of the training data.

    No joint counts as quieter than the median of its kind, since one that stands still hides its noise. Efforts differ
    too much in size for that, so their floor is a tenth of the median.
    """
    prismatic = np.array([joint.prismatic for joint in training[0].robot.joints])
    noise = {}
    for channel in MEASURED:
        levels = _levels_by_joint(training, channel)
        for kind in (prismatic, ~prismatic):
            measured = kind & np.isfinite(levels)
            if measured.any():
                typical = np.median(levels[measured])
                levels[kind] = np.fmax(levels[kind], typical / 10 if channel == "effort" else typical)
        if np.isfinite(levels).any():
            noise[channel] = np.maximum(levels, 1e-7)
    logs = [experiment.chunk.data.channels for experiment in training]
    poses = [_pose_noise(channels["pose"].values) for channels in logs if "pose" in channels]
    if poses:
        noise["pose"] = np.maximum(np.median(poses, axis=0), 1e-7)
    return noise


def _levels_by_joint(training: Sequence[Experiment], channel: str) -> Floats:
    """(J,) the median over the chunks, and NaN for a joint that lacks the channel."""
    found: list[list[float]] = [[] for _ in training[0].robot.joints]
    for experiment in training:
        signal = experiment.chunk.data.channels.get(channel)
        for joint, column in zip(experiment.joints.simulated, experiment.joints.columns):
            if signal is not None and column >= 0 and signal.present[column]:
                smoothing = experiment.chunk.smoothing if channel == "effort" else None
                found[joint].append(
                    _floored_noise(signal.values[:, column], smoothing and smoothing.effort_noise[column])
                )
    return np.array([np.median(levels) if levels else np.nan for levels in found])


def _floored_noise(values: Floats, known: float | None = None) -> float:
    return max(noise_level(values) if known is None else known, _LEAST_NOISE * float(np.nanstd(values)))


def _pose_noise(poses: Floats) -> Floats:
    poses = poses[np.isfinite(poses).all(axis=1)]
    rotations = from_quaternion(poses[:, [6, 3, 4, 5]])
    turning = np.cumsum(rotation_vector(rotations[1:] @ np.swapaxes(rotations[:-1], 1, 2)), axis=0)
    return np.repeat([max(map(_floored_noise, part.T)) for part in (poses[:, :3], turning)], 3)
