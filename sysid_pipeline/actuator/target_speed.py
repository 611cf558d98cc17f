"""The firmware moves its own target toward the goal no faster than a limit."""

from math import inf

from numpy import clip

from sysid_pipeline.actuator.effect import Effect, Number, Range, Scales, Value


def start_on_goal(target: Number) -> Number:
    """The ramp starts on the first command."""
    ramp = target
    return ramp


def follow_ramp(target: Number, ramp: Number, target_speed: Number, timestep: float) -> Number:
    """Each step moves the target by at most target_speed h."""
    target = ramp = clip(target, ramp - target_speed * timestep, ramp + target_speed * timestep)
    return target, ramp


def _range(size: Scales) -> Range:
    return Range(size.speed / 5, 30 * size.speed, size.speed / 100, positive=True, start=size.speed)


EFFECT = Effect(
    "target_speed",
    {"first_command": start_on_goal, "command": follow_ramp},
    switches=("target_speed",),
    values=(Value("target_speed", "rad/s", inf, 0.7, "target_speed", default_range=_range),),
    state=("ramp",),
    needs="servo",
    exposed_by="large steps",
)
