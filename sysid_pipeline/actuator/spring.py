"""A spring across the joint, such as a cable's or a counterbalance's, beside any that the model states."""

from sysid_pipeline.actuator.effect import Effect, Number, Range, Scales, Value


def pull_toward_rest(applied: Number, reading: Number, spring_rate: Number, spring_angle: Number) -> Number:
    """Adds rate (angle - reading)."""
    applied = applied + spring_rate * (spring_angle - reading)
    return applied


def _rate(size: Scales) -> Range:
    # At this rate, the joint's whole travel takes its peak effort.
    full = size.effort / max(size.highest - size.lowest, 0.01)
    return Range(0.0, 2 * full, 0.002 * full, start=0.02 * full)


def _angle(size: Scales) -> Range:
    middle, travel = (size.lowest + size.highest) / 2, max(size.highest - size.lowest, 0.01)
    return Range(middle - 10 * travel, middle + 10 * travel, travel, False, spread=2 * travel, start=middle)


EFFECT = Effect(
    "spring",
    {"joint": pull_toward_rest},
    switches=("spring_rate",),
    values=(
        Value("spring_rate", "N m/rad", 0.0, 1.5, "spring", "stiffness", _rate),
        Value("spring_angle", "rad", 0.0, 0.3, "spring", "rest", _angle, signed=True),
    ),
    exposed_by="slow sweeps over the whole range",
)
