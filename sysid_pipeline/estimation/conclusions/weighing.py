"""A standing robot is weighed by its own motors, so its mass is only as right as their gain and friction."""

from dataclasses import replace

import numpy as np

from sysid_pipeline.artifacts.analysis import Weighing
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.linearising import linearise
from sysid_pipeline.estimation.optimizers.regression import regression_start
from sysid_pipeline.estimation.problem import Problem
from sysid_pipeline.estimation.residuals.layout import Layout
from sysid_pipeline.estimation.terms.families import family_named
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.findings import Finding

_GAIN, _FRICTION = 0.01, 0.1
_AGREES = 0.05  # of the whole mass
_SECONDS = 30.0


def _mass(problem: Problem, values: Floats) -> float:
    return float(problem.space.dynamics(values[None]).mass.sum())


def _refitted_mass(problem: Problem, layout: Layout) -> float:
    linear = linearise(problem, layout)
    return _mass(problem, linear.point + linear.settled()[0]) if linear.is_finite else float("nan")


def weigh(dataset: Dataset, fitted: Problem, *, weighed: bool) -> tuple[Weighing, list[Finding]] | None:
    """None unless a mass was fitted and the robot stands. `fitted` starts at the final values.

    `weighed` says that the user has given the total mass.
    """
    parameters = [
        replace(parameter, prior=None)  # this is what the logs alone say
        for parameter in fitted.space.parameters
        if "mass" in family_named(parameter.family).fields
    ]
    if not parameters or not dataset.magnitudes.support.moves_base:
        return None
    standing, robot = dataset.on_base("free").excerpts(_SECONDS), dataset.robot
    problem = standing.problem(parameters, fitted.objective.settings, standing.fast_engine())
    layout = Layout(problem.objective, dataset.magnitudes.moves)
    mass, refitted = float(robot.dynamics.mass.sum()), _refitted_mass(problem, layout)
    # Motion stays the same if masses and gains grow alike.
    per_gain = _GAIN * mass
    per_friction = (
        _refitted_mass(problem.with_fixed(friction=robot.dynamics.friction * (1 + _FRICTION)), layout) - refitted
    )
    logged = [
        each for each in standing.chunks if "effort" in each.data.channels and each.data.effort_meaning != "current"
    ]
    from_torque = None
    if logged:
        measured = replace(standing, chunks=logged).problem(parameters, fitted.objective.settings, problem.engine)
        from_torque = None if (values := regression_start(measured)) is None else _mass(measured, values)
    cause = f"The joint torques imply a mass of {mass:.3g} kg. If the motors deliver 10% less, it is {0.9 * mass:.3g}."
    fix = "Weigh the robot, and give that as robot.total_mass. This settles the motors' gain too."
    findings = [] if weighed else [Finding("mass_trade", "warning", cause, fix)]
    if from_torque is not None and not np.isclose(from_torque, mass, rtol=_AGREES):
        cause = f"The logged torque alone gives a whole mass of {from_torque:.3g} kg, and the fit {mass:.3g} kg."
        fix = "Check the effort's `meaning` and scale in the mapping, and fit `gain` on a log in the air."
        findings.append(Finding("mass_disputed", "warning", cause, fix))
    return {"mass": mass, "from_torque": from_torque, "per_gain": per_gain, "per_friction": per_friction}, findings
