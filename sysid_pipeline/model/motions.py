"""Smooth motions that start and end at rest. Each is a shape (T, n) about zero, which `scaled` fits to the limits."""

from dataclasses import dataclass

import numpy as np

from sysid_pipeline.support.arrays import Floats

TONES = 12
SECONDS_ALONE = 2.0  # that each joint moves in a first pass


@dataclass(frozen=True, eq=False)
class Envelope:
    """What a motion must stay within; arrays are (n,)."""

    centre: Floats
    lower: Floats
    upper: Floats
    velocity: Floats
    acceleration: Floats
    effort: Floats
    stops: Floats | None = None  # (2, n) which the robot itself, sag and overshoot included, must stay between

    @property
    def reach(self) -> Floats:
        """(n,) rad from the centre to the nearer end."""
        return np.minimum(self.upper - self.centre, self.centre - self.lower)


def smooth_step(x: Floats) -> Floats:
    """From 0 to 1 as x goes from 0 to 1, with no speed or acceleration at either end."""
    x = np.clip(x, 0, 1)
    return x**3 * (10 - 15 * x + 6 * x**2)


def fade(time: Floats) -> Floats:
    """(T, 1)."""
    ramp = min(2.0, time[-1] / 4)
    return (smooth_step(time / ramp) * smooth_step((time[-1] - time) / ramp))[:, None]


def tones(duration: float, highest: float, joints: int, between: bool = False) -> Floats:
    """(TONES, n) Hz. Each joint has its own, so that their effects can be told apart; `between` gives those for
    validation.
    """
    lowest = min(1.5 / duration, highest / 4)
    places = np.arange(TONES)[:, None] + (np.arange(joints) + 0.5 * between) / joints
    return lowest * (highest / lowest) ** (places / TONES)


def multisine(time: Floats, frequencies: Floats, amplitudes: Floats, phases: Floats) -> Floats:
    """(T, n) a sum of sines that fades in and out; frequencies are in Hz."""
    return fade(time) * (amplitudes * np.sin(2 * np.pi * frequencies * time[:, None, None] + phases)).sum(axis=1)


def random_multisine(time: Floats, frequencies: Floats, random: np.random.Generator) -> Floats:
    """Random phases, and amplitudes that give each tone a random share of the speed."""
    return multisine(
        time,
        frequencies,
        random.uniform(0, 1, frequencies.shape) / frequencies,
        random.uniform(0, 2 * np.pi, frequencies.shape),
    )


def chirp(time: Floats, highest: float, joints: int) -> Floats:
    """A logarithmic sweep that shrinks as it quickens, so that the speed stays level."""
    lowest = highest / 20
    frequency = lowest * 20 ** (time / time[-1])
    phase = 2 * np.pi * (frequency - lowest) * time[-1] / np.log(20)
    return (
        fade(time)
        * (lowest / frequency)[:, None]
        * np.sin(phase[:, None] * np.linspace(1, 0.8, joints) + np.arange(joints))
    )


def through(time: Floats, poses: Floats, moving: float) -> Floats:
    """From zero through `poses` (K, n) and back, travelling for this share of the time and holding for the rest."""
    stops = np.vstack([0 * poses[:1], poses, 0 * poses[:1]])
    progress = time / time[-1] * (len(stops) - 1)
    return smooth_step((progress[:, None] - np.arange(len(stops) - 1)) / moving) @ np.diff(stops, axis=0)


def reversals(time: Floats, joints: int) -> Floats:
    """Slow strokes of growing length, so that each passes at another speed."""
    strokes = np.linspace(0.2, 1, 6) * (-1) ** np.arange(6)
    return through(time, np.outer(strokes, (-1.0) ** np.arange(joints)), 1.0)


def holds(time: Floats, joints: int, random: np.random.Generator) -> Floats:
    """(T, n) smooth moves between random poses, about one every three seconds."""
    return through(time, random.uniform(-1, 1, (max(2, int(time[-1] / 3)), joints)), 0.5)


def one_by_one(rate: float, sizes: Floats) -> Floats:
    """(T, n) each joint in turn goes slowly to its size (n,), to minus that, and back."""
    share = np.arange(round(SECONDS_ALONE * rate)) / round(SECONDS_ALONE * rate)
    return np.kron(np.diag(sizes), np.sin(2 * np.pi * smooth_step(share))[:, None]).astype(float)


def room(time: Floats, shape: Floats, limits: Envelope) -> Floats:
    """(3, n) the factors on a shape that its reach, speed and acceleration limits allow."""
    velocity = np.gradient(shape, time, axis=0)
    peaks = np.abs([shape, velocity, np.gradient(velocity, time, axis=0)]).max(axis=1)
    return np.array([limits.reach, limits.velocity, limits.acceleration]) / np.maximum(peaks, 1e-12)


def scaled(time: Floats, shape: Floats, limits: Envelope) -> Floats:
    """The shape, with each joint as large as its position, velocity and acceleration limits allow."""
    return shape * room(time, shape, limits).min(axis=0)
