"""What an explicit recipe lacks: one forward step of the search, which changes nothing in the asset.

If that step gives a much better model, every interval is stretched to hold its answer too.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from sysid_pipeline.artifacts.analysis import Assessment, UnopenedFamily
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.identifiability import WIDE, assess
from sysid_pipeline.estimation.linear_model import share_removed
from sysid_pipeline.estimation.model import Model
from sysid_pipeline.estimation.optimizers.checkpoint import Journal
from sysid_pipeline.estimation.posterior import as_assumed, posterior
from sysid_pipeline.estimation.search.candidates import SET_UP_PRICE, Candidate, candidates_for
from sysid_pipeline.estimation.search.moves import additions, best_move
from sysid_pipeline.estimation.search.starts import Scope
from sysid_pipeline.estimation.settings import ResidualSettings
from sysid_pipeline.estimation.terms.families import FAMILIES
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.estimation.trials import Fit, Trials
from sysid_pipeline.support.changes import set_config
from sysid_pipeline.support.findings import Finding

_SECONDS = 30.0  # of training motion
_SETTINGS = ("feedforward", "commands")  # of `robot.controller`


@dataclass(frozen=True, eq=False)
class BetterModel:
    """The fitted model with one more family, or with one setting of `robot.controller` changed."""

    fit: Fit
    name: str  # of the family or the setting
    value: str | None  # of the setting
    gain: float  # the logarithm of the factor by which the squared error falls

    @property
    def change(self) -> str:
        """What it does differently, as a phrase."""
        return f"setting robot.controller.{self.name}={self.value}" if self.value else f"fitting `{self.name}` too"


def _alone(candidate: Candidate) -> Candidate:
    """The search tries a setting together with a delay. Advice is one edit, which has to help by itself."""

    def starts(fit: Fit, scope: Scope) -> list[Model]:
        return [model.without(model.families - fit.model.families) for model in candidate.starts(fit, scope)]

    return replace(candidate, starts=starts) if candidate.name in _SETTINGS else candidate


def forward_step(
    dataset: Dataset, fitted: Sequence[Parameter], residuals: ResidualSettings, tried: Collection[str] = ()
) -> tuple[list[UnopenedFamily], BetterModel | None]:
    """The families that are not fitted, the most promising first, and the change that the search would make.

    `tried` are families that a gate has rejected.
    """
    trials, scope = Trials(dataset.affordable(_SECONDS), dataset, residuals, Journal(None)), Scope()
    fit = trials.fit(trials.weigh_by(trials.fit(Model(tuple(fitted)))))
    if not fit.linear.is_finite:
        return [], None
    unopened = {*FAMILIES, *_SETTINGS} - fit.model.families
    offered = [_alone(candidate) for candidate in candidates_for(dataset, scope) if candidate.name in unopened]
    moves = additions(fit, offered, scope)
    best = best_move(fit, [move for move in moves if move.candidate.name not in tried], scope)
    ranking: list[UnopenedFamily] = [
        {
            "family": move.candidate.name,
            "parameters": sum(parameter.family == move.candidate.name for parameter in move.start.parameters),
            "predicted_gain": max(share_removed(move.advantage.gain), 0.0),
        }
        for move in sorted(moves, key=lambda move: (move is not best, -move.margin))
        if move.candidate.name in FAMILIES
    ]
    if best is None or best.fit is None:
        return ranking, None
    name = best.candidate.name
    return ranking, BetterModel(best.fit, name, best.start.controller.get(name), best.advantage.gain)


def allow_for(better: BetterModel, parameters: Sequence[Parameter], assessment: Assessment) -> list[Finding]:
    """Stretch the assessment's intervals to a much better model's, and call a value weak if that makes it wide."""
    if better.gain < SET_UP_PRICE:
        return []
    fit, trials = better.fit, better.fit.trials
    dataset = as_assumed(fit.model.on(trials.dataset).with_dynamics(fit.dynamics))
    found = posterior(dataset, fit.model.parameters, trials.residuals)
    theirs = assess(found)["parameters"] if found else {}
    for parameter in parameters:
        entry, value = assessment["parameters"][parameter.name], parameter.initial
        if parameter.name in theirs:
            entry["low"] = min(entry["low"], theirs[parameter.name]["low"])
            entry["high"] = max(entry["high"], theirs[parameter.name]["high"])
        reach = max(value - entry["low"], entry["high"] - value)
        if entry["verdict"] == "identifiable" and reach > WIDE * max(abs(value), parameter.typical):
            entry["verdict"] = "weak"
    cause = (
        f"The fitted values make up for something that the model lacks: {better.change} removes "
        f"{share_removed(better.gain):.0%} of the remaining squared error."
    )
    fix = "Do that and run again. Until then, the intervals are widened to cover that fit."
    changes = (set_config(f"robot.controller.{better.name}", better.value),) if better.value else ()
    return [Finding("better_model", "warning", cause, fix, changes=changes)]
