"""What is known of a robot's values now, and what would be known after one more motion."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sysid_pipeline.fitting.bench import ReplayBench
from sysid_pipeline.fitting.settings import ResidualSettings
from sysid_pipeline.identification.posterior import CARRIED_SECONDS, Carried, carried_excerpts, inverse
from sysid_pipeline.identification.priors import Belief, what_settles
from sysid_pipeline.identification.uncertainty import Uncertainty
from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.support.arrays import Floats

FIRST_AIMS = ("friction", "viscous", "armature", "delay")  # what a first motion is designed for
_Z = 1.96
# Before any log: a hobby servo's encoder (rad), and a misfit of twice that, as a cost.
_USUAL_NOISE, _USUAL_COST = 1e-3, 4.0
_ENDLESS = 100.0  # times a motion's information: more than any longer or better motion would give
_SOFTEST_SPAN = 0.3  # rad of error at which the softest servos reach their effort limit
_LEAST_SHARE = 0.3  # of an armature or a mass, in a draw


class Knowledge:
    """A normal posterior over the beliefs' values, of which the first `fitted` are sought and the rest assumed.

    Unless `logged`, the bench has only a planned motion, and the posterior is the prior.
    """

    def __init__(
        self, bench: ReplayBench, beliefs: Sequence[Belief], uncertainty: Uncertainty, fitted: int, *, logged: bool
    ) -> None:
        self.fitted = fitted
        self.bench, self.beliefs, self.uncertainty, self.logged = bench, beliefs, uncertainty, logged
        self.noise = bench.noise if logged else {"position": np.full(len(bench.robot.joints), _USUAL_NOISE)}
        self._old = old = Carried(carried_excerpts(bench), beliefs, ResidualSettings(), uncertainty, self.noise)
        self.space, self.names = old.problem.space, old.names
        self._held_seconds = sum(each.duration for each in old.sensing.bench.chunks if each.role == "train")
        self._seconds = sum(each.chunk.duration for each in bench.training) * logged
        self._cost, self._hessian = _USUAL_COST, np.zeros((len(old.start), len(old.start)))
        if logged:
            local = old.linearised(old.start)
            self._cost = old.step(old.start, local, np.ones(len(old.start), dtype=bool), old.centre)[1]
            self._hessian = np.nan_to_num(local[2])

    def hessian_of(self, chunk: Chunk, *, roughly: bool = False) -> Floats:
        """What a planned motion tells. `roughly` takes the clock, the controller's period and the step as known."""
        known = dict.fromkeys(("clock", "period", "step", "velocity_lag", "effort_lag"), 0.0)
        uncertainty = self.uncertainty.model_copy(update=known) if roughly else self.uncertainty
        new = Carried(replace(self.bench, chunks=[chunk]), self.beliefs, ResidualSettings(), uncertainty, self.noise)
        # Slopes that were taken in two ways disagree a little on what is tied, and that would pass for information.
        new.secant = self._old.secant
        return np.nan_to_num(new.linearised(new.start)[2], posinf=0.0, neginf=0.0)

    def covariance(self, hessian: Floats | None = None, seconds: float = 0.0, times: float = 1.0) -> Floats:
        """After `seconds` of a motion with this Hessian are added to the logs, or with none, now."""
        own = slice(None if hessian is None else len(hessian))
        mean, total = self._hessian[own, own], max(self._seconds + seconds, 1e-9)
        if hessian is not None:
            mean = (self._seconds * mean + seconds * hessian) / total
        variance = self._old.variance(self._cost, min(total, CARRIED_SECONDS) / self._held_seconds)
        return inverse(times * mean / variance + self._old.precision(self._old.start)[own, own])

    def widths(self, covariance: Floats) -> Floats:
        """(P,) the 95% half-widths, over the values."""
        sizes = np.maximum(np.abs(self.space.initial), self.space.typical)
        if not self.logged:  # a model's zero says nothing of a value's size, and its prior does
            sizes = np.where(self.space.initial, sizes, np.maximum(sizes, self._old.widths[: len(sizes)]))
        return _Z * np.sqrt(np.diag(covariance))[: len(sizes)] / sizes

    def floors(self, hessian: Floats, seconds: float) -> tuple[Floats, list[str]]:
        """(P,) the widths that no amount of such motion would narrow, and for each, what would."""
        covariance = self.covariance(hessian, seconds, _ENDLESS)
        shares = np.abs(covariance) / np.sqrt(np.diag(covariance))
        shares[:, : self.fitted] = 0.0
        owed = np.argmax(shares, axis=1)
        cures = [what_settles(each.family, self.names[other]) for each, other in zip(self.space.parameters, owed)]
        return self.widths(covariance), cures

    def draws(self, count: int, random: np.random.Generator) -> Dynamics:
        """A batch of robots that this one could be. The first is the model itself."""
        space, size = self.space, len(self.space)
        spread = self.covariance()[:size, :size]
        scale = np.sqrt(np.diag(spread))
        # Values that trade almost exactly leave eigenvalues that round-off can take below zero.
        correlation = spread / np.outer(scale, scale)
        steps = scale * random.multivariate_normal(0 * scale, correlation, count, "ignore", method="eigh")
        steps[0] = 0.0
        solid = np.array([each.family in ("armature", "mass", "stiffness", "gain") for each in space.parameters])
        lower = np.where(solid, np.maximum(_LEAST_SHARE * space.initial, space.lower), space.lower)
        batch = space.dynamics(np.clip(space.initial + steps, lower, space.upper))
        if not self.logged:
            # A model's gains are often far stiffer than its robot's, and nothing has shown them yet.
            stated = np.maximum(batch.stiffness[-2:], 1e-12)
            softer = np.minimum(np.nan_to_num(batch.effort_limit[-2:], posinf=1e12) / _SOFTEST_SPAN / stated, 1.0)
            softer **= np.array([[0.5], [1.0]])
            batch.stiffness[-2:] *= softer
            batch.damping[-2:] *= np.sqrt(softer)
        return batch
