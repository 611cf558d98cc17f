"""Would another model explain the log much better, and what would that do to the fitted values?

An interval allows for noise, not for a wrong model. So where the error is well above the noise, the likeliest other
explanations are each fitted briefly. If one is much better, every interval is stretched to hold its answer too.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sysid_pipeline.artifacts.analysis import Assessment
from sysid_pipeline.fitting.bench import ReplayBench
from sysid_pipeline.fitting.magnitudes import peak_efforts
from sysid_pipeline.fitting.optimizers.levenberg_marquardt import refine
from sysid_pipeline.fitting.parameters import Parameter
from sysid_pipeline.fitting.problem import Problem
from sysid_pipeline.fitting.selection import select_parameters
from sysid_pipeline.fitting.settings import FamilySettings, ResidualSettings
from sysid_pipeline.identification.identifiability import assess
from sysid_pipeline.identification.intervals import LocalFit
from sysid_pipeline.identification.policy import WIDE
from sysid_pipeline.support.changes import set_config
from sysid_pipeline.support.findings import Finding

_MUCH_BETTER = 0.3  # the share of the cost that a rival must remove
_DECISIVE = 0.98  # a share that makes other trials needless
_SECONDS = 30.0  # of training motion
_TRIAL_ITERATIONS, _FINAL_ITERATIONS = 2, 6
_BITING = 0.8  # of a motor's simulated peak: a limit has no slope until the rollout reaches it
_SETTINGS = (("commands", "hold"), ("commands", "interpolate"), ("feedforward", "none"), ("feedforward", "gravity"))


@dataclass(frozen=True, eq=False)
class Rival:
    """The fitted model with one more family, or with one setting of `robot.controller` changed."""

    problem: Problem
    family: str | None = None
    setting: tuple[str, str] | None = None
    gain: float = 0.0  # the share of the fitted model's cost that it removes

    @property
    def change(self) -> str:
        """What the rival does differently, as a phrase."""
        if self.setting is None:
            return f"opening `{self.family}`"
        return f"setting robot.controller.{self.setting[0]}={self.setting[1]}"


def best_rival(
    bench: ReplayBench, fitted: Sequence[Parameter], residuals: ResidualSettings, family: str | None
) -> Rival | None:
    """The best, if it is much better than the fitted model. `family` is the likeliest of those not yet opened."""
    short = bench.affordable(_SECONDS)
    own = short.problem(fitted, residuals, short.fast_engine())
    own_cost = refine(own, own.initial, _TRIAL_ITERATIONS)[1]
    rivals = [*_with_a_family(short, own, family), *_with_a_setting(short, own)]
    trials = []
    for rival in rivals:
        trials.append(refine(rival.problem, rival.problem.initial, _TRIAL_ITERATIONS))
        if trials[-1][1] < (1 - _DECISIVE) * own_cost:
            break
    best = min(range(len(trials)), key=lambda index: trials[index][1], default=None)
    if best is None or not trials[best][1] < (1 - _MUCH_BETTER / 2) * own_cost:
        return None
    problem = rivals[best].problem
    values, cost = refine(problem, trials[best][0], _FINAL_ITERATIONS)
    if cost > (1 - _MUCH_BETTER) * own_cost:
        return None
    return replace(rivals[best], problem=problem.starting_at(values), gain=1 - cost / own_cost)


def _with_a_family(bench: ReplayBench, own: Problem, family: str | None) -> Iterator[Rival]:
    fitted = own.space.parameters
    added = {}
    if family is not None:
        added[family] = select_parameters({family: FamilySettings(when="useful")}, bench.magnitudes, "analysis")
    if bench.controller.clamp != "none" and not any(each.family == "effort_limit" for each in fitted):
        added["effort_limit"] = _biting_limits(bench, own)
    for name, parameters in added.items():
        yield Rival(bench.problem([*fitted, *parameters], own.objective.settings, own.engine), family=name)


def _biting_limits(bench: ReplayBench, own: Problem) -> list[Parameter]:
    peaks = peak_efforts(own.engine, bench.training, bench.robot.dynamics)
    limits = select_parameters({"effort_limit": FamilySettings(when="useful")}, bench.magnitudes, "analysis")
    return [
        replace(each, initial=float(np.clip(_BITING * peaks[each.members[0]], each.lower, each.upper)))
        for each in limits
    ]


def _with_a_setting(bench: ReplayBench, own: Problem) -> Iterator[Rival]:
    controller = bench.controller
    uncompensated = controller.feedforward == "auto" and not bench.training[0].actuation.gravity_compensation.any()
    between = "interpolate" if controller.interpolates(bench.chunks[0].data) else "hold"
    present = {"commands": between, "feedforward": "none" if uncompensated else controller.feedforward}
    for key, value in (each for each in _SETTINGS if each not in present.items()):
        changed = replace(bench, controller=controller.model_copy(update={key: value}))
        yield Rival(changed.problem(own.space.parameters, own.objective.settings, own.engine), setting=(key, value))


def allow_for(rival: Rival, fit: LocalFit, assessment: Assessment) -> Finding:
    """Stretch the assessment's intervals to the rival's, and call a value weak if that makes its interval wide."""
    other = LocalFit.at(rival.problem, rival.problem.initial)
    theirs = assess(other)["parameters"] if np.isfinite(other.data.hessian).all() else {}
    for parameter, value in zip(fit.problem.space.parameters, fit.values):
        entry = assessment["parameters"][parameter.name]
        if parameter.name in theirs:
            entry["low"] = min(entry["low"], theirs[parameter.name]["low"])
            entry["high"] = max(entry["high"], theirs[parameter.name]["high"])
        reach = max(value - entry["low"], entry["high"] - value)
        if entry["verdict"] == "identifiable" and reach > WIDE * max(abs(value), parameter.typical):
            entry["verdict"] = "weak"
    return Finding(
        "better_model",
        "warning",
        f"The fitted values make up for something that the model lacks: {rival.change} removes "
        f"{rival.gain:.0%} of the remaining cost.",
        "Do that and run again. Until then, the intervals reach to that fit.",
        changes=(set_config(f"robot.controller.{rival.setting[0]}", rival.setting[1]),) if rival.setting else (),
    )
