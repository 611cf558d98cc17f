"""From commanded to delivered effort."""

from sysid_pipeline.actuator.effect import Effect, Number, Value


def deliver(
    commanded: Number,
    feedforward: Number,
    gain: Number,
    damping: Number,
    implicit: Number,
    effort_limit: Number,
    effort_centre: Number,
) -> Number:
    """Also gives the range to which the effort will be clamped. `implicit` is 0 where damping is explicit."""
    effort, drive_damping = gain * commanded + feedforward, gain * damping * implicit
    least, most = effort_centre - effort_limit, effort_centre + effort_limit
    return effort, drive_damping, least, most


EFFECT = Effect("gain", {"drive": deliver}, values=(Value("effort_centre", "N m", 0.0),))
