"""What the fitted values could be, given that nothing else about the robot is exactly known either.

The assumptions are fitted too, each held by its prior, and then marginalised: orbit determination calls them consider
parameters. The asset keeps the values that replay best. The posterior is about the robot.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sysid_pipeline.actuator.registry import features_of
from sysid_pipeline.fitting.bench import ReplayBench
from sysid_pipeline.fitting.least_squares import Linearisation
from sysid_pipeline.fitting.optimizers.levenberg_marquardt import WIDE_SECANT
from sysid_pipeline.fitting.parameters import Parameter
from sysid_pipeline.fitting.quadratic import bounded_step
from sysid_pipeline.fitting.residuals import Noise
from sysid_pipeline.fitting.settings import ResidualSettings
from sysid_pipeline.identification.intervals import error_patterns
from sysid_pipeline.identification.policy import AS_ASSUMED, NEAR_NOISE, SHARED_GAIN_ERROR, SIBLINGS_DIFFER
from sysid_pipeline.identification.priors import Belief, beliefs_about
from sysid_pipeline.identification.sensing import Sensing
from sysid_pipeline.identification.uncertainty import Uncertainty
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.support.arrays import Floats, Mask

CARRIED_SECONDS, _SECONDS_IN_MUJOCO = 40.0, 6.0  # of training data, from which the assumptions' part is worked out
_MOST_STEPS, _CONVERGED = 5, 0.6  # the share of the cost that a last step may leave
_RIPPLE_MARGIN = 1.5  # times the noise in the slopes, which is itself only estimated
_ON_THE_GROUND = 3.0  # times the usual secant, since a foot's impacts ripple the residuals most
_SLOPES_ERR = 1e-3  # of a differenced slope's square
_FLOOR = 1.2  # times the noise's own cost, which its estimate may be off by


@dataclass(frozen=True, eq=False)
class Posterior:
    """What carrying the assumptions adds to a fit of P values that takes them as exact. Arrays are (P,), in SI."""

    centre: Floats  # the most probable values
    spread: Floats  # the further standard deviation
    kept: Floats  # the share of the fit's own spread that is left, since they explain misfit and priors hold values
    deviation: Floats  # in all
    owed_to: list[str]  # the assumption that accounts for most of that
    assumed: dict[str, tuple[float, float]]  # the most probable value of each assumption, and its standard deviation


class Carried:
    """The fitted values, the assumed ones and the linear terms, in that order, on a bench's training chunks."""

    def __init__(
        self,
        bench: ReplayBench,
        beliefs: Sequence[Belief],
        residuals: ResidualSettings,
        uncertainty: Uncertainty,
        noise: Noise,
    ) -> None:
        parameters = [replace(each.parameter, prior=None) for each in beliefs]
        self.problem = problem = bench.problem(parameters, residuals, bench.fast_engine(), noise=noise)
        self.sensing = sensing = Sensing(bench, problem, uncertainty)
        self.names, space = [*problem.names, *(each.name for each in sensing.terms)], problem.space
        self.start = np.append(problem.initial, np.zeros(len(sensing.terms)))
        self.centre, widths = np.array([each[1:] for each in (*beliefs, *sensing.terms)], dtype=float).T
        self.lower = np.append(space.lower, [0.0 if each.centre else -np.inf for each in sensing.terms])
        self.upper = np.append(space.upper, [np.inf] * len(sensing.terms))
        self.widths = widths
        # Motors share a supply, a firmware and a data sheet, so their gains err together.
        drives = np.array([name.startswith(("gain.", "stiffness.")) for name in self.names]) & np.isfinite(widths)
        correlations = np.where(np.eye(len(widths)), 1.0, SHARED_GAIN_ERROR * np.outer(drives, drives))
        self._uncorrelating = np.linalg.inv(correlations)
        self._alike = np.zeros_like(correlations)
        # A walk shows little of any one joint, so there the values that were pooled are taken to stay alike.
        for own in _pooled_together(beliefs) if bench.magnitudes.standing else ():
            width = SIBLINGS_DIFFER * float(np.mean(np.abs(space.initial[own]) + space.typical[own]))
            self._alike[np.ix_(own, own)] = (np.eye(len(own)) - 1 / len(own)) / width**2
        self.patterns = error_patterns(problem.experiments)
        # Contacts and gears rattle. Otherwise a fit that is down to the noise has no ripples worth the loss of detail
        # in wide secants.
        rattles = bool(space.robot.touching or {"backlash", "elasticity"} & set(features_of(space.robot.dynamics)))
        ripples = problem.rough and (rattles or problem.cost(problem.initial)[0] > NEAR_NOISE)
        self.secant = ripples * WIDE_SECANT * (_ON_THE_GROUND if bench.magnitudes.standing else 1)

    def precision(self, point: Floats) -> Floats:
        """(N, N) of the priors. One that the log plainly contradicts fades, and so cannot bend the other values."""
        excess = np.maximum(np.abs(point - self.centre) / (AS_ASSUMED * self.widths), 1.0)
        widths = np.minimum(self.widths * excess**2, 3 * (self.upper - self.lower))
        return self._uncorrelating / np.outer(widths, widths) + self._alike

    def linearised(self, point: Floats) -> tuple[float, Floats, Floats]:
        """The data's cost, half its gradient and half its Hessian."""
        values, terms = np.split(point, [len(self.problem.space)])
        extra = partial(self.sensing.slopes, values) if len(terms) else None
        if self.secant:
            both = self.problem.linearise(values, secant=self.secant, extra=extra, both_sides=True)
            data = _without_ripple(both, len(values))
        else:
            # A secant's error would pass for knowledge of what no log can show, such as the scale of all the efforts.
            data = self.problem.linearise(values, exact=self.problem.rough, extra=extra)
        offset, (gradient, hessian) = np.append(0 * values, terms), self._with_exact_tie(data.gradient, data.hessian)
        return data.cost + float(offset @ (2 * gradient + hessian @ offset)), gradient + hessian @ offset, hessian

    def _with_exact_tie(self, gradient: Floats, hessian: Floats) -> tuple[Floats, Floats]:
        """In the motion, the controller's period is the same as less viscous friction and armature.

        Differenced slopes part them a little, and in a clean log that error would pass for knowledge of the period.
        """
        if "period" not in self.names or not np.isfinite(hessian).all():
            return gradient, hessian
        period, drags = self.names.index("period"), ("viscous.", "damping.", "armature.")
        own = [index for index, name in enumerate(self.names) if name.startswith(drags) and hessian[index, index] > 0]
        mixture = np.eye(len(gradient))
        mixture[:, period] = 0.0
        mixture[own, period] = inverse(hessian[np.ix_(own, own)]) @ hessian[own, period] if own else 0.0
        tied = mixture.T @ hessian @ mixture
        is_tied = tied[period, period] > (1 - _SLOPES_ERR) * hessian[period, period]
        return (mixture.T @ gradient, tied) if is_tied else (gradient, hessian)

    def variance(self, cost: float, more_samples: float = 1.0) -> float:
        """Of one error. Noise averages out over the samples, and misfit only over its few patterns."""
        objective = self.problem.objective
        return max(cost / objective.count / more_samples + objective.misfit(cost, _FLOOR) / self.patterns, 1e-300)

    def step(
        self, point: Floats, local: tuple[float, Floats, Floats], free: Mask, centre: Floats
    ) -> tuple[Floats, float]:
        """To the most probable point that moves only these, with priors about `centre`, and the cost left there."""
        cost, gradient, hessian = local
        step, left = np.zeros(len(point)), cost
        for _ in range(6):  # the less misfit is left, the more the data counts
            firm = self.variance(left) * self.precision(point + step)
            step[free] = bounded_step(
                (hessian + firm + np.diag(1e-12 * np.diag(hessian)))[np.ix_(free, free)],
                (gradient + firm @ (point - centre))[free],
                np.minimum(self.lower - point, 0)[free],
                np.maximum(self.upper - point, 0)[free],
            )
            left = max(cost + float(step @ (2 * gradient + hessian @ step)), 1e-4 * cost)
        return step, left

    def covariance(self, hessian: Floats, cost: float, free: Mask, point: Floats | None) -> Floats:
        """Of the free ones, under the priors at `point`, or with none."""
        precision = self.precision(point) if point is not None else np.diag(1 / (3 * (self.upper - self.lower)) ** 2)
        return inverse((hessian / self.variance(cost) + precision)[np.ix_(free, free)])


def _pooled_together(beliefs: Sequence[Belief]) -> list[list[int]]:
    groups: dict[tuple[str, int, float], list[int]] = {}
    for index, (each, _, _) in enumerate(beliefs):
        if each.centre is not None:
            groups.setdefault((each.family, each.component, each.centre), []).append(index)
    return list(groups.values())


def _without_ripple(both: Linearisation, size: int) -> Linearisation:
    """From the slopes to both sides of `size` values, and any further ones.

    Where impacts or switches ripple the residuals, the noise in a slope would pass for information. Half the
    difference between the two sides shows that noise, so each direction keeps only what stands well above it.
    """
    sides = np.eye(len(both.gradient))
    one, other = (sides[np.append(first + np.arange(size), np.arange(2 * size, len(sides)))] for first in (0, size))
    mean, half_difference = (one + other) / 2, (one - other) / 2
    hessian, ripple = (each @ both.hessian @ each.T for each in (mean, half_difference))
    gradient = mean @ both.gradient
    if np.isfinite(both.hessian).all():
        scale = np.sqrt(np.diag(hessian + ripple)) + 1e-150
        strengths, directions = np.linalg.eigh(hessian / np.outer(scale, scale))
        real = strengths > 1e-12
        whitening = directions[:, real] / np.sqrt(strengths[real]) / scale[:, None]
        shares, turned = np.linalg.eigh(whitening.T @ ripple @ whitening)
        kept, whitening = np.maximum(1 - _RIPPLE_MARGIN * shares, 0.0), whitening @ turned
        back = hessian @ whitening
        hessian, gradient = (back * kept) @ back.T, back @ (kept * (whitening.T @ gradient))
    return Linearisation(np.array([both.cost]), gradient[None], hessian[None], ("",))


def inverse(information: Floats) -> Floats:
    """The covariance, for values whose sizes differ by many orders."""
    scale = 1 / np.sqrt(np.diag(information))
    scales = np.outer(scale, scale)
    return np.linalg.inv(information * scales + 1e-13 * np.eye(len(scale))) * scales


def carried_excerpts(bench: ReplayBench) -> ReplayBench:
    """As much of the training data as is affordable with every assumption carried."""
    slow = bench.fast_engine().name == "mujoco" or bench.magnitudes.standing
    return bench.excerpts(_SECONDS_IN_MUJOCO if slow else CARRIED_SECONDS)


def posterior(
    bench: ReplayBench,
    fitted: Sequence[Parameter],
    source: Dynamics,
    residuals: ResidualSettings,
    uncertainty: Uncertainty,
    *,
    searched: bool = False,
) -> Posterior | None:
    """`bench` has the fitted values, and `source` those before the campaign. None if a rollout diverges."""
    beliefs = beliefs_about(fitted, bench.magnitudes, source, uncertainty, searched=searched)
    joint = Carried(carried_excerpts(bench), beliefs, residuals, uncertainty, bench.noise)
    names, point = joint.names, joint.start
    own, everything = np.arange(len(point)) < len(fitted), np.ones(len(point), dtype=bool)
    local = joint.linearised(point)
    if not np.isfinite(local[2]).all():
        return None
    fixed_cost = joint.step(point, local, own, point)[1]
    step, cost = joint.step(point, local, everything, joint.centre)
    for _ in range(_MOST_STEPS - 1):
        if cost > _CONVERGED * local[0]:
            break
        # A step that overshoots is tried once more, shorter.
        trials = ((point + share * step, joint.linearised(point + share * step)) for share in (1.0, 0.3))
        if (
            better := next((each for each in trials if each[1][0] < local[0] and np.isfinite(each[1][2]).all()), None)
        ) is None:
            cost = local[0]
            break
        point, local = better
        step, cost = joint.step(point, local, everything, joint.centre)
    whole, alone = (joint.covariance(local[2], cost, free, point + step) for free in (everything, own))
    unheld = joint.covariance(local[2], cost, own, None)
    deviations = np.sqrt(np.diag(whole))
    shares = np.abs(whole[np.ix_(own, ~own)]) / deviations[~own]
    return Posterior(
        (point + step)[own],
        np.sqrt(np.maximum(np.diag(whole)[own] - np.diag(alone), 0.0)),
        np.minimum(np.sqrt(cost / max(fixed_cost, 1e-300) * np.diag(alone) / np.diag(unheld)), 1.0),
        deviations[own],
        [names[len(fitted) + int(np.argmax(row))] if len(row) else "" for row in shares],
        {
            name: (float(value), float(width))
            for name, value, width in list(zip(names, point + step, deviations))[len(fitted) :]
        },
    )
