"""Commands pass through a first-order filter, as under MuJoCo's `timeconst`."""

from numpy import exp, where

from sysid_pipeline.actuator.effect import Effect, Number, Range, Value


def settle_filter(target: Number, velocity_target: Number, effort_command: Number) -> Number:
    """It starts at rest on the first command."""
    lagged_target, lagged_velocity, lagged_effort = target, velocity_target, effort_command
    return lagged_target, lagged_velocity, lagged_effort


def filter_commands(
    target: Number,
    velocity_target: Number,
    effort_command: Number,
    lagged_target: Number,
    lagged_velocity: Number,
    lagged_effort: Number,
    target_lag: Number,
    timestep: float,
) -> Number:
    """d lagged / dt = (command - lagged) / target_lag, exactly over a step. The drive gets the value from before it."""
    share, lags = 1.0 - exp(-timestep / (target_lag + 1e-12)), target_lag > 0.0
    target, lagged_target = where(lags, lagged_target, target), lagged_target + share * (target - lagged_target)
    velocity_target, lagged_velocity = (
        where(lags, lagged_velocity, velocity_target),
        lagged_velocity + share * (velocity_target - lagged_velocity),
    )
    effort_command, lagged_effort = (
        where(lags, lagged_effort, effort_command),
        lagged_effort + share * (effort_command - lagged_effort),
    )
    return target, velocity_target, effort_command, lagged_target, lagged_velocity, lagged_effort


EFFECT = Effect(
    "target_lag",
    {"first_command": settle_filter, "command": filter_commands},
    switches=("target_lag",),
    values=(
        Value("target_lag", "s", 0.0, 0.03, "target_lag", default_range=lambda _: Range(1e-4, 0.5, 0.002, start=0.005)),
    ),
    state=("lagged_target", "lagged_velocity", "lagged_effort"),
    needs="commanded",
    exposed_by="steps or fast chirps",
)
