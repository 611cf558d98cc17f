"""A position loop around a PI speed loop, as industrial servo drives have.

With position gain p, and speed gains k and i, the effort is (k + i INT) (p (q* - q) + v* - v). That is the PD law with
stiffness k p and damping k, plus `cascade_rate` = i / k times the integral of that same law.
A drive limits both the speed that the position loop asks for, and the integrator's effort.
"""

from math import inf

from numpy import absolute, clip, where

from sysid_pipeline.actuator.effect import Effect, Number, Range, Scales, Value


def resume_speed_loop(
    mean_load: Number,
    mean_travel: Number,
    mean_velocity: Number,
    mean_acceleration: Number,
    mean_direction: Number,
    mean_error: Number,
    mean_error_sum: Number,
    mean_speed_target: Number,
    mean_speed_target_sum: Number,
    command_lag: Number,
    friction: Number,
    viscous: Number,
    armature: Number,
    stiffness: Number,
    damping: Number,
    gain: Number,
    cascade_rate: Number,
    cascade_limit: Number,
    cascade_speed: Number,
) -> Number:
    """No log holds the integrator, and its limit hides its past. So it starts at what the logged motion takes.

    Over the moments after the restart, that is the effort needed, less the PD law, less what the integrator gains.
    """
    needed = mean_load + armature * mean_acceleration + viscous * mean_velocity + friction * mean_direction
    asked = stiffness * (mean_error - command_lag * mean_velocity) + damping * mean_speed_target
    asked_sum = stiffness * (mean_error_sum - command_lag * mean_travel) + damping * mean_speed_target_sum
    allowed = where(damping > 0.0, clip(damping * cascade_speed / (absolute(asked) + 1e-12), 0.0, 1.0), 1.0)
    mean_sum = needed / gain - allowed * asked + damping * mean_velocity
    has_room = clip(10.0 * (0.95 - absolute(mean_sum) / cascade_limit), 0.0, 1.0)  # near its limit, it gains nothing
    gained = has_room * cascade_rate * (allowed * asked_sum - damping * mean_travel)
    cascade_sum = where(cascade_rate > 0.0, mean_sum - gained, 0.0)
    cascade_starts = where(cascade_rate > 0.0, 1.0, cascade_sum)
    return cascade_sum, cascade_starts


def integrate_speed_error(
    commanded: Number,
    effort_command: Number,
    rate: Number,
    damping: Number,
    cascade_speed: Number,
    cascade_starts: Number,
    cascade_sum: Number,
    cascade_rate: Number,
    cascade_limit: Number,
    timestep: float,
) -> Number:
    """`cascade_sum` is the integrator's share of the effort. At a start, it gives up what is commanded as effort."""
    asked = commanded - effort_command + damping * rate  # the damping times the speed that is asked for
    beyond = asked - clip(asked, -damping * cascade_speed, damping * cascade_speed)
    commanded = commanded - where(damping * cascade_rate > 0.0, beyond, 0.0)
    change = timestep * cascade_rate * (commanded - effort_command) - cascade_starts * effort_command
    cascade_sum = clip(cascade_sum + change, -cascade_limit, cascade_limit)
    commanded, cascade_starts = commanded + cascade_sum, 0.0 * cascade_starts
    return commanded, cascade_sum, cascade_starts


def _rate(_: Scales) -> Range:
    return Range(0.0, 300.0, 0.2, start=3.0)


def _limit(size: Scales) -> Range:
    """A limit has no slope unless it bites, so it starts low."""
    start = max(min(size.effort, size.inertia * size.acceleration) / 2, size.effort / 50)
    return Range(start / 20, 10 * size.effort, start / 20, positive=True, start=start)


def _speed(size: Scales) -> Range:
    return Range(size.speed / 5, 30 * size.speed, size.speed / 100, positive=True, start=size.speed)


EFFECT = Effect(
    "cascade",
    {"start": resume_speed_loop, "drive": integrate_speed_error},
    switches=("cascade_rate",),
    values=(
        Value("cascade_rate", "1/s", 0.0, 4.0, "cascade", "rate", _rate),
        Value("cascade_limit", "N m", inf, 0.8, "cascade", "limit", _limit),
        Value("cascade_speed", "rad/s", inf, 2.0, "cascade", "speed", _speed),
    ),
    state=("cascade_starts", "cascade_sum"),
    needs="servo",
    exposed_by="steps, and holds under load",
)
