"""Calibrate: from an arm and its poses to the record of the phase's solution."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

import numpy as np

from sysid_pipeline.artifacts.calibration import CalibrationRecord
from sysid_pipeline.artifacts.solution import SearchStep
from sysid_pipeline.estimation.calibration.advice import next_poses
from sysid_pipeline.estimation.calibration.chain import Chain
from sysid_pipeline.estimation.calibration.fit import CalibrationFit, first_guess, fitted
from sysid_pipeline.estimation.calibration.intervals import ABSORBED, estimates, with_every_term
from sysid_pipeline.estimation.calibration.residual import PoseResidual
from sysid_pipeline.estimation.calibration.scores import ENGINE, PoseScorer
from sysid_pipeline.estimation.calibration.search import choose_terms
from sysid_pipeline.estimation.calibration.slips import named_slips, slipped_poses, without_slips
from sysid_pipeline.estimation.calibration.terms import GIVING, RIGID
from sysid_pipeline.estimation.calibration.verdict import geometry_findings, spacing_findings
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
    zeros = opened & residual.of_kinds("zeros", "tip", "setup")
    rough = fitted(first_guess(residual), zeros, residual.is_training, robustly=True)
    unspaced = with_every_term(without_slips(rough, opened, residual.is_training), opened)
    findings = list(spacing_findings(unspaced))
    start, path = replace(unspaced, spaced=True), list[SearchStep]()
    if solver.search:
        chosen, path = choose_terms(start, opened, solver.search_without)
    else:
        chosen = fitted(start, opened & ~giving, start.used)
    whole, shown = with_every_term(chosen, opened), chosen.free & ~residual.of_kinds("setup")
    chosen = _without_absorbed(chosen)
    values = _named(chosen)
    scorer = PoseScorer(Chain(with_placements(chain.robot, values), chain.link), recordings, _tips(chosen) | values)
    left_out = named_slips(residual, residual.is_training & ~chosen.used, np.zeros(len(chosen.used)))
    slips = scorer.with_held_out_slips(slipped_poses(scorer.residual, list(left_out)))
    training = scorer.scores(slips)["roles"]["train"]
    kept = [step["change"] for step in path if step["outcome"] == "kept"]
    rigid = (
        _without_absorbed(fitted(chosen, chosen.free & ~giving, chosen.used)) if (chosen.free & giving).any() else None
    )
    record: CalibrationRecord = {
        "link": chain.robot.link_names[chain.link],
        "model": [
            "zeros",
            *(kept if solver.search else ["geometry"] * bool((chosen.free & residual.of_kinds(*RIGID[1:])).any())),
        ],
        "tips": {poses.tip: chosen.values[residual.tip_columns(poses.tip)].tolist() for poses in residual.recordings},
        "slipped": slips,
        "rigid": _tips(rigid) | _named(rigid) if rigid else {},
        "next_poses": next_poses(whole),
    }
    values |= _tips(chosen)
    return {
        "parameters": [_parameter(residual, name).to_json() for name in values],
        "values": list(values.values()),
        "held": [],
        "bound_hits": [],
        "trace": [],
        "data_cost": training.get("undisturbed", training)["cost"],
        "optimizer": "gauss_newton",
        "reason": f"the search added {listing(kept) or 'nothing'} to the zeros"
        if solver.search
        else "the listed values",
        "converged": chosen.converged,
        "evaluations": chosen.steps,
        "engine": ENGINE,
        "path": path,
        "findings": as_records([*findings, *geometry_findings(chosen)]),
        "calibration": record,
        "estimates": estimates(chosen, whole, shown),
    }


def _without_absorbed(fit: CalibrationFit) -> CalibrationFit:
    """A placement that the base or the tip takes up, such as the first joint's zero, stays exactly the model's."""
    free = fit.free.copy()
    free[fit.free] = (fit.from_data >= ABSORBED) | ~fit.residual.of_kinds(*RIGID, *GIVING)[fit.free]
    return fitted(fit, free, fit.used)


def _named(fit: CalibrationFit) -> dict[str, float]:
    """The fitted placements, sag and backlash."""
    kept = np.flatnonzero(fit.free & fit.residual.of_kinds(*RIGID, *GIVING))
    return {fit.residual.names[index]: float(fit.values[index]) for index in kept}


def _tips(fit: CalibrationFit) -> dict[str, float]:
    return {
        fit.residual.names[index]: float(fit.values[index]) for index in np.flatnonzero(fit.residual.of_kinds("tip"))
    }


def _parameter(residual: PoseResidual, name: str) -> Parameter:
    """For the record. It is marked as a component, since a mean over such values says nothing."""
    family, _, key = name.partition(".")
    width = residual.terms[residual.names.index(name)].width
    return Parameter(family, key, (), component=1, lower=-np.pi, upper=np.pi, typical=width, prior=width)
