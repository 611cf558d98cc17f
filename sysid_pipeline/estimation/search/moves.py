"""One step of the search: the neighbours of a fitted model, and which of them is better."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sysid_pipeline.engines.base import in_threads
from sysid_pipeline.estimation.halves import SPLITS
from sysid_pipeline.estimation.linear_model import log_ratio, share_removed
from sysid_pipeline.estimation.linearising import linearise_near
from sysid_pipeline.estimation.model import Model
from sysid_pipeline.estimation.search.candidates import USUAL_PRICE, USUAL_SHORTFALL, Candidate
from sysid_pipeline.estimation.search.score import Advantage, Score, gain_of, score
from sysid_pipeline.estimation.search.starts import Scope
from sysid_pipeline.estimation.terms.families import family_named
from sysid_pipeline.estimation.trials import Fit
from sysid_pipeline.support.findings import Finding

_BEYOND_FIRST_ORDER = 1.0  # a gain; a forecast of more has gone too far for its size to mean much
_IDLE = 0.005  # share of the cost; a limit at the very edge of the motion fits this much noise


@dataclass(eq=False)
class Move:
    """A candidate that is added to a model, or taken out of it."""

    candidate: Candidate
    start: Model
    adds: bool
    advantage: Advantage  # of having the candidate: as forecast, until there is a `fit`
    forecast: Model  # where the forecast went
    fit: Fit | None = None
    objection: str = ""  # why it is not made, although it clears its hurdle
    implausible: Finding | None = None

    @property
    def margin(self) -> float:
        """Positive if the move is worth making."""
        return self.advantage.margin if self.adds else -self.advantage.margin

    @property
    def reason(self) -> str:
        """Why an addition was not made."""
        return self.objection or f"it must remove {share_removed(self.advantage.hurdle):.0%}"


def _forecast(fit: Fit, present: Score, candidate: Candidate, start: Model, *, adds: bool) -> Move:
    """What a fit from this start would give, to first order. It needs rollouts only for the values that it adds."""
    errors = fit.linear.errors
    linear = linearise_near(fit.trials.problem(start), fit.model.parameters, fit.linear)
    other = score(linear, errors, forecast=True)
    advantage = Advantage.of(*((other, present) if adds else (present, other)), errors, candidate.price)
    return Move(candidate, start, adds, advantage, start.at(other.values))


def additions(fit: Fit, candidates: Sequence[Candidate], scope: Scope) -> list[Move]:
    """Each candidate that applies, from its most promising start. None if the error is down to the noise."""
    errors = fit.linear.errors
    most = gain_of(errors.mean_square, np.zeros(len(errors.counts)), errors)
    affordable = [candidate for candidate in candidates if candidate.price.gain + USUAL_PRICE < most]
    if not affordable:
        return []
    brief = fit.in_brief
    present = score(brief.linear, brief.linear.errors, forecast=True)

    def best_start(candidate: Candidate) -> Move | None:
        moves = [
            _forecast(brief, present, candidate, start, adds=True) for start in candidate.allowed_starts(brief, scope)
        ]
        best = max((move.margin for move in moves), default=0.0)
        # The plainer starts come first, and an option that the data hardly shows must not win by chance.
        return next((move for move in moves if move.margin >= best - USUAL_PRICE), None)

    return [move for move in in_threads(best_start, affordable) if move]


def removals(fit: Fit, candidates: Sequence[Candidate], first: Model) -> Iterator[Move]:
    """Each addition to the model `first`, taken out again."""
    for candidate in candidates:
        if candidate.is_in(fit.model) and not candidate.is_in(first):
            smaller = fit.model.without(set(candidate.sets) - first.families)
            yield _forecast(fit, score(fit.linear, fit.linear.errors, forecast=True), candidate, smaller, adds=False)


def best_move(fit: Fit, moves: Sequence[Move], scope: Scope) -> Move | None:
    """Fit the moves to convergence, the most promising first, for as long as one could still be the best."""
    best = None
    for move in sorted(moves, key=lambda move: (-move.margin, move.candidate.name)):
        to_beat = best.margin if best else 0.0
        if _best_hope(move) <= to_beat:
            continue
        move.fit = other = move.fit or _fitted(fit, move)
        larger, smaller = (other, fit) if move.adds else (fit, other)
        if not other.linear.is_finite:
            move.advantage = Advantage(-np.inf if move.adds else np.inf, move.advantage.hurdle)
            continue
        errors = smaller.linear.errors
        scores = score(larger.linear, errors), score(smaller.linear, errors)
        move.advantage = Advantage.of(*scores, errors, move.candidate.price)
        if move.adds and move.margin > to_beat:
            _object(move, larger, smaller, scope)
        if move.margin > to_beat and not move.objection:
            best = move
    return best


def _best_hope(move: Move) -> float:
    """The most that a move's margin could turn out to be."""
    gain, hurdle = move.advantage
    if not move.adds:
        return hurdle - (gain / USUAL_SHORTFALL if gain > 0 else gain * USUAL_SHORTFALL)
    shortfall = move.candidate.shortfall
    if np.isinf(shortfall) or gain > _BEYOND_FIRST_ORDER:
        return np.inf
    return (gain * shortfall if gain > 0 else gain / shortfall) - hurdle


def _fitted(fit: Fit, move: Move) -> Fit:
    problem = fit.trials.problem(move.start)
    costs = problem.cost(np.array([problem.initial, move.forecast.initial]))
    start = move.forecast if costs[1] < costs[0] else move.start
    # Other starts take several times as long as the descent, and are for values that may be far off.
    afresh = move.adds and move.candidate.afresh
    if afresh and np.isfinite(move.candidate.shortfall):
        afresh = move.advantage.gain > _BEYOND_FIRST_ORDER or fit.is_gross or fit.far_out(()) is not None
    return fit.trials.fit(start, afresh=afresh)


def _object(move: Move, larger: Fit, smaller: Fit, scope: Scope) -> None:
    """Say why an addition that fits better does not explain better, if it does not."""
    finding = larger.far_out({*scope.customised, *smaller.model.families})
    if finding and finding.severity == "error":
        move.objection, move.implausible = "its values are far outside their priors", finding
        return
    counts = smaller.linear.errors.counts
    without, with_it = smaller.cross_predicted.sum(axis=1), larger.cross_predicted.sum(axis=1)
    gains = [log_ratio(before, after, counts) for before, after in zip(without, with_it)]
    if min(gains) <= 0:
        move.objection = f"it does not hold across {SPLITS[int(np.argmin(gains))]}"


def without_idle_values(fit: Fit, kept: Sequence[str]) -> Model:
    """Without each joint's or link's share of an added family, if the cost hardly feels it. `kept` families stay.

    A limit that the motion barely reaches, or a spring on a joint that has none, fits noise and harms other motion.
    """
    groups: dict[tuple[str, str], list[str]] = {}
    for parameter in fit.model.parameters:
        if parameter.family not in kept:
            is_separate = family_named(parameter.family).stands_alone(parameter.component)
            groups.setdefault((parameter.family, parameter.key if is_separate else parameter.owner), []).append(
                parameter.name
            )
    model, cost = fit.model, fit.cost
    costs = in_threads(lambda names: fit.trials.as_it_is(fit.model.without(names)).cost, list(groups.values()))
    for names, alone in zip(groups.values(), costs):
        if alone < (1 + _IDLE) * fit.cost:
            smaller = fit.trials.as_it_is(model.without(names))
            if smaller.cost < (1 + _IDLE) * cost:
                model, cost = smaller.model, smaller.cost
    return model
