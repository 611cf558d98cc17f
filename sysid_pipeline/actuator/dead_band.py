"""A position loop that ignores small errors."""

from numpy import clip

from sysid_pipeline.actuator.effect import Effect, Number, Range, Scales, Value


def ignore_small_error(target: Number, reading: Number, dead_band: Number) -> Number:
    """The loop sees an error that is `dead_band` smaller, and none within that."""
    target = target - clip(target - reading, -dead_band, dead_band)
    return target


def _range(size: Scales) -> Range:
    travel = max(size.highest - size.lowest, 0.01)
    return Range(0.0, 0.1 * travel, 0.0005 * travel, start=0.002 * travel)


EFFECT = Effect(
    "dead_band",
    {"drive": ignore_small_error},
    switches=("dead_band",),
    values=(Value("dead_band", "rad", 0.0, 0.01, "dead_band", default_range=_range),),
    needs="servo",
    exposed_by="small steps, and loads that change sign",
)
