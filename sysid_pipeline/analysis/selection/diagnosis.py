"""What is left in the residuals."""

from collections.abc import Iterator, Sequence

import numpy as np

from sysid_pipeline.actuator.registry import EFFECT_OF
from sysid_pipeline.artifacts.analysis import Analysis, UnopenedFamily
from sysid_pipeline.artifacts.scores import RoleScores
from sysid_pipeline.fitting.bench import ReplayBench
from sysid_pipeline.fitting.families import FAMILIES, family_named
from sysid_pipeline.fitting.parameters import Parameter
from sysid_pipeline.fitting.scene_families import SCENE_FAMILIES
from sysid_pipeline.fitting.selection import select_parameters
from sysid_pipeline.fitting.settings import FamilySettings, ResidualSettings
from sysid_pipeline.identification.intervals import LocalFit
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding

# Stops and clamps have no slope until they are reached, and `inertia` is ten numbers a link: mass and com
# stand in for it.
_NOT_RANKED = ("limits", "effort_limit", "inertia", *EFFECT_OF, *SCENE_FAMILIES)
_AS_GOOD = 0.85
_FAR_ABOVE_NOISE = 5.0
_MATTERS = 0.001  # of the joints' travel


def rank_families(bench: ReplayBench, fitted: Sequence[Parameter], residuals: ResidualSettings) -> list[UnopenedFamily]:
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
    base, ranking = fit.step(columns=own)[1], list[UnopenedFamily]()
    for name in closed:
        if added := [index for index, each in enumerate(parameters) if each.family == name]:
            gain = (base - fit.step(columns=own + added)[1]) / max(fit.data.cost, 1e-300)
            ranking.append({"family": name, "parameters": len(added), "predicted_gain": max(0.0, gain)})
    ranking.sort(key=lambda entry: -entry["predicted_gain"])
    # Of explanations that are nearly as good, the one with the fewest numbers is the likeliest.
    rivals = [entry for entry in ranking if entry["predicted_gain"] >= _AS_GOOD * ranking[0]["predicted_gain"]]
    simplest = min(rivals, key=lambda entry: entry["parameters"], default=None)
    return sorted(ranking, key=lambda entry: entry is not simplest)


def distance_from_noise(bench: ReplayBench, training_scores: RoleScores) -> Analysis:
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


def misfit_findings(bench: ReplayBench, distance: Analysis, training_scores: RoleScores) -> Iterator[Finding]:
    """A log with next to no noise is always far above it, so the error must also matter beside the motion."""
    ratio = distance["noise_ratio"].get("position", 0.0)
    travel = (bench.magnitudes.highest - bench.magnitudes.lowest)[bench.magnitudes.simulated]
    if ratio > _FAR_ABOVE_NOISE and (training_scores["position_rmse"] or 0.0) > _MATTERS * np.sqrt(np.mean(travel**2)):
        worst = listing(entry["joint"] for entry in distance["worst_joints"])
        yield Finding(
            "above_noise",
            "warning",
            f"The position error is still {ratio:.0f} times the noise, most of all on {worst}. "
            "The model lacks something, so values may be biased beyond their intervals.",
            "Look at the residuals in the report for backlash, saturation, contact or held joints that give.",
        )
