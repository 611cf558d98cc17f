"""Arguments of compiled code: records of numbers and pointers that Python fills.

Annotations give each field's compiled type. An array `Annotated[..., "lanes", 3]` holds a 3-tuple of lanes for
each joint. This module must not import Numba, which a process needs only to compile.
"""

import os
from functools import cache
from typing import Annotated, Any, NamedTuple

import numpy as np

from sysid_pipeline.actuator.effect import HOOKS, Effect, signature_of
from sysid_pipeline.actuator.registry import EFFECTS
from sysid_pipeline.model.recording import SETTINGS


def _lanes_in_a_register() -> int:
    """Eight with AVX-512, and otherwise four. More would spill from the registers, and idle in small batches."""
    if os.environ.get("NUMBA_CPU_NAME"):
        return 8 if "+avx512f" in os.environ.get("NUMBA_CPU_FEATURES", "") else 4
    extensions = np.show_config("dicts")["SIMD Extensions"]
    return 8 if {"AVX512F", "X86_V4"} & {*extensions.get("baseline", ()), *extensions.get("found", ())} else 4


WIDTH = _lanes_in_a_register()
EFFORT_CODES = {None: 0, "commanded": 1, "motor": 2, "link": 3}
NO_EFFORT, COMMANDED, MOTOR, LINK = EFFORT_CODES.values()

LOSSES = ("squared", "soft_l1", "cauchy")
DIVERGED = 1e6  # no robot's position or speed reaches this, in SI

Lanes = Any  # one number for each of WIDTH candidates
IntArray = Annotated[Any, "int"]
FloatArray = Annotated[Any, "float"]
LaneArray = Annotated[Any, "lanes"]
LaneVectors = Annotated[Any, "lanes", 3]
LanePairs = Annotated[Any, "lanes", 2, 3]


def slot_names() -> tuple[str, ...]:
    """What each joint keeps: the settings in force, then every other value and state that a step uses."""
    return _slot_names(tuple(EFFECTS.values()))


@cache
def _slot_names(effects: tuple[Effect, ...]) -> tuple[str, ...]:
    names = dict.fromkeys(SETTINGS)
    for hook, signals in HOOKS.items():
        passing = {*signals.given, "timestep"}
        for effect in (effect for effect in effects if hook in effect.steps):
            reads, writes = signature_of(effect.steps[hook])
            names |= dict.fromkeys([*(name for name in reads if name not in passing), *effect.state])
            passing |= set(writes)
    return tuple(names)


class Drives(NamedTuple):
    """What all candidates share."""

    size: int
    timestep: float
    acting: IntArray  # for each joint, a bit for each effect in the registry
    has_memory: int  # some effect on the commands has a state
    mixes: int  # some drive acts on several joints
    drive_matrix: FloatArray  # size * size, as are the next two; see `Gearing`
    motor_matrix: FloatArray
    motor_inverse: FloatArray
    gears: int  # some motor turns several joints
    geared: IntArray  # which do
    motor_compensates: FloatArray  # 1 where gravity compensation is motor effort, 0 where it is an outside force
    has_law: int
    by_law: IntArray  # the joints that take `law_effort` in place of a commanded effort
    chain_size: int  # see `Chain`; 0 for no tool
    chain_joint: IntArray
    chain_prismatic: IntArray
    chain_rotation: Annotated[Any, "float", 3, 3]
    chain_offset: Annotated[Any, "float", 3]
    has_impedance: int
    follows_pose: int
    pause_every: int  # steps, after which the loop returns for Python to compute the law; 0 for never


class Schedule(NamedTuple):
    """See `Commands`, `Restarts` and `Experiment`. Tables are flat, with a row for each step, change or sample."""

    history: int
    position: FloatArray
    has_velocity: int
    velocity: FloatArray
    has_effort: int
    effort: FloatArray
    has_feedforward: int
    feedforward: FloatArray
    has_pose: int
    pose: FloatArray
    has_gains: int
    stiffness: FloatArray  # see `switching_gains`
    damping: FloatArray
    gain_steps: IntArray  # ends with -1
    settings: FloatArray  # (changes, size, SETTINGS); negative where the candidate's applies
    restart_steps: IntArray  # ends with -1
    restart_signals: Annotated[Any, "float", len(HOOKS["start"].given)]
    sample_steps: IntArray
    sample_weights: Annotated[Any, "float", 2, 3]
    recorded_effort: int


class Joints(NamedTuple):
    """One block of candidates, kept between slabs. `HOOKS` describes the signals."""

    slots: LaneArray  # size * slot_names()
    own_settings: LaneArray  # size * SETTINGS
    delay_whole: LaneArray  # steps
    delay_fraction: LaneArray
    stick_impedance: LaneArray  # of MuJoCo's friction constraint
    stick_rate: LaneArray  # 1/s at which a sticking joint loses its speed
    stick_weight: LaneArray
    position: LaneArray
    velocity: LaneArray
    acceleration: LaneArray  # only for an engine that has nowhere else to keep it
    carried: LaneArray  # the effort of gravity compensation
    outside: LaneArray
    reading: LaneArray  # from here to `law_effort`, what a user's law reads and writes
    rate: LaneArray
    target: LaneArray
    speed_target: LaneArray
    push: LaneArray
    jacobian: LanePairs
    tool_position: LaneVectors  # one entry, as have the next two
    tool_rotation: Annotated[Any, "lanes", 3, 3]
    pose_error: LanePairs
    law_effort: LaneArray
    pose_target: LaneArray  # seven entries
    tool_gains: LanePairs  # two entries: see `Impedance`
    joint_gains: LaneVectors
    feedforward: LaneArray
    drive_rate: LaneArray  # of the joint, or of its drive's tendon
    drive_effort: LaneArray
    effort: LaneArray
    applied: LaneArray
    motor_applied: LaneArray  # this and the next four are at the motors
    motor_speed: LaneArray
    budget: LaneArray
    drag: LaneArray
    inertia: LaneArray
    drive_damping: LaneArray
    recent: LaneVectors  # 4 * size: position, velocity and effort at the last steps, by step mod 4
    sensors: Annotated[Any, "lanes", 2, 3]  # a `Target`'s scale and offset
    loss: LaneArray  # summed so far


class Slab(NamedTuple):
    """The steps to take, and where their samples go."""

    first_step: int
    stop_step: int
    first_sample: int
    stop_sample: int
    output: FloatArray  # (WIDTH, samples, channels, size)
    tangent_offset: int  # from a value in `output` to its tangent
    resumed: IntArray  # the step at which the loop has paused, or -1, and the next sample
    loss: int = -1  # a place in LOSSES, to sum a `Target`'s losses and write no output
    loss_scale: float = 1.0
    measured: FloatArray = ()  # (all samples, channels, size)
    weights: FloatArray = ()
