"""The numbers that `actuator`'s steps read, for one experiment and a batch of candidates."""

from collections.abc import Collection, Iterable

import numpy as np

from sysid_pipeline.actuator.effect import UNLIMITED, Effect, signature_of
from sysid_pipeline.actuator.friction import STICKING_SOLIMP
from sysid_pipeline.actuator.registry import EFFECTS, VALUES, features_of, switched_on, value_of
from sysid_pipeline.engines.experiment import OF_THE_CHUNK, Experiment
from sysid_pipeline.engines.softness import softness
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.robot import DEFAULT_SOFTNESS
from sysid_pipeline.support.arrays import Floats, Ints, Mask
from sysid_pipeline.support.errors import listing

_COPIED = ("friction", "viscous", "armature", "stiffness", "damping", "gain", "encoder_bias")


def actuator_values(experiment: Experiment, candidates: Dynamics) -> dict[str, Floats]:
    """Each (B, n), and finite. Those of an effect that acts nowhere are left out."""
    simulated, actuation = experiment.joints.simulated, experiment.actuation
    values = {name: getattr(candidates, name)[:, simulated] for name in _COPIED}
    limited = actuation.commanded & actuation.clamped
    values |= {name: each[:, simulated] for name, each in candidates.effects.items()}
    values |= {
        "integral": candidates.integral[:, simulated] * actuation.servo,
        "integral_limit": np.array([experiment.robot.joints[index].integral_limit for index in simulated]),
        "effort_limit": np.where(limited, candidates.effort_limit[:, simulated], np.inf),
        "effort_centre": value_of(candidates, "effort_centre")[:, simulated] * limited,
        "torque_enable": actuation.commanded,
        "implicit": ~actuation.explicit,
    }
    # A fitted torque-speed line takes the place of a stated one.
    fitted = limited & np.isfinite(value_of(candidates, "stall_effort")[:, simulated])
    for name in ("stall_effort", "no_load_speed"):
        values[name] = np.where(fitted, value_of(candidates, name)[:, simulated], getattr(actuation, name))
    friction = softness(*friction_solver(experiment, candidates), experiment.timestep)
    values |= {"friction_impedance": friction.touching, "friction_rate": friction.rate}
    for effect in acting(values):
        for name in {name for step in effect.steps.values() for name in signature_of(step)[0]} - set(values):
            if name in VALUES:
                values[name] = np.array(VALUES[name].neutral)
            elif name in OF_THE_CHUNK:
                values[name] = getattr(experiment, name)
            elif name == "command_lag":
                values[name] = (candidates.delay + value_of(candidates, "target_lag"))[:, simulated]
    shape = (len(candidates), experiment.size)
    return {name: np.broadcast_to(np.minimum(each, UNLIMITED, dtype=float), shape) for name, each in values.items()}


def acting(values: dict[str, Floats]) -> dict[Effect, Mask]:
    """The effects that act in any candidate, each with its joints (n,)."""
    shape = values["gain"].shape
    found = {effect: np.broadcast_to(switched_on(effect, values), shape).any(axis=0) for effect in EFFECTS.values()}
    return {effect: np.asarray(joints) for effect, joints in found.items() if joints.any()}


def acting_bits(effects: dict[Effect, Mask]) -> Ints:
    """(n,) a bit for each effect that acts on a joint, in the registry's order."""
    order = list(EFFECTS.values())
    return np.sum([joints.astype(int) << order.index(effect) for effect, joints in effects.items()], axis=0)


def has_memory(effects: Iterable[Effect]) -> bool:
    """Whether any of them needs the commands from before the replay."""
    return any("first_command" in effect.steps for effect in effects)


def delay_steps(experiment: Experiment, lag: Floats) -> Floats:
    """The whole steps in a lag (..., n). The bounds keep every read inside the command table."""
    return np.clip(np.floor(np.nan_to_num(lag) + 1e-9), 0, experiment.commands.history - 1)


def _play_behind_gearing(experiment: Experiment) -> list[str]:
    """A rotor of its own belongs to one joint, so a motor that turns several cannot have one."""
    values, geared = experiment.robot.dynamics.effects, experiment.transmission.motors.geared
    has_play = np.broadcast_to(switched_on(EFFECTS["gear_play"], values), len(experiment.robot.joints))
    joints = np.array(experiment.joint_names)[has_play[experiment.joints.simulated] & geared]
    return [f"backlash or elasticity on the geared motor of {listing(joints, 3)}"] if len(joints) else []


def unsupported(experiment: Experiment, supported: Collection[str] | None) -> list[str]:
    """Phrases for what the robot has and an engine lacks. `supported` names features; None is every effect."""
    robot, simulated = experiment.robot, experiment.joints.simulated
    found = {name: joints[simulated] for name, joints in features_of(robot.dynamics).items() if supported is not None}
    found["neural actuator"] = np.array([robot.joints[index].network for index in simulated])
    phrases = [
        f"the {name} of {listing(np.array(experiment.joint_names)[joints], 3)}"
        for name, joints in found.items()
        if joints.any() and name not in (supported or ())
    ]
    phrases += _play_behind_gearing(experiment)
    if experiment.law.joints and (supported is not None or not experiment.transmission.drives.is_direct):
        phrases.append(experiment.law.description + " beside a servo on a tendon" * (supported is None))
    if supported is not None:
        phrases += [phrase for part, phrase in experiment.transmission.parts().items() if part not in supported]
    return phrases + (["contact"] if robot.touching and supported is not None and "contact" not in supported else [])


def friction_solver(experiment: Experiment, candidates: Dynamics) -> tuple[Floats, Floats]:
    """MuJoCo's `solreffriction` (B, n, 2) and `solimpfriction` (B, n, 5)."""
    stated = [DEFAULT_SOFTNESS | experiment.robot.joints[index].softness for index in experiment.joints.simulated]
    choice = value_of(candidates, "sticking")[:, experiment.joints.simulated, None]
    solref, solimp = (
        np.where(choice == 0, [each[key] for each in stated], DEFAULT_SOFTNESS[key])
        for key in ("solreffriction", "solimpfriction")
    )
    return solref, np.where(choice > 0, STICKING_SOLIMP, solimp)
