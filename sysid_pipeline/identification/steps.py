"""One step of the model search: the neighbours of a fitted model, and which of them is better."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from sysid_pipeline.engines.base import in_threads
from sysid_pipeline.fitting.settings import ResidualSettings
from sysid_pipeline.identification.acceptance import implausible
from sysid_pipeline.identification.candidates import Candidate
from sysid_pipeline.identification.models import Model
from sysid_pipeline.identification.policy import FORECAST_SHORTFALL, NEAR_NOISE, USUAL_PRICE
from sysid_pipeline.identification.pooling import has_ties, tied
from sysid_pipeline.identification.score import Advantage, Price
from sysid_pipeline.identification.trials import Fit, Trials
from sysid_pipeline.identification.uncertainty import Uncertainty
from sysid_pipeline.support.findings import Finding


@dataclass(frozen=True)
class Scope:
    """What the config asks of a search."""

    residuals: ResidualSettings
    stated: Collection[str] = ()  # families whose members or bounds the user chose
    without: Collection[str] = ()  # what may not be added
    uncertainty: Uncertainty = field(default_factory=Uncertainty)


@dataclass(eq=False)
class Move:
    """A candidate that is added to a model, or taken out of it."""

    candidate: Candidate
    start: Model
    adds: bool  # else it is taken out
    advantage: Advantage  # as forecast, until there is a `fit`
    fit: Fit | None = None
    doubt: Finding | None = None  # why its values cannot be believed

    @property
    def price(self) -> Price:
        """Negative if the candidate is taken out."""
        return self.candidate.price if self.adds else -self.candidate.price

    @property
    def wins(self) -> bool:
        """Whether its converged fit is preferred to the present model."""
        return self.fit is not None and self.doubt is None and self.advantage.margin > 0


def _forecast(trials: Trials, fit: Fit, candidate: Candidate, start: Model, *, adds: bool) -> Move:
    advantage = Advantage.of(trials.forecast(start, fit), fit.forecast, candidate.price if adds else -candidate.price)
    return Move(candidate, start, adds, advantage._replace(scatter=0.0))


def additions(trials: Trials, fit: Fit, candidates: Sequence[Candidate]) -> list[Move]:
    """Each candidate that applies, from its most promising start. None if the error is down to the noise."""

    def best_start(candidate: Candidate) -> Move | None:
        forecasts = (_forecast(trials, fit, candidate, start, adds=True) for start in candidate.starts(trials, fit))
        return max(forecasts, key=lambda move: move.advantage.margin, default=None)

    most = fit.criterion.most_gain(fit.sample)
    affordable = [each for each in candidates if each.price.gain + USUAL_PRICE < most]
    return list(filter(None, in_threads(best_start, affordable)))


def removals(trials: Trials, fit: Fit, candidates: Sequence[Candidate], first: Model) -> Iterator[Move]:
    """Each addition to the model `first`, taken out again or shared between like motors."""
    added = [each for each in candidates if each.is_in(fit.model) and not each.is_in(first)]
    named = {each.name: each for each in candidates}
    for candidate in added:
        smaller = fit.model.without(set(candidate.sets) - first.families)
        if "damping" in candidate.sets:  # it may have taken the place of viscous friction
            smaller = smaller.adding([each for each in first.parameters if each.name not in smaller.contents])
        yield _forecast(trials, fit, candidate, smaller, adds=False)
        by_joint = named.get(f"{candidate.name}_by_joint")
        shared = tied(fit.model, candidate.name, trials.whole.magnitudes) if by_joint else None
        if by_joint and shared and not has_ties(fit.model, candidate.name):
            yield _forecast(trials, fit, by_joint, shared, adds=False)


def best_move(trials: Trials, fit: Fit, moves: Sequence[Move], scope: Scope) -> Move | None:
    """Fit the moves to convergence, the most promising first, for as long as one could still be the best."""
    best = None
    for move in sorted(moves, key=lambda each: (-each.advantage.margin, each.candidate.name)):
        gain, hurdle = move.advantage.gain, move.advantage.hurdle
        hoped = gain * FORECAST_SHORTFALL if gain > 0 else gain / FORECAST_SHORTFALL
        if (move.candidate.forecast or not move.adds) and hoped - hurdle <= (best.advantage.margin if best else 0.0):
            continue
        move.fit = trials.fit(move.start, afresh=move.candidate.afresh and move.adds)
        move.advantage = Advantage.of(move.fit.score, fit.score, move.price)
        if move.adds and move.fit.over_noise > NEAR_NOISE:
            if move.candidate.hides_error:
                move.fit = None
                continue
            added = [each for each in move.fit.model.parameters if each.family not in fit.model.families]
            move.doubt = next(
                implausible(added, move.fit.dynamics, trials.whole.robot.dynamics, scope.uncertainty), None
            )
        if move.wins and (best is None or move.advantage.margin > best.advantage.margin):
            best = move
    return best
