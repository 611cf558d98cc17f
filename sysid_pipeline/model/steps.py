"""Limits on how finely, and for how long, a replay may step."""

from sysid_pipeline.support.errors import InputError

MIN_TIMESTEP = 1e-5  # s
MAX_STEPS = 20_000_000  # in one chunk: over five hours at 1 kHz
MAX_JOINT_STEPS = 250_000_000  # an hour of 30 joints at 2 kHz has 216 million


def check_steps(where: object, duration: float, joints: int, timestep: float) -> None:
    """Refuse a replay of `duration` seconds that is beyond the limits."""
    if timestep < MIN_TIMESTEP:
        cause = f"the time step is {timestep:g} s, below the limit of {MIN_TIMESTEP:g} s"
        raise InputError(where, cause, "Set simulation.timestep to a larger one, such as 0.001.")
    if duration / timestep > (most := min(MAX_STEPS, MAX_JOINT_STEPS // max(joints, 1))):
        cause = (
            f"{duration:.3g} s at a step of {timestep:g} s is beyond the limit of {most:,} steps for {joints} joints"
        )
        raise InputError(where, cause, "Set a larger simulation.timestep, or use shorter chunks.")
