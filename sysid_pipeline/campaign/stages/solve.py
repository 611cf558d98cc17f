"""Fit one phase, resuming from its checkpoint if an earlier attempt on the same inputs was killed."""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from sysid_pipeline.artifacts.disturbances import Disturbance
from sysid_pipeline.artifacts.solution import CodeRecord, SolutionRecord, TraceRow
from sysid_pipeline.campaign.workspace import PREVIEW, WorkspaceFiles
from sysid_pipeline.fitting.bench import ReplayBench
from sysid_pipeline.fitting.checkpoint import Journal
from sysid_pipeline.fitting.parameters import ParameterSpace
from sysid_pipeline.fitting.preview import Preview
from sysid_pipeline.fitting.problem import Problem
from sysid_pipeline.fitting.residuals import Objective
from sysid_pipeline.fitting.solve import Solution, solved
from sysid_pipeline.fitting.stability import newly_unstable
from sysid_pipeline.identification.acceptance import implausible, moving_joints, unexplained_joints
from sysid_pipeline.identification.models import Model
from sysid_pipeline.identification.outliers import LeftOut, left_out_under, refit_without_pushes
from sysid_pipeline.identification.policy import NEAR_NOISE
from sysid_pipeline.identification.tidying import without_joints
from sysid_pipeline.model.dynamics import JOINT_DEFAULTS
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.events import report
from sysid_pipeline.support.findings import Finding, as_records
from sysid_pipeline.support.storage import digest, plain, read_artifact, sha256, write_csv, write_json

_TRACE = tuple(TraceRow.__annotations__)


def solve(workspace: WorkspaceFiles, phase: str) -> None:
    """Writes runs/PHASE/solve."""
    config = workspace.config
    folder = workspace.runs / phase / "solve"
    parameters = workspace.opened(phase)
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
    journal = Journal(checkpoint, preview := Preview(workspace.root / PREVIEW, phase))
    with threadpool_limits(1):
        problem, solution = (_searched if phase_config.solver.search else _solved)(workspace, phase, journal, record)
    preview.finish(problem, solution.values, solution.cost)
    if "surface" in (scene := problem.space.robot.dynamics.scene):
        record["scene"] = plain({name: scene[name] for name in ("surface", "tip_held") if name in scene})
    report(f"the cost fell from {solution.initial_cost:.5g} to {solution.cost:.5g}, in {solution.evaluations} replays")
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
        "data_cost": _cost_by_noise(problem.with_fixed(**solution.fixed), solution.values),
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


def _cost_by_noise(problem: Problem, values: Floats) -> float:
    """As a replay scores it: with no prior, and weighted by the noise, where a search weighs by the error left."""
    objective = Objective(problem.experiments, problem.objective.noise, problem.objective.settings)
    return sum(cost[0] for cost in Problem(problem.space, objective, problem.engine).chunk_costs(values[None]).values())


def _note(record: SolutionRecord, found: LeftOut) -> None:
    if found.findings:
        record["disturbances"] = [*found.training, *found.held_out]
        record["findings"] = [*record.get("findings", []), *as_records(found.findings)]


def _solved(
    workspace: WorkspaceFiles, phase: str, journal: Journal, record: SolutionRecord
) -> tuple[Problem, Solution]:
    """The parameters that the phase opened, solved again if the first fit shows disturbances."""
    settings, bench = workspace.config.phases[phase], workspace.fitting_bench(phase)
    parameters = workspace.opened(phase)

    def without(disturbances: list[Disturbance]) -> tuple[Problem, Solution]:
        own = bench.skipping(disturbances)
        problem = own.problem(parameters, settings.residuals, own.engine()[0], settings.solver)
        return problem, solved(problem, journal)

    problem, solution = without([])
    if settings.residuals.skip_disturbances:
        model = Model(tuple(parameters), solution.fixed).at(solution.values)
        _note(record, found := left_out_under(bench, refit_without_pushes(bench, model, settings.residuals, journal)))
        if found.training:
            report(f"solving again without {len(found.training)} disturbed stretches")
            return without(found.training)
    return problem, solution


def _searched(
    workspace: WorkspaceFiles, phase: str, journal: Journal, record: SolutionRecord
) -> tuple[Problem, Solution]:
    """The model that the search chooses, solved. How it did so goes into `record`."""
    from sysid_pipeline.identification.search import choose_model
    from sysid_pipeline.identification.steps import Scope

    settings, bench = workspace.config.phases[phase], workspace.fitting_bench(phase)
    stated = [
        name for name, each in settings.parameters.items() if each.model_dump(exclude_defaults=True, exclude={"when"})
    ]
    scope = Scope(settings.residuals, stated, settings.solver.search_without, workspace.config.robot.uncertainty)
    choice = choose_model(bench, workspace.opened(phase), scope, journal)
    record["parameters"] = [each.to_json() for each in choice.model.parameters]
    record |= {"path": choice.path, "findings": as_records(choice.findings), "evaluations": choice.evaluations}
    record["controller"] = choice.model.controller
    record["levels"] = plain(choice.model.levels or {})
    if settings.residuals.skip_disturbances:
        _note(record, left_out_under(bench, choice.model, searched=True))
    bench = bench.skipping(record.get("disturbances", []))
    problem = choice.model.problem(bench, settings.residuals, settings.solver)
    solution = solved(problem, journal)
    fitted = problem.space.dynamics(solution.values[None])[0]
    failed, errors = unexplained_joints(
        bench, problem.experiments, bench.fast_engine(), fitted, choice.model.on(bench).robot.dynamics
    )
    if failed.any() and 2 * failed.sum() <= moving_joints(bench, errors).sum():
        model = without_joints(choice.model.at(solution.values), failed, bench.robot.dynamics)
        names = listing(np.array(bench.robot.joint_names)[failed], 4)
        cause = f"No values explain the motion of {names}, so the source's are kept there."
        fix = "Check those joints' columns, and whether they touch anything. The other joints' values hold."
        record["findings"] += as_records([Finding("joint_unexplained", "warning", cause, fix)])
        record["parameters"] = [each.to_json() for each in model.parameters]
        problem = model.problem(bench, settings.residuals, settings.solver)
        solution = replace(
            solution,
            names=problem.names,
            values=problem.initial,
            fixed={},
            cost=float(problem.cost(problem.initial)[0]),
        )
        fitted = problem.space.dynamics(solution.values[None])[0]
    if problem.objective.misfit(solution.cost, NEAR_NOISE**2):  # a fit down to the noise is no accident
        own = [each for each in problem.space.parameters if each.family == "friction" and each.family not in stated]
        record["findings"] += as_records(
            implausible(own, fitted, bench.robot.dynamics, workspace.config.robot.uncertainty)
        )
    return problem, _as_the_whole_search(solution, problem, bench, record)


def _as_the_whole_search(solution: Solution, problem: Problem, bench: ReplayBench, record: SolutionRecord) -> Solution:
    """The last descent starts from the search's values, but the record must speak of the asset's."""
    source, chosen = bench.robot.dynamics, problem.space.robot.dynamics
    unmoved = {each.name for each in problem.space.parameters if each.initial == each.value_in(source)}
    changed = {
        name: getattr(chosen, name) for name in JOINT_DEFAULTS if (getattr(chosen, name) != getattr(source, name)).any()
    }
    as_given = Problem(
        ParameterSpace(bench.robot, []),
        problem.objective.on(bench.training),
        problem.engine,
    )
    fitted = problem.space.dynamics(solution.values[None])[0]
    record["findings"] += as_records(newly_unstable(problem.experiments, source, fitted))
    kept = [step["change"] for step in record["path"] if step["outcome"] == "kept"]
    return replace(
        solution,
        held=[name for name in solution.held if name in unmoved],
        fixed=solution.fixed | changed,
        initial_cost=float(as_given.cost(np.zeros((1, 0)))[0]),
        evaluations=solution.evaluations + record["evaluations"],
        reason=f"the model search added {listing(kept, 20) or 'nothing'}; then {solution.reason}",
    )
