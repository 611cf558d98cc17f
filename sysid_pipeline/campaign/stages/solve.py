"""Fit one phase, resuming from its checkpoint if an earlier attempt on the same inputs was killed."""

from collections.abc import Mapping
from typing import Any

from sysid_pipeline.artifacts.solution import CodeRecord, TraceRow
from sysid_pipeline.campaign.config.schema import Config
from sysid_pipeline.campaign.workspace import PREVIEW, WorkspaceFiles
from sysid_pipeline.estimation.fit import fit_phase
from sysid_pipeline.estimation.optimizers.checkpoint import Journal
from sysid_pipeline.estimation.optimizers.preview import Preview
from sysid_pipeline.estimation.records import solution_record
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.events import report
from sysid_pipeline.support.storage import digest, read_artifact, sha256, write_csv, write_json

_TRACE = tuple(TraceRow.__annotations__)


def settings_of(config: Config, phase: str) -> Json:
    """What a solution records of the config."""
    settings = {
        "controller": config.robot.controller,
        "simulation": config.simulation,
        "residuals": config.phases[phase].residuals,
        "solver": config.phases[phase].solver,
    }
    return {name: part.model_dump(mode="json") for name, part in settings.items()} | {"base_rpy": config.robot.base_rpy}


def _provenance(workspace: WorkspaceFiles, phase: str) -> Json:
    code = read_artifact(workspace.runs / "inputs" / "code" / "solve.json", CodeRecord)
    return {"config": settings_of(workspace.config, phase), "code": code}


def store_solution(workspace: WorkspaceFiles, phase: str, solution: Mapping[str, Any]) -> None:
    """Writes runs/PHASE/solve for a solution, with the settings and the code behind it."""
    folder = workspace.runs / phase / "solve"
    write_json(folder / "solution.json", _provenance(workspace, phase) | dict(solution))
    write_csv(folder / "trace.csv", _TRACE, [list(row.values()) for row in solution["trace"]])


def solve(workspace: WorkspaceFiles, phase: str) -> None:
    """Writes runs/PHASE/solve."""
    config, parameters = workspace.config, workspace.opened(phase)
    if not parameters:
        store_solution(workspace, phase, {key: [] for key in ("parameters", "values", "held", "bound_hits", "trace")})
        return
    # DVC deletes a stage's outputs before it runs, so the checkpoint lives elsewhere, named after its inputs.
    chunks = [workspace.runs / "chunk" / name / "chunks.npz" for name in config.recordings]
    files = [sha256(file) for file in (workspace.input_asset(phase), *chunks)]
    inputs = digest([_provenance(workspace, phase), [parameter.to_json() for parameter in parameters], files])
    checkpoint = workspace.runs / "checkpoints" / phase / f"{inputs}.journal"
    preview = Preview(workspace.root / PREVIEW, phase)
    found = fit_phase(workspace.fitting_dataset(phase), parameters, config.phases[phase], Journal(checkpoint, preview))
    solution = found.solution
    preview.finish(found.problem, solution.values, solution.cost)
    report(f"the cost fell from {solution.initial_cost:.5g} to {solution.cost:.5g}, in {solution.evaluations} replays")
    store_solution(workspace, phase, solution_record(found))
    for used in checkpoint.parent.glob("*.journal"):
        used.unlink()
