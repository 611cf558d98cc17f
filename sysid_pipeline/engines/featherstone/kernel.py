"""The time loop for one block of lanes."""

from typing import Any

from sysid_pipeline.engines.featherstone.actuator import change_gains, motor_effort
from sysid_pipeline.engines.featherstone.constraints import constrained_acceleration, size_constraints
from sysid_pipeline.engines.featherstone.lanes import constant, inline, scatter
from sysid_pipeline.engines.featherstone.layout import (
    COMMANDED,
    LINK,
    NO_EFFORT,
    Candidates,
    Schedule,
    Slab,
    Tree,
    Work,
)
from sysid_pipeline.engines.featherstone.rigid_tree import (
    factorise,
    gravity_feedforward,
    inward_pass,
    outward_pass,
    solve,
)


@inline
def _step(tree: Tree, schedule: Schedule, candidates: Candidates, work: Work, step: int) -> None:
    """One step of MuJoCo's `implicitfast`, which also records the state and effort at its start."""
    outward_pass(tree, candidates, work)
    inward_pass(tree, candidates, work)
    if tree.compensates:
        gravity_feedforward(tree, work)
    for joint in range(tree.size):
        position, velocity = work.position[joint], work.velocity[joint]
        commanded, delivered = motor_effort(tree, schedule, candidates, work, step, joint)
        passive = (
            tree.spring_stiffness[joint] * (tree.spring_rest[joint] - position) - candidates.viscous[joint] * velocity
        )
        carried = (1.0 - tree.motor_compensates[joint]) * work.feedforward[joint]
        work.force[joint] = delivered + passive + carried - work.bias[joint]
        _remember(
            work, joint, step, (position, velocity, commanded if schedule.recorded_effort == COMMANDED else delivered)
        )
    constrained_acceleration(tree, candidates, work)

    for joint in range(tree.size):
        force = work.force[joint] + work.constraint[joint]
        if schedule.recorded_effort == LINK:
            on_link = force + work.bias[joint] - candidates.armature[joint] * work.acceleration[joint]
            _remember(work, joint, step, (work.position[joint], work.velocity[joint], on_link))
        work.acceleration[joint] = force
        work.diagonal[joint] = tree.timestep * work.implicit_damping[joint]
    factorise(tree, work)
    solve(tree, work, work.acceleration)
    for joint in range(tree.size):
        work.velocity[joint] += tree.timestep * work.acceleration[joint]
        work.position[joint] += tree.timestep * work.velocity[joint]


@inline
def _remember(work: Work, joint: int, step: int, record: Any) -> None:
    work.recent[4 * joint + (step & 3)] = record


@inline
def _restart(tree: Tree, schedule: Schedule, candidates: Candidates, work: Work, window: int) -> None:
    for joint in range(tree.size):
        place, bias = window * tree.size + joint, candidates.encoder_bias[joint]
        work.position[joint] = schedule.restart_position[place] - bias
        work.velocity[joint] = constant(bias, schedule.restart_velocity[place])
        work.error_integral[joint] = constant(bias, schedule.restart_integral[place])


@inline
def _write_sample(tree: Tree, schedule: Schedule, work: Work, slab: Slab, sample: int) -> None:
    channels = 2 if schedule.recorded_effort == NO_EFFORT else 3
    first = schedule.sample_steps[sample]
    start = (sample - slab.first_sample) * channels * tree.size
    stride = (slab.stop_sample - slab.first_sample) * channels * tree.size
    state, effort = schedule.sample_weights[sample]
    for joint in range(tree.size):
        a = work.recent[4 * joint + (first & 3)]
        b = work.recent[4 * joint + ((first + 1) & 3)]
        c = work.recent[4 * joint + ((first + 2) & 3)]
        scatter(slab.output, start + joint, stride, slab.tangent_offset, state[0] * a[0] + state[1] * b[0])
        scatter(slab.output, start + tree.size + joint, stride, slab.tangent_offset, state[0] * a[1] + state[1] * b[1])
        if channels == 3:
            value = effort[0] * a[2] + effort[1] * b[2] + effort[2] * c[2]
            scatter(slab.output, start + 2 * tree.size + joint, stride, slab.tangent_offset, value)


@inline
def _first_from(steps: Any, step: int) -> int:
    """The first entry at or after `step`, in an increasing list that ends with -1."""
    row = 0
    while 0 <= steps[row] < step:
        row += 1
    return row


def run_slab(tree_at: Any, schedule_at: Any, candidates_at: Any, work_at: Any, slab_at: Any) -> None:
    """The entry point. Each argument points at its record."""
    tree = tree_at[0]
    schedule = schedule_at[0]
    candidates = candidates_at[0]
    work = work_at[0]
    slab = slab_at[0]
    if slab.first_step == 0:
        size_constraints(tree, candidates, work)
    gains = _first_from(schedule.gain_steps, slab.first_step)
    window = _first_from(schedule.restart_steps, slab.first_step)
    sample = slab.first_sample
    for step in range(slab.first_step, slab.stop_step):
        if schedule.gain_steps[gains] == step:
            change_gains(tree, schedule, candidates, work, gains)
            gains += 1
        if schedule.restart_steps[window] == step:
            _restart(tree, schedule, candidates, work, window)
            window += 1
        _step(tree, schedule, candidates, work, step)
        while sample < slab.stop_sample and schedule.sample_steps[sample] + 2 == step:
            _write_sample(tree, schedule, work, slab, sample)
            sample += 1
