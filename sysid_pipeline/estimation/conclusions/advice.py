"""What to do next. Each piece has an `action` (refit, widen, open, set, record or stop) and `text`."""

from collections import Counter

from sysid_pipeline.artifacts.analysis import Advice, Analysis, Estimate
from sysid_pipeline.estimation.conclusions.next_step import BetterModel
from sysid_pipeline.estimation.linear_model import share_removed
from sysid_pipeline.estimation.terms.assumptions import what_settles
from sysid_pipeline.estimation.terms.families import CURRENT_SCALE, FAMILIES
from sysid_pipeline.support.errors import listing

_CLEARLY_LESS = 0.7  # of a cost
_WORTH_DOING = 0.1  # the share of the cost that a step must be predicted to remove
_AT_FLOOR = 1.5  # times the noise


def advise(
    analysis: Analysis, last_phase: str, better: BetterModel | None, together: bool = False, unbounded: float = 1.0
) -> list[Advice]:
    """Most useful first. `together` says that the last accepted phase fitted every parameter.

    `unbounded` is the share of the cost that a fit would leave if the bounds that it stopped at gave way.
    """
    gain = share_removed(better.gain) if better else 0.0
    advice = []
    if analysis["refit_gain"] > _WORTH_DOING:
        advice.append(_refit(last_phase, analysis["refit_gain"], together))
    if better:
        step = _set(better.name, better.value, gain) if better.value else _open(better.name, gain)
        advice.insert(len(advice) if analysis["refit_gain"] > gain else 0, step)
    if stopped := _held_back(analysis["parameters"]):
        # Another family can make up for a value that its bound holds back, so it must do clearly better than widening.
        advice.insert(len(advice) if better and 1 - gain < _CLEARLY_LESS * unbounded else 0, _widen(stopped))
    unsure = [
        name
        for name, entry in analysis["parameters"].items()
        if entry["verdict"] in ("weak", "coupled", "no_effect") and not name.startswith(CURRENT_SCALE)
    ]
    # More data does not cure a wrong model, so that comes first.
    if unsure and better is None:
        advice.append(_record({name: analysis["parameters"][name] for name in unsure}))
    return advice or [_stop(max(analysis["noise_ratio"].values(), default=float("inf")))]


def _held_back(parameters: dict[str, Estimate]) -> list[str]:
    """The values at a bound that could give way, which zero cannot, nor a surface as hard as the step allows."""
    return [
        name
        for name, entry in parameters.items()
        if entry["verdict"] == "at_bound"
        and min(entry["bounds"], key=lambda end: abs(end - entry["value"]))
        != (entry["bounds"][0] if name == "surface.plane.softness" else 0)
    ]


def _open(family: str, gain: float) -> Advice:
    return {
        "action": "open",
        "family": family,
        "text": f"Fit `{family}` too: that is predicted to remove {gain:.0%} of the remaining squared error.",
        "settings": {f"phases.add_{family}.refit": True, f"phases.add_{family}.parameters.{family}": {}},
        "config": (
            f"phases:\n  add_{family}:  # and add this name to `campaign`\n"
            f"    refit: true\n    parameters:\n      {family}: {{}}\n"
        ),
    }


def _set(key: str, value: str, gain: float) -> Advice:
    return {
        "action": "set",
        "text": f"Set robot.controller.{key}={value}: that should remove {gain:.0%} of the remaining squared error.",
        "settings": {f"robot.controller.{key}": value},
        "config": f"robot:\n  controller:\n    {key}: {value}\n",
    }


def _refit(phase: str, gain: float, together: bool) -> Advice:
    step = "Let the solver finish" if together else "Fit the families together"
    refit = "" if together else f"phases.{phase}.refit=true "
    return {
        "action": "refit",
        "text": (
            f"{step}: that is predicted to remove {gain:.0%} of the remaining squared error. "
            "Until then the intervals are widened to cover that fit."
        ),
        "fix": f"Run with {refit}phases.{phase}.solver.optimizer=auto phases.{phase}.solver.max_iterations=null.",
        "settings": {
            f"phases.{phase}.refit": True,
            f"phases.{phase}.solver.optimizer": "auto",
            f"phases.{phase}.solver.max_iterations": None,
        },
        "config": f"phases:\n  {phase}:\n    refit: true\n    solver: {{optimizer: auto, max_iterations: null}}\n",
    }


def _widen(stopped: list[str]) -> Advice:
    text = f"Widen the bounds of {listing(stopped, 4)}, if values beyond them are plausible: the fit stopped there."
    return {"action": "widen", "parameters": stopped, "text": text}


def _record(unsure: dict[str, Estimate]) -> Advice:
    """More motion helps only the values that the data itself limits, and not those that trade with an assumption."""
    lacking = [name for name, entry in unsure.items() if entry.get("limited_by", "data") == "data"]
    families = [name for name, _ in Counter(name.partition(".")[0] for name in lacking or unsure).most_common()]
    if lacking:
        motions = " ".join(f"For `{name}`: {FAMILIES[name].exposed_by}." for name in families[:2])
        text = f"To determine more values, record more motion. {motions} `sysid excite` designs it."
    else:
        limits = Counter(entry["limited_by"] for name, entry in unsure.items() if name.startswith(f"{families[0]}."))
        cure = what_settles(families[0], limits.most_common(1)[0][0])
        text = f"More motion of this kind will not determine `{families[0]}`. That needs {cure}."
    return {"action": "record", "families": families, "text": text}


def _stop(noise_ratio: float) -> Advice:
    if noise_ratio < _AT_FLOOR:
        return {"action": "stop", "text": "Nothing is left to improve: the error is as small as the sensors' noise."}
    text = (
        f"The error is {noise_ratio:.1f} times the sensors' noise, but no other effect that was tried would lower it."
    )
    return {"action": "stop", "text": text}
