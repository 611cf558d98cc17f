"""Replay a standing robot: engines get it with six more joints, and nothing above them sees those."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from sysid_pipeline.actuator.registry import VALUES
from sysid_pipeline.actuator.transmissions.transmission import Transmission
from sysid_pipeline.engines.base import Motion, Target
from sysid_pipeline.engines.experiment import Actuation, Experiment, Restarts
from sysid_pipeline.engines.joint_roles import JointRoles
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.free_base import BASE_JOINTS, freed, freed_dynamics, freed_touchers, with_base

_FREED: WeakKeyDictionary[Experiment, Experiment] = WeakKeyDictionary()


def with_free_base(
    run: Callable[[Experiment, Sequence[Dynamics]], Iterator[Motion]],
    experiment: Experiment,
    batches: Sequence[Dynamics],
) -> Iterator[Motion]:
    """`run`, for an experiment that may stand."""
    if experiment.restarts.base is None:
        yield from run(experiment, batches)
        return
    for samples, values, tangents in run(*as_simulated(experiment, batches)):
        yield Motion(samples, values[..., BASE_JOINTS:], None if tangents is None else tangents[..., BASE_JOINTS:])


def as_simulated(experiment: Experiment, batches: Sequence[Dynamics]) -> tuple[Experiment, Sequence[Dynamics]]:
    """With a free base's joints first, if it stands."""
    if experiment.restarts.base is None:
        return experiment, batches
    if experiment not in _FREED:
        _FREED[experiment] = _freed(experiment)
    return _FREED[experiment], [freed_dynamics(batch, _neutral_values()) for batch in batches]


def target_as_simulated(experiment: Experiment, target: Target) -> Target:
    """With no weight on a free base's joints, if it stands."""
    if experiment.restarts.base is None:
        return target
    measured, weights, scale, offset = map(with_base, target[:4])
    return target._replace(measured=measured, weights=weights, scale=scale, offset=offset)


def _freed(experiment: Experiment) -> Experiment:
    joints, commands, restarts = experiment.joints, experiment.commands, experiment.restarts
    assert restarts.base is not None
    tables = ("position", "velocity", "effort", "feedforward", "stiffness", "damping")
    widened: dict[str, Any] = {
        name: with_base(table) for name in tables if (table := getattr(commands, name)) is not None
    }
    robot, held = freed(experiment.robot, _neutral_values()), with_base(joints.held)
    simulated = np.append(np.arange(BASE_JOINTS), joints.simulated + BASE_JOINTS)
    return replace(
        experiment,
        robot=robot,
        joints=JointRoles(
            simulated, with_base(joints.columns, -1), held, Transmission(robot, simulated, held), joints.law
        ),
        actuation=_freed_actuation(experiment.actuation),
        commands=replace(
            commands,
            **widened,
            servo_settings={name: with_base(each, np.nan) for name, each in commands.servo_settings.items()},
        ),
        restarts=Restarts(
            restarts.steps,
            np.hstack([restarts.base[0], restarts.position]),
            np.hstack([restarts.base[1], restarts.velocity]),
            with_base(restarts.integral),
            restarts.balls,
        ),
        touching=freed_touchers(experiment.touching),
    )


def _freed_actuation(actuation: Actuation) -> Actuation:
    """The base has no motor, so gravity compensation that is left to its motors does not lift it."""
    fillers = dict.fromkeys(("commanded", "servo", "by_law", "explicit", "gravity_compensation"), 0.0)
    fillers |= {"stall_effort": np.inf, "no_load_speed": np.inf, "motor_compensates": 1.0}
    values: dict[str, Any] = vars(actuation) | {
        name: with_base(getattr(actuation, name), each) for name, each in fillers.items()
    }
    return Actuation(**values)


def _neutral_values() -> dict[str, float]:
    return {name: value.neutral for name, value in VALUES.items()}
