"""The effort limit, and the switch that turns the torque off."""

from numpy import clip, where

from sysid_pipeline.actuator.effect import Effect, Number


def clamp_effort(effort: Number, drive_damping: Number, least: Number, most: Number, torque_enable: Number) -> Number:
    """A saturated drive does not respond to speed, so it adds no damping."""
    drive_damping = torque_enable * where((effort > least) & (effort < most), drive_damping, 0.0)
    effort = torque_enable * clip(effort, least, most)
    return effort, drive_damping


EFFECT = Effect("clamp", {"drive": clamp_effort})
