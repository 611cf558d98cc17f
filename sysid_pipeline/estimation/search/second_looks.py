"""Where single steps stop at a model that is plainly wrong, the search looks further before it gives up."""

from collections.abc import Sequence

import numpy as np

from sysid_pipeline.estimation.model import Model
from sysid_pipeline.estimation.search.candidates import USUAL_PRICE, Candidate
from sysid_pipeline.estimation.search.moves import Move, additions, best_move
from sysid_pipeline.estimation.search.score import Advantage, score
from sysid_pipeline.estimation.search.starts import Scope, added_to
from sysid_pipeline.estimation.terms.prior import FAR_OUT
from sysid_pipeline.estimation.trials import Fit

# These bound the extra work, and accept nothing by themselves.
_TRIED = 4  # additions that are fitted in place of stand-ins
_ITERATIONS = 10  # in which an addition's own values are fitted first


def first_of_two(fit: Fit, tried: Sequence[Move], candidates: Sequence[Candidate], scope: Scope) -> Move | None:
    """If the error is gross: the best addition that was `tried`, if it earns its price together with a second one.

    Each of two large faults of a model hides most of what mending the other would gain.
    """
    fitted = [move for move in tried if move.fit and move.advantage.gain > USUAL_PRICE and not move.objection]
    first = max(fitted, key=lambda move: move.margin, default=None)
    if first is None or first.fit is None or not fit.is_gross:
        return None
    second = best_move(first.fit, additions(first.fit, candidates, scope), scope)
    return first if second and first.margin + second.margin > 0 else None


def in_place_of_stand_ins(fit: Fit, candidates: Sequence[Candidate], scope: Scope) -> Move | None:
    """If the fit would be refused as implausible: an addition with which plausible values fit at least as well.

    An ordinary step cannot find it, since the values that stand in for it have taken away the error already.
    """
    if not _is_implausible(fit, scope):
        return None
    plain, errors = fit.trials.as_it_is(_without_stand_ins(fit, scope)), fit.linear.errors
    if not plain.linear.is_finite:
        return None
    best, least_cost = None, fit.cost
    for move in sorted(additions(plain, candidates, scope), key=lambda move: -move.advantage.gain)[:_TRIED]:
        added = added_to(plain.model, move.start)
        move.fit = fit.trials.fit(fit.trials.fit_part(move.start, added, _ITERATIONS) if added else move.start)
        if move.fit.linear.is_finite and not _is_implausible(move.fit, scope):
            move.advantage = Advantage.of(
                score(move.fit.linear, errors), score(fit.linear, errors), errors, move.candidate.price
            )
            if move.advantage.gain > -USUAL_PRICE and move.fit.cost < least_cost:
                best, least_cost = move, move.fit.cost
    return best


def _is_implausible(fit: Fit, scope: Scope) -> bool:
    finding = fit.far_out(scope.customised)
    return finding is not None and finding.severity == "error"


def _without_stand_ins(fit: Fit, scope: Scope) -> Model:
    """With every value of a family that has one far out at a tenth of its distance from the prior's centre."""
    prior, values, parameters = fit.problem.space.prior, fit.problem.initial, fit.model.parameters
    far = {value.family for value, away in zip(parameters, prior.distances(values)) if abs(away) > FAR_OUT}
    reset = np.array([value.family in far - scope.customised for value in parameters])
    lower, upper = np.array([[value.lower, value.upper] for value in parameters]).T
    return fit.model.at(np.where(reset, np.clip(prior.centre + (values - prior.centre) / 10, lower, upper), values))
