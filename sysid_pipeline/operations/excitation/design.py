"""Choose the multisine that best determines some parameters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sysid_pipeline.actuator.torque_laws import rest_speed
from sysid_pipeline.engines.preparation import prepare
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.stability import drive_responses
from sysid_pipeline.estimation.terms.families import family_named
from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.motions import Envelope, multisine, room
from sysid_pipeline.model.recording import COMMANDS, MEASURED, SETTINGS, Recording, Signal
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.operations.excitation.collisions import SURROUNDINGS, Clearance, Surroundings
from sysid_pipeline.operations.excitation.knowledge import Knowledge
from sysid_pipeline.operations.excitation.solids import Solids
from sysid_pipeline.support.arrays import Floats, Mask
from sysid_pipeline.support.errors import InputError, listing
from sysid_pipeline.support.events import report_if_due

_SHRINK, _MOST_SHRINKS = 0.85, 40
_DRAWS = 16
_SETTLING = 0.5  # s
_OVERSHOOT = 1.2  # of the limits on speed and effort, which are themselves well within the robot's, in a draw


def planned_chunk(
    template: Recording, joints: Sequence[str], time: Floats, commands: Floats, sag: Floats | float = 0.0
) -> Chunk:
    """What a log of these commands (T, n) would hold, with the template's channels and gains, if tracking were perfect.

    `sag` (n,) is a steady tracking error. Its other joints stay where the template has them.
    """
    columns = [template.joints.index(name) for name in joints]
    target = np.full((len(time), len(template.joints)), np.nan)
    target[:, columns] = commands
    position = np.where(np.isnan(target), template.position.held_at(template.position.time[:1]), target)
    position[:, columns] += sag
    channels = {
        name: Signal(time, position if name == "position" else 0 * target)
        for name in MEASURED
        if name in template.channels
    }
    channels |= {
        name: Signal(time[:1], template.channels[name].values[-1:]) for name in SETTINGS if name in template.channels
    }
    channels["position_command"] = Signal(time, target)
    if "velocity_command" in template.channels and np.nan_to_num(template.channels["velocity_command"].values).any():
        channels["velocity_command"] = Signal(time, np.asarray(np.gradient(target, time, axis=0)))
    return Chunk("planned", "train", replace(template, channels=channels))


def planned_by_torque(template: Chunk, joints: Sequence[str], time: Floats, path: Floats) -> Chunk:
    """The same for a log that is fitted by torque, whose robot follows the path (T, n) exactly."""
    data = template.data
    columns = [data.joints.index(name) for name in joints]
    position = np.tile(data.position.values[0], (len(time), 1))
    position[:, columns] = path
    velocity = np.asarray(np.gradient(position, time, axis=0))
    least = rest_speed(np.abs(velocity).max(axis=0)) + 1e-9
    signals = {
        "position": position,
        "velocity": velocity,
        "acceleration": np.asarray(np.gradient(velocity, time, axis=0)),
        "direction": np.clip(velocity / least, -1.0, 1.0),
        **dict.fromkeys(("effort", "effort_command"), np.where(data.has("effort"), 0 * position, np.nan)),
    }
    channels = {name: Signal(time, values) for name, values in signals.items()}
    return Chunk("planned", "train", replace(data, channels=channels), by_torque=True, smoothing=template.smoothing)


class Sized(NamedTuple):
    """A motion that is as large as every limit allows."""

    offsets: Floats  # (T, n) from the centre
    limited_by: list[str]  # for each joint


@dataclass(frozen=True, eq=False)
class Designer:
    """Judges motions by simulating the robots that this one could be."""

    knowledge: Knowledge  # its dataset's first training chunk shows which channels and gains a new log will have
    joints: list[str]
    limits: Envelope
    surroundings: Surroundings
    solids: Solids

    @property
    def dataset(self) -> Dataset:
        """The robot, and the logs so far."""
        return self.knowledge.dataset

    @cached_property
    def followers(self) -> list[str]:
        """The joints that get no commands, and move only because a loop ties them to others."""
        first = self.dataset.training[0]
        commanded = first.joints.having(first.chunk.data, *COMMANDS) | first.actuation.by_law
        return [
            name for name in np.array(first.joint_names)[~commanded].tolist() if name in first.robot.constrained_joints
        ]

    @cached_property
    def start_pose(self) -> Floats:
        """(J,) of every joint, moved or not."""
        pose = self.dataset.training[0].joints.held.copy()
        pose[[self.dataset.robot.joint_names.index(name) for name in self.joints]] = self.limits.centre
        first = self.dataset.training[0]
        known = np.where(np.isin(first.joint_names, self.followers), np.nan, pose[first.joints.simulated])[None]
        pose[first.joints.simulated] = first.transmission.closed(known, 0 * known).position[0]
        return pose

    @property
    def robot_with_shapes(self) -> Robot:
        """With the joints and the loops of the replay, some of which only the config may state."""
        couplings = self.dataset.training[0].transmission.couplings
        return replace(self.solids.robot, joints=self.dataset.robot.joints, couplings=couplings)

    @cached_property
    def clearance(self) -> Clearance:
        """About the start pose."""
        return Clearance(self.robot_with_shapes, self.start_pose, self.surroundings, self.followers)

    @cached_property
    def dead_bands(self) -> Floats:
        """(n,) how far from its command friction can hold each joint."""
        robot = self.dataset.robot
        if self.dataset.by_torque:
            return np.zeros(len(self.joints))
        drives = {each.joint: each.stiffness for each in drive_responses(self.dataset.training[0], robot.dynamics)}
        drives = dict.fromkeys(robot.constrained_joints, np.inf) | drives  # its motors are elsewhere in its loop
        if lacking := [name for name in self.joints if name not in drives]:
            cause = f"the gains of {listing(lacking, 4)} are not in the model or the log, and no accepted fit has them"
            raise InputError("excite", cause, "Design from the model alone: sysid excite --robot FILE.")
        return np.array([robot.dynamics.friction[robot.joint_names.index(name)] / drives[name] for name in self.joints])

    @cached_property
    def _draws(self) -> Dynamics:
        return self.knowledge.draws(_DRAWS, np.random.default_rng(0))

    @cached_property
    def sag(self) -> Floats:
        """(draws, n) where each rests, from the centre, if friction does not hold it."""
        time, draws = np.linspace(0, 3, 61), self._draws
        still = self._simulated(time, np.zeros((len(time), len(self.joints))), draws.with_values(friction=0.0), 0.0)
        return np.nan_to_num(still[1][:, -20:, 0].mean(axis=1) - self.limits.centre)

    def _chunk(self, time: Floats, offsets: Floats, sag: Floats | float) -> Chunk:
        template = self.dataset.training[0].chunk
        if template.by_torque:
            return planned_by_torque(template, self.joints, time, self.limits.centre + offsets)
        chunk = planned_chunk(template.data, self.joints, time, self.limits.centre + offsets, sag)
        channels = dict(chunk.data.channels)
        targets = channels.pop("position_command")
        channels["position"].values[:, np.isin(template.data.joints, self.followers)] = np.nan
        channels |= self.dataset.training[0].law.commands_for(targets, list(template.data.joints), self.start_pose)
        return replace(chunk, data=replace(chunk.data, channels=channels))

    def _simulated(self, time: Floats, offsets: Floats, robots: Dynamics, sag: Floats | float) -> tuple[Floats, Floats]:
        """The whole robots' poses (B, T, J), and the moved joints' position, velocity and effort (B, T, 3, n)."""
        # A stiff drive's effort jumps with each held command, which says nothing of what the motion needs.
        smoothly = self.dataset.controller.model_copy(update={"commands": "interpolate"})
        experiment = prepare(self.dataset.robot, self._chunk(time, offsets, sag), smoothly, self.dataset.timestep)
        slabs = self.dataset.fast_engine().rollout(replace(experiment, effort="motor"), robots)
        response = np.concatenate([each.values for each in slabs], axis=1)
        own = [experiment.joint_names.index(name) for name in self.joints]
        return experiment.all_positions(response[:, :, 0]), response[..., own]

    def tracking_errors(self, time: Floats, offsets: Floats) -> Floats:
        """(n,) the furthest that any draw is from its command.

        Lag is drag over stiffness, so every draw's drag is tried with the softest gains that the robot may have.
        """
        draws = self.knowledge.softened(self._draws, np.ones(_DRAWS))
        position = self._simulated(time, offsets, draws, self.sag[0])[1][:, :, 0]
        return np.nanmax(np.abs(position - self.limits.centre - offsets), axis=(0, 1))

    def violations(self, time: Floats, offsets: Floats, *, drawn: bool = True) -> list[str]:
        """For each joint, what it breaks in any draw, or in the model itself unless `drawn`; empty for nothing."""
        limits = self.limits
        # A robot that tracks better than any draw goes where it is told. That takes no simulation, so it comes first.
        commanded = np.tile(self.start_pose, (len(time), 1))
        commanded[:, [self.dataset.robot.joint_names.index(name) for name in self.joints]] += offsets
        nearing = self._nearing(commanded)
        if any(nearing):
            return nearing
        poses, response = self._simulated(time, offsets, self._draws if drawn else self._draws[:1], self.sag[0])
        # A draw that is unstable at this step says nothing of the robot. Each first settles to its own sag.
        kept = np.isfinite(response).all(axis=(1, 2, 3)) | (np.arange(len(response)) == 0)
        position, velocity, effort = np.moveaxis(response[kept], 2, 0)
        settled, (lower, upper) = (
            time >= min(_SETTLING, time[-1] / 4),
            limits.stops if limits.stops is not None else (-np.inf, np.inf),
        )
        within = {
            "its joint limit": (position >= lower) & (position <= upper),
            "the speed limit": np.abs(velocity[:, settled]) <= _OVERSHOOT**drawn * limits.velocity,
            "the effort limit": np.abs(effort[:, settled]) <= _OVERSHOOT**drawn * limits.effort,
        }
        broken = [
            str(each) for each in np.select([~each.all(axis=(0, 1)) for each in within.values()], list(within), "")
        ]
        return broken if any(broken) else next(filter(any, map(self._nearing, poses[kept])), broken)

    def _nearing(self, poses: Floats) -> list[str]:
        """For each joint, the parts that it brings too near along poses (T, J); empty for none.

        Where two such pairs share a joint only the first counts, since less of that joint may clear both.
        """
        robot, causes = self.dataset.robot, dict[int, str]()
        moved = [robot.joint_names.index(name) for name in self.joints]
        for pair in self.clearance.contacts(poses):
            above = [set(robot.joints_above(robot.link_names.index(name))) for name in pair if name != SURROUNDINGS]
            moving = above[0] ^ above[1] if len(above) > 1 else above[0]
            if moving.isdisjoint(causes):
                causes |= dict.fromkeys(moving, f"{pair[0]} nearing {pair[1]}")
            if all(joint in causes for joint in moved):
                break
        return [causes.get(joint, "") for joint in moved]

    def feasible(self, time: Floats, shape: Floats, *, drawn: bool = True, most: float = np.inf) -> Sized:
        """The shape (T, n), times a factor for each joint of at most `most`."""
        allowed = room(time, shape, self.limits)
        offsets = shape * np.minimum(allowed.min(axis=0), most)
        causes = [("--max-reach", "the speed limit", "the acceleration limit")[each] for each in allowed.argmin(axis=0)]
        for attempt in range(_MOST_SHRINKS):
            broken = self.violations(time, offsets, drawn=drawn)
            if not any(broken):
                return Sized(offsets, causes)
            causes = [new or old for new, old in zip(broken, causes)]
            # A joint's load may come from the others' motion.
            offsets = offsets * np.where([bool(each) or attempt >= 8 for each in broken], _SHRINK, 1.0)
        joints = listing(f"{name} ({cause})" for name, cause in zip(self.joints, broken) if cause)
        cause = f"even when the robot is nearly still at the start pose, a limit is broken by {joints}"
        raise InputError("excite", cause, "Give another start pose with --centre, or raise that limit.")

    def hessian(self, time: Floats, offsets: Floats, *, roughly: bool = False) -> Floats:
        """What a motion would tell."""
        if self.dataset.by_torque:  # such a fit keeps only as many samples as its filter needs
            period = self.dataset.training[0].chunk.data.position.period
            every = max(int(period / 2 / (time[1] - time[0])), 1)
            time, offsets = time[::every], offsets[::every]
        return self.knowledge.hessian_of(self._chunk(time, offsets, self.sag[0]), roughly=roughly)

    def relative_intervals(self, time: Floats, offsets: Floats, *, roughly: bool = False) -> Floats:
        """(P,) the 95% half-widths over the values that a fit with this motion added would give."""
        return self.knowledge.widths(self.knowledge.covariance(self.hessian(time, offsets, roughly=roughly), time[-1]))

    def optimise(
        self, time: Floats, frequencies: Floats, wanted: Mask, rounds: int, random: np.random.Generator
    ) -> Floats:
        """A shape (T, n) that makes the widest of the `wanted` (P,) intervals narrow.

        Each round changes every joint's spectrum at once, and each joint keeps its change if its own parameters gained.
        """
        owners = self._owners(wanted)
        best = np.zeros((len(time), len(self.joints)))
        best_width = np.inf
        levels = -np.log(frequencies)
        phases = random.uniform(0, 2 * np.pi, frequencies.shape)
        tilt = np.log(frequencies / frequencies.mean(axis=0))
        scores = np.full(len(self.joints), np.inf)
        for number in range(rounds):
            size = 1.5 * (1 - number / rounds) + 0.2 if number else 0.0
            trying = random.random(len(self.joints)) < 0.7
            new_levels = levels + trying * size * (
                random.normal(size=levels.shape) + random.normal(size=len(self.joints)) * tilt
            )
            new_phases = phases + trying * size * 0.5 * random.normal(size=phases.shape)
            shape = multisine(time, frequencies, np.exp(new_levels - new_levels.max(axis=0)), new_phases)
            offsets = self.feasible(time, shape, drawn=False).offsets
            widths = np.where(wanted, self.relative_intervals(time, offsets, roughly=True), 0.0)
            new_scores = np.linalg.norm(owners * widths, 4, axis=1)
            # A joint that stood pat takes its new score, since the others' motion has changed around it.
            keep = (new_scores < scores) | ~trying
            levels = np.where(keep, new_levels, levels)
            phases = np.where(keep, new_phases, phases)
            scores = np.where(keep, new_scores, scores)
            if (width := float(np.linalg.norm(widths, 8))) < best_width:
                best, best_width = offsets, width
            report_if_due(f"design {number + 1} of {rounds}, widest interval about {best_width:.2%}")
        return best

    def _owners(self, wanted: Mask) -> Mask:
        """(n, P) which parameters each joint's motion answers for. A joint with none of its own answers for all."""
        robot = self.dataset.robot
        moved_by = [
            {
                joint
                for member in each.members
                for joint in (robot.joints_above(member)[:1] if family_named(each.family).on_links else [member])
                if not family_named(each.family).member
            }
            for each in self.knowledge.space.parameters
        ]
        owners = (
            np.array([[robot.joint_names.index(name) in joints for joints in moved_by] for name in self.joints])
            & wanted
        )
        return owners | ~owners.any(axis=1, keepdims=True)
