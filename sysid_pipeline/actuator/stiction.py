"""Friction that is higher near rest: the Stribeck curve, in the form of Duclusaud et al. (BAM, 2024)."""

from numpy import absolute, exp, log

from sysid_pipeline.actuator.effect import Effect, Number, Range, Scales, Value


def add_stiction(
    budget: Number, rate: Number, stiction_excess: Number, stiction_speed: Number, stiction_shape: Number
) -> Number:
    """Adds excess exp(-|rate / speed|^shape)."""
    slowness = exp(-exp(stiction_shape * log(absolute(rate) / stiction_speed + 1e-12)))
    budget = budget + stiction_excess * slowness
    return budget, slowness


def _excess(size: Scales) -> Range:
    return Range(0.0, size.effort, 0.002 * size.effort, start=0.01 * size.effort)


def _speed(size: Scales) -> Range:
    return Range(size.speed / 500, size.speed, size.speed / 500, positive=True, start=size.speed / 10)


EFFECT = Effect(
    "stiction",
    {"joint": add_stiction},
    switches=("stiction_excess",),
    values=(
        Value("stiction_excess", "N m", 0.0, 0.15, "stiction", "excess", _excess),
        Value("stiction_speed", "rad/s", 0.1, 0.25, "stiction", "speed", _speed),
        Value(
            "stiction_shape",
            "",
            2.0,
            None,
            "stiction",
            "shape",
            lambda _: Range(0.5, 10.0, 0.1, positive=True),
            on_request=True,
        ),
    ),
    exposed_by="slow starts and reversals",
)
