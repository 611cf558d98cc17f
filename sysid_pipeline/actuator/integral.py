"""The drive's integral term, with a limit on its state."""

from numpy import clip, where

from sysid_pipeline.actuator.effect import Effect, Number


def resume_integral(logged_integral: Number, position: Number, first_position: Number, command_lag: Number) -> Number:
    """In mid-log, the state is the integral of the logged error, less the part that the drive never saw.

    Commands that reach it late differ from the logged ones by that lag times their speed, which sums to their travel.
    The joint's own travel stands in for that, and differs from it by the tracking error.
    """
    unseen = where(logged_integral * logged_integral > 0.0, command_lag * (position - first_position), 0.0)
    error_integral = logged_integral - unseen
    return error_integral


def integrate_error(
    commanded: Number,
    target: Number,
    reading: Number,
    error_integral: Number,
    integral: Number,
    integral_limit: Number,
    timestep: float,
) -> Number:
    """Adds integral * INT(target - reading)."""
    error_integral = clip(error_integral + timestep * (target - reading), -integral_limit, integral_limit)
    commanded = commanded + integral * error_integral
    return commanded, error_integral


EFFECT = Effect(
    "integral", {"start": resume_integral, "drive": integrate_error}, ("integral",), state=("error_integral",)
)
