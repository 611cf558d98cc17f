"""Pack an experiment and its candidates, and run an engine's compiled time loop: a thread for each block of lanes."""

import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np

from sysid_pipeline.actuator.effect import Effect
from sysid_pipeline.engines.actuators import acting, acting_bits, actuator_values, delay_steps, has_memory
from sysid_pipeline.engines.base import Motion, Target, in_threads
from sysid_pipeline.engines.compiled.laws import LAW_LENGTHS, UsersSteps, law_fields, law_gains
from sysid_pipeline.engines.compiled.layout import (
    EFFORT_CODES,
    LOSSES,
    WIDTH,
    Drives,
    Joints,
    Schedule,
    Slab,
    slot_names,
)
from sysid_pipeline.engines.compiled.records import LaneRecords, Record
from sysid_pipeline.engines.experiment import OF_THE_CHUNK, Experiment
from sysid_pipeline.engines.start_signals import start_signals
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.recording import GAINS, SETTINGS
from sysid_pipeline.support.arrays import Floats, Ints, Mask

_NOT_PAUSED = (-1, 0)
# A search replays each experiment thousands of times. Only the effects that act at a restart change its schedule.
_SCHEDULES: WeakKeyDictionary[Experiment, dict[tuple[Effect, ...], Record]] = WeakKeyDictionary()
Batches = Sequence[Dynamics]  # the candidates; or two nearby batches, for a rollout midway with tangents


def as_parts(batches: Batches, values_of: Callable[[Dynamics], dict[str, Floats]]) -> dict[str, Floats]:
    """Each array as (1, B, ...), or as (2, B, ...): the middle of two batches, and half their difference."""
    if len(batches) == 1:
        return {name: values[None] for name, values in values_of(batches[0]).items()}
    low, high = map(values_of, batches)
    return {name: np.stack([high[name] + low[name], high[name] - low[name]]) / 2 for name in low}


def lane_rows(count: int, per_block: int = WIDTH) -> Ints:
    """(blocks, WIDTH) the candidate in each lane. A block's last one fills the lanes that are left over."""
    firsts = np.arange(0, count, per_block)[:, None]
    return np.minimum(firsts + np.minimum(np.arange(WIDTH), per_block - 1), count - 1)


class Physics(NamedTuple):
    """An engine's compiled time loop, and its two records."""

    run_slab: Callable[..., None]
    shared: Record
    block_address: Callable[[int], int]


class Rollout:
    """One batch's actuators through an experiment."""

    def __init__(self, experiment: Experiment, batches: Batches, per_block: int = WIDTH) -> None:
        self.experiment, self.dual, self._count, self._per_block = (
            experiment,
            len(batches) > 1,
            len(batches[0]),
            per_block,
        )
        self.rows, size, slots = lane_rows(self._count, per_block), experiment.size, slot_names()
        lengths = {"slots": size * len(slots), "own_settings": size * len(SETTINGS), "recent": 4 * size}
        self.joints = LaneRecords(Joints, size, lengths | LAW_LENGTHS, self.rows, self.dual)
        values = as_parts(batches, partial(actuator_values, experiment))
        effects = acting(
            {
                name: np.concatenate([parts[0], parts.sum(axis=0)]) if self.dual else parts[0]
                for name, parts in values.items()
            }
        )
        for name, parts in values.items():
            if name in SETTINGS:
                self.joints.fill("own_settings", parts, SETTINGS.index(name), len(SETTINGS))
            elif name in slots:
                self.joints.fill("slots", parts, slots.index(name), len(slots))
        self.stick_impedance = values["friction_impedance"][0]
        self.joints.fill("stick_impedance", values["friction_impedance"])
        self.joints.fill("stick_rate", values["friction_rate"])
        self._fill_delay(batches)
        for name, parts in as_parts(batches, partial(law_gains, experiment)).items():
            self.joints.fill(name, parts)
        self._stepped = experiment.law.stepped(batches[0])
        self._drives = _pack_drives(experiment, effects, batches[0])
        self._effects, self._of_the_chunk = effects, [name for name in OF_THE_CHUNK if name in values]

    @cached_property
    def _schedule(self) -> Record:
        return _pack_schedule(self.experiment, self._effects)

    @property
    def targets(self) -> Floats:
        """(history + K, n) the position commands that the kernel reads, which may be changed between slabs."""
        return self._schedule.fields.position

    @property
    def efforts(self) -> Floats:
        """(history + K, n) likewise the effort commands, if the experiment has any."""
        return self._schedule.fields.effort

    @property
    def pose_targets(self) -> Floats:
        """(history + K, 7) likewise the tool's targets, if the law has any."""
        return self._schedule.fields.pose

    def repeated_on(self, experiment: Experiment) -> Self:
        """A rollout that has not begun, for another experiment with the same `setup`."""
        other = copy.copy(self)
        other.experiment, other.joints = experiment, self.joints.copy()
        starting = tuple(effect for effect in self._effects if "start" in effect.steps)
        schedules = _SCHEDULES.setdefault(experiment, {})
        if starting not in schedules:
            schedules[starting] = _pack_schedule(experiment, starting)
        other._schedule = schedules[starting]
        for name in self._of_the_chunk:
            values = np.tile(getattr(experiment, name), (1, self._count, 1))
            other.joints.fill("slots", values, slot_names().index(name), len(slot_names()))
        return other

    def _fill_delay(self, batches: Batches) -> None:
        experiment = self.experiment
        steps = as_parts(batches, lambda each: {"": each.delay[:, experiment.joints.simulated] / experiment.timestep})[
            ""
        ]
        whole = delay_steps(experiment, steps[:1])
        steps[:1] -= whole
        self.joints.fill("delay_whole", whole)
        self.joints.fill("delay_fraction", steps)

    @cached_property
    def _users_steps(self) -> UsersSteps | None:
        return UsersSteps(self.experiment, self._stepped) if self._stepped else None

    def _advance(self, physics: Physics, slab: Slab) -> None:
        """Take each block through a slab. Its `output`, if it has any, has a part for each block."""
        blocks, steps = len(self.rows), slice(slab.first_step, slab.stop_step)
        record = Record(slab._replace(resumed=np.repeat([_NOT_PAUSED], blocks, axis=0)))
        _memory, slabs = record.copies(blocks, output=slab.output.strides[0], resumed=record.fields.resumed.strides[0])
        drives, schedule, shared = self._drives.address, self._schedule.address, physics.shared.address
        calls = [
            (drives, schedule, self.joints.address(block), slabs[block], shared, physics.block_address(block))
            for block in range(blocks)
        ]
        if self._users_steps:
            self._users_steps.advance(physics.run_slab, calls, self.joints, steps, self._count)
        else:
            in_threads(lambda call: physics.run_slab(*call), calls)

    def costs(self, physics: Physics, target: Target) -> Floats:
        """(B,) as `Reducing.costs`. Every block must be full."""
        experiment = self.experiment
        sensors = np.zeros((1, self._count, experiment.size, 2, 3))
        sensors[0, ..., : len(experiment.channels)] = np.transpose([target.scale, target.offset], (1, 3, 0, 2))
        self.joints.fill("sensors", sensors)
        summed = (LOSSES.index(target.loss), target.loss_scale, target.measured, target.weights)
        for steps, samples in experiment.slabs():
            self._advance(
                physics, Slab(steps.start, steps.stop, samples.start, samples.stop, np.empty(0), 0, (), *summed)
            )
        return self.joints.read("loss", experiment.size)[: self._count].sum(axis=1)

    def run(self, physics: Physics) -> Iterator[Motion]:
        """The experiment's slabs, in order."""
        experiment, blocks, each = self.experiment, len(self.rows), self._per_block
        for steps, samples in experiment.slabs():
            shape = (samples.stop - samples.start, len(experiment.channels), experiment.size)
            output = np.empty((1 + self.dual, blocks, WIDTH, *shape))
            self._advance(
                physics, Slab(steps.start, steps.stop, samples.start, samples.stop, output[0], output[0].size, ())
            )
            used = output[:, :, :each].reshape(len(output), blocks * each, *shape)[:, : self._count]
            yield Motion(samples, used[0], used[1] if self.dual else None)


def _pack_drives(experiment: Experiment, effects: dict[Effect, Mask], candidates: Dynamics) -> Record:
    actuation, transmission = experiment.actuation, experiment.transmission
    return Record(
        Drives(
            size=experiment.size,
            timestep=experiment.timestep,
            acting=acting_bits(effects),
            has_memory=int(has_memory(effects)),
            mixes=int(not transmission.drives.is_direct),
            drive_matrix=transmission.drives.matrix,
            motor_matrix=transmission.motors.matrix,
            motor_inverse=transmission.motors.inverse,
            gears=int(not transmission.motors.is_direct),
            geared=transmission.motors.geared,
            motor_compensates=actuation.motor_compensates,
            **law_fields(experiment, candidates),
        )
    )


def _pack_schedule(experiment: Experiment, effects: Iterable[Effect]) -> Record:
    commands, restarts = experiment.commands, experiment.restarts
    optional: dict[str, Any] = {}
    for name in ("velocity", "effort", "feedforward", "pose"):
        table = getattr(commands, name)
        optional |= {f"has_{name}": int(table is not None), name: [] if table is None else table}
    gains = commands.switching_gains
    optional |= {"has_gains": int(gains is not None)} | dict(zip(GAINS, ([], []) if gains is None else gains))
    return Record(
        Schedule(
            history=commands.history,
            position=np.ascontiguousarray(commands.position, dtype=float),
            gain_steps=np.append(commands.gain_steps, -1),
            settings=commands.logged_settings,
            restart_steps=np.append(restarts.steps, -1),
            restart_signals=start_signals(experiment, effects),
            sample_steps=experiment.sample_steps,
            sample_weights=experiment.sample_weights,
            recorded_effort=EFFORT_CODES[experiment.effort],
            **optional,
        )
    )
