"""Turn an experiment and its candidates into the records that the kernel reads."""

import math
from typing import Any, get_args

import numpy as np

from sysid_pipeline.engines.drive_law import effort_limits
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.engines.featherstone.layout import (
    EFFORT_CODES,
    WIDTH,
    Candidates,
    Schedule,
    Tree,
    Work,
    work_lengths,
)
from sysid_pipeline.engines.featherstone.softness import friction_softness, limit_margin, limit_softness
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.inertia import combine, to_entries
from sysid_pipeline.model.rigid_body import joint_motion
from sysid_pipeline.model.rotations import inverse, transform, z_onto
from sysid_pipeline.support.arrays import Floats

_ALIGNMENT = WIDTH * 8  # bytes; vector loads require it
_UNLIMITED = 1e30  # finite, so that its tangent is zero


class Record:
    """A `layout` record in memory, which keeps its arrays alive."""

    def __init__(self, fields: Any) -> None:
        self._arrays = []
        self._words = np.zeros(len(fields), dtype=np.int64)
        for index, (annotation, value) in enumerate(zip(type(fields).__annotations__.values(), fields)):
            if annotation in (int, float):
                self._words.view(np.int64 if annotation is int else np.float64)[index] = value
            else:
                self._arrays.append(
                    np.ascontiguousarray(value, dtype=np.int64 if get_args(annotation)[1] == "int" else float)
                )
                self._words[index] = self._arrays[-1].ctypes.data
        self.address = self._words.ctypes.data


class LaneRecords:
    """A record of lane arrays for each block, in one aligned allocation."""

    def __init__(self, lengths: list[int], blocks: int, dual: bool) -> None:
        shape = (blocks, sum(lengths), 1 + dual, WIDTH)
        memory = np.zeros(math.prod(shape) + WIDTH)
        self.lanes = memory[-memory.ctypes.data % _ALIGNMENT // 8 :][: math.prod(shape)].reshape(shape)
        starts = np.cumsum([0, *lengths[:-1]]) * self.lanes.strides[1]
        self._words = self.lanes.ctypes.data + np.arange(blocks)[:, None] * self.lanes.strides[0] + starts

    def address(self, block: int) -> int:
        """Of one block's record."""
        return self._words[block].ctypes.data


class Bodies:
    """The robot with its fixed and held links merged into the simulated links that carry them."""

    def __init__(self, experiment: Experiment) -> None:
        robot, self.experiment = experiment.robot, experiment
        body_of_joint = {int(joint): body for body, joint in enumerate(experiment.joints.simulated)}
        joint_of = robot.joint_of_link()
        owners = list[int]()
        frames = list[Floats]()
        parents = []
        placements = []
        for index, link in enumerate(robot.links):
            owner = owners[link.parent] if link.parent >= 0 else -1
            # Gravity is uniform, so moving the world's origin to the base changes nothing but round-off.
            frame = (
                frames[link.parent] if link.parent >= 0 else transform(position=-robot.links[0].link_to_parent[:3, 3])
            )
            frame = frame @ link.link_to_parent
            own = joint_of.get(index)
            if own in body_of_joint:
                on_joint = transform(z_onto(robot.joints[own].axis), robot.joints[own].anchor)
                parents.append(owner)
                placements.append(frame @ on_joint)
                owner, frame = body_of_joint[own], inverse(on_joint)
            elif own is not None:
                frame = frame @ joint_motion(robot.joints[own], experiment.joints.held[own])
            owners.append(owner)
            frames.append(frame)
        self.parents = np.array(parents)
        self.placements = np.array(placements)
        self.link_to_body = np.array(frames)
        self.members = [np.flatnonzero(np.array(owners) == body) for body in range(experiment.size)]

    def inertials(self, mass: Floats, com: Floats, inertia: Floats) -> tuple[Floats, Floats, Floats]:
        """Mass (B, n), centre (B, n, 3) and tensor entries (B, n, 6) from the links' (B, L, ...)."""
        rotation = self.link_to_body[:, :3, :3]
        com = (rotation @ com[..., None])[..., 0] + self.link_to_body[:, :3, 3]
        inertia = rotation @ inertia @ np.swapaxes(rotation, 1, 2)
        merged = [combine(mass[:, links], com[:, links], inertia[:, links]) for links in self.members]
        total, centre, tensor = (np.stack(column, axis=1) for column in zip(*merged))
        return total, centre, to_entries(tensor)

    def tree(self, integrates: bool) -> Record:
        """The `Tree` record."""
        experiment = self.experiment
        actuation = experiment.actuation
        source = experiment.robot.source_dynamics
        joints = [experiment.robot.joints[index] for index in experiment.joints.simulated]
        mass, centre, _ = self.inertials(
            (source.mass * actuation.gravity_compensation)[None], source.com[None], source.inertia[None]
        )
        copied = ("prismatic", "reference", "spring_stiffness", "spring_rest", "integral_limit")
        return Record(
            Tree(
                size=experiment.size,
                timestep=experiment.timestep,
                gravity=experiment.robot.gravity,
                parent=self.parents,
                rotation=self.placements[:, :3, :3],
                offset=self.placements[:, :3, 3],
                compensates=int(mass.any()),
                compensated_mass=mass,
                compensated_moment=mass[..., None] * centre,
                motor_compensates=actuation.motor_compensates,
                implicit=~actuation.explicit,
                integrates=int(integrates),
                stall_effort=np.nan_to_num(actuation.stall_effort, posinf=0.0),
                no_load_speed=actuation.no_load_speed,
                friction_softness=[friction_softness(joint, experiment.timestep) for joint in joints],
                limit_softness=[limit_softness(joint, experiment.timestep) for joint in joints],
                limit_margin=[limit_margin(joint) for joint in joints],
                **{name: [getattr(joint, name) for joint in joints] for name in copied},
            )
        )

    def candidate_values(self, candidates: Dynamics) -> dict[str, Floats]:
        """Each field of `Candidates` as (B, entries), with the whole delay, in steps, as its fraction."""
        experiment, joints = self.experiment, self.experiment.joints.simulated
        copied = ("friction", "viscous", "armature", "stiffness", "damping", "gain", "encoder_bias", "lower", "upper")
        values = {name: getattr(candidates, name)[:, joints] for name in copied}
        values["integral"] = candidates.integral[:, joints] * experiment.actuation.servo
        values["effort_limit"] = effort_limits(experiment, candidates)
        values["delay_fraction"] = candidates.delay[:, joints] / experiment.timestep
        values["delay_whole"] = np.zeros_like(values["delay_fraction"])
        values["mass"], values["com"], values["inertia"] = self.inertials(
            candidates.mass, candidates.com, candidates.inertia
        )
        return {
            name: np.clip(values[name], -_UNLIMITED, _UNLIMITED).reshape(len(candidates), -1)
            for name in Candidates._fields
        }


def pack_candidates(values: dict[str, Floats], tangents: dict[str, Floats] | None, history: int) -> LaneRecords:
    """The last candidate fills any lanes that are left over."""
    # The bounds keep every read inside the command table, whatever the caller asked for.
    whole = np.clip(np.floor(np.nan_to_num(values["delay_fraction"]) + 1e-9), 0, history - 1)
    values = values | {"delay_whole": whole, "delay_fraction": values["delay_fraction"] - whole}
    blocks = math.ceil(len(whole) / WIDTH)
    records = LaneRecords([column.shape[1] for column in values.values()], blocks, tangents is not None)
    rows = np.minimum(np.arange(blocks * WIDTH), len(whole) - 1)
    for part, columns in enumerate([values] if tangents is None else [values, tangents]):
        records.lanes[:, :, part] = np.hstack(list(columns.values()))[rows].reshape(blocks, WIDTH, -1).swapaxes(1, 2)
    return records


def pack_work(size: int, blocks: int, dual: bool) -> LaneRecords:
    """Zeroed `Work` records for a tree of `size` joints."""
    lengths = work_lengths(size)
    return LaneRecords(
        [lengths[name] * math.prod(get_args(kind)[2:]) for name, kind in Work.__annotations__.items()], blocks, dual
    )


def pack_schedule(experiment: Experiment) -> Record:
    """The `Schedule` record."""
    commands, restarts = experiment.commands, experiment.restarts
    optional: dict[str, Any] = {}
    for name in ("velocity", "effort", "feedforward"):
        table = getattr(commands, name)
        optional |= {f"has_{name}": int(table is not None), name: [] if table is None else table}
    return Record(
        Schedule(
            history=commands.history,
            position=commands.position,
            gain_steps=np.append(commands.gain_steps, -1),
            stiffness=np.nan_to_num(commands.stiffness, nan=-1.0),
            damping=np.nan_to_num(commands.damping, nan=-1.0),
            restart_steps=np.append(restarts.steps, -1),
            restart_position=restarts.position,
            restart_velocity=restarts.velocity,
            restart_integral=restarts.integral,
            sample_steps=experiment.sample_steps,
            sample_weights=experiment.sample_weights,
            recorded_effort=EFFORT_CODES[experiment.effort],
            **optional,
        )
    )
