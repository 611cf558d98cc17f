"""A rigid joint, read with a constant error, and the calibration of its logged effort.

A logged current is `current_scale` times the torque. A log that is fitted by torque reads `effort_offset` N m more than
the joint takes, `effort_lag` seconds late. None of these changes how the robot moves.
"""

from sysid_pipeline.actuator.effect import Effect, Number, Value


def true_position(position: Number, encoder_bias: Number) -> Number:
    """From the logged position."""
    position = position - encoder_bias
    return position


def read_encoder(position: Number, velocity: Number, encoder_bias: Number) -> Number:
    """reading = position + encoder_bias."""
    reading, rate, shown, shown_rate = position + encoder_bias, velocity, position, velocity
    return reading, rate, shown, shown_rate


EFFECT = Effect(
    "encoder",
    {"start": true_position, "sense": read_encoder},
    values=(Value("current_scale", "per N m", 1.0), Value("effort_offset", "N m", 0.0), Value("effort_lag", "s", 0.0)),
)
