"""The time loop for one block of lanes: delayed commands, the actuator, restarts and samples.

Engines add the physics.
"""

import math
from typing import Any

from sysid_pipeline.engines.compiled import hooks, spatial, task_space
from sysid_pipeline.engines.compiled.gears import drive_motion, effort_of_drives, motor_effort, motor_motion
from sysid_pipeline.engines.compiled.hooks import SLOTS
from sysid_pipeline.engines.compiled.lanes import (
    Lanes,
    any_of,
    clip,
    compile_too,
    constant,
    first_lane,
    gather,
    inline,
    log,
    scatter,
    sqrt,
    where,
)
from sysid_pipeline.engines.compiled.layout import (
    COMMANDED,
    DIVERGED,
    LINK,
    LOSSES,
    NO_EFFORT,
    Drives,
    FloatArray,
    Joints,
    Schedule,
    Slab,
    slot_names,
)
from sysid_pipeline.engines.compiled.task_space import find_impedance_effort, find_pose_error, place_tool
from sysid_pipeline.model.recording import POSE_COLUMNS, SETTINGS

compile_too(spatial, task_space)

_SETTINGS, _POSE = len(SETTINGS), len(POSE_COLUMNS)
_STIFFNESS, _DAMPING = SETTINGS.index("stiffness"), SETTINGS.index("damping")
_SQUARED, _SOFT_L1 = LOSSES.index("squared"), LOSSES.index("soft_l1")
ARMATURE = slot_names().index("armature")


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
def _commands(
    drives: Drives, schedule: Schedule, joints: Joints, row: int, joint: int
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """The delayed target, velocity target, effort command and feedforward. Gains that came with them are set."""
    size, whole, fraction = drives.size, joints.delay_whole[joint], joints.delay_fraction[joint]
    if row < schedule.history:
        whole = clip(whole, 0.0, row - 1.0)
    place, zero = row * size + joint, constant(whole, 0.0)
    if schedule.has_gains:
        if schedule.stiffness[place] >= 0:
            joints.slots[joint * SLOTS + _STIFFNESS] = _delayed(schedule.stiffness, place, size, whole, fraction)
        if schedule.damping[place] >= 0:
            joints.slots[joint * SLOTS + _DAMPING] = _delayed(schedule.damping, place, size, whole, fraction)
    return (
        _delayed(schedule.position, place, size, whole, fraction),
        _delayed(schedule.velocity, place, size, whole, fraction) if schedule.has_velocity else zero,
        _delayed(schedule.effort, place, size, whole, fraction) if schedule.has_effort else zero,
        _delayed(schedule.feedforward, place, size, whole, fraction) if schedule.has_feedforward else zero,
    )


@inline
def _take_commands(drives: Drives, schedule: Schedule, joints: Joints, step: int) -> None:
    """A step below zero is from before the replay, and only takes the effects on commands through their history."""
    timestep, slots = drives.timestep, joints.slots
    for joint in range(drives.size):
        acting = drives.acting[joint]
        target, speed, push, feedforward = _commands(drives, schedule, joints, schedule.history + step, joint)
        if step == 1 - schedule.history:
            hooks.first_command(slots, joint, acting, timestep, target, speed, push)
        target, speed, push = hooks.command(slots, joint, acting, timestep, target, speed, push)
        joints.target[joint], joints.speed_target[joint], joints.push[joint] = target, speed, push
        joints.feedforward[joint] = feedforward


@inline
def _follow_tool(drives: Drives, schedule: Schedule, joints: Joints, step: int) -> None:
    """A pose is one message, so it has the delay of the chain's first joint."""
    place_tool(drives, joints)
    if schedule.has_pose and drives.follows_pose:
        whole, fraction = joints.delay_whole[drives.chain_joint[0]], joints.delay_fraction[drives.chain_joint[0]]
        for column in range(_POSE):
            place = (schedule.history + step) * _POSE + column
            joints.pose_target[column] = _delayed(schedule.pose, place, _POSE, whole, fraction)
        find_pose_error(joints)
    if drives.has_impedance:
        find_impedance_effort(drives, joints)


@inline
def _drive(drives: Drives, schedule: Schedule, joints: Joints, step: int) -> None:
    for joint in range(drives.size):
        feedforward = joints.feedforward[joint] + drives.motor_compensates[joint] * joints.carried[joint]
        reading, rate = joints.reading[joint], joints.rate[joint]
        if drives.mixes:
            reading, rate = drive_motion(drives, joints.reading, joint), drive_motion(drives, joints.rate, joint)
            # Feedforward is for a joint, so it goes past the tendons' servos.
            joints.applied[joint], feedforward = feedforward, constant(feedforward, 0.0)
        commanded, effort, damping = hooks.drive(
            joints.slots,
            joint,
            drives.acting[joint],
            drives.timestep,
            joints.target[joint],
            joints.speed_target[joint],
            joints.law_effort[joint] if drives.has_law and drives.by_law[joint] else joints.push[joint],
            feedforward,
            reading,
            rate,
        )
        joints.drive_effort[joint], joints.drive_damping[joint], joints.drive_rate[joint] = effort, damping, rate
        if schedule.recorded_effort == COMMANDED:
            record_effort(joints, joint, step, commanded)


@inline
def _sense(drives: Drives, joints: Joints, step: int) -> None:
    for joint in range(drives.size):
        joints.reading[joint], joints.rate[joint], shown, shown_rate = hooks.sense(
            joints.slots, joint, drives.acting[joint], drives.timestep, joints.position[joint], joints.velocity[joint]
        )
        joints.recent[4 * joint + (step & 3)] = shown, shown_rate, shown


@inline
def _at_joints(drives: Drives, schedule: Schedule, joints: Joints, step: int) -> None:
    efforts = joints.drive_effort
    if drives.mixes:
        efforts = joints.effort
        for joint in range(drives.size):
            efforts[joint] = effort_of_drives(drives, joints.drive_effort, joint) + joints.applied[joint]
    for motor in range(drives.size):
        if schedule.recorded_effort != COMMANDED:
            record_effort(joints, motor, step, efforts[motor])
        speed, reading, rate = joints.velocity[motor], joints.reading[motor], joints.rate[motor]
        effort, outside = efforts[motor], joints.outside[motor]
        if drives.gears:
            speed, reading = motor_motion(drives, joints.velocity, motor), motor_motion(drives, joints.reading, motor)
            rate = motor_motion(drives, joints.rate, motor)
            effort, outside = motor_effort(drives, efforts, motor), motor_effort(drives, joints.outside, motor)
        joints.motor_speed[motor] = speed
        (
            joints.motor_applied[motor],
            joints.budget[motor],
            joints.drag[motor],
            joints.inertia[motor],
            joints.drive_damping[motor],
        ) = hooks.joint_terms(
            joints.slots,
            motor,
            drives.acting[motor],
            drives.timestep,
            speed,
            reading,
            rate,
            effort,
            joints.drive_damping[motor],
            outside,
        )


@inline
def record_effort(joints: Joints, joint: int, step: int, effort: Lanes) -> None:
    """Set the effort in this step's record."""
    position, velocity, _ = joints.recent[4 * joint + (step & 3)]
    joints.recent[4 * joint + (step & 3)] = position, velocity, effort


@inline
def _change_settings(drives: Drives, schedule: Schedule, joints: Joints, row: int) -> None:
    for joint in range(drives.size):
        for setting in range(_SETTINGS):
            logged = schedule.settings[(row * drives.size + joint) * _SETTINGS + setting]
            own = joints.own_settings[joint * _SETTINGS + setting]
            joints.slots[joint * SLOTS + setting] = own if logged < 0 else constant(own, logged)


@inline
def _restart(drives: Drives, schedule: Schedule, joints: Joints, window: int) -> None:
    for joint in range(drives.size):
        signals, zero = schedule.restart_signals[window * drives.size + joint], constant(joints.position[joint], 0.0)
        joints.velocity[joint], joints.outside[joint] = zero + signals[1], zero
        joints.position[joint] = hooks.start_from(
            joints.slots, joint, drives.acting[joint], drives.timestep, zero, signals
        )


@inline
def _loss(slab: Slab, joints: Joints, joint: int, channel: int, place: int, value: Lanes) -> Lanes:
    """`fitting.residuals` defines these."""
    scale, offset = joints.sensors[joint]
    error = (scale[channel] * value + offset[channel] - slab.measured[place]) * slab.weights[place]
    if slab.loss == _SQUARED:
        return error * error
    square = error * error * (1.0 / (slab.loss_scale * slab.loss_scale))
    if slab.loss == _SOFT_L1:
        return 2.0 * error * error / (sqrt(1.0 + square) + 1.0)
    # The kernel's logarithm loses a small argument's digits, and the first terms of its series do not.
    return slab.loss_scale * slab.loss_scale * where(square < 1e-5, square - 0.5 * square * square, log(1.0 + square))


@inline
def _write_sample(size: int, schedule: Schedule, joints: Joints, slab: Slab, sample: int) -> None:
    channels = 2 if schedule.recorded_effort == NO_EFFORT else 3
    first = schedule.sample_steps[sample]
    start = (sample - slab.first_sample) * channels * size
    stride = (slab.stop_sample - slab.first_sample) * channels * size
    state, effort = schedule.sample_weights[sample]
    for joint in range(size):
        a = joints.recent[4 * joint + (first & 3)]
        b = joints.recent[4 * joint + ((first + 1) & 3)]
        c = joints.recent[4 * joint + ((first + 2) & 3)]
        position, velocity = state[0] * a[0] + state[1] * b[0], state[0] * a[1] + state[1] * b[1]
        force = effort[0] * a[2] + effort[1] * b[2] + effort[2] * c[2]
        if slab.loss >= 0:
            place = sample * channels * size + joint
            loss = _loss(slab, joints, joint, 0, place, position) + _loss(
                slab, joints, joint, 1, place + size, velocity
            )
            if channels == 3:
                loss += _loss(slab, joints, joint, 2, place + 2 * size, force)
            joints.loss[joint] += where(position * position + velocity * velocity < DIVERGED**2, loss, math.nan)
            continue
        scatter(slab.output, start + joint, stride, slab.tangent_offset, position)
        scatter(slab.output, start + size + joint, stride, slab.tangent_offset, velocity)
        if channels == 3:
            scatter(slab.output, start + 2 * size + joint, stride, slab.tangent_offset, force)


@inline
def _first_from(steps: Any, step: int) -> int:
    """The first entry at or after `step`, in an increasing list that ends with -1."""
    row = 0
    while 0 <= steps[row] < step:
        row += 1
    return row


def time_loop(begin: Any, restart: Any, prepare: Any, integrate: Any) -> Any:
    """The entry point of an engine, whose arguments each point at their record.

    `begin` runs once, `prepare` finds `joints.carried` at the present state, and `integrate` takes one step. Each takes
    `(drives, joints, physics, block)`; the last also the step, and whether to record the link's effort.
    `restart(physics, block, window)` sets any state that is no joint's.
    """

    def run_slab(
        drives_at: Any, schedule_at: Any, joints_at: Any, slab_at: Any, physics_at: Any, block_at: Any
    ) -> None:
        drives, schedule, joints, slab = drives_at[0], schedule_at[0], joints_at[0], slab_at[0]
        physics, block = physics_at[0], block_at[0]
        resumed, first, sample = slab.resumed[0], slab.first_step, slab.first_sample
        if resumed >= 0:
            first, sample = resumed, slab.resumed[1]
        elif first == 0:
            begin(drives, joints, physics, block)
            first = 1 - schedule.history if drives.has_memory else 0
        change = _first_from(schedule.gain_steps, max(slab.first_step, resumed + 1))
        window = _first_from(schedule.restart_steps, max(slab.first_step, resumed + 1))
        for step in range(first, slab.stop_step):
            if step < 0 or step != resumed:
                if step >= 0:
                    if schedule.gain_steps[change] == step:
                        _change_settings(drives, schedule, joints, change)
                        change += 1
                    if schedule.restart_steps[window] == step:
                        _restart(drives, schedule, joints, window)
                        restart(physics, block, window)
                        window += 1
                    prepare(drives, joints, physics, block)
                    _sense(drives, joints, step)
                _take_commands(drives, schedule, joints, step)
                if step < 0:
                    continue
                if drives.chain_size:
                    _follow_tool(drives, schedule, joints, step)
                if drives.pause_every and step % drives.pause_every == 0:
                    slab.resumed[0], slab.resumed[1] = step, sample
                    return
            _drive(drives, schedule, joints, step)
            _at_joints(drives, schedule, joints, step)
            integrate(drives, joints, physics, block, step, schedule.recorded_effort == LINK)
            while sample < slab.stop_sample and schedule.sample_steps[sample] + 2 == step:
                _write_sample(drives.size, schedule, joints, slab, sample)
                sample += 1

    return run_slab
