"""Known-truth recovery: choose a truth, and score what a fit makes of it."""

from collections.abc import Sequence

import numpy as np

from sysid_pipeline.fitting.parameters import Parameter, ParameterSpace
from sysid_pipeline.fitting.settings import NotNegative, Positive
from sysid_pipeline.model.arrays import Floats, Json
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.errors import unknown_name
from sysid_pipeline.model.settings import Settings

# A third of the tolerances of Isaac Sim's own sim-to-sim test. Relative, except for lengths and angles.
_RELATIVE = {"mass": 0.01, "friction": 0.05, "stiffness": 0.1, "damping": 0.1, "integral": 0.1}
_ABSOLUTE = {"com": 0.005 / 3, "encoder_bias": 0.002, "limits": 0.005}
_OTHERWISE = 0.05
_UNDETERMINED = ("no_effect", "coupled", "weak")

Truth = dict[str, float | dict[str, float]]  # family to one value, or to values by joint or link


class SimsimSettings(Settings):
    truth: Truth = {}  # by default, seeded values near the nominal ones
    noise: dict[str, NotNegative] = {"position": 1e-4, "velocity": 5e-3, "effort": 0.02}
    tolerance: dict[str, Positive] = {}
    timestep: Positive | None = None  # of the simulated robot; by default the fit's own
    seed: int = 0


def true_values(space: ParameterSpace, given: Truth, random: np.random.Generator | None) -> Floats:
    """What is given; otherwise, with `random`, 10 to 25% from the nominal value, or a plausible one where that is
    zero.
    """
    values = space.initial.copy()
    for index, each in enumerate(space.parameters):
        if random is not None and each.family not in ("limits", "effort_limit"):
            change = random.choice([-1, 1]) * random.uniform(0.1, 0.25)
            if each.lower < 0:
                values[index] += change * each.typical
            else:
                values[index] = (
                    each.initial * (1 + change) if each.initial > each.typical else each.typical * 8 * (1 + change)
                )
            values[index] = np.clip(values[index], *space.from_unit(np.array([[0.03], [0.97]]))[:, index])
    for family, stated in given.items():
        keys = {each.key: index for index, each in enumerate(space.parameters) if each.family == family}
        if not keys:
            raise unknown_name(
                "truth", "or unfitted family", family, dict.fromkeys(each.family for each in space.parameters)
            )
        for key, value in (stated if isinstance(stated, dict) else dict.fromkeys(keys, stated)).items():
            if key not in keys:
                raise unknown_name(f"truth.{family}", "joint or link", key, keys)
            values[keys[key]] = value
    return values


def _score_total_damping(families: Json, truth: Dynamics, found: Dynamics, parameters: Sequence[Parameter]) -> None:
    """Without effort or velocity targets, no motion parts a drive's damping from the joint's: only their sum counts."""
    for each in parameters:
        pair = [families.get(name, {}).get("parameters", {}).get(each.key) for name in ("viscous", "damping")]
        if each.family == "damping" and all(entry and entry["verdict"] == "coupled" for entry in pair):
            true, value = ((own.viscous + own.gain * own.damping)[list(each.members)].mean() for own in (truth, found))
            for entry in pair:
                entry |= {
                    "scored": True,
                    "as": "viscous + damping",
                    "error": abs(value - true) / max(true, each.typical),
                }


def score_recovery(
    parameters: Sequence[Parameter], truth: Dynamics, found: Dynamics, reported: Json, tolerance: dict[str, float]
) -> Json:
    """By family. What the fit itself called undetermined is listed but not scored; a family with nothing else fails."""
    families: Json = {}
    for each in parameters:
        true = each.value_in(truth)
        value = each.value_in(found)
        entry = reported.get(each.family, {}).get(each.key, {})
        family = families.setdefault(each.family, {"absolute": each.family in _ABSOLUTE, "parameters": {}})
        family["tolerance"] = tolerance.get(each.family) or (_ABSOLUTE | _RELATIVE).get(each.family, _OTHERWISE)
        family["parameters"][each.key] = {
            "truth": true,
            "value": value,
            "error": 0.0
            if value == true
            else abs(value - true) / (1.0 if family["absolute"] else max(abs(true), each.typical)),
            "verdict": entry.get("verdict"),
            "scored": entry.get("verdict") not in _UNDETERMINED,
            "covered": entry.get("low") is not None and entry["low"] <= true <= entry["high"],
            "relative_interval": entry.get("relative_interval"),
        }
    _score_total_damping(families, truth, found, parameters)
    for family in families.values():
        errors = [entry["error"] for entry in family["parameters"].values() if entry["scored"]]
        family["worst_error"] = max(errors, default=None)
        family["undetermined"] = [
            key for key, entry in family["parameters"].items() if entry["verdict"] in _UNDETERMINED
        ]
        family["passed"] = bool(errors) and max(errors) <= family["tolerance"]
    widths = [entry["relative_interval"] for family in families.values() for entry in family["parameters"].values()]
    worst = max((width for width in widths if width is not None), default=None)
    return {
        "passed": all(family["passed"] for family in families.values()),
        "worst_relative_interval": worst,
        "families": families,
    }
