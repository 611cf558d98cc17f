"""A phase's fit as plain data, and the robot that such a record describes."""

from dataclasses import replace
from typing import cast

import numpy as np

from sysid_pipeline.actuator.controllers.law import LAW_VALUES
from sysid_pipeline.actuator.registry import EFFECT_OF
from sysid_pipeline.artifacts.solution import SolutionRecord
from sysid_pipeline.estimation.fit import PhaseFit
from sysid_pipeline.estimation.model import Model
from sysid_pipeline.estimation.problem import Problem
from sysid_pipeline.estimation.residuals.replay import Objective
from sysid_pipeline.estimation.terms.families import CURRENT_SCALE
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.estimation.terms.scene_families import SCENE_FAMILIES
from sysid_pipeline.estimation.terms.space import ParameterSpace
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.findings import as_records
from sysid_pipeline.support.storage import plain


def solution_record(found: PhaseFit) -> SolutionRecord:
    """All of it but its `config` and `code`, which the stage adds."""
    model, problem, solution = found.model, found.problem, found.solution
    stopped = problem.space.at_bound(solution.values)
    record: Json = {
        "parameters": [parameter.to_json() for parameter in model.parameters],
        "names": solution.names,
        "values": solution.values,
        "held": solution.held,
        "bound_hits": [name for name, hit in zip(solution.names, stopped) if hit and name not in solution.held],
        "fixed": solution.fixed,
        "controller": model.controller,
        "cost": solution.cost,
        "initial_cost": solution.initial_cost,
        "data_cost": _cost_by_noise(problem.with_fixed(**solution.fixed), solution.values),
        "optimizer": solution.optimizer,
        "reason": solution.reason,
        "converged": solution.converged,
        "evaluations": solution.evaluations,
        "trace": solution.trace,
        "engine": problem.engine.name,
        "timestep": problem.experiments[0].timestep,
        "unlike_factors": found.unlike_factors,
        "leftover": found.leftover,
        "disturbances": found.outliers.left_out,
        "findings": as_records(found.findings),
    }
    if model.weighting:
        record |= {"levels": model.weighting.levels or {}, "independent_errors": model.weighting.independent_errors}
    if found.path is not None:
        record["path"] = found.path
    scene = problem.space.robot.dynamics.scene
    if scene.keys() & {"surface", LAW_VALUES}:
        record["scene"] = {name: scene[name] for name in ("surface", "tip_held", LAW_VALUES) if name in scene}
    return cast(SolutionRecord, plain(record))


def _cost_by_noise(problem: Problem, values: np.ndarray) -> float:
    """As a replay scores it: with no prior, and weighted by the noise, where a fit weighs by the error left."""
    objective = Objective(problem.experiments, problem.objective.noise, problem.objective.settings)
    return sum(cost[0] for cost in Problem(problem.space, objective, problem.engine).chunk_costs(values[None]).values())


def opened_values(solution: SolutionRecord) -> dict[Parameter, float]:
    """Each parameter that describes the robot, with its value."""
    pairs = zip(solution["parameters"], solution["values"])
    return {Parameter.from_json(entry): value for entry, value in pairs if entry["family"] != CURRENT_SCALE}


def written_values(solution: SolutionRecord) -> dict[Parameter, float]:
    """Those that go into the asset. An effect's start is not the asset's value, so its components go in together."""
    opened = opened_values(solution)
    moved = {(parameter.family, parameter.owner) for parameter in opened if parameter.name not in solution["held"]}
    return {
        parameter: value
        for parameter, value in opened.items()
        if parameter.name not in solution["held"]
        or (parameter.family in (*EFFECT_OF, *SCENE_FAMILIES) and (parameter.family, parameter.owner) in moved)
    }


def solved_dynamics(robot: Robot, solution: SolutionRecord) -> Dynamics:
    """The robot's values with a solution's."""
    model, values = Model.of(solution), written_values(solution)
    values |= {
        Parameter.from_json(entry): value
        for entry, value in zip(solution["parameters"], solution["values"])
        if entry["family"] == CURRENT_SCALE
    }
    start = replace(robot.dynamics, scene=robot.dynamics.scene | model.scene).with_values(**model.fixed)
    return ParameterSpace(replace(robot, dynamics=start), list(values)).dynamics(np.array([list(values.values())]))[0]
