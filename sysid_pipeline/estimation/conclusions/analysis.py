"""Say which of a campaign's numbers to believe, and what to do next.

Everything that any accepted phase fitted is judged together at the final asset, since a value fitted while another was
held wrong is only as good as that assumption. Whether the asset is accepted has been decided already.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sysid_pipeline.artifacts.analysis import Analysis, Assumed, Covered
from sysid_pipeline.artifacts.scores import RoleScores, main_channel, main_error
from sysid_pipeline.artifacts.solution import SolutionRecord
from sysid_pipeline.estimation.checks.effort_gain import gain_findings, regress_gain
from sysid_pipeline.estimation.conclusions.advice import advise
from sysid_pipeline.estimation.conclusions.base_parameters import base_parameters
from sysid_pipeline.estimation.conclusions.blind_spots import blind_spots
from sysid_pipeline.estimation.conclusions.next_step import allow_for, forward_step
from sysid_pipeline.estimation.conclusions.refits import Refits
from sysid_pipeline.estimation.conclusions.weighing import weigh
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.identifiability import assess, verdict_findings
from sysid_pipeline.estimation.model import Model
from sysid_pipeline.estimation.posterior import Posterior, as_assumed, posterior
from sysid_pipeline.estimation.settings import AnalysisConfig, ResidualSettings
from sysid_pipeline.estimation.stability import DriveResponse, drive_responses
from sysid_pipeline.estimation.terms.families import CURRENT_SCALE
from sysid_pipeline.estimation.terms.magnitudes import peak_efforts
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.estimation.terms.selection import nuisance_parameters, with_inherited
from sysid_pipeline.estimation.torque_findings import scale_from_the_model, torque_reading
from sysid_pipeline.estimation.verdict import share_of_guess
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.support.changes import set_config
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding, as_records
from sysid_pipeline.support.storage import plain

_SECONDS = 120.0  # of training data, for the parts that simulate at a finer step or with many more parameters
_UNDERDAMPED = 0.2
_FAR_ABOVE_NOISE = 5.0
_MATTERS, _TORQUE_MATTERS = 0.001, 0.01  # shares of the joints' travel, and of their torque


@dataclass(frozen=True, eq=False)
class CampaignResult:
    """What a campaign fitted. If no phase was accepted, this describes its first attempt, at the source's values."""

    dataset: Dataset  # on the final asset
    source: Dynamics
    parameters: Sequence[Parameter]
    fitted: Collection[str]  # the names of those that a phase wrote
    accepted: bool
    phase: str  # the last that was accepted
    solution: SolutionRecord  # of that phase
    residuals: ResidualSettings
    scores: dict[str, RoleScores]  # by role
    rejected_families: Collection[str] = ()  # later phases fitted these together with the rest, in vain
    weighed: bool = False  # the user has given the robot's total mass

    @property
    def searched(self) -> bool:
        """Whether a search has tried every family."""
        return "path" in self.solution


def conclude(campaign: CampaignResult, settings: AnalysisConfig) -> tuple[Analysis, Posterior | None]:
    """Intervals, verdicts, findings and advice, and the posterior that they come from. Empty if the asset diverges."""
    from threadpoolctl import threadpool_limits

    dataset = campaign.dataset.training_only()
    parameters = with_inherited([], campaign.parameters, dataset.magnitudes)
    if any(entry["family"] == CURRENT_SCALE for entry in campaign.solution["parameters"]):
        parameters += nuisance_parameters(dataset.magnitudes)
    with threadpool_limits(1):
        found = posterior(dataset if campaign.accepted else as_assumed(dataset), parameters, campaign.residuals)
        if found is None:
            return {}, None
        result = _described(campaign, dataset, found)
        weighting = Model.of(campaign.solution).weighting
        problem = dataset.problem(parameters, campaign.residuals, dataset.fast_engine(), weighting=weighting)
        drives = drive_responses(dataset.training[0], dataset.robot.dynamics)
        result["drives"] = [drive.to_json() for drive in drives]
        findings = list(_ringing(drives))
        if campaign.accepted:
            findings += _above_noise(campaign, dataset, result)
            findings += blind_spots(dataset, parameters)
            if dataset.by_torque:
                result["torque"] = torque_reading(dataset)
                result["base_parameters"] = base_parameters(found, campaign.source)
                findings += scale_from_the_model(dataset)
            weighing = weigh(dataset, problem, weighed=campaign.weighed)
            if weighing:
                result["weighing"] = weighing[0]
                findings += weighing[1]
        if settings.enabled:
            findings += _advise(campaign, Refits(dataset, problem, settings.refit_iterations), result)
    result["findings"] = as_records([*findings, *verdict_findings(result)])
    return result, found


def _described(campaign: CampaignResult, dataset: Dataset, found: Posterior) -> Analysis:
    """Each value's entry, and what the logs say of their own noise, their reach and the assumptions."""
    training = campaign.scores["train"].get("undisturbed", campaign.scores["train"])
    result: Analysis = {
        **assess(found, solved=campaign.accepted),
        **_distance_from_noise(dataset, training),
        "noise": plain(dataset.noise),
        "covered": _covered(dataset),
        "unexplained": {
            role: share_of_guess(training if role == "train" else scores, training, role)
            for role, scores in campaign.scores.items()
            if role != "test"
        },
    }
    if campaign.accepted:
        assumed = list(zip(found.augmented.names, found.peak, np.sqrt(np.diag(found.covariance))))[found.fitted :]
        result["assumed"] = {name: Assumed(value=value, deviation=deviation) for name, value, deviation in assumed}
    for parameter in found.space.parameters[: found.fitted]:
        initial, value = parameter.value_in(campaign.source), parameter.value_in(dataset.robot.dynamics)
        moved = parameter.name in campaign.fitted and not np.isclose(value, initial, 1e-6, 1e-12)
        result["parameters"][parameter.name].update({"initial": initial, "value": value, "moved": moved})
    return result


def _covered(dataset: Dataset) -> dict[str, Covered]:
    sizes = dataset.magnitudes
    efforts = peak_efforts(dataset.fast_engine(), dataset.training, dataset.robot.dynamics)
    return {
        name: {
            "lowest": sizes.lowest[joint],
            "highest": sizes.highest[joint],
            "speed": sizes.speed[joint],
            "load": efforts[joint],
        }
        for joint, name in enumerate(dataset.robot.joint_names)
        if sizes.moves[joint]
    }


def _distance_from_noise(dataset: Dataset, training: RoleScores) -> Analysis:
    """Each channel's RMSE over its noise, where 1 is the floor, and the joints that are furthest from it."""
    ratios = dict[str, dict[str, float]]()
    for name, figures in training["joints"].items():
        joint = dataset.robot.joint_names.index(name)
        for channel, levels in dataset.noise.items():
            error = figures.get(f"{channel}_rmse")
            is_current = channel == "effort" and dataset.magnitudes.logs_current[joint]
            to_log_units = abs(dataset.robot.dynamics.current_scale[joint]) if is_current else 1.0
            if error is not None:
                ratios.setdefault(channel, {})[name] = error * to_log_units / levels[joint]
    position = ratios.get("position", {})
    return {
        "noise_ratio": {
            channel: float(np.sqrt(np.mean(np.square(list(by_joint.values()))))) for channel, by_joint in ratios.items()
        },
        "worst_joints": [
            {"joint": name, "position_rmse": training["joints"][name]["position_rmse"], "noise_ratio": position[name]}
            for name in sorted(position, key=lambda name: -position[name])[:3]
        ],
    }


def _above_noise(campaign: CampaignResult, dataset: Dataset, result: Analysis) -> Iterator[Finding]:
    """A log with next to no noise is always far above it, so the error must also matter beside the motion."""
    training, sizes = campaign.scores["train"].get("undisturbed", campaign.scores["train"]), dataset.magnitudes
    channel = main_channel(training)
    ratio = result["noise_ratio"].get(channel, 0.0)
    if channel == "position":
        travel = np.sqrt(np.mean((sizes.highest - sizes.lowest)[sizes.simulated] ** 2))
        matters = (main_error(training) or 0.0) > _MATTERS * travel
    else:
        matters = result["unexplained"]["train"] > _TORQUE_MATTERS
    if ratio > _FAR_ABOVE_NOISE and matters:
        worst = listing(entry["joint"] for entry in result["worst_joints"])
        where = campaign.solution.get("leftover") or (f"It is largest on {worst}." if worst else "")
        cause = (
            f"The {channel} error is still {ratio:.0f} times the noise. {where} "
            "The model lacks something, so values may be biased beyond their intervals."
        )
        fix = "Look at the residuals in the report for backlash, saturation, contact or joints that yield."
        yield Finding("above_noise", "warning", cause, fix)


def _ringing(drives: list[DriveResponse]) -> Iterator[Finding]:
    if ringing := [
        f"{each.joint} ({each.damping_ratio:.2f} at {each.natural_frequency:.1f} Hz)"
        for each in drives
        if each.damping_ratio < _UNDERDAMPED
    ]:
        cause = f"With their links' full inertia, these drives have a low damping ratio: {listing(ringing)}."
        yield Finding("underdamped", "note", cause)


def _advise(campaign: CampaignResult, refits: Refits, result: Analysis) -> list[Finding]:
    """Add to `result` the parts that need more rollouts, and the advice that follows from them."""
    dataset, parameters = refits.dataset, refits.problem.space.parameters
    short = dataset.affordable(_SECONDS)
    result["effort_gain"] = regress_gain(short.training)
    findings = gain_findings(result["effort_gain"])
    result["unopened"], result["refit_gain"], better = [], 0.0, None
    if not campaign.searched:
        result["unopened"], better = forward_step(dataset, parameters, campaign.residuals, campaign.rejected_families)
        findings += allow_for(better, parameters, result) if better else []
    if campaign.accepted:
        result["leave_one_out"], disagreeing = refits.leave_one_out()
        result["step_dependence"], stepped = refits.step_dependence(short, result)
        findings += disagreeing + stepped
    if campaign.accepted and not campaign.searched:
        result["refit_gain"] = refits.joint_gain()
    together = {parameter.name for parameter in parameters} <= set(campaign.solution["names"])
    unbounded = 1 - refits.joint_gain(released=True) if better else 1.0
    result["advice"] = advise(result, campaign.phase, better, together, unbounded)
    for refit in (advice for advice in result["advice"] if advice["action"] == "refit"):
        cause = "The solver stopped short" if together else "Some values were fitted while others were still wrong"
        cause += f": a joint fit would remove {result['refit_gain']:.0%} of the cost."
        changes = tuple(set_config(key, value) for key, value in refit["settings"].items())
        code = "stopped_short" if together else "needs_joint_refit"
        findings.append(Finding(code, "warning", cause, refit["fix"], changes=changes))
    return findings
