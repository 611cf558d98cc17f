"""A DC motor's line, as a clamp that narrows with speed."""

from math import inf

from numpy import clip

from sysid_pipeline.actuator.effect import Effect, Number, Range, Scales, Value


def narrow_clamp(least: Number, most: Number, rate: Number, stall_effort: Number, no_load_speed: Number) -> Number:
    """Within the constant clamp, the effort lies between stall_effort (+-1 - rate / no_load_speed)."""
    slip = rate / no_load_speed
    least, most = clip(stall_effort * (-1.0 - slip), least, most), clip(stall_effort * (1.0 - slip), least, most)
    return least, most


def _stall(size: Scales) -> Range:
    return Range(size.effort / 50, 10 * size.effort, size.effort / 100, positive=True, start=size.effort / 1.5)


def _speed(size: Scales) -> Range:
    return Range(size.speed / 2, 30 * size.speed, size.speed / 10, positive=True, start=1.3 * size.speed)


EFFECT = Effect(
    "torque_speed",
    {"drive": narrow_clamp},
    ("stall_effort",),
    values=(
        Value("stall_effort", "N m", inf, 2.0, "torque_speed", "stall", _stall),
        Value("no_load_speed", "rad/s", inf, 3.0, "torque_speed", "no_load", _speed),
    ),
    needs="commanded",
    exposed_by="large, fast steps",
)
