"""Make a `LinearModel` from rollouts."""

from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np

from sysid_pipeline.engines.base import in_threads
from sysid_pipeline.estimation.least_squares import LeastSquares
from sysid_pipeline.estimation.linear_model import LinearModel, Neighbour
from sysid_pipeline.estimation.optimizers.levenberg_marquardt import WIDE_SECANT
from sysid_pipeline.estimation.residuals.layout import Layout
from sysid_pipeline.estimation.residuals.limbs import Limb, plan_perturbations
from sysid_pipeline.estimation.residuals.replay import Comparison
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.support.arrays import Floats, Ints, Mask

_RIPPLE_MARGIN = 1.5  # times the noise in the slopes, which is itself only estimated


def sampled_residuals(problem: LeastSquares, layout: Layout, candidates: Floats) -> Floats:
    """(B, R) for values (B, P)."""
    batch = problem.space.dynamics(candidates)

    def of_chunk(chunk: int) -> Floats:
        rows = _thinned(problem, layout, chunk, batch).reshape(len(candidates), -1)
        return rows.compress(layout.masks[chunk][:: layout.every].ravel(), axis=1)

    return np.hstack(in_threads(of_chunk, range(len(layout.masks)))) * layout.to_noise_units(problem.objective)


def linearise(problem: LeastSquares, layout: Layout) -> LinearModel:
    """At the problem's initial values."""
    space = problem.space
    residuals, slopes = _differenced(problem, layout, np.ones(len(space), dtype=bool))
    return LinearModel(layout, problem.initial, residuals, slopes, space.prior, space.lower, space.upper)


def linearise_near(problem: LeastSquares, parameters: Sequence[Parameter], near: LinearModel) -> LinearModel:
    """The same, with rollouts only for the values that are not among the `parameters` of a model near by."""
    space, known = problem.space, {_identity(parameter): row for row, parameter in enumerate(parameters)}
    places = np.array([known.get(_identity(parameter), -1) for parameter in space.parameters], dtype=int)
    residuals, slopes = _differenced(problem, near.layout, places < 0)
    return Neighbour(
        near.layout, problem.initial, residuals, slopes, space.prior, space.lower, space.upper, near, places
    )


def _differenced(problem: LeastSquares, layout: Layout, chosen: Mask) -> tuple[Floats, Floats]:
    """The residuals (R,) at the initial values, and their slopes by each of the `chosen` (P,) values."""
    space, values = problem.space, problem.initial
    rollouts, limbs = plan_perturbations(space.robot, list(compress(space.parameters, chosen)), problem.experiments)
    steps = problem.difference_steps(values, WIDE_SECANT * problem.rough)[chosen]
    moves = np.zeros((rollouts.max(initial=-1) + 2, len(space)))
    moves[rollouts + 1, np.flatnonzero(chosen)] = steps
    rows = sampled_residuals(problem, layout, values + moves)
    with np.errstate(over="ignore", invalid="ignore"):
        rows[1:] -= rows[0]
        slopes = _by_parameter(rows[1:], rollouts, limbs, layout)
        slopes /= steps[:, None]
    return rows[0].copy(), slopes


def careful_slopes(
    problem: LeastSquares, layout: Layout, values: Floats, secant: float, further: Callable[[Comparison], Floats]
) -> tuple[Floats, Floats]:
    """Residuals (R,), and slopes (P + E, R) whose own error cannot pass for information.

    Where contacts or switches make the residuals rough, slopes taken to the left and to the right disagree. We discount
    a slope by that disagreement. `secant` is the least share of each range over which slopes are taken, and `further`
    gives a chunk's slopes (E, S, K) along directions that are not parameters.
    """
    space = problem.space
    rollouts, limbs = plan_perturbations(space.robot, space.parameters, problem.experiments)
    # Steps shrink with a size. One that has fallen to about zero would show only ripple, so its prior sizes them.
    expected = np.where(values < space.typical, np.maximum(values, space.prior.centre), values)
    steps = problem.difference_steps(values, secant, sized_at=expected)
    moves = (np.arange(rollouts.max(initial=0) + 1)[:, None] == rollouts) * steps
    has_room = (values - steps >= space.lower) & (values - steps <= space.upper)
    sides = [np.ones(len(values)), np.where(has_room, -1.0, 0.5)][: 2 if problem.rough else 1]
    mirrored = np.tile(~(moves * ~has_room).any(axis=1), len(sides)) & problem.rough
    batch = space.dynamics(np.vstack([values, *(values + side * moves for side in sides)]))

    def of_chunk(chunk: int) -> Floats:
        comparison = problem.objective.comparisons[chunk]
        rows = np.concatenate([_thinned(problem, layout, chunk, batch), further(comparison)[:, :: layout.every]])
        with np.errstate(over="ignore", invalid="ignore"):
            rows[1 : len(batch)] -= rows[0]
            if mirrored.any():
                _calm(rows, mirrored, has_impacts=comparison.experiment.chunk.support.has_impacts)
        return rows[:, layout.masks[chunk][:: layout.every]]

    rows = np.hstack(in_threads(of_chunk, range(len(layout.masks)))) * layout.to_noise_units(problem.objective)
    one_sided = [
        _by_parameter(changes, rollouts, limbs, layout) / (side * steps)[:, None]
        for changes, side in zip(np.split(rows[1 : len(batch)], len(sides)), sides)
    ]
    slopes = np.vstack([np.mean(one_sided, axis=0), rows[len(batch) :]])
    if problem.rough and np.isfinite(rows).all():
        weights = 1 / np.sqrt(layout.errors(rows[0]).variance[layout.column])
        slopes = _discount(slopes * weights, (one_sided[0] - one_sided[1]) / 2 * weights) @ slopes
    return rows[0], slopes


def _identity(parameter: Parameter) -> tuple[str, int, tuple[int, ...]]:
    return parameter.family, parameter.component, parameter.members


def _thinned(problem: LeastSquares, layout: Layout, chunk: int, batch: Dynamics) -> Floats:
    """(B, S / every, K) one chunk's weighted residuals."""
    slabs = problem.chunk_slabs(problem.objective.comparisons[chunk], batch)
    return np.concatenate(
        [rows[:, -samples.start % layout.every :: layout.every].copy() for samples, rows in slabs], axis=1
    )


def _by_parameter(changes: Floats, rollouts: Ints, limbs: Sequence[Limb], layout: Layout) -> Floats:
    """(P, R) from each rollout's change (B, R). One rollout may have moved a parameter on each of several limbs."""
    if len(limbs) <= 1:
        return changes[rollouts]
    slopes = np.zeros((len(rollouts), len(layout.column)))
    for limb in limbs:
        rows = np.array([limb.joints[joint] for _, joint in layout.columns])[layout.column]
        for parameter, rollout in zip(limb.parameters, limb.rollouts):
            np.copyto(slopes[parameter], changes[rollout], where=rows)
    return slopes


def _calm(rows: Floats, mirrored: Mask, *, has_impacts: bool) -> None:
    """Take out of differences (1 + B + E, S, K) the ripple that they share, of which `mirrored` (B,) come in pairs.

    On the ground, a foot that scuffs sends each rollout its own way. Such samples then count for less.
    """
    changes = rows[1 : 1 + len(mirrored)]
    changes -= changes[mirrored].mean(axis=0)
    ripple = (np.add(*np.split(changes[mirrored], 2)) ** 2).mean(axis=(0, 2))
    if has_impacts and ripple.any():
        rows /= np.sqrt(np.maximum(ripple / np.median(ripple[ripple > 0]), 1.0))[:, None]


def _discount(slopes: Floats, disagreement: Floats) -> Floats:
    """(N, N) what multiplies the slopes (N, R), of which the first P have this `disagreement` (P, R).

    Along each direction, the share of the information that the disagreement accounts for is taken away.
    """
    information, ripple = slopes @ slopes.T, np.zeros((len(slopes), len(slopes)))
    ripple[: len(disagreement), : len(disagreement)] = disagreement @ disagreement.T
    scale = np.sqrt(np.diag(information + ripple)) + 1e-150
    strengths, directions = np.linalg.eigh(information / np.outer(scale, scale))
    felt = strengths > 1e-12
    whitening = directions[:, felt] / np.sqrt(strengths[felt]) / scale[:, None]
    shares, turn = np.linalg.eigh(whitening.T @ ripple @ whitening)
    whitening = whitening @ turn
    return information @ whitening * np.sqrt(np.maximum(1 - _RIPPLE_MARGIN * shares, 0.0)) @ whitening.T
