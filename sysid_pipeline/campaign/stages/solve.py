"""Fit one phase, resuming from its checkpoint if an earlier attempt on the same inputs was killed."""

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


def solve(workspace: WorkspaceFiles, phase: str) -> None:
    """Writes runs/PHASE/solve."""
    config, folder, parameters = workspace.config, workspace.runs / phase / "solve", workspace.opened(phase)
    code = read_artifact(workspace.runs / "inputs" / "code" / "solve.json", CodeRecord)
    provenance = {"config": settings_of(config, phase), "code": code}
    if not parameters:
        empty: Json = {key: [] for key in ("parameters", "values", "held", "bound_hits", "trace")}
        write_json(folder / "solution.json", provenance | empty)
        write_csv(folder / "trace.csv", _TRACE, [])
        return
    # DVC deletes a stage's outputs before it runs, so the checkpoint lives elsewhere, named after its inputs.
    chunks = [workspace.runs / "chunk" / name / "chunks.npz" for name in config.recordings]
    files = [sha256(file) for file in (workspace.input_asset(phase), *chunks)]
    inputs = digest([provenance, [parameter.to_json() for parameter in parameters], files])
    checkpoint, preview = (
        workspace.runs / "checkpoints" / phase / f"{inputs}.journal",
        Preview(workspace.root / PREVIEW, phase),
    )
    found = fit_phase(workspace.fitting_dataset(phase), parameters, config.phases[phase], Journal(checkpoint, preview))
    solution = found.solution
    preview.finish(found.problem, solution.values, solution.cost)
    report(f"the cost fell from {solution.initial_cost:.5g} to {solution.cost:.5g}, in {solution.evaluations} replays")
    write_json(folder / "solution.json", solution_record(found, provenance))
    write_csv(folder / "trace.csv", _TRACE, [list(row.values()) for row in solution.trace])
    for used in checkpoint.parent.glob("*.journal"):
        used.unlink()
