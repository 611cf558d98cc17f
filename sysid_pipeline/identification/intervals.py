"""95% intervals that allow for correlated residuals and for the spread between recordings.

Textbook intervals assume independent errors, and real residuals are anything but. So the fit is repeated, to first
order, without each stretch of about a second and then without each recording (a block jackknife), and the
interval follows from how far the answer moves. Priors are left out: this is what the data alone can say.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.fitting.least_squares import Linearisation
from sysid_pipeline.fitting.problem import Problem
from sysid_pipeline.fitting.quadratic import bounded_step
from sysid_pipeline.identification.policy import NOISE_ALLOWANCE, PATTERNS
from sysid_pipeline.support.arrays import Floats, Mask

_FEWEST_STRETCHES, _MOST_STRETCHES = 8, 30
_RELEASED_RANGES = 10.0
# Student's t at 97.5% for 1 to 5 degrees of freedom; beyond, a series is as good. SciPy is slow to import.
_STUDENT = (12.706, 4.303, 3.182, 2.776, 2.571)


def error_patterns(experiments: Sequence[Experiment], moves: Mask | None = None) -> float:
    """How many independent errors a model's misfit holds.

    Misfit repeats from stretch to stretch, so neither a jackknife nor cross-validation sees a fit bend to it.
    """
    joints = max(each.size for each in experiments) if moves is None else moves.sum()
    return float(PATTERNS * joints)


def student(freedom: int) -> float:
    """The 97.5% quantile of Student's t, by a series that spares importing SciPy."""
    if freedom <= len(_STUDENT):
        return _STUDENT[max(freedom, 1) - 1]
    z = NormalDist().inv_cdf(0.975)
    return (
        z
        + (z**3 + z) / (4 * freedom)
        + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
        + (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / (384 * freedom**3)
    )


@dataclass(frozen=True, eq=False)
class LocalFit:
    """The least-squares problem around `values`, in the unit cube's coordinates, stretch by stretch."""

    problem: Problem
    values: Floats
    data: Linearisation

    @classmethod
    def at(cls, problem: Problem, values: Floats) -> "LocalFit":
        """Linearise a problem at values (P,)."""
        seconds = sum(each.chunk.duration for each in problem.experiments)
        raw = problem.linearise(values, int(np.clip(seconds, _FEWEST_STRETCHES, _MOST_STRETCHES)))
        stretch = problem.space.stretch(values)
        return cls(
            problem,
            values,
            Linearisation(
                raw.costs, raw.gradients * stretch, raw.hessians * np.outer(stretch, stretch), raw.recordings
            ),
        )

    @property
    def reach(self) -> Floats:
        """(P,) each parameter's whole range, in local steps of the unit cube."""
        return self.problem.space.reach(self.values)

    def ridge(self, variance: float) -> Floats:
        """So weak that an undetermined direction spans its whole range, but enough to make the Hessian invertible."""
        return np.diag(0.1 * variance / self.reach**2 + 1e-12 * np.diag(self.data.hessian))

    def step(
        self, stretches: np.ndarray | slice = slice(None), columns: list[int] | None = None, released: bool = False
    ) -> tuple[Floats, float]:
        """The bounded Gauss-Newton step on these stretches, moving only these parameters, and the cost that it
        leaves. If `released`, a value that has stopped at a bound other than zero may pass it.
        """
        space = self.problem.space
        free = columns if columns is not None else list(range(len(self.values)))
        cost, gradient, hessian = (
            part[stretches].sum(axis=0) for part in (self.data.costs, self.data.gradients, self.data.hessians)
        )
        room = [(end - self.values) / space.stretch(self.values) for end in (space.lower, space.upper)]
        if released:
            room[0] = np.where((room[0] > -1e-3) & (space.lower != 0), -_RELEASED_RANGES, room[0])
            room[1] = np.where((room[1] < 1e-3) & (space.upper != 0), _RELEASED_RANGES, room[1])
        # Moving across a whole range must gain a hundredth of the cost, or the step follows noise in the Jacobian.
        firm = hessian + self.ridge(0.0) + np.diag(0.01 * cost / self.reach**2 + 1e-300)
        step = np.zeros(len(gradient))
        if free:
            step[free] = bounded_step(firm[np.ix_(free, free)], gradient[free], room[0][free], room[1][free])
        return step, max(float(cost + step @ (2 * gradient + hessian @ step)), 1e-6 * cost, 1e-300)

    def moved(self, step: Floats) -> Floats:
        """The values (P,) after a step in the unit cube, within the bounds."""
        space = self.problem.space
        return np.clip(self.values + step * space.stretch(self.values), space.lower, space.upper)


@dataclass(frozen=True, eq=False)
class Intervals:
    """95% intervals (P,) in SI, and what they were worked out from."""

    low: Floats  # (P,)
    high: Floats
    half_width: Floats  # before bounds cut it, and without the distance to `refit`
    refit: Floats  # where a joint refit would go
    released: Floats  # where it would go if the bounds that were hit gave way
    covariance: Floats  # (P, P) for independent errors, in the unit cube
    variance: float  # of one residual
    between_recordings: np.ndarray  # (P,) the recordings differ by more than their own errors explain


def _jackknife(fit: LocalFit, step: Floats, variance: float, groups: list[np.ndarray]) -> Floats:
    gradients = fit.data.gradients + fit.data.hessians @ step
    hessians = fit.data.hessians
    answers = np.array(
        [
            np.linalg.solve(hessians[~group].sum(axis=0) + fit.ridge(variance), gradients[~group].sum(axis=0))
            for group in groups
        ]
    )
    return (len(groups) - 1) * answers.var(axis=0)


def intervals(fit: LocalFit, solved: bool = True) -> Intervals:
    """The widest of a jackknife over stretches, one over recordings, and what a `solved` fit's misfit could hide."""
    space, (step, cost) = fit.problem.space, fit.step()
    variance = cost / fit.problem.objective.count
    count = len(fit.data.costs)
    covariance = variance * np.linalg.inv(fit.data.hessian + fit.ridge(variance))
    # The jackknife sees nothing along a direction that no stretch determines.
    within = np.maximum(_jackknife(fit, step, variance, list(np.eye(count, dtype=bool))), 0.5 * np.diag(covariance))
    half = student(count - 1) * np.sqrt(within)
    differ = np.zeros(len(step), dtype=bool)
    recordings = np.array(fit.data.recordings)
    if (number := len(set(recordings))) > 1:
        between = _jackknife(fit, step, variance, [recordings == name for name in dict.fromkeys(recordings)])
        # Few recordings say little about their own spread, so Student's wide factor is paid only on evidence of it.
        differ = between > within * (1 + 2 * np.sqrt(2 / (number - 1)))
        half = np.maximum(half, np.where(differ, student(max(number - 1, 2)), student(count - 1)) * np.sqrt(between))
    misfit = fit.problem.objective.misfit(cost, NOISE_ALLOWANCE) * solved
    hidden = misfit / error_patterns(fit.problem.experiments)
    half = np.maximum(half, 2 * np.sqrt(hidden * np.diag(np.linalg.inv(fit.data.hessian + fit.ridge(hidden or 1.0)))))
    width = half * space.stretch(fit.values)
    refit = fit.moved(step)
    # A value held back by a bound is made up for by the others.
    released = fit.moved(fit.step(released=True)[0])
    low = np.min([fit.values, refit, released], axis=0) - width
    high = np.max([fit.values, refit, released], axis=0) + width
    # On a logarithmic parameter, a wide interval reaches higher than its linear estimate.
    high = np.where(half > 0.05, np.maximum(high, space.from_unit(space.to_unit(fit.values) + half)), high)
    return Intervals(
        np.maximum(low, space.lower),
        np.minimum(high, space.upper),
        width,
        refit,
        released,
        covariance,
        variance,
        differ,
    )
