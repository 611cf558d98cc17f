"""The effects as laws from a joint's motion to the effort that it takes, for the torque residual and its export."""

import numpy as np

from sysid_pipeline.actuator.effect import Effect, signature_of
from sysid_pipeline.actuator.registry import EFFECTS, VALUES, switched_on, value_of
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.support.arrays import Floats

_PASSES = 8
_AT_REST = 0.01  # share of a joint's peak speed


def shows_in_torque(effect: Effect) -> bool:
    """Whether it acts at the joint, and depends only on the present motion and load."""
    return "joint" in effect.steps and not effect.state


def joint_laws(dynamics: Dynamics) -> tuple[list[Effect], dict[str, Floats]]:
    """Those that act on this robot or batch and show in torque, and the values (..., J) that their steps read."""
    effects = [
        effect
        for effect in EFFECTS.values()
        if shows_in_torque(effect) and np.any(switched_on(effect, dynamics.effects))
    ]
    read = {name for effect in effects for name in signature_of(effect.steps["joint"])[0]}
    values = {name: value_of(dynamics, name) for name in sorted(read & set(VALUES))}
    return effects, values | {name: getattr(dynamics, name) for name in ("friction", "viscous", "armature")}


def passes_for(values: dict[str, Floats]) -> int:
    """Friction that grows with the motor's effort is on both sides of the equation, and is found by repeating it."""
    return _PASSES if any(name.startswith("load_motor") and share.any() for name, share in values.items()) else 1


def rest_speed(peak: Floats) -> Floats:
    """(J,) rad/s within which dry friction turns from one direction to the other, for the joints' peak speeds."""
    return _AT_REST * peak
