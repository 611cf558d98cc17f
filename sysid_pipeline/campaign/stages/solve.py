"""Fit one phase, resuming from its checkpoint if an earlier attempt on the same inputs was killed."""

from sysid_pipeline.artifacts.solution import CodeRecord, SolutionRecord, TraceRow
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.support.events import report
from sysid_pipeline.support.storage import digest, plain, read_artifact, sha256, write_csv, write_json

_TRACE = tuple(TraceRow.__annotations__)


def solve(workspace: WorkspaceFiles, phase: str) -> None:
    """Writes runs/PHASE/solve."""
    config = workspace.config
    folder = workspace.runs / phase / "solve"
    parameters = workspace.parameters(phase)
    phase_config = config.phases[phase]
    settings = {
        "controller": config.robot.controller,
        "simulation": config.simulation,
        "residuals": phase_config.residuals,
        "solver": phase_config.solver,
    }
    record: SolutionRecord = {
        "config": {name: part.model_dump(mode="json") for name, part in settings.items()}
        | {"base_rpy": config.robot.base_rpy},
        "code": read_artifact(workspace.runs / "inputs" / "code" / "solve.json", CodeRecord),
        "parameters": [parameter.to_json() for parameter in parameters],
        "values": [],
        "held": [],
        "bound_hits": [],
        "trace": [],
    }
    if not parameters:
        write_json(folder / "solution.json", record)
        write_csv(folder / "trace.csv", _TRACE, [])
        return
    files = [
        workspace.input_asset(phase),
        *(workspace.runs / "chunk" / name / "chunks.npz" for name in config.recordings),
    ]
    # DVC deletes a stage's outputs before it runs, so the checkpoint lives elsewhere, named after its inputs.
    checkpoint = (
        workspace.runs / "checkpoints" / phase / f"{digest([record, [sha256(file) for file in files]])}.journal"
    )
    problem = workspace.problem(phase)
    solution = problem.solve(checkpoint)
    report(f"cost {solution.initial_cost:.5g} to {solution.cost:.5g} in {len(solution.trace) - 1} iterations")
    record |= {
        "names": solution.names,
        "values": solution.values.tolist(),
        "cost": solution.cost,
        "initial_cost": solution.initial_cost,
        "held": solution.held,
        "fixed": plain(solution.fixed),
        "optimizer": solution.optimizer,
        "reason": solution.reason,
        "converged": solution.converged,
        "evaluations": solution.evaluations,
        "trace": solution.trace,
        "engine": problem.engine.name,
        "timestep": problem.experiments[0].timestep,
        "data_cost": sum(
            cost[0] for cost in problem.with_fixed(**solution.fixed).chunk_costs(solution.values[None]).values()
        ),
        "bound_hits": [
            name
            for name, hit in zip(problem.names, problem.space.at_bound(solution.values))
            if hit and name not in solution.held
        ],
    }
    write_json(folder / "solution.json", record)
    write_csv(folder / "trace.csv", _TRACE, [list(row.values()) for row in solution.trace])
    for used in checkpoint.parent.glob("*.journal"):
        used.unlink()
