"""Fit one phase, resuming from its checkpoint if an earlier attempt on the same inputs was killed."""

from sysid_pipeline.campaign.workspace import Workspace
from sysid_pipeline.model.progress import report
from sysid_pipeline.model.storage import digest, read_json, sha256, write_csv, write_json

_TRACE = ("iteration", "cost", "best_cost", "evaluations")


def solve(workspace: Workspace, phase: str) -> None:
    config = workspace.config
    folder = workspace.runs / phase / "solve"
    parameters = workspace.parameters(phase)
    own = config.phases[phase]
    settings = {
        "controller": config.robot.controller,
        "simulation": config.simulation,
        "residuals": own.residuals,
        "solver": own.solver,
    }
    record = {
        "config": {name: part.model_dump(mode="json") for name, part in settings.items()}
        | {"base_rpy": config.robot.base_rpy},
        "code": read_json(workspace.runs / "inputs" / "code" / "solve.json"),
        "parameters": parameters,
    }
    if not parameters:
        write_json(folder / "solution.json", record | {"values": [], "held": [], "bound_hits": [], "trace": []})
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
    result = {
        "engine": problem.engine.name,
        "timestep": problem.experiments[0].timestep,
        "data_cost": sum(cost[0] for cost in problem.chunk_costs(solution.values[None]).values()),
        "bound_hits": [
            name
            for name, hit in zip(problem.names, problem.space.at_bound(solution.values))
            if hit and name not in solution.held
        ],
    }
    write_json(folder / "solution.json", record | vars(solution) | result)
    write_csv(folder / "trace.csv", _TRACE, [[row[column] for column in _TRACE] for row in solution.trace])
    for used in checkpoint.parent.glob("*.journal"):
        used.unlink()
