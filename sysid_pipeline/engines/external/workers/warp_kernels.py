"""What surrounds MuJoCo Warp's step, with a thread for each world and joint. It mirrors `engines.compiled.stepping`.

The step's number lives on the device, so that one captured graph serves every step.
"""

from typing import Any, TypeAlias, cast

import actuator_hooks as hooks  # written by `engines.warp.actuator_source`
import numpy as np
import warp as wp

wp.set_module_options({"enable_backward": False})
wp.set_module_options({"enable_backward": False}, hooks)

NO_EFFORT, COMMANDED, MOTOR, LINK = range(4)
SOFT_L1, CAUCHY = 1, 2
_DIVERGED = 1e6
Real: TypeAlias = wp.float64
BiasParameters = wp.types.vector(10, float)


@wp.struct
class Replay:
    """For B worlds, n joints, K steps, S samples and C channels."""

    timestep: Real
    history: int
    has_memory: int
    compensates: int
    has_contact: int
    recorded_effort: int
    acting: wp.array[int]  # (n,)
    places: wp.array[int]  # (n,) in qpos
    dofs: wp.array[int]  # (n,)
    motor_compensates: wp.array[Real]  # (n,)
    commands: wp.array2d[wp.vec4d]  # (history + K, n) position, velocity, effort and feedforward
    gains: wp.array3d[Real]  # (history + K, n, 2) delayed with them; one row, or negative, if not
    settings_row: wp.array[int]  # (K,) -1 where nothing changes
    settings: wp.array3d[Real]  # (rows, n, settings); negative where the candidate's applies
    restart_row: wp.array[int]  # (K,) likewise
    restarts: wp.array3d[Real]  # (rows, n, signals of the `start` hook)
    samples_before: wp.array[int]  # (K + 1,) those that are complete before each step
    sample_weights: wp.array2d[wp.vec3d]  # (S, 2)
    slots: wp.array3d[Real]  # (B, n, slots)
    own_settings: wp.array3d[Real]  # (B, n, settings)
    delay_whole: wp.array2d[int]  # (B, n), as are the next three
    delay_fraction: wp.array2d[Real]
    stick_weight: wp.array2d[Real]
    stick_rate: wp.array2d[Real]
    measured: wp.array3d[Real]  # (S, C, n); this and the next five are `engines.base.Target`
    weights: wp.array3d[Real]
    scale: wp.array3d[Real]
    offset: wp.array3d[Real]
    loss: int
    loss_scale: Real
    # The replay's own state and results.
    step: wp.array[int]
    first_sample: wp.array[int]  # of `output`
    speed: wp.array2d[Real]  # (B, n) before the step
    outside: wp.array2d[Real]
    recent: wp.array3d[wp.vec3d]  # (B, n, 4) position, velocity and effort, by step mod 4
    output: wp.array4d[Real]  # (B, samples, C, n); without samples if only the cost is wanted
    cost: wp.array2d[Real]  # (B, n)
    # MuJoCo Warp's.
    dof_frictionloss: wp.array2d[float]
    dof_damping: wp.array2d[float]
    dof_armature: wp.array2d[float]
    actuator_biasprm: wp.array2d[BiasParameters]
    qpos: wp.array2d[float]
    qvel: wp.array2d[float]
    qacc: wp.array2d[float]
    ctrl: wp.array2d[float]
    qfrc_applied: wp.array2d[float]
    qfrc_bias: wp.array2d[float]
    qfrc_constraint: wp.array2d[float]
    qfrc_passive: wp.array2d[float]
    qfrc_gravcomp: wp.array2d[float]


def new_replay(arrays: dict[str, Any], model: Any, data: Any, output_shape: tuple[int, int, int, int]) -> Any:
    """A `Replay` at its first step."""
    count, _, _, size = output_shape
    shapes = dict.fromkeys(("speed", "outside", "cost"), (count, size))
    zeros = {"step": 1, "first_sample": 1, "recent": (count, size, 4, 3), "output": output_shape, **shapes}
    given, replay = {name: np.zeros(shape) for name, shape in zeros.items()} | arrays, Replay()
    for name, field in cast(Any, Replay).vars.items():
        if name in given:
            values = given[name]
            setattr(replay, name, wp.array(values, dtype=field.type.dtype) if values.ndim else values.item())
        elif name.startswith(("dof_", "actuator_", "q", "ctrl")):
            setattr(replay, name, getattr(model if hasattr(model, name) else data, name))
    return replay


@wp.func
def _delayed(replay: Replay, world: int, joint: int, row: int) -> wp.vec4d:
    newer = row - wp.min(replay.delay_whole[world, joint], row - 1)
    if replay.gains.shape[0] > 1:
        for gain in range(2):
            logged = replay.gains[newer, joint, gain]
            before = replay.gains[newer - 1, joint, gain]
            if logged >= Real(0.0):
                replay.slots[world, joint, gain] = logged + replay.delay_fraction[world, joint] * (before - logged)
    commands = replay.commands[newer, joint]
    return commands + replay.delay_fraction[world, joint] * (replay.commands[newer - 1, joint] - commands)


@wp.func
def _carried_by_motor(replay: Replay, world: int, joint: int) -> Real:
    return replay.motor_compensates[joint] * Real(replay.qfrc_gravcomp[world, replay.dofs[joint]])


@wp.kernel
def begin(replay: Replay) -> None:
    """Take the effects on commands through their history."""
    world, joint = wp.tid()
    slots, acting = replay.slots[world, joint], replay.acting[joint]
    for row in range(1, replay.history * replay.has_memory):
        sent = _delayed(replay, world, joint, row)
        if row == 1:
            hooks.first_command_hook(slots, acting, replay.timestep, sent[0], sent[1], sent[2])
        _target, _speed, _push = hooks.command_hook(slots, acting, replay.timestep, sent[0], sent[1], sent[2])


@wp.kernel
def restart(replay: Replay) -> None:
    """Take up logged settings, and the logged state at a window's start."""
    world, joint = wp.tid()
    slots, change = replay.slots[world, joint], replay.settings_row[replay.step[0]]
    if change >= 0:
        for setting in range(replay.settings.shape[2]):
            logged = replay.settings[change, joint, setting]
            slots[setting] = wp.where(logged < Real(0.0), replay.own_settings[world, joint, setting], logged)
    window = replay.restart_row[replay.step[0]]
    if window >= 0:
        state = replay.restarts[window, joint]
        position = hooks.start_from(slots, replay.acting[joint], replay.timestep, state)
        replay.qpos[world, replay.places[joint]] = float(position)
        replay.qvel[world, replay.dofs[joint]] = float(state[1])
        replay.outside[world, joint] = Real(0.0)


@wp.kernel
def drive(replay: Replay) -> None:
    """Run the actuator, and hand its outputs to MuJoCo Warp."""
    world, joint = wp.tid()
    slots, acting, timestep = replay.slots[world, joint], replay.acting[joint], replay.timestep
    step, dof = replay.step[0], replay.dofs[joint]
    position, velocity = Real(replay.qpos[world, replay.places[joint]]), Real(replay.qvel[world, dof])
    reading, rate, shown, shown_rate = hooks.sense_hook(slots, acting, timestep, position, velocity)
    sent, carried = _delayed(replay, world, joint, replay.history + step), _carried_by_motor(replay, world, joint)
    target, speed, push = hooks.command_hook(slots, acting, timestep, sent[0], sent[1], sent[2])
    commanded, effort, damping = hooks.drive_hook(
        slots, acting, timestep, target, speed, push, sent[3] + carried, reading, rate
    )
    applied, budget, drag, inertia, drive_damping = hooks.joint_hook(
        slots, acting, timestep, velocity, reading, rate, effort, damping, replay.outside[world, joint]
    )
    recorded = wp.where(replay.recorded_effort == COMMANDED, commanded, effort)
    replay.recent[world, joint, step % 4] = wp.vec3d(shown, shown_rate, recorded)
    replay.speed[world, joint] = velocity
    replay.qfrc_applied[world, dof] = float(applied - carried)  # MuJoCo applies all compensation as a passive force
    replay.dof_frictionloss[world, dof] = float(budget)
    replay.dof_damping[world, dof] = float(drag)
    replay.dof_armature[world, dof] = float(inertia)
    # The actuator gives no force at the present speed. It only tells the integrator how that changes with speed.
    bias = BiasParameters()
    bias[2] = float(-drive_damping)
    replay.actuator_biasprm[world, joint] = bias
    replay.ctrl[world, joint] = float(drive_damping * rate)


@wp.func
def _through_loss(replay: Replay, error: Real) -> Real:
    one, scale = Real(1.0), replay.loss_scale * replay.loss_scale
    if replay.loss == SOFT_L1:
        return Real(2.0) * error * error / (wp.sqrt(one + error * error / scale) + one)
    if replay.loss == CAUCHY:
        return scale * wp.log(one + error * error / scale)
    return error * error


@wp.func
def _take_sample(replay: Replay, world: int, joint: int, sample: int) -> None:
    recent, step = replay.recent[world, joint], replay.step[0]
    stencil = wp.matrix_from_cols(recent[(step + 2) % 4], recent[(step + 3) % 4], recent[step % 4])
    for channel in range(replay.output.shape[2]):
        value = wp.dot(stencil[channel], replay.sample_weights[sample, channel // 2])
        if replay.measured.shape[0] == 0:
            replay.output[world, sample - replay.first_sample[0], channel, joint] = value
        elif channel < 2 and wp.abs(value) > Real(_DIVERGED):
            replay.cost[world, joint] = Real(wp.nan)
        else:
            read = value * replay.scale[world, channel, joint] + replay.offset[world, channel, joint]
            error = (read - replay.measured[sample, channel, joint]) * replay.weights[sample, channel, joint]
            replay.cost[world, joint] += _through_loss(replay, error)


@wp.kernel
def record(replay: Replay) -> None:
    """After the step: the torque from outside the joint, and the samples that are now complete."""
    world, joint = wp.tid()
    step, dof, velocity = replay.step[0], replay.dofs[joint], replay.speed[world, joint]
    acceleration, passive = Real(replay.qacc[world, dof]), Real(replay.qfrc_passive[world, dof])
    constraint, budget = Real(replay.qfrc_constraint[world, dof]), Real(replay.dof_frictionloss[world, dof])
    sticking = -replay.stick_weight[world, joint] * (acceleration + replay.stick_rate[world, joint] * velocity)
    friction = wp.clamp(sticking, -budget, budget)
    springs = passive + Real(replay.dof_damping[world, dof]) * velocity - _carried_by_motor(replay, world, joint)
    replay.outside[world, joint] = springs + constraint - friction - Real(replay.qfrc_bias[world, dof])
    if replay.recorded_effort == LINK:
        on_link = Real(replay.qfrc_applied[world, dof]) + passive - Real(replay.dof_armature[world, dof]) * acceleration
        shown = replay.recent[world, joint, step % 4]
        on_link += wp.where(replay.has_contact != 0, friction, constraint)
        replay.recent[world, joint, step % 4] = wp.vec3d(shown[0], shown[1], on_link)
    for sample in range(replay.samples_before[step], replay.samples_before[step + 1]):
        _take_sample(replay, world, joint, sample)


@wp.kernel
def tick(replay: Replay) -> None:
    """Go on to the next step."""
    replay.step[0] += 1
