"""Calibrate: from an arm and its poses to the record of the phase's solution."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

import numpy as np

from sysid_pipeline.artifacts.calibration import CalibrationRecord
from sysid_pipeline.artifacts.solution import SearchStep
from sysid_pipeline.estimation.calibration.advice import next_poses
from sysid_pipeline.estimation.calibration.chain import Chain
from sysid_pipeline.estimation.calibration.fit import CalibrationFit, fitted
from sysid_pipeline.estimation.calibration.intervals import ABSORBED, estimates, with_every_term
from sysid_pipeline.estimation.calibration.residual import PoseResidual
from sysid_pipeline.estimation.calibration.scores import ENGINE, PoseScorer
from sysid_pipeline.estimation.calibration.search import PARTS, choose_terms
from sysid_pipeline.estimation.calibration.slips import named_slips, slipped_poses, without_slips
from sysid_pipeline.estimation.calibration.terms import GIVING, RIGID
from sysid_pipeline.estimation.calibration.verdict import geometry_findings, scale_findings, spacing_findings
from sysid_pipeline.estimation.calibration.zeros import reversed_joints, zeros_alone
from sysid_pipeline.estimation.settings import FamilySettings, SolverSettings
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.model.placement import PLACEMENT, with_placements
from sysid_pipeline.model.tool_poses import ToolPoses
from sysid_pipeline.support.arrays import Json, Mask
from sysid_pipeline.support.errors import listing, unknown_name
from sysid_pipeline.support.findings import as_records


def opened_terms(residual: PoseResidual, settings: FamilySettings) -> Mask:
    """(P,) all but the placements that the config leaves out."""
    chain, opened = residual.chain, np.ones(len(residual.terms), dtype=bool)
    pairs = [(joint, component) for joint, motions in zip(chain.names, chain.motions) for component in motions]
    for what, patterns, names in zip(("joint", "component"), (settings.joints, settings.components), zip(*pairs)):
        matches = np.array([[fnmatchcase(name, pattern) for name in names] for pattern in patterns or ("*",)])
        for pattern, matched in zip(patterns or (), matches):
            if not matched.any():
                raise unknown_name(f"{PLACEMENT}.{what}s", what, pattern, dict.fromkeys(names))
        opened[: len(pairs)] &= matches.any(axis=0)
    return opened


def calibrate(chain: Chain, recordings: Sequence[ToolPoses], settings: FamilySettings, solver: SolverSettings) -> Json:
    """As solution.json holds it. Only the training poses are fitted; the others are looked at for slips alone."""
    residual = PoseResidual(chain, [poses for poses in recordings if poses.role == "train"])
    opened, giving = opened_terms(residual, settings), residual.of_kinds(*GIVING)
    rough = zeros_alone(residual, opened)
    unspaced = with_every_term(without_slips(rough, opened, residual.is_training), opened)
    start, path = replace(unspaced, spaced=True), list[SearchStep]()
    if solver.search:
        chosen, path = choose_terms(start, opened, solver.search_without)
    else:
        chosen = fitted(start, opened & ~giving, start.used)
    whole, shown = with_every_term(chosen, opened), chosen.free & ~residual.of_kinds("setup")
    model = [name for name, kinds in PARTS.items() if (shown & residual.of_kinds(*kinds)).any()]
    chosen = _without_absorbed(chosen)
    values, scorer = _named(chosen), _scorer(chosen, recordings)
    left_out = named_slips(residual, residual.is_training & ~chosen.used, np.zeros(len(chosen.used)))
    slips = scorer.with_held_out_slips(slipped_poses(scorer.residual, list(left_out)))
    training = scorer.scores(slips)["roles"]["train"]
    record: CalibrationRecord = {
        "link": chain.robot.link_names[chain.link],
        "model": model,
        "tips": {poses.tip: chosen.values[residual.tip_columns(poses.tip)].tolist() for poses in residual.recordings},
        "slipped": slips,
        "next_poses": next_poses(whole),
    }
    if (chosen.free & giving).any():
        rigid = _without_absorbed(fitted(chosen, chosen.free & ~giving, chosen.used))
        roles = _scorer(rigid, recordings).scores(slips)["roles"]
        record["rigid"] = {
            "values": _named(rigid),
            "pose_rmse": roles.get("validation", roles["train"])["pose_rmse"] or 0.0,
        }
    # A wrong sign is the cause of whatever else is amiss.
    findings = [*reversed_joints(rough)] or [
        *spacing_findings(unspaced),
        *scale_findings(rough),
        *geometry_findings(chosen),
    ]
    return {
        "parameters": [_parameter(residual, name).to_json() for name in values],
        "values": list(values.values()),
        "held": [],
        "bound_hits": [],
        "trace": [],
        "data_cost": training.get("undisturbed", training)["cost"],
        "optimizer": "gauss_newton",
        "reason": f"the model has {listing(model)}",
        "converged": chosen.converged,
        "evaluations": chosen.steps,
        "engine": ENGINE,
        "path": path,
        "findings": as_records(findings),
        "calibration": record,
        "estimates": estimates(chosen, whole, shown),
    }


def _scorer(fit: CalibrationFit, recordings: Sequence[ToolPoses]) -> PoseScorer:
    chain, values = fit.residual.chain, _named(fit)
    return PoseScorer(Chain(with_placements(chain.robot, values), chain.link), recordings, values)


def _without_absorbed(fit: CalibrationFit) -> CalibrationFit:
    """A placement that the base or the tip takes up, such as the first joint's zero, stays exactly the model's."""
    free = fit.free.copy()
    free[fit.free] = (fit.from_data >= ABSORBED) | ~fit.residual.of_kinds(*RIGID, *GIVING)[fit.free]
    return fitted(fit, free, fit.used)


def _named(fit: CalibrationFit) -> dict[str, float]:
    """All the fitted values but the setups'."""
    kept = np.flatnonzero(fit.free & ~fit.residual.of_kinds("setup"))
    return {fit.residual.names[index]: float(fit.values[index]) for index in kept}


def _parameter(residual: PoseResidual, name: str) -> Parameter:
    """For the record. It is marked as a component, since a mean over such values says nothing."""
    family, _, key = name.partition(".")
    width = residual.terms[residual.names.index(name)].width
    return Parameter(family, key, (), component=1, lower=-np.pi, upper=np.pi, typical=width, prior=width)
