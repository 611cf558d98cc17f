"""An asset for each physical robot: the campaign's model, with that unit's own values, judged on its own logs."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from sysid_pipeline.artifacts.analysis import Analysis, UnitResult, by_family
from sysid_pipeline.artifacts.provenance import Provenance
from sysid_pipeline.artifacts.scores import headline
from sysid_pipeline.artifacts.solution import SolutionRecord
from sysid_pipeline.assets.formats import load_robot
from sysid_pipeline.assets.usd.layer import restamp, write_identified_layer
from sysid_pipeline.campaign.provenance.record import changed_values, provenance_of, write_sidecar
from sysid_pipeline.campaign.surroundings import with_scene
from sysid_pipeline.campaign.workspace import ASSET, WorkspaceFiles
from sysid_pipeline.estimation.conclusions.analysis import CampaignResult, conclude
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.fit import fit_phase
from sysid_pipeline.estimation.gate import decide
from sysid_pipeline.estimation.optimizers.checkpoint import Journal
from sysid_pipeline.estimation.other_unit import unit_parameters
from sysid_pipeline.estimation.records import opened_values, solution_record, solved_dynamics, written_values
from sysid_pipeline.estimation.scoring import phase_scores
from sysid_pipeline.estimation.settings import AnalysisConfig, SolverSettings
from sysid_pipeline.estimation.terms.families import CURRENT_SCALE
from sysid_pipeline.estimation.terms.logged_gains import with_logged_gains
from sysid_pipeline.support.storage import plain, read_json, sha256


def fit_units(workspace: WorkspaceFiles, campaign: CampaignResult, analysis: Analysis) -> dict[str, UnitResult]:
    """Writes runs/analysis/UNIT/robot.usda for every unit but the first, whose asset is the campaign's."""
    config = workspace.config
    asset, role = f"{config.result}/{ASSET}", "validation" if "validation" in campaign.scores else "train"
    first: UnitResult = {
        "accepted": True,
        "reasons": [],
        "asset": asset,
        "asset_sha256": sha256(workspace.root / asset),
        "held_out": {
            "before": headline(read_json(workspace.source_replay(campaign.phase) / "scores.json")["roles"][role]),
            "after": headline(campaign.scores[role]),
        },
        "parameters": by_family(analysis["parameters"]),
    }
    name = next(each.unit for each in campaign.dataset.chunks if each.role == "train" and each.unit)
    return {name: first} | {unit: _fitted(workspace.of_unit(unit), campaign) for unit in workspace.other_units()}


def _fitted(workspace: WorkspaceFiles, campaign: CampaignResult) -> UnitResult:
    parent = workspace.root / workspace.config.result / ASSET
    asset, chunks = workspace.runs / "analysis" / str(workspace.unit) / ASSET, workspace.chunks()
    dataset = workspace.dataset(parent, chunks)
    solver = SolverSettings(optimizer="levenberg_marquardt")
    phase = workspace.config.phases[campaign.phase].model_copy(update={"solver": solver})
    parameters = unit_parameters(dataset, campaign.parameters)
    solution = solution_record(fit_phase(dataset, parameters, phase, Journal(None)))
    provenance, skipped = _write(workspace, parent, asset, dataset, solution), solution["disturbances"]
    # As in the campaign, the proof is of the written file, in real MuJoCo.
    source, written = (workspace.dataset(file, chunks).skipping(skipped) for file in (workspace.source_asset, asset))
    before, after = (phase_scores(replayed, phase.residuals)[0] for replayed in (source, written))
    verdict, figures, _ = decide(campaign.phase, phase.gate, before, after, solution, workspace.config.waive)
    role, estimates = verdict["judged_on"], {}
    if verdict["accepted"]:
        provenance["phases"][-1] |= {
            "verdict": "accepted",
            "judged_on": role,
            "rules": verdict["rules"],
            "held_out": figures,
        }
        restamp(asset, asset, provenance)
        write_sidecar(asset)
        result = replace(campaign, dataset=written, parameters=parameters, solution=solution, scores=after["roles"])
        estimates = conclude(result, AnalysisConfig(enabled=False))[0].get("parameters", {})
    else:
        asset.unlink()
    unit: UnitResult = {
        "accepted": verdict["accepted"],
        "reasons": verdict["reasons"],
        "asset": asset.relative_to(workspace.root).as_posix() if verdict["accepted"] else None,
        "asset_sha256": sha256(asset) if verdict["accepted"] else None,
        "held_out": figures,
        "parameters": {family: entries for family, entries in by_family(estimates).items() if family != CURRENT_SCALE},
    }
    if skipped:
        old, new = (
            headline(scores["roles"][role].get("undisturbed", scores["roles"][role])) for scores in (before, after)
        )
        unit["disturbances"], unit["undisturbed"] = skipped, {"before": old, "after": new}
        unit["every_sample"] = {"before": before["every_sample"][role], "after": after["every_sample"][role]}
    return unit


def _write(
    workspace: WorkspaceFiles, parent: Path, asset: Path, dataset: Dataset, solution: SolutionRecord
) -> Provenance:
    robot, provenance = with_scene(load_robot(parent), parent), provenance_of(parent)
    dynamics = solved_dynamics(robot, solution)
    record = provenance["phases"][-1].copy()
    record |= {
        "unit": str(workspace.unit),
        "verdict": "candidate",
        "disturbances": solution["disturbances"],
        "parent_sha256": sha256(parent),
        "parameters": [parameter.to_json() for parameter in opened_values(solution)],
        "values": {parameter.name: value for parameter, value in written_values(solution).items()},
    }
    if dynamics.scene:
        record["scene"] = plain(dynamics.scene)
    provenance["phases"].append(record)
    written = with_logged_gains(robot, dynamics, [experiment.chunk for experiment in dataset.training])
    provenance["changed"] = changed_values(robot, robot.dynamics, written, provenance.get("changed"))
    write_identified_layer(
        asset, parent, robot, written, np.flatnonzero(dataset.magnitudes.simulated).tolist(), provenance
    )
    return provenance
