"""A calibration's one phase, and its analysis: check, baseline, solve, apply, replay and analyse."""

from sysid_pipeline.assets.formats import load_robot
from sysid_pipeline.assets.usd.layer import write_placed_layer
from sysid_pipeline.campaign.provenance.record import provenance_of, write_sidecar
from sysid_pipeline.campaign.stages.apply import candidate_record
from sysid_pipeline.campaign.stages.check import block_on_errors, write_check
from sysid_pipeline.campaign.stages.solve import store_solution
from sysid_pipeline.campaign.workspace import ASSET, WorkspaceFiles
from sysid_pipeline.estimation.calibration.checks import faults, understood
from sysid_pipeline.estimation.calibration.conclusions import conclude
from sysid_pipeline.estimation.calibration.scores import PoseScorer, source_scores
from sysid_pipeline.estimation.calibration.solution import calibrate
from sysid_pipeline.model.placement import PLACEMENT, with_placements
from sysid_pipeline.support.events import LogsUnderstood, emit, report
from sysid_pipeline.support.storage import write_json


def check(workspace: WorkspaceFiles, phase: str) -> None:
    """Writes runs/PHASE/check, or raises the findings that block the solve."""
    chain, recordings = workspace.chain(workspace.source_asset), workspace.tool_poses()
    said = list(understood(chain, recordings))
    emit(LogsUnderstood(None, None, said))
    findings = list(faults(chain, recordings))
    block_on_errors(workspace, phase, findings, said)
    write_check(workspace, phase, {"understood": said}, findings, [])


def baseline(workspace: WorkspaceFiles, phase: str) -> None:
    """Writes runs/PHASE/baseline."""
    scores = source_scores(workspace.chain(workspace.source_asset), workspace.tool_poses())
    write_json(workspace.runs / phase / "baseline" / "scores.json", scores)


def solve(workspace: WorkspaceFiles, phase: str) -> None:
    """Writes runs/PHASE/solve."""
    chain, settings = workspace.chain(workspace.source_asset), workspace.config.phases[phase]
    solution = calibrate(chain, workspace.tool_poses(), settings.parameters[PLACEMENT], settings.solver)
    report(solution["reason"])
    store_solution(workspace, phase, solution)


def apply(workspace: WorkspaceFiles, phase: str) -> None:
    """Writes runs/PHASE/apply."""
    parent, asset, solution = (
        workspace.source_asset,
        workspace.runs / phase / "apply" / ASSET,
        workspace.solution(phase),
    )
    values = {
        f"{entry['family']}.{entry['key']}": value for entry, value in zip(solution["parameters"], solution["values"])
    }
    record = candidate_record(workspace, phase, solution["parameters"], values)
    record["config"]["calibration"] = workspace.config.model_dump(mode="json")["calibration"]
    record["slipped"] = solution["calibration"]["slipped"]
    robot, provenance = load_robot(parent), provenance_of(parent)
    provenance["phases"].append(record)
    write_placed_layer(asset, parent, robot, with_placements(robot, values), provenance)
    write_sidecar(asset)


def replay(workspace: WorkspaceFiles, phase: str) -> None:
    """Writes runs/PHASE/replay. Before and after must leave out the same poses, so the source is scored again."""
    folder, candidate = workspace.runs / phase / "replay", workspace.runs / phase / "apply" / ASSET
    record, recordings = provenance_of(candidate)["phases"][-1], workspace.tool_poses()
    scorer = PoseScorer(workspace.chain(candidate), recordings, record["values"])
    write_json(folder / "scores.json", scorer.scores(record["slipped"]))
    if record["slipped"]:
        before = source_scores(workspace.chain(workspace.source_asset), recordings, record["slipped"])
        write_json(folder / "input" / "scores.json", before)


def analyse(workspace: WorkspaceFiles) -> None:
    """Writes runs/analysis/analysis.json."""
    (phase,) = workspace.config.campaign
    analysis = conclude(workspace.solution(phase), workspace.scores_before(phase), workspace.scores(phase, "replay"))
    write_json(workspace.runs / "analysis" / "analysis.json", analysis)
