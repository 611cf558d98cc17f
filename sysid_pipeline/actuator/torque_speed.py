"""A DC motor's line, as a clamp that narrows with speed."""

from numpy import clip

from sysid_pipeline.actuator.effect import Effect, Number


def narrow_clamp(least: Number, most: Number, rate: Number, stall_effort: Number, no_load_speed: Number) -> Number:
    """Within the constant clamp, the effort lies between stall_effort (+-1 - rate / no_load_speed)."""
    slip = rate / no_load_speed
    least, most = clip(stall_effort * (-1.0 - slip), least, most), clip(stall_effort * (1.0 - slip), least, most)
    return least, most


EFFECT = Effect("torque_speed", {"drive": narrow_clamp}, ("stall_effort",))
