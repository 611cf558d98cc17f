"""What an explicit recipe lacks: one forward step of the model search.

If that step gives a much better model, every interval is stretched to hold its answer too.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sysid_pipeline.artifacts.analysis import Assessment, UnopenedFamily
from sysid_pipeline.fitting.bench import ReplayBench
from sysid_pipeline.fitting.checkpoint import Journal
from sysid_pipeline.fitting.families import FAMILIES
from sysid_pipeline.fitting.parameters import Parameter
from sysid_pipeline.fitting.problem import Problem
from sysid_pipeline.identification.candidates import Candidate, candidates_for
from sysid_pipeline.identification.identifiability import assess
from sysid_pipeline.identification.intervals import LocalFit
from sysid_pipeline.identification.models import Model
from sysid_pipeline.identification.policy import SET_UP_PRICE, WIDE
from sysid_pipeline.identification.score import share_removed
from sysid_pipeline.identification.steps import Scope, additions, best_move
from sysid_pipeline.identification.trials import Fit, Trials
from sysid_pipeline.support.changes import set_config
from sysid_pipeline.support.findings import Finding

_SECONDS = 30.0  # of training motion
_SETTINGS = ("feedforward", "commands")  # of `robot.controller`


@dataclass(frozen=True, eq=False)
class BetterModel:
    """The fitted model with one more family, or with one setting of `robot.controller` changed."""

    problem: Problem
    name: str  # of the family or the setting
    value: str | None  # of the setting
    gain: float  # the logarithm of the factor by which the squared error falls

    @property
    def change(self) -> str:
        """What it does differently, as a phrase."""
        return f"setting robot.controller.{self.name}={self.value}" if self.value else f"fitting `{self.name}` too"


def _alone(candidate: Candidate) -> Candidate:
    """The search tries a setting together with a delay. Advice is one edit, which has to help by itself."""

    def starts(trials: Trials, fit: Fit) -> list[Model]:
        return [model.without(model.families - fit.model.families) for model in candidate.starts(trials, fit)]

    return replace(candidate, starts=starts) if candidate.name in _SETTINGS else candidate


def forward_step(
    bench: ReplayBench, fitted: Sequence[Parameter], scope: Scope, tried: Collection[str] = ()
) -> tuple[list[UnopenedFamily], BetterModel | None]:
    """The families that are not fitted, the most promising first, and the change that the search would make.

    `tried` are families that a gate has rejected.
    """
    trials = Trials(bench.affordable(_SECONDS), bench, scope.residuals, Journal(None))
    fit = trials.fit(Model(tuple(fitted)))
    if not fit.sample.finite:
        return [], None
    trials.weigh_by(fit)
    fit = trials.fit(fit.model)
    offered = [_alone(each) for each in candidates_for(bench, ()) if each.name in (*FAMILIES, *_SETTINGS)]
    moves = additions(trials, fit, offered)
    best = best_move(trials, fit, [move for move in moves if move.candidate.name not in tried], scope)
    ranking: list[UnopenedFamily] = [
        {
            "family": move.candidate.name,
            "parameters": sum(each.family == move.candidate.name for each in move.start.parameters),
            "predicted_gain": max(share_removed(move.advantage.gain), 0.0),
        }
        for move in sorted(moves, key=lambda each: (each is not best, -each.advantage.margin))
        if move.candidate.name in FAMILIES
    ]
    if best is None or best.fit is None:
        return ranking, None
    name = best.candidate.name
    return ranking, BetterModel(best.fit.problem, name, best.start.controller.get(name), best.advantage.gain)


def allow_for(better: BetterModel, fit: LocalFit, assessment: Assessment) -> list[Finding]:
    """Stretch the assessment's intervals to a much better model's, and call a value weak if that makes it wide."""
    if better.gain < SET_UP_PRICE:
        return []
    other = LocalFit.at(better.problem, better.problem.initial)
    theirs = assess(other)["parameters"] if np.isfinite(other.data.hessian).all() else {}
    for parameter, value in zip(fit.problem.space.parameters, fit.values):
        entry = assessment["parameters"][parameter.name]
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
