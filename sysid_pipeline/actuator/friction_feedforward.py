"""A controller that adds a constant effort in the direction in which its target moves, to cancel dry friction.

One that follows the measured speed instead looks exactly like less friction, and is fitted as that.
"""

from numpy import clip, exp

from sysid_pipeline.actuator.effect import Effect, Number, Range, Scales, Value


def rest_on_target(target: Number) -> Number:
    """It starts at rest on the first command."""
    trailing_target = target
    return trailing_target


def push_ahead(
    target: Number,
    effort_command: Number,
    trailing_target: Number,
    friction_feedforward: Number,
    feedforward_period: Number,
    feedforward_speed: Number,
    timestep: float,
) -> Number:
    """A held target moves in jumps, so its speed is taken over about one period of the commands."""
    trailing_target = target + (trailing_target - target) * exp(-timestep / feedforward_period)
    heading = clip((target - trailing_target) / (feedforward_period * feedforward_speed), -1.0, 1.0)
    effort_command = effort_command + friction_feedforward * heading
    return effort_command, trailing_target


def _range(size: Scales) -> Range:
    return Range(0.0, size.effort, 0.002 * size.effort, start=0.01 * size.effort)


EFFECT = Effect(
    "friction_feedforward",
    {"first_command": rest_on_target, "command": push_ahead},
    switches=("friction_feedforward",),
    values=(
        Value("friction_feedforward", "N m", 0.0, 0.1, "friction_feedforward", default_range=_range),
        Value("feedforward_period", "s", 0.01, from_data=lambda size: min(max(size.command_period / 2, 0.002), 0.1)),
        # The speed from which the whole of it acts.
        Value("feedforward_speed", "rad/s", 0.02, from_data=lambda size: 0.01 * size.speed),
    ),
    state=("trailing_target",),
    needs="servo",
    exposed_by="slow reversals",
)
