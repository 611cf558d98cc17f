"""What to do next. Each piece has an `action` (open, set, refit, record or stop) and `text`, and may have `config`."""

from collections.abc import Collection

from sysid_pipeline.analysis.rivals import Rival
from sysid_pipeline.fitting.families import CURRENT_SCALE, FAMILIES
from sysid_pipeline.model.arrays import Json
from sysid_pipeline.model.errors import listing

_WORTH_DOING = 0.1  # the share of the cost that a step must be predicted to remove
_AT_FLOOR = 1.5  # times the noise


def likeliest(unopened: list[Json], tried: Collection[str]) -> Json | None:
    """The best-ranked family that is worth opening. `tried` are those that a gate has rejected on the final asset."""
    best = next((entry for entry in unopened if entry["family"] not in tried), None)
    return best if best and best["predicted_gain"] > _WORTH_DOING else None


def advise(analysis: Json, last_phase: str, rival: Rival | None = None, tried: Collection[str] = ()) -> list[Json]:
    """Most useful first."""
    best = likeliest(analysis["unopened"], tried)
    advice = []
    if analysis["refit_gain"] > (best["predicted_gain"] if best else _WORTH_DOING):
        advice.append(_refit(last_phase, analysis["refit_gain"]))
    if rival is not None:
        advice.append(_set(*rival.setting, rival.gain) if rival.setting else _open(str(rival.family), rival.gain))
    elif best:
        advice.append(_open(best["family"], best["predicted_gain"]))
    unsure = [
        name
        for name, entry in analysis["parameters"].items()
        if entry["verdict"] in ("weak", "coupled", "no_effect") and not name.startswith(CURRENT_SCALE)
    ]
    # More data does not cure a wrong model, so that comes first.
    if unsure and rival is None:
        advice.append(_record(unsure))
    return advice or [_stop(max(analysis["noise_ratio"].values(), default=float("inf")))]


def _open(family: str, gain: float) -> Json:
    return {
        "action": "open",
        "family": family,
        "text": f"Open `{family}` next: it is predicted to remove {gain:.0%} of the remaining cost.",
        "config": (
            f"phases:\n  add_{family}:  # and add this name to `campaign`\n"
            f"    refit: true\n    parameters:\n      {family}: {{}}\n"
        ),
    }


def _set(key: str, value: str, gain: float) -> Json:
    return {
        "action": "set",
        "text": f"Set robot.controller.{key}={value}: it is predicted to remove {gain:.0%} of the remaining cost.",
        "config": f"robot:\n  controller:\n    {key}: {value}\n",
    }


def _refit(phase: str, gain: float) -> Json:
    return {
        "action": "refit",
        "text": (
            f"Fit the families together: that is predicted to remove {gain:.0%} of the remaining cost. "
            "Until then the intervals reach to that fit."
        ),
        "config": f"phases:\n  {phase}:\n    refit: true\n    solver: {{optimizer: auto, max_iterations: null}}\n",
    }


def _record(unsure: list[str]) -> Json:
    families = list(dict.fromkeys(name.partition(".")[0] for name in unsure))
    motions = "; ".join(f"for {name}, {FAMILIES[name].exposed_by}" for name in families)
    return {
        "action": "record",
        "families": families,
        "text": f"To determine {listing(unsure, 4)}, record more: {motions}. `sysid excite` designs such a motion.",
    }


def _stop(noise_ratio: float) -> Json:
    if noise_ratio < _AT_FLOOR:
        return {"action": "stop", "text": "Stop here: the error is at the noise floor."}
    text = f"Stop here: no other family is predicted to help, although the error is {noise_ratio:.1f} times the noise."
    return {"action": "stop", "text": text}
