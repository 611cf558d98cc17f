"""The cost of a set of parameters on a set of experiments, with its derivatives."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sysid_pipeline.engines.base import Differentiable, Engine, Motion
from sysid_pipeline.fitting.parameters import ParameterSpace
from sysid_pipeline.fitting.residuals import Comparison, Objective, sum_of_squares
from sysid_pipeline.fitting.settings import SolverSettings
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import InputError

_BATCH = 128  # candidates simulated at once, which bounds memory
_TANGENT_STEP = 1e-6  # for the smooth maps on either side of the exactly differentiated rollout
# Real residuals are so correlated that a joint gives about this many independent errors a second.
_INDEPENDENT_RATE = 10.0


@dataclass(frozen=True, eq=False)
class Linearisation:
    """Sums of r^T r, J^T r and J^T J over each of N stretches of the data, without the prior."""

    costs: Floats  # (N,)
    gradients: Floats  # (N, P)
    hessians: Floats  # (N, P, P)
    recordings: tuple[str, ...]  # (N,)

    @property
    def cost(self) -> float:
        """Of all the data."""
        return float(self.costs.sum())

    @property
    def gradient(self) -> Floats:
        """(P,) J^T r of all the data."""
        return self.gradients.sum(axis=0)

    @property
    def hessian(self) -> Floats:
        """(P, P) J^T J of all the data."""
        return self.hessians.sum(axis=0)


class LeastSquares:
    """Values are absolute and in SI. `cost` is the sum of the squared `residuals`.

    A prior multiplies the data's cost by 1 + sum(prior errors^2) / N, for N independent errors. That is the most
    probable fit when the size of the errors is unknown, so it weighs the same on clean and on rough data.
    """

    def __init__(
        self, space: ParameterSpace, objective: Objective, engine: Engine, solver: SolverSettings | None = None
    ) -> None:
        self.space, self.objective, self.engine = space, objective, engine
        self.solver = solver or SolverSettings()
        self.experiments = [comparison.experiment for comparison in objective.comparisons]
        independent = _INDEPENDENT_RATE * sum(each.chunk.duration * each.size for each in self.experiments)
        self._prior_weight = 1 / np.sqrt(max(1.0, min(independent, objective.count)))

    @property
    def names(self) -> list[str]:
        """The P parameters, as FAMILY.KEY."""
        return list(self.space.names)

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
        cost = sum(self.chunk_costs(candidates).values()) * (1 + (self._prior(candidates) ** 2).sum(axis=1))
        return np.where(np.isfinite(cost), cost, np.inf)

    def chunk_costs(self, candidates: Floats) -> dict[Comparison, Floats]:
        """Each chunk's part (B,) of the data's cost."""
        costs = {comparison: np.zeros(len(candidates)) for comparison in self.objective.comparisons}
        for first in range(0, len(candidates), _BATCH):
            for comparison, _, residuals in self._slabs(candidates[first : first + _BATCH]):
                costs[comparison][first : first + _BATCH] += sum_of_squares(residuals)
        return costs

    def residuals(self, candidates: Floats) -> Floats:
        """(B, P) to (B, R), weighted; inf where a rollout diverged. Any priors come last."""
        candidates = self._checked(candidates)
        data = np.hstack([self._counted(*slab) for slab in self._slabs(candidates)])
        rows = np.hstack([data, np.sqrt(sum_of_squares(data))[:, None] * self._prior(candidates)])
        return np.where(np.isfinite(rows).all(axis=1, keepdims=True), rows, np.inf)

    def jacobian(self, values: Floats, exact: bool = True) -> Floats:
        """(P,) to (R, P). Exact where the engine can differentiate; otherwise, or on request, differenced."""
        values = self._checked(values)[0]
        rows = np.hstack([self._counted(*slab) for slab in self._linear_slabs(values, exact)])
        residuals = rows[0]
        jacobian = rows[1:].T
        size = float(np.linalg.norm(rows[0]))
        prior = size * self._prior_weight * self.space.prior_jacobian(values)
        return np.vstack([jacobian, prior + np.outer(self._prior(values), residuals @ jacobian) / max(size, 1e-300)])

    def linearise(self, values: Floats, stretches: int = 1, exact: bool = False) -> Linearisation:
        """Accumulate the normal equations, never holding the Jacobian. The data is cut into about `stretches` parts."""
        total = sum(each.chunk.duration for each in self.experiments)
        edges, grams = {}, {}
        for comparison in self.objective.comparisons:
            chunk = comparison.experiment.chunk
            count = int(np.clip(round(stretches * chunk.duration / total), 1, len(chunk.time)))
            edges[comparison] = np.linspace(0, len(chunk.time), count + 1).astype(int)
            grams[comparison] = np.zeros((count, len(values) + 1, len(values) + 1))
        for comparison, samples, rows in self._linear_slabs(values, exact):
            cuts = np.clip(edges[comparison], samples.start, samples.stop) - samples.start
            for stretch in np.flatnonzero(np.diff(cuts)):
                block = rows[:, cuts[stretch] : cuts[stretch + 1]].reshape(len(rows), -1)
                with np.errstate(over="ignore", invalid="ignore"):
                    grams[comparison][stretch] += block @ block.T
        gram = np.concatenate(list(grams.values()))
        names = tuple(comparison.experiment.chunk.data.name for comparison, parts in grams.items() for _ in parts)
        return Linearisation(gram[:, 0, 0], gram[:, 0, 1:], gram[:, 1:, 1:], names)

    def normal_equations(self, values: Floats, data: Linearisation) -> tuple[float, Floats, Floats]:
        """The cost with its prior, half its gradient, and half its Gauss-Newton Hessian."""
        errors = self._prior(values)
        slopes = self._prior_weight * self.space.prior_jacobian(values)
        factor = float(1 + errors @ errors)
        return (
            data.cost * factor,
            factor * data.gradient + data.cost * errors @ slopes,
            factor * data.hessian + data.cost * slopes.T @ slopes,
        )

    def starting_at(self, values: Floats) -> Self:
        """The same problem, from other values (P,)."""
        starts = [replace(each, initial=float(value)) for each, value in zip(self.space.parameters, values)]
        return type(self)(ParameterSpace(self.space.robot, starts), self.objective, self.engine, self.solver)

    def _checked(self, candidates: Floats) -> Floats:
        candidates = np.atleast_2d(np.asarray(candidates, dtype=float))
        if candidates.shape[1:] != (len(self.space),) or not np.isfinite(candidates).all():
            raise InputError(
                "candidates",
                f"their shape is {candidates.shape}",
                f"Give finite numbers of shape (B, {len(self.space)}).",
            )
        return candidates

    def _prior(self, candidates: Floats) -> Floats:
        return self._prior_weight * self.space.prior_errors(candidates)

    def _counted(self, comparison: Comparison, samples: slice, rows: Floats) -> Floats:
        return rows[:, self.objective.target(comparison, samples)[1] > 0]

    def _slabs(self, candidates: Floats) -> Iterator[tuple[Comparison, slice, Floats]]:
        dynamics = self.space.dynamics(candidates)
        for comparison in self.objective.comparisons:
            for motion in self.engine.rollout(comparison.experiment, dynamics):
                yield comparison, motion.samples, self.objective.residuals(comparison, motion, dynamics)

    def _linear_slabs(self, values: Floats, exact: bool) -> Iterator[tuple[Comparison, slice, Floats]]:
        """Slabs (1 + P, S, K): the residuals, then their derivative along each parameter."""
        if exact and isinstance(self.engine, Differentiable):
            yield from self._exact_slabs(values, self.engine)
            return
        steps = self.engine.difference_step * self.space.stretch(values)
        steps = np.where(values + steps > self.space.upper, -steps, steps)
        for comparison, samples, rows in self._slabs(np.vstack([values, values + np.diag(steps)])):
            with np.errstate(over="ignore", invalid="ignore"):
                rows[1:] -= rows[0]
                rows[1:] *= (1 / steps)[:, None, None]
            yield comparison, samples, rows

    def _exact_slabs(self, values: Floats, engine: Differentiable) -> Iterator[tuple[Comparison, slice, Floats]]:
        steps = _TANGENT_STEP * self.space.stretch(values)
        below, above = (self.space.dynamics(values + side * np.diag(steps)) for side in (-1, 1))
        for comparison in self.objective.comparisons:
            for samples, middle, tangents in engine.differentiate(comparison.experiment, below, above):
                assert tangents is not None
                low = self.objective.residuals(comparison, Motion(samples, middle - tangents), below)
                high = self.objective.residuals(comparison, Motion(samples, middle + tangents), above)
                with np.errstate(over="ignore", invalid="ignore"):
                    yield (
                        comparison,
                        samples,
                        np.concatenate([(high[:1] + low[:1]) / 2, (high - low) / (2 * steps[:, None, None])]),
                    )
