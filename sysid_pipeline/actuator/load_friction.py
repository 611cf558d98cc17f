"""Friction that grows with the torque through the gears: the terms of Duclusaud et al. (BAM, 2024)."""

from numpy import absolute, where

from sysid_pipeline.actuator.effect import Effect, Number, Range, Scales, Value


def add_load_friction(
    budget: Number,
    effort: Number,
    outside: Number,
    slowness: Number,
    load_motor: Number,
    load_external: Number,
    load_motor_stribeck: Number,
    load_external_stribeck: Number,
    load_motor_quad: Number,
    load_external_quad: Number,
) -> Number:
    """Adds |external outside - motor effort|. Near rest it adds a second such term, and the weaker torque's square."""
    slow = absolute(load_external_stribeck * outside - load_motor_stribeck * effort)
    weaker = where(
        absolute(outside) < absolute(effort), load_external_quad * outside * outside, load_motor_quad * effort * effort
    )
    slow = slow + where(outside * effort < 0.0, weaker, 0.0)
    budget = budget + absolute(load_external * outside - load_motor * effort) + slowness * slow
    return budget


def _share(_: Scales) -> Range:
    return Range(0.0, 0.9, 0.01, start=0.03)


def _share_of_the_load(_: Scales) -> Range:
    """Above 1, the gear locks itself: no load can drive it backwards."""
    return Range(0.0, 3.0, 0.01, start=0.03)


def _square(size: Scales) -> Range:
    return Range(0.0, 0.5 / size.effort, 0.005 / size.effort)


_VALUES = (
    Value("load_motor", "", 0.0, 0.2, "load_friction", "motor", _share),
    Value("load_external", "", 0.0, 0.1, "load_friction", "external", _share_of_the_load),
    Value("load_motor_stribeck", "", 0.0, None, "load_friction", "motor_stribeck", _share, on_request=True),
    Value("load_external_stribeck", "", 0.0, None, "load_friction", "external_stribeck", _share, on_request=True),
    Value("load_motor_quad", "1/(N m)", 0.0, None, "load_friction", "motor_quad", _square, on_request=True),
    Value("load_external_quad", "1/(N m)", 0.0, None, "load_friction", "external_quad", _square, on_request=True),
)
EFFECT = Effect(
    "load_friction",
    {"joint": add_load_friction},
    switches=tuple(value.name for value in _VALUES),
    values=_VALUES,
    needs="driven",
    exposed_by="lifting and lowering a load",
)
