"""The cost of a set of parameters on a set of experiments, with its derivatives."""

import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from sysid_pipeline.actuator.registry import EFFECT_OF, features_of
from sysid_pipeline.engines.base import Differentiable, Engine, Motion, Reducing, in_threads
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.fitting.choices import Choices
from sysid_pipeline.fitting.limbs import Limb, plan_perturbations
from sysid_pipeline.fitting.parameters import ParameterSpace
from sysid_pipeline.fitting.residuals import Comparison, Objective, sum_of_squares
from sysid_pipeline.fitting.settings import SolverSettings
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.support.arrays import Floats, Ints, Mask
from sysid_pipeline.support.errors import InputError

_BATCH = 128  # candidates simulated at once, which bounds memory
_WORLDS = 4096  # candidates simulated at once by an engine that runs a population in parallel, as on a GPU
_TANGENT_STEP = 1e-6  # for the smooth maps on either side of the exactly differentiated rollout
_ROUGH_STEP = 2e-4  # where impacts and switches ripple the cost, a secant is a better guide than the slope
# Real residuals are so correlated that a joint gives about this many independent errors a second.
_INDEPENDENT_RATE = 10.0


def independent_errors(experiments: Sequence[Experiment]) -> float:
    """About how many these chunks hold."""
    return _INDEPENDENT_RATE * sum(each.chunk.duration * each.size for each in experiments)


def _calm(rows: Floats, mirrored: Mask, *, on_ground: bool) -> None:
    """Take out of differences (1 + B + E, S, K) the ripple that they share, of which `mirrored` (B,) come in pairs.

    On the ground, a foot that scuffs sends each rollout its own way. Such samples then count for less.
    """
    changes = rows[1 : 1 + len(mirrored)]
    with np.errstate(over="ignore", invalid="ignore"):
        changes -= changes[mirrored].mean(axis=0)
        if on_ground:
            ripple = (np.add(*np.split(changes[mirrored], 2)) ** 2).mean(axis=(0, 2))
            rows /= (
                np.sqrt(np.maximum(ripple / max(np.median(ripple[ripple > 0]), 1e-300), 1.0))[:, None]
                if ripple.any()
                else 1.0
            )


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
        self.choices: Choices = {}  # what `solve` must also decide
        self.experiments = [comparison.experiment for comparison in objective.comparisons]
        self.independent = max(1.0, min(independent_errors(self.experiments), objective.count))
        self._prior_weight = 1 / np.sqrt(self.independent)
        self.brief: Callable[[], Objective] | None = None  # the same cost on excerpts, if the data is long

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
        objective = self.objective
        has_pose = any("pose" in each.channels for each in objective.comparisons)
        reducer = self.engine if isinstance(self.engine, Reducing) and not has_pose else None
        most = _WORLDS if reducer and not self.engine.fast else _BATCH
        batches = [self.space.dynamics(candidates[first : first + most]) for first in range(0, len(candidates), most)]

        def batch_cost(comparison: Comparison, batch: Dynamics) -> Floats:
            if reducer:
                losses = reducer.costs(comparison.experiment, batch, objective.whole_target(comparison, batch))
                return objective.share(comparison) * losses
            return np.asarray(sum(sum_of_squares(rows) for _, rows in self._chunk_slabs(comparison, batch)))

        def cost(comparison: Comparison) -> Floats:
            return np.concatenate([batch_cost(comparison, each) for each in batches])

        return dict(zip(self.objective.comparisons, self._for_each_chunk(cost)))

    def residuals(self, candidates: Floats) -> Floats:
        """(B, P) to (B, R), weighted; inf where a rollout diverged. Any priors come last."""
        candidates = self._checked(candidates)
        data = self._whole(partial(self._chunk_slabs, batch=self.space.dynamics(candidates)))
        rows = np.hstack([data, np.sqrt(sum_of_squares(data))[:, None] * self._prior(candidates)])
        return np.where(np.isfinite(rows).all(axis=1, keepdims=True), rows, np.inf)

    def residual_table(self, comparison: Comparison, batch: Dynamics) -> Floats:
        """(B, S, K) one chunk's weighted residuals, for any robots."""
        return np.concatenate([rows for _, rows in self._chunk_slabs(comparison, batch)], axis=1)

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
        prior = size * self._prior_weight * self.space.prior_jacobian(values)
        return np.vstack([jacobian, prior + np.outer(self._prior(values), residuals @ jacobian) / max(size, 1e-300)])

    def linearise(
        self,
        values: Floats,
        stretches: int = 1,
        exact: bool = False,
        secant: float = 0.0,
        extra: Callable[[Comparison], Floats] | None = None,
        *,
        both_sides: bool = False,
    ) -> Linearisation:
        """Accumulate the normal equations, never holding the Jacobian. The data is cut into about `stretches` parts.

        `secant` is the least share of each range over which slopes are taken. `extra` gives a chunk's slopes (E, S, K)
        along further directions, which come after the parameters. With `both_sides`, the parameters come twice.
        """
        total, size = sum(each.chunk.duration for each in self.experiments), len(values)
        exactly = exact and isinstance(self.engine, Differentiable)
        rollouts, limbs = self._perturbations
        steps = _TANGENT_STEP * self.space.stretch(values) if exactly else self.difference_steps(values, secant)
        moves = (np.arange(rollouts.max(initial=0) + 1)[:, None] == rollouts) * steps
        mirrored = np.zeros(len(moves), dtype=bool)
        if both_sides:
            back = np.where((values - steps < self.space.lower) | (values - steps > self.space.upper), 0.5, -1.0)
            limbs = [
                Limb(
                    each.joints,
                    np.append(each.parameters, each.parameters + size),
                    np.append(each.rollouts, each.rollouts + len(moves)),
                )
                for each in limbs
            ]
            mirrored = np.tile(~(moves * (back + 1)).any(axis=1), 2)
            moves, steps, size = np.vstack([moves, back * moves]), np.append(steps, back * steps), 2 * size
        if exactly:
            slabs = partial(
                self._tangent_slabs, batches=[self.space.dynamics(values + side * moves) for side in (-1, 1)]
            )
        else:
            slabs = partial(self._difference_slabs, batch=self.space.dynamics(np.vstack([values, values + moves])))

        def grams(comparison: Comparison) -> Floats:
            chunk = comparison.experiment.chunk
            count = int(np.clip(round(stretches * chunk.duration / total), 1, len(chunk.time)))
            edges, further = np.linspace(0, len(chunk.time), count + 1).astype(int), extra(comparison) if extra else ()
            added = np.arange(len(further))
            found = np.zeros((count, size + 1 + len(added), size + 1 + len(added)))
            for samples, rows in slabs(comparison):
                rows = np.concatenate([rows, np.asarray(further)[:, samples]]) if len(added) else rows
                if mirrored.any():
                    _calm(rows, mirrored, on_ground=chunk.standing)
                cuts = np.clip(edges, samples.start, samples.stop) - samples.start
                for limb in limbs:
                    own = rows if len(limbs) == 1 else rows[:, :, comparison.columns_of(limb.joints)]
                    places = np.concatenate([[0], limb.parameters + 1, added + size + 1])
                    taken = np.concatenate([[0], limb.rollouts + 1, added + len(rows) - len(added)])
                    for stretch in np.flatnonzero(np.diff(cuts)):
                        block = own[:, cuts[stretch] : cuts[stretch + 1]].reshape(len(rows), -1)
                        with np.errstate(over="ignore", invalid="ignore"):
                            found[stretch][np.ix_(places, places)] += (block @ block.T)[np.ix_(taken, taken)]
            return found

        parts = self._for_each_chunk(grams)
        scale = np.concatenate([[1.0], 1 / steps, np.ones(parts[0].shape[1] - size - 1)])
        with np.errstate(over="ignore", invalid="ignore"):
            gram = np.concatenate(parts) * np.outer(scale, scale)
        names = tuple(each.chunk.data.name for each, own in zip(self.experiments, parts) for _ in own)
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

    def on_excerpts(self) -> Self:
        """The same problem on less data, for a search's early steps."""
        return type(self)(self.space, self.brief(), self.engine, self.solver) if self.brief else self

    def _over(self, space: ParameterSpace) -> Self:
        other = copy.copy(self)
        other.space = space
        vars(other).pop("_perturbations", None)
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

    def _prior(self, candidates: Floats) -> Floats:
        return self._prior_weight * self.space.prior_errors(candidates)

    def _for_each_chunk(self, work: Callable[[Comparison], Floats]) -> list[Floats]:
        comparisons = self.objective.comparisons
        return in_threads(work, comparisons) if self.engine.fast else list(map(work, comparisons))

    @cached_property
    def _perturbations(self) -> tuple[Ints, list[Limb]]:
        return plan_perturbations(self.space.robot, self.space.parameters, self.experiments)

    @property
    def rough(self) -> bool:
        """Whether impacts or switches ripple the cost."""
        robot = self.space.robot
        fits_effects = any(each.family in EFFECT_OF for each in self.space.parameters)
        return bool(robot.touching or fits_effects or set(features_of(robot.dynamics)) - {"sticking", "effort_centre"})

    def difference_steps(self, values: Floats, secant: float = 0.0) -> Floats:
        """(P,) signed steps for finite differences, of at least the share `secant` of each range."""
        steps = max(self.engine.difference_step, _ROUGH_STEP * self.rough, secant) * self.space.stretch(values)
        return np.where(values + steps > self.space.upper, -steps, steps)

    def _chunk_slabs(self, comparison: Comparison, batch: Dynamics) -> Iterator[tuple[slice, Floats]]:
        for motion in self.engine.rollout(comparison.experiment, batch):
            yield motion.samples, self.objective.residuals(comparison, motion, batch)

    def _difference_slabs(self, comparison: Comparison, batch: Dynamics) -> Iterator[tuple[slice, Floats]]:
        """Slabs (B, S, K): the first candidate's residuals, then how each other's differ from them."""
        for samples, rows in self._chunk_slabs(comparison, batch):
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
