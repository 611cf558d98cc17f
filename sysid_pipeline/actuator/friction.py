"""Coulomb and viscous friction, and the rotor's inertia.

MuJoCo makes dry friction a soft constraint, under which a joint creeps. `sticking` is 1 for friction that holds,
-1 for MuJoCo's default softness, and 0 for whatever the model states.
"""

from sysid_pipeline.actuator.effect import Effect, Number, Value

STICKS, CREEPS = 1.0, -1.0
STICKING_SOLIMP = (0.9999, 0.9999, 0.001, 0.5, 2.0)  # at 0.99 a joint still creeps visibly


def joint_terms(effort: Number, friction: Number, viscous: Number, armature: Number) -> Number:
    """`slowness` is 1 at rest and falls to 0 with speed, for the effects that follow; without stiction it is 0."""
    applied, budget, drag, inertia, slowness = effort, friction, viscous, armature, 0.0 * friction
    return applied, budget, drag, inertia, slowness


EFFECT = Effect("friction", {"joint": joint_terms}, values=(Value("sticking", "", 0.0),))
