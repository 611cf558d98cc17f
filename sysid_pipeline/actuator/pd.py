"""The position and velocity loop. `Dynamics` gives the equations."""

from sysid_pipeline.actuator.effect import Effect, Number


def pd_law(
    target: Number,
    velocity_target: Number,
    effort_command: Number,
    reading: Number,
    rate: Number,
    stiffness: Number,
    damping: Number,
) -> Number:
    """N m, before the gain."""
    commanded = stiffness * (target - reading) + damping * (velocity_target - rate) + effort_command
    return commanded


EFFECT = Effect("pd", {"drive": pd_law})
