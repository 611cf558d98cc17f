"""What is left in the residuals, and what to do next."""

from collections.abc import Sequence

import numpy as np

from sysid_pipeline.analysis.bench import Bench
from sysid_pipeline.analysis.intervals import LocalFit
from sysid_pipeline.fitting.families import CURRENT_SCALE, FAMILIES, family_named
from sysid_pipeline.fitting.parameters import Parameter
from sysid_pipeline.fitting.selection import select_parameters
from sysid_pipeline.fitting.settings import FamilySettings, ResidualSettings
from sysid_pipeline.model.arrays import Json
from sysid_pipeline.model.errors import listing

# Stops and clamps have no slope until they are reached, and `inertia` is ten numbers a link: mass and com
# stand in for it.
_NOT_RANKED = ("limits", "effort_limit", "inertia")
_WORTH_OPENING, _AS_GOOD = 0.1, 0.85
_AT_FLOOR = 1.5


def rank_families(bench: Bench, fitted: Sequence[Parameter], residuals: ResidualSettings) -> list[Json]:
    """The families not yet opened, with the share of the cost that one Gauss-Newton step predicts each would remove."""
    taken = {field for each in fitted for field in family_named(each.family).fields}
    closed = {
        name: FamilySettings(when="useful")
        for name, family in FAMILIES.items()
        if name not in _NOT_RANKED and not taken & set(family.fields)
    }
    parameters = [*fitted, *select_parameters(closed, bench.magnitudes, "analysis")]
    problem = bench.problem(parameters, residuals, bench.fast_engine())
    fit = LocalFit.at(problem, problem.initial)
    own = list(range(len(fitted)))
    if not np.isfinite(fit.data.hessian).all():
        return []
    base, ranking = fit.step(columns=own)[1], list[Json]()
    for name in closed:
        if added := [index for index, each in enumerate(parameters) if each.family == name]:
            gain = (base - fit.step(columns=own + added)[1]) / max(fit.data.cost, 1e-300)
            ranking.append({"family": name, "parameters": len(added), "predicted_gain": max(0.0, gain)})
    ranking.sort(key=lambda entry: -entry["predicted_gain"])
    # Of explanations that are nearly as good, the one with the fewest numbers is the likeliest.
    rivals = [entry for entry in ranking if entry["predicted_gain"] >= _AS_GOOD * ranking[0]["predicted_gain"]]
    simplest = min(rivals, key=lambda entry: entry["parameters"], default=None)
    return sorted(ranking, key=lambda entry: entry is not simplest)


def distance_from_noise(bench: Bench, training_scores: Json) -> Json:
    """Each channel's RMSE over its noise, where 1 is the floor, and the joints that are furthest from it."""
    names = bench.robot.joint_names
    ratios = dict[str, dict[str, float]]()
    for joint, figures in training_scores["joints"].items():
        for channel, levels in bench.noise.items():
            if (error := figures.get(f"{channel}_rmse")) is not None:
                ratios.setdefault(channel, {})[joint] = error / levels[names.index(joint)]
    position = ratios.get("position", {})
    return {
        "noise_ratio": {
            channel: float(np.sqrt(np.mean(np.square(list(own.values()))))) for channel, own in ratios.items()
        },
        "worst_joints": [
            {
                "joint": joint,
                "position_rmse": training_scores["joints"][joint]["position_rmse"],
                "noise_ratio": position[joint],
            }
            for joint in sorted(position, key=lambda joint: -position[joint])[:3]
        ],
    }


def advise(ranking: list[Json], refit_gain: float, assessment: Json, noise_ratio: Json, last_phase: str) -> list[Json]:
    """Most useful first. Each has an `action` (open, refit, record or stop) and `text`, and may have `config`."""
    advice: list[Json] = []
    if ranking and (best := ranking[0])["predicted_gain"] > _WORTH_OPENING:
        text = (
            f"Open `{best['family']}` next: it is predicted to remove "
            f"{best['predicted_gain']:.0%} of the remaining cost."
        )
        config = (
            f"phases:\n  add_{best['family']}:  # and add this name to `campaign`\n    refit: "
            f"true\n    parameters:\n      {best['family']}: {{}}\n"
        )
        advice.append({"action": "open", "family": best["family"], "text": text, "config": config})
    if refit_gain > max(_WORTH_OPENING, ranking[0]["predicted_gain"] if ranking else 0):
        text = (
            f"Fit the families together: that is predicted to remove {refit_gain:.0%} of the remaining cost. "
            "Until then the intervals reach to that fit."
        )
        advice.insert(
            0,
            {
                "action": "refit",
                "text": text,
                "config": (
                    f"phases:\n  {last_phase}:\n    refit: true\n    solver: "
                    f"{{optimizer: auto, max_iterations: null}}\n"
                ),
            },
        )
    unsure = [
        name
        for name, entry in assessment["parameters"].items()
        if entry["verdict"] in ("weak", "coupled", "no_effect") and not name.startswith(CURRENT_SCALE)
    ]
    if unsure:
        families = list(dict.fromkeys(name.partition(".")[0] for name in unsure))
        motions = "; ".join(f"for {name}, {FAMILIES[name].exposed_by}" for name in families)
        advice.append(
            {
                "action": "record",
                "families": families,
                "text": (
                    f"To determine {listing(unsure, 4)}, record more: {motions}. `sysid excite` designs such a motion."
                ),
            }
        )
    if not advice:
        ratio = max(noise_ratio.values(), default=np.inf)
        reason = (
            "the error is at the noise floor"
            if ratio < _AT_FLOOR
            else (
                "no other family is predicted to help. "
                f"But the error is {ratio:.0f} times the noise, so the model lacks something, "
                "such as backlash or held joints that give, and values may be biased beyond their intervals"
            )
        )
        advice.append({"action": "stop", "text": f"Stop here: {reason}."})
    return advice
