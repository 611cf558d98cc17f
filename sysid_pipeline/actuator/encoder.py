"""A rigid joint, read with a constant error."""

from sysid_pipeline.actuator.effect import Effect, Number


def true_position(position: Number, encoder_bias: Number) -> Number:
    """From the logged position."""
    position = position - encoder_bias
    return position


def read_encoder(position: Number, velocity: Number, encoder_bias: Number) -> Number:
    """reading = position + encoder_bias."""
    reading, rate, shown, shown_rate = position + encoder_bias, velocity, position, velocity
    return reading, rate, shown, shown_rate


EFFECT = Effect("encoder", {"start": true_position, "sense": read_encoder})
