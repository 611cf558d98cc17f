"""The firmware moves its own target toward the goal with limited acceleration, and brakes so as to stop there.

Some servos skip the profile when a goal is sent twice. `target_release` is how long a goal must stay unchanged for
that.
"""

from math import inf

from numpy import absolute, clip, sqrt, where

from sysid_pipeline.actuator.effect import Effect, Number, Range, Scales, Value


def rest_on_goal(target: Number) -> Number:
    """The profile starts at rest on the first command."""
    profile, profile_speed, last_goal, unchanged_for = target, 0.0 * target, target, 0.0 * target
    return profile, profile_speed, last_goal, unchanged_for


def follow_profile(
    target: Number,
    profile: Number,
    profile_speed: Number,
    last_goal: Number,
    unchanged_for: Number,
    target_acceleration: Number,
    target_speed: Number,
    target_release: Number,
    timestep: float,
) -> Number:
    """At a distance d, aim for the speed sqrt(2 a d), and change speed by at most a h."""
    distance = target - profile
    most = target_acceleration * timestep
    # Less half a step's change, so that it stops on the goal instead of hunting about it.
    square = 2.0 * target_acceleration * absolute(distance)
    braking = square / (sqrt(square + 0.25 * most * most) + 0.5 * most)
    fastest = where(braking < target_speed, braking, target_speed)
    wanted = clip(distance * (1.0 / timestep), -fastest, fastest)
    profile_speed = profile_speed + clip(wanted - profile_speed, -most, most)
    unchanged_for = where(absolute(target - last_goal) < 1e-9, unchanged_for + timestep, 0.0)
    released, last_goal = unchanged_for > target_release, target
    profile = where(released, target, profile + timestep * profile_speed)
    profile_speed, target = where(released, 0.0, profile_speed), profile
    return target, profile, profile_speed, last_goal, unchanged_for


def _range(size: Scales) -> Range:
    peak = size.acceleration
    return Range(peak / 10, 300 * peak, peak / 100, positive=True, start=1.5 * peak)


EFFECT = Effect(
    "target_acceleration",
    {"first_command": rest_on_goal, "command": follow_profile},
    switches=("target_acceleration",),
    values=(
        Value("target_acceleration", "rad/s^2", inf, 12.0, "target_acceleration", default_range=_range),
        Value("target_release", "s", inf, options=lambda size: (inf, 1.05 * size.command_period)),
    ),
    state=("profile", "profile_speed", "last_goal", "unchanged_for"),
    needs="servo",
    exposed_by="fast chirps",
)
