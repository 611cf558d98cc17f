"""Hand each lane's actuator outputs to its own MuJoCo simulation, and take a step."""

from typing import Any

from numba import types
from numba.extending import intrinsic

from sysid_pipeline.engines.compiled.lanes import Lanes, call, clip, constant, inline, lane_of, with_lane
from sysid_pipeline.engines.compiled.layout import Drives, Joints
from sysid_pipeline.engines.compiled.stepping import record_effort, time_loop
from sysid_pipeline.engines.mujoco_steps.layout import ADDRESSES, Library, Simulations

(
    _FRICTION,
    _DAMPING,
    _ARMATURE,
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
def _integrate(
    drives: Drives, joints: Joints, library: Library, block: Simulations, step: int, records_link: bool
) -> None:
    for joint in range(drives.size):
        dof = library.dofs[joint]
        # MuJoCo applies all of the gravity compensation as a passive force.
        joints.applied[joint] -= drives.motor_compensates[joint] * joints.carried[joint]
        _write(block, _APPLIED, dof, joints.applied[joint])
        _write(block, _FRICTION, dof, joints.budget[joint])
        _write(block, _DAMPING, dof, joints.drag[joint])
        _write(block, _ARMATURE, dof, joints.inertia[joint])
        # The actuator gives no force at the present speed. It only tells the integrator how that changes with speed.
        _write(block, _BIAS, joint * library.bias_stride + 2, -joints.drive_damping[joint])
        _write(block, _CTRL, joint, joints.drive_damping[joint] * joints.drive_rate[joint])
    _call_each(library.mj_step, block)
    for joint in range(drives.size):
        dof, velocity, budget = library.dofs[joint], joints.velocity[joint], joints.budget[joint]
        acceleration, passive = _read(block, _QACC, dof, velocity), _read(block, _PASSIVE, dof, velocity)
        constraint = _read(block, _CONSTRAINT, dof, velocity)
        friction = clip(
            -joints.stick_weight[joint] * (acceleration + joints.stick_rate[joint] * velocity), -budget, budget
        )
        by_motor = drives.motor_compensates[joint] * joints.carried[joint]
        springs = passive + joints.drag[joint] * velocity - by_motor
        joints.outside[joint] = springs + constraint - friction - _read(block, _GRAVITY, dof, velocity)
        if records_link:
            on_link = joints.applied[joint] + passive - joints.inertia[joint] * acceleration
            record_effort(joints, joint, step, on_link + (friction if library.has_contact else constraint))
        joints.position[joint] = _read(block, _QPOS, library.places[joint], velocity)
        joints.velocity[joint] = _read(block, _QVEL, dof, velocity)


RECORDS = (Library, Simulations)
run_slab = time_loop(_begin, _prepare, _integrate)
