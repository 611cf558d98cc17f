"""Hand each lane's actuator outputs to its own MuJoCo simulation, and take a step."""

from typing import Any

from numba import types
from numba.extending import intrinsic

from sysid_pipeline.engines.compiled.gears import joint_effort, motor_motion
from sysid_pipeline.engines.compiled.lanes import Lanes, call, clip, constant, inline, lane_of, with_lane
from sysid_pipeline.engines.compiled.layout import Drives, Joints
from sysid_pipeline.engines.compiled.stepping import record_effort, time_loop
from sysid_pipeline.engines.mujoco_steps.layout import ADDRESSES, Library, Simulations

(
    _FRICTION,
    _DAMPING,
    _ARMATURE,
    _TENDON_FRICTION,
    _,
    _,
    _BIAS,
    _QPOS,
    _QVEL,
    _QACC,
    _CTRL,
    _APPLIED,
    _GRAVITY,
    _CONSTRAINT,
    _PASSIVE,
    _GRAVCOMP,
) = range(2, ADDRESSES)


@intrinsic
def _floats_at(_: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

    return types.CPointer(types.float64)(types.int64), emit


@inline
def _call_each(function: int, block: Simulations) -> None:
    for lane in range(block.used):
        call(function, block.addresses[lane * ADDRESSES], block.addresses[lane * ADDRESSES + 1])


@inline
def _read(block: Simulations, array: int, index: int, like: Lanes) -> Lanes:
    lanes = constant(like, 0.0)
    for lane in range(block.used):
        lanes = with_lane(lanes, lane, _floats_at(block.addresses[lane * ADDRESSES + array])[index])
    return lanes


@inline
def _write(block: Simulations, array: int, index: int, lanes: Lanes) -> None:
    for lane in range(block.used):
        _floats_at(block.addresses[lane * ADDRESSES + array])[index] = lane_of(lanes, lane)


@inline
def _begin(drives: Drives, joints: Joints, library: Library, block: Simulations) -> None:
    _call_each(library.mj_kinematics, block)


@inline
def _prepare(drives: Drives, joints: Joints, library: Library, block: Simulations) -> None:
    for joint in range(drives.size):
        _write(block, _QPOS, library.places[joint], joints.position[joint])
        _write(block, _QVEL, library.dofs[joint], joints.velocity[joint])
    if library.compensates:
        for function in (library.mj_kinematics, library.mj_com_pos, library.mj_passive):
            _call_each(function, block)
        for joint in range(drives.size):
            joints.carried[joint] = _read(block, _GRAVCOMP, library.dofs[joint], joints.carried[joint])


@inline
def _restart(library: Library, block: Simulations, window: int) -> None:
    count = 7 * library.balls
    for lane in range(block.used):
        for entry in range(count):
            array = _floats_at(block.addresses[lane * ADDRESSES + (_QPOS if entry % 7 < 4 else _QVEL)])
            array[library.ball_places[entry]] = library.ball_states[window * count + entry]


@inline
def _integrate(
    drives: Drives, joints: Joints, library: Library, block: Simulations, step: int, records_link: bool
) -> None:
    for joint in range(drives.size):
        # MuJoCo applies all of the gravity compensation as a passive force.
        by_motor = drives.motor_compensates[joint] * joints.carried[joint]
        joints.applied[joint] = joint_effort(drives, joints.motor_applied, joint) - by_motor
        _write(block, _APPLIED, library.dofs[joint], joints.applied[joint])
        on_tendon = drives.geared[joint] * (_TENDON_FRICTION - _FRICTION)
        _write(block, _FRICTION + on_tendon, library.motors[joint], joints.budget[joint])
        _write(block, _DAMPING + on_tendon, library.motors[joint], joints.drag[joint])
        _write(block, _ARMATURE + on_tendon, library.motors[joint], joints.inertia[joint])
        # The actuator gives no force at the present speed. It only tells the integrator how that changes with speed.
        _write(block, _BIAS, joint * library.bias_stride + 2, -joints.drive_damping[joint])
        _write(block, _CTRL, joint, joints.drive_damping[joint] * joints.drive_rate[joint])
    _call_each(library.mj_step, block)
    for joint in range(drives.size):
        joints.acceleration[joint] = _read(block, _QACC, library.dofs[joint], joints.velocity[joint])
    for motor in range(drives.size):
        # This step's terms are not needed again, so each is replaced by the effort that it took.
        acceleration, speed = motor_motion(drives, joints.acceleration, motor), joints.motor_speed[motor]
        sticking = -joints.stick_weight[motor] * (acceleration + joints.stick_rate[motor] * speed)
        joints.budget[motor] = clip(sticking, -joints.budget[motor], joints.budget[motor])
        joints.drag[motor], joints.inertia[motor] = joints.drag[motor] * speed, joints.inertia[motor] * acceleration
    for joint in range(drives.size):
        dof, like = library.dofs[joint], joints.velocity[joint]
        passive, constraint = _read(block, _PASSIVE, dof, like), _read(block, _CONSTRAINT, dof, like)
        friction = joint_effort(drives, joints.budget, joint)
        by_motor = drives.motor_compensates[joint] * joints.carried[joint]
        springs = passive + joint_effort(drives, joints.drag, joint) - by_motor
        joints.outside[joint] = springs + constraint - friction - _read(block, _GRAVITY, dof, like)
        if records_link:
            on_link = joints.applied[joint] + passive - joint_effort(drives, joints.inertia, joint)
            record_effort(joints, joint, step, on_link + (friction if library.has_contact else constraint))
        joints.position[joint] = _read(block, _QPOS, library.places[joint], like)
        joints.velocity[joint] = _read(block, _QVEL, dof, like)


RECORDS = (Library, Simulations)
run_slab = time_loop(_begin, _restart, _prepare, _integrate)
