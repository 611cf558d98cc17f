"""Coulomb friction that varies with the angle: smooth, positive, and flat beyond the angles that were logged."""

from numpy import absolute, clip, exp, where

from sysid_pipeline.actuator.effect import Effect, Number, Range, Scales, Value


def vary_with_angle(
    budget: Number, reading: Number, angle_slope: Number, angle_curve: Number, angle_centre: Number, angle_reach: Number
) -> Number:
    """friction exp(slope x + curve x^2), where x is the place in the logged range, eased to a stop."""
    place = clip((reading - angle_centre) / angle_reach, -1.0, 1.0)
    beyond = clip(absolute(place) - 0.8, 0.0, 1.0)
    eased = place - where(place > 0.0, beyond, -beyond) * beyond * 2.5
    budget = budget * exp(eased * (angle_slope + angle_curve * eased))
    return budget


def _range(_: Scales) -> Range:
    return Range(-3.0, 3.0, 0.5, logarithmic=False, spread=1.0)


EFFECT = Effect(
    "angle_friction",
    {"joint": vary_with_angle},
    switches=("angle_slope", "angle_curve"),
    values=(
        Value("angle_slope", "", 0.0, 0.6, "angle_friction", "slope", _range, signed=True),
        Value("angle_curve", "", 0.0, -0.7, "angle_friction", "curve", _range, signed=True),
        Value("angle_centre", "rad", 0.0, from_data=lambda size: (size.lowest + size.highest) / 2),
        Value("angle_reach", "rad", 1.0, 0.4, from_data=lambda size: max((size.highest - size.lowest) / 2, 0.01)),
    ),
    exposed_by="slow sweeps both ways over the whole range",
)
