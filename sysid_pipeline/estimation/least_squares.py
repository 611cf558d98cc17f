"""The cost of a set of parameters on a set of experiments, with its derivatives."""

import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import compress
from typing import NamedTuple, Self

import numpy as np

from sysid_pipeline.actuator.registry import EFFECT_OF, features_of
from sysid_pipeline.engines.base import Differentiable, Engine, Motion, Reducing, in_threads
from sysid_pipeline.estimation.residuals.limbs import Limb, plan_perturbations
from sysid_pipeline.estimation.residuals.replay import Comparison, Objective, sum_of_squares
from sysid_pipeline.estimation.settings import SolverSettings
from sysid_pipeline.estimation.terms.choices import Choices
from sysid_pipeline.estimation.terms.space import ParameterSpace
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.support.arrays import Floats, Ints, Mask
from sysid_pipeline.support.errors import InputError

_BATCH = 128  # candidates simulated at once, which bounds memory
_WORLDS = 4096  # candidates simulated at once by an engine that runs a population in parallel, as on a GPU
_TANGENT_STEP = 1e-6  # for the smooth maps on either side of the exactly differentiated rollout
_ROUGH_STEP = 2e-4  # where impacts and switches ripple the cost, a secant is a better guide than the slope


class NormalEquations(NamedTuple):
    """To second order, cost(values + step) = cost + 2 gradient . step + step . hessian . step."""

    cost: float
    gradient: Floats  # (P,)
    hessian: Floats  # (P, P)
    data_curvature: Floats  # (P,) the Hessian's diagonal without the prior


class LeastSquares:
    """Values are absolute and in SI. `cost` is the sum of the squared `residuals`.

        cost = (mean weighted square of the errors) * exp(prior's penalty / n)

    for n independent errors. So n log(cost) is -2 log(posterior) when the size of the errors is unknown, and the prior
    weighs the same on clean and on rough data. With no prior, this is plain least squares.
    """

    def __init__(
        self, space: ParameterSpace, objective: Objective, engine: Engine, solver: SolverSettings | None = None
    ) -> None:
        self.space, self.objective, self.engine = space, objective, engine
        self.solver = solver or SolverSettings()
        self.choices: Choices = {}  # what `solve` must also decide
        self.experiments = [comparison.experiment for comparison in objective.comparisons]
        self.brief: Callable[[], Objective] | None = None  # the same cost on excerpts, if the data is long

    @property
    def names(self) -> list[str]:
        """The P parameters, as FAMILY.KEY."""
        return list(self.space.names)

    @property
    def by_torque(self) -> bool:
        """Whether no chunk is replayed."""
        return all(experiment.chunk.by_torque for experiment in self.experiments)

    @property
    def initial(self) -> Floats:
        """(P,) where the search starts."""
        return self.space.initial.copy()

    @property
    def bounds(self) -> tuple[Floats, Floats]:
        """Lower and upper, each (P,)."""
        return self.space.lower.copy(), self.space.upper.copy()

    def cost(self, candidates: Floats) -> Floats:
        """(B, P) to (B,), inf where a rollout diverged."""
        candidates = self._checked(candidates)
        cost = sum(self.chunk_costs(candidates).values()) * self._prior_factor(candidates)
        return np.where(np.isfinite(cost), cost, np.inf)

    def chunk_costs(self, candidates: Floats) -> dict[Comparison, Floats]:
        """Each chunk's part (B,) of the data's cost."""
        objective = self.objective
        has_pose = any("pose" in each.channels for each in objective.comparisons)
        reducer = self.engine if isinstance(self.engine, Reducing) and not has_pose else None
        most = _WORLDS if reducer and not self.engine.fast else _BATCH
        batches = [self.space.dynamics(candidates[first : first + most]) for first in range(0, len(candidates), most)]

        def batch_cost(comparison: Comparison, batch: Dynamics) -> Floats:
            if reducer:
                losses = reducer.costs(comparison.experiment, batch, objective.whole_target(comparison, batch))
                return objective.share(comparison) * losses
            return np.asarray(sum(sum_of_squares(rows) for _, rows in self.chunk_slabs(comparison, batch)))

        def cost(comparison: Comparison) -> Floats:
            return np.concatenate([batch_cost(comparison, each) for each in batches])

        return dict(zip(self.objective.comparisons, self._for_each_chunk(cost)))

    def residuals(self, candidates: Floats) -> Floats:
        """(B, P) to (B, R), weighted; inf where a rollout diverged. Any priors come last."""
        candidates = self._checked(candidates)
        data = self._whole(partial(self.chunk_slabs, batch=self.space.dynamics(candidates)))
        rows = np.hstack([data, np.sqrt(sum_of_squares(data))[:, None] * self._prior_rows(candidates)])
        return np.where(np.isfinite(rows).all(axis=1, keepdims=True), rows, np.inf)

    def residual_table(self, comparison: Comparison, batch: Dynamics) -> Floats:
        """(B, S, K) one chunk's weighted residuals, for any robots."""
        return np.concatenate([rows for _, rows in self.chunk_slabs(comparison, batch)], axis=1)

    def jacobian(self, values: Floats, exact: bool = True) -> Floats:
        """(P,) to (R, P). Exact where the engine can differentiate; otherwise, or on request, differenced."""
        values = self._checked(values)[0]
        if exact and isinstance(self.engine, Differentiable):
            steps = _TANGENT_STEP * self.space.stretch(values)
            batches = [self.space.dynamics(values + side * np.diag(steps)) for side in (-1, 1)]
            rows = self._whole(partial(self._tangent_slabs, batches=batches))
        else:
            steps = self.difference_steps(values)
            batch = self.space.dynamics(np.vstack([values, values + np.diag(steps)]))
            rows = self._whole(partial(self._difference_slabs, batch=batch))
        residuals, jacobian = rows[0], rows[1:].T / steps
        size = float(np.linalg.norm(rows[0]))
        nudges = np.diag(_TANGENT_STEP * self.space.stretch(values))
        prior_slopes = (self._prior_rows(values + nudges) - self._prior_rows(values - nudges)).T / (
            2 * nudges.diagonal()
        )
        size_slopes = residuals @ jacobian / max(size, 1e-300)
        return np.vstack([jacobian, size * prior_slopes + np.outer(self._prior_rows(values), size_slopes)])

    def normal_equations(self, values: Floats, exact: bool = False, secant: float = 0.0) -> NormalEquations:
        """At values (P,), with the prior. `secant` is the least share of each range over which slopes are taken."""
        gram = self._gram(values, exact, secant)
        cost, gradient, hessian = gram[0, 0], gram[0, 1:], gram[1:, 1:]
        factor, weight = float(self._prior_factor(values)), cost / self.objective.independent_errors
        pull, precision = self.space.prior.normal_equations(values)
        return NormalEquations(
            factor * cost,
            factor * (gradient + weight * pull),
            factor * (hessian + weight * precision),
            factor * np.diag(hessian),
        )

    def _gram(self, values: Floats, exact: bool, secant: float) -> Floats:
        """(1 + P, 1 + P) the products of the residuals and their slopes, summed without ever holding the Jacobian."""
        exactly = exact and isinstance(self.engine, Differentiable)
        rollouts, limbs = self._perturbations
        steps = _TANGENT_STEP * self.space.stretch(values) if exactly else self.difference_steps(values, secant)
        moves = (np.arange(rollouts.max(initial=0) + 1)[:, None] == rollouts) * steps
        if exactly:
            batches = [self.space.dynamics(values + side * moves) for side in (-1, 1)]
            slabs = partial(self._tangent_slabs, batches=batches)
        else:
            slabs = partial(self._difference_slabs, batch=self.space.dynamics(np.vstack([values, values + moves])))

        def of_chunk(comparison: Comparison) -> Floats:
            gram = np.zeros((len(values) + 1, len(values) + 1))
            for _, rows in slabs(comparison):
                for limb in limbs:
                    block = rows if len(limbs) == 1 else rows.take(comparison.columns_of(limb.joints), axis=2)
                    block = block.reshape(len(rows), -1)
                    places, taken = np.append(0, limb.parameters + 1), np.append(0, limb.rollouts + 1)
                    with np.errstate(over="ignore", invalid="ignore"):
                        gram[np.ix_(places, places)] += (block @ block.T)[np.ix_(taken, taken)]
            return gram

        scale = np.append(1.0, 1 / steps)
        with np.errstate(over="ignore", invalid="ignore"):
            return np.sum(self._for_each_chunk(of_chunk), axis=0) * np.outer(scale, scale)

    def _prior_factor(self, candidates: Floats) -> Floats:
        """(...) what multiplies the data's cost, for values (..., P)."""
        return np.exp(np.minimum(self.space.prior.penalty(candidates) / self.objective.independent_errors, 100.0))

    def _prior_rows(self, candidates: Floats) -> Floats:
        """(..., Z) the prior's errors, scaled so that their squares sum to `_prior_factor` less one."""
        errors, count = self.space.prior.errors(candidates), self.objective.independent_errors
        excess = np.expm1(np.minimum(self.space.prior.penalty(candidates) / count, 100.0))
        return errors * np.sqrt((excess + 1e-30 / count) / ((errors**2).sum(axis=-1) + 1e-30))[..., None]

    def starting_at(self, values: Floats) -> Self:
        """The same problem, from other values (P,)."""
        starts = [replace(each, initial=float(value)) for each, value in zip(self.space.parameters, values)]
        return self._over(ParameterSpace(self.space.robot, starts))

    def with_fixed(self, **values: Floats) -> Self:
        """The same problem, on a robot with other values (J,) that are not searched."""
        robot = self.space.robot
        return self._over(
            ParameterSpace(replace(robot, dynamics=robot.dynamics.with_values(**values)), self.space.parameters)
        )

    def restricted(self, kept: Mask) -> Self:
        """The same problem in only some of its parameters (P,). The others keep the robot's values."""
        return self._over(
            ParameterSpace(self.space.robot, [each for each, keep in zip(self.space.parameters, kept) if keep])
        )

    def in_part(self, free: Mask, values: Floats) -> Self:
        """The same problem in only some of its parameters (P,), starting at `values` (P,), where the others stay."""
        moved = self.starting_at(values).space
        robot = replace(moved.robot, dynamics=moved.dynamics(values[None])[0])
        return self._over(ParameterSpace(robot, list(compress(moved.parameters, free))))

    def on_excerpts(self) -> Self:
        """The same problem on less data, for a search's early steps."""
        return type(self)(self.space, self.brief(), self.engine, self.solver) if self.brief else self

    def _over(self, space: ParameterSpace) -> Self:
        other = copy.copy(self)
        other.space = space
        for cached in ("_perturbations", "rough"):
            vars(other).pop(cached, None)
        return other

    def _checked(self, candidates: Floats) -> Floats:
        candidates = np.atleast_2d(np.asarray(candidates, dtype=float))
        if candidates.shape[1:] != (len(self.space),) or not np.isfinite(candidates).all():
            raise InputError(
                "candidates",
                f"their shape is {candidates.shape}",
                f"Give finite numbers of shape (B, {len(self.space)}).",
            )
        return candidates

    def _for_each_chunk(self, work: Callable[[Comparison], Floats]) -> list[Floats]:
        comparisons = self.objective.comparisons
        return in_threads(work, comparisons) if self.engine.fast else list(map(work, comparisons))

    @cached_property
    def _perturbations(self) -> tuple[Ints, list[Limb]]:
        return plan_perturbations(self.space.robot, self.space.parameters, self.experiments)

    @cached_property
    def rough(self) -> bool:
        """Whether impacts or switches ripple the cost."""
        robot = self.space.robot
        if self.by_torque:
            return False
        fits_effects = any(each.family in EFFECT_OF for each in self.space.parameters)
        return bool(robot.touching or fits_effects or set(features_of(robot.dynamics)) - {"sticking", "effort_centre"})

    def difference_steps(self, values: Floats, secant: float = 0.0, sized_at: Floats | None = None) -> Floats:
        """(P,) signed steps for finite differences, of at least the share `secant` of each range.

        On a logarithmic scale a step is in proportion to the value, or to `sized_at` (P,) if that is given.
        """
        stretch = self.space.stretch(values if sized_at is None else sized_at)
        steps = max(self.engine.difference_step, _ROUGH_STEP * self.rough, secant) * stretch
        return np.where(values + steps > self.space.upper, -steps, steps)

    def chunk_slabs(self, comparison: Comparison, batch: Dynamics) -> Iterator[tuple[slice, Floats]]:
        """One chunk's weighted residuals (B, S, K) for any robots, a slab of samples at a time."""
        for motion in self.engine.rollout(comparison.experiment, batch):
            yield motion.samples, self.objective.residuals(comparison, motion, batch)

    def _difference_slabs(self, comparison: Comparison, batch: Dynamics) -> Iterator[tuple[slice, Floats]]:
        """Slabs (B, S, K): the first candidate's residuals, then how each other's differ from them."""
        for samples, rows in self.chunk_slabs(comparison, batch):
            with np.errstate(over="ignore", invalid="ignore"):
                rows[1:] -= rows[0]
            yield samples, rows

    def _tangent_slabs(self, comparison: Comparison, batches: Sequence[Dynamics]) -> Iterator[tuple[slice, Floats]]:
        """The same, from exact tangents: the residuals midway between two batches, then half their differences."""
        assert isinstance(self.engine, Differentiable)
        for samples, middle, tangents in self.engine.differentiate(comparison.experiment, *batches):
            assert tangents is not None
            low = self.objective.residuals(comparison, Motion(samples, middle - tangents), batches[0])
            high = self.objective.residuals(comparison, Motion(samples, middle + tangents), batches[1])
            with np.errstate(over="ignore", invalid="ignore"):
                rows = np.concatenate([high[:1] + low[:1], high - low]) / 2
            yield samples, rows

    def _whole(self, slabs: Callable[[Comparison], Iterator[tuple[slice, Floats]]]) -> Floats:
        """(B, R): every slab's entries that have any weight."""
        return np.hstack(
            [
                rows[:, self.objective.target(comparison, samples)[1] > 0]
                for comparison in self.objective.comparisons
                for samples, rows in slabs(comparison)
            ]
        )
