"""From delayed commands to motor effort. `Dynamics` gives the equations."""

from sysid_pipeline.engines.featherstone.lanes import Lanes, any_of, clip, constant, first_lane, gather, inline, where
from sysid_pipeline.engines.featherstone.layout import Candidates, FloatArray, Schedule, Tree, Work


@inline
def _delayed(table: FloatArray, place: int, size: int, whole: Lanes, fraction: Lanes) -> Lanes:
    """The entry `whole + fraction` rows above `table[place]`."""
    if any_of(whole != first_lane(whole)):
        newer = gather(table, place - whole * size)
        older = gather(table, (place - size) - whole * size)
        return newer + fraction * (older - newer)
    place -= int(first_lane(whole)) * size
    return table[place] + fraction * (table[place - size] - table[place])


@inline
def change_gains(tree: Tree, schedule: Schedule, candidates: Candidates, work: Work, row: int) -> None:
    """Put a row of the gain schedule in force."""
    for joint in range(tree.size):
        stiffness = schedule.stiffness[row * tree.size + joint]
        damping = schedule.damping[row * tree.size + joint]
        like = candidates.stiffness[joint]
        work.stiffness[joint] = like if stiffness < 0 else constant(like, stiffness)
        work.damping[joint] = candidates.damping[joint] if damping < 0 else constant(like, damping)


@inline
def motor_effort(
    tree: Tree, schedule: Schedule, candidates: Candidates, work: Work, step: int, joint: int
) -> tuple[Lanes, Lanes]:
    """The commanded and the delivered effort. Also sets the damping that the step integrates implicitly."""
    size, place = tree.size, (schedule.history + step) * tree.size + joint
    whole = candidates.delay_whole[joint]
    fraction = candidates.delay_fraction[joint]
    velocity = work.velocity[joint]
    damping = work.damping[joint]
    gain = candidates.gain[joint]

    error = (
        _delayed(schedule.position, place, size, whole, fraction)
        - candidates.encoder_bias[joint]
        - work.position[joint]
    )
    commanded = work.stiffness[joint] * error - damping * velocity
    if schedule.has_velocity:
        commanded += damping * _delayed(schedule.velocity, place, size, whole, fraction)
    if schedule.has_effort:
        commanded += _delayed(schedule.effort, place, size, whole, fraction)
    if tree.integrates:
        windup = tree.integral_limit[joint]
        work.error_integral[joint] = clip(work.error_integral[joint] + tree.timestep * error, -windup, windup)
        commanded += candidates.integral[joint] * work.error_integral[joint]

    wanted = gain * commanded + tree.motor_compensates[joint] * work.feedforward[joint]
    if schedule.has_feedforward:
        wanted += _delayed(schedule.feedforward, place, size, whole, fraction)
    low, high = -candidates.effort_limit[joint], candidates.effort_limit[joint]
    if tree.stall_effort[joint] > 0:
        stall = tree.stall_effort[joint]
        back_emf = velocity * (stall / tree.no_load_speed[joint])
        low, high = clip(-stall - back_emf, low, high), clip(stall - back_emf, low, high)

    # A saturated drive does not respond to velocity, so it adds no damping.
    responsive = where((wanted > low) & (wanted < high), gain * damping * tree.implicit[joint], 0.0)
    work.implicit_damping[joint] = candidates.viscous[joint] + responsive
    return commanded, clip(wanted, low, high)
