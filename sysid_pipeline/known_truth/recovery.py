"""Known-truth recovery: choose a truth, and score what a fit makes of it."""

from collections.abc import Iterator, Sequence

import numpy as np

from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.residuals.balance import smoothed_motion
from sysid_pipeline.estimation.settings import NotNegative, Positive
from sysid_pipeline.estimation.terms.families import family_named
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.estimation.terms.space import ParameterSpace
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.rigid_body import inverse_dynamics
from sysid_pipeline.support.arrays import Floats, Json
from sysid_pipeline.support.errors import unknown_name
from sysid_pipeline.support.settings import Settings

# A third of the tolerances of Isaac Sim's own sim-to-sim test. Relative, except for lengths and angles.
_RELATIVE = {"mass": 0.01, "friction": 0.05, "stiffness": 0.1, "damping": 0.1, "integral": 0.1}
_ABSOLUTE = {"com": 0.005 / 3, "encoder_bias": 0.002, "limits": 0.005}
_OTHERWISE = 0.05
_INSTANTS = 300  # of each chunk, at which efforts are compared
_UNDETERMINED = ("no_effect", "coupled", "weak")

Truth = dict[str, float | dict[str, float]]  # family to one value, or to values by joint or link


class SimsimSettings(Settings):
    """The config's `simsim`."""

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


def score_recovery(
    parameters: Sequence[Parameter],
    dataset: Dataset,
    truth: Dynamics,
    found: Dynamics,
    reported: Json,
    tolerance: Json,
) -> Json:
    """By family. What the fit itself called undetermined is listed but not scored.

    A family with nothing else fails, unless a combination that no motion can take apart stands in for it.
    """
    families: Json = {}
    for each in parameters:
        family = families.setdefault(each.family, {"absolute": each.family in _ABSOLUTE, "parameters": {}})
        family["tolerance"] = tolerance.get(each.family) or (_ABSOLUTE | _RELATIVE).get(each.family, _OTHERWISE)
        family["parameters"][each.key] = _scored(each, truth, found, reported.get(each.family, {}).get(each.key, {}))
    combinations = dict(_combinations(families, parameters, dataset, truth, found))
    for name, family in families.items():
        errors = [entry["error"] for entry in family["parameters"].values() if entry["scored"]]
        standing_in = [each["passed"] for each in combinations.values() if name in each["families"]]
        family["worst_error"] = max(errors, default=None)
        family["undetermined"] = [key for key, entry in family["parameters"].items() if not entry["scored"]]
        family["passed"] = (
            bool(errors or standing_in) and all(standing_in) and max(errors, default=0) <= family["tolerance"]
        )
    widths = [entry["relative_interval"] for family in families.values() for entry in family["parameters"].values()]
    return {
        "passed": all(family["passed"] for family in families.values()),
        "worst_relative_interval": max((width for width in widths if width is not None), default=None),
        "families": families,
        "combinations": combinations,
    }


def _scored(parameter: Parameter, truth: Dynamics, found: Dynamics, reported: Json) -> Json:
    true, value = parameter.value_in(truth), parameter.value_in(found)
    size = 1.0 if parameter.family in _ABSOLUTE else max(abs(true), parameter.typical)
    return {
        "truth": true,
        "value": value,
        "error": 0.0 if value == true else abs(value - true) / size,
        "verdict": reported.get("verdict"),
        "scored": reported.get("verdict") not in _UNDETERMINED,
        "covered": reported.get("low") is not None and reported["low"] <= true <= reported["high"],
        "relative_interval": reported.get("relative_interval"),
    }


def _combinations(
    families: Json, parameters: Sequence[Parameter], dataset: Dataset, truth: Dynamics, found: Dynamics
) -> Iterator[tuple[str, Json]]:
    def coupled(family: str, key: str) -> bool:
        return families.get(family, {}).get("parameters", {}).get(key, {}).get("verdict") == "coupled"

    def entry(members: list[str], error: float) -> Json:
        tolerance = min(families[name]["tolerance"] if name != "com" else _RELATIVE["mass"] for name in members)
        scores = {"worst_error": error, "tolerance": tolerance, "passed": error <= tolerance}
        return scores | {"families": members, "absolute": False, "undetermined": []}

    # Without effort or velocity targets, a drive's damping and the joint's act as one.
    paired = [
        each
        for each in parameters
        if each.family == "damping" and coupled("damping", each.key) and coupled("viscous", each.key)
    ]
    if joints := [member for each in paired for member in each.members]:
        true, value = ((each.viscous + each.gain * each.damping)[joints] for each in (truth, found))
        yield (
            "viscous + damping",
            entry(["viscous", "damping"], float((np.abs(value - true) / np.maximum(true, 1e-12)).max())),
        )
    # A link's mass can be moved onto its neighbour without changing any joint's effort.
    inertial = {
        each.family for each in parameters if family_named(each.family).on_links and coupled(each.family, each.key)
    }
    if inertial:
        motion = np.concatenate([smoothed_motion(each, _INSTANTS).motion for each in dataset.training], axis=1)
        true, value = (
            inverse_dynamics(dataset.robot, each, motion) + each.armature * motion[2] for each in (truth, found)
        )
        moving = dataset.magnitudes.simulated
        yield (
            "the links' effort",
            entry(sorted(inertial), float(np.linalg.norm((value - true)[:, moving]) / np.linalg.norm(true[:, moving]))),
        )
