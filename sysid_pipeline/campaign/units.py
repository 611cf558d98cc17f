"""An asset for each physical robot: the campaign's model, with that unit's own values, judged on its own logs."""

from pathlib import Path

import numpy as np

from sysid_pipeline.analysis.conclusions import CampaignResult, carry_assumptions
from sysid_pipeline.analysis.validation.gate import judge
from sysid_pipeline.analysis.validation.scoring import score
from sysid_pipeline.analysis.validation.trust import unexplained_findings, unexplained_shares
from sysid_pipeline.artifacts.analysis import Analysis, UnitResult, by_family
from sysid_pipeline.artifacts.disturbances import Disturbance
from sysid_pipeline.artifacts.provenance import Provenance
from sysid_pipeline.artifacts.scores import headline
from sysid_pipeline.assets.formats import load_robot
from sysid_pipeline.assets.usd.layer import restamp, write_identified_layer
from sysid_pipeline.campaign.provenance.record import changed_values, provenance_of, write_sidecar
from sysid_pipeline.campaign.surroundings import with_scene
from sysid_pipeline.campaign.workspace import ASSET, WorkspaceFiles
from sysid_pipeline.fitting.bench import ReplayBench
from sysid_pipeline.fitting.checkpoint import Journal
from sysid_pipeline.fitting.families import CURRENT_SCALE
from sysid_pipeline.fitting.logged_gains import with_logged_gains
from sysid_pipeline.fitting.parameters import ParameterSpace
from sysid_pipeline.fitting.selection import with_inherited
from sysid_pipeline.identification.identifiability import assess
from sysid_pipeline.identification.intervals import LocalFit
from sysid_pipeline.identification.models import Model
from sysid_pipeline.identification.outliers import left_out_under, refit_without_pushes
from sysid_pipeline.identification.unit_fit import fit_unit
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
    name = next(each.unit for each in campaign.bench.chunks if each.role == "train" and each.unit)
    return {name: first} | {unit: _fitted(workspace.of_unit(unit), campaign) for unit in workspace.other_units()}


def _fitted(workspace: WorkspaceFiles, campaign: CampaignResult) -> UnitResult:
    parent = workspace.root / workspace.config.result / ASSET
    asset = workspace.runs / "analysis" / str(workspace.unit) / ASSET
    bench = workspace.bench(parent, chunks := workspace.chunks())
    skipped = _disturbances(bench, campaign) if campaign.residuals.skip_disturbances else []
    fit = fit_unit(bench.skipping(skipped), campaign.parameters, campaign.residuals)
    provenance = _write(workspace, parent, asset, fit, skipped)
    # As in the campaign, the proof is of the written file, in real MuJoCo.
    benches = [workspace.bench(each, chunks).skipping(skipped) for each in (workspace.source_asset, asset)]
    scores = [score(each, campaign.residuals, each.reference_engine())[0] for each in benches]
    before, after = (each["roles"] for each in scores)
    role = "validation" if "validation" in after else "train"
    rules = judge(workspace.config.phases[campaign.phase].gate, before[role], after[role], [])
    reasons = [rule["text"] for rule in rules if not rule["passed"]]
    unexplained = unexplained_findings(benches[1], unexplained_shares(benches[1], after))
    reasons += [each.cause for each in unexplained if each.severity == "error"]
    estimates = {}
    if reasons:
        asset.unlink()
    else:
        provenance["phases"][-1] |= {"verdict": "accepted", "judged_on": role, "rules": rules}
        provenance["phases"][-1]["held_out"] = {"before": headline(before[role]), "after": headline(after[role])}
        restamp(asset, asset, provenance)
        write_sidecar(asset)
        carry_assumptions(campaign, benches[1], fit, assessment := assess(fit))
        estimates = assessment["parameters"]
        for each in fit.problem.space.parameters:
            estimates[each.name]["initial"] = each.value_in(campaign.source)
    result: UnitResult = {
        "accepted": not reasons,
        "reasons": reasons,
        "asset": None if reasons else asset.relative_to(workspace.root).as_posix(),
        "asset_sha256": None if reasons else sha256(asset),
        "held_out": {"before": headline(before[role]), "after": headline(after[role])},
        "parameters": {family: own for family, own in by_family(estimates).items() if family != CURRENT_SCALE},
    }
    if skipped:
        result["disturbances"] = skipped
        result["every_sample"] = {"before": scores[0]["every_sample"][role], "after": scores[1]["every_sample"][role]}
    return result


def _disturbances(bench: ReplayBench, campaign: CampaignResult) -> list[Disturbance]:
    model = Model(tuple(with_inherited([], campaign.parameters, bench.magnitudes)))
    found = left_out_under(bench, refit_without_pushes(bench, model, campaign.residuals, Journal(None)))
    return [*found.training, *found.held_out]


def _write(
    workspace: WorkspaceFiles, parent: Path, asset: Path, fit: LocalFit, skipped: list[Disturbance]
) -> Provenance:
    space, robot, provenance = fit.problem.space, with_scene(load_robot(parent), parent), provenance_of(parent)
    values = {each: float(value) for each, value in zip(space.parameters, fit.values) if each.family != CURRENT_SCALE}
    dynamics = ParameterSpace(robot, list(values)).dynamics(np.array([list(values.values())]))[0]
    record = provenance["phases"][-1].copy()
    record |= {
        "unit": str(workspace.unit),
        "verdict": "candidate",
        "disturbances": skipped,
        "parent_sha256": sha256(parent),
        "parameters": [each.to_json() for each in values],
        "values": {each.name: value for each, value in values.items()},
    }
    if dynamics.scene:
        record["scene"] = plain(dynamics.scene)
    provenance["phases"].append(record)
    training = [each.chunk for each in fit.problem.experiments]
    joints = sorted({int(joint) for each in fit.problem.experiments for joint in each.joints.simulated})
    written = with_logged_gains(robot, dynamics, training)
    provenance["changed"] = changed_values(robot, robot.dynamics, written, provenance.get("changed"))
    write_identified_layer(asset, parent, robot, written, joints, provenance)
    return provenance
