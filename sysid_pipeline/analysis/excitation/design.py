"""Choose the multisine that best determines some parameters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sysid_pipeline.analysis.excitation.collisions import SelfCollision
from sysid_pipeline.analysis.excitation.motions import Envelope, multisine, scaled
from sysid_pipeline.engines.base import Engine, whole_rollout
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.engines.preparation import prepare
from sysid_pipeline.fitting.bench import ReplayBench
from sysid_pipeline.fitting.families import family_named
from sysid_pipeline.fitting.parameters import Parameter, ParameterSpace
from sysid_pipeline.fitting.problem import Problem
from sysid_pipeline.fitting.residuals import Noise, Objective
from sysid_pipeline.fitting.settings import ResidualSettings
from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.model.recording import MEASURED, SETTINGS, Recording, Signal
from sysid_pipeline.support.arrays import Floats, Mask
from sysid_pipeline.support.errors import InputError, listing
from sysid_pipeline.support.events import report_if_due

_SHRINK, _MOST_SHRINKS = 0.85, 40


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


@dataclass(frozen=True, eq=False)
class Designer:
    """Judges motions by simulating the present model under them."""

    bench: ReplayBench  # its first training chunk shows which channels and gains a new log will have
    joints: list[str]
    limits: Envelope
    parameters: Sequence[Parameter]  # all that will be fitted
    wanted: Mask  # (P,) those whose intervals count
    noise: Noise

    @cached_property
    def _engine(self) -> Engine:
        return self.bench.fast_engine()

    @cached_property
    def collisions(self) -> SelfCollision:
        """The self-collision test, about the centre pose."""
        rest = self.bench.training[0].joints.held.copy()
        rest[[self.bench.robot.joint_names.index(name) for name in self.joints]] = self.limits.centre
        return SelfCollision(self.bench.robot, rest)

    @cached_property
    def _sag(self) -> Floats:
        """(n,) where the robot rests, from its centre. A real one has settled there before the motion starts."""
        time = np.linspace(0, 3, 61)
        still = self._experiment(time, np.zeros((len(time), len(self.joints))), np.zeros(len(self.joints)))
        rest = whole_rollout(self._engine, still, self.bench.robot.dynamics)[-1, 0]
        return np.nan_to_num(rest[[still.joint_names.index(name) for name in self.joints]] - self.limits.centre)

    def _experiment(self, time: Floats, offsets: Floats, sag: Floats | None = None) -> Experiment:
        template = self.bench.training[0].chunk.data
        sag = self._sag if sag is None else sag
        chunk = planned_chunk(template, self.joints, time, self.limits.centre + offsets, sag)
        return prepare(self.bench.robot, chunk, self.bench.controller, self.bench.timestep)

    def violations(self, time: Floats, offsets: Floats) -> Mask:
        """(n,) the joints whose simulated response leaves the limits, or moves a link into another."""
        experiment = replace(self._experiment(time, offsets), effort="motor")
        limits = self.limits
        response = whole_rollout(self._engine, experiment, self.bench.robot.dynamics)
        position, velocity, effort = np.moveaxis(
            response[..., [experiment.joint_names.index(name) for name in self.joints]], 1, 0
        )
        within = (
            (position >= limits.lower)
            & (position <= limits.upper)
            & (np.abs(velocity) <= limits.velocity)
            & (np.abs(effort) <= limits.effort)
        )
        broken = np.asarray(~within.all(axis=0))
        robot = self.bench.robot
        if not broken.any() and (pair := self.collisions.first_contact(experiment.all_positions(response[:, 0]))):
            above = [set(robot.joints_above(robot.link_names.index(link))) for link in pair]
            broken = np.array([robot.joint_names.index(name) in above[0] ^ above[-1] for name in self.joints])
        return broken

    def feasible(self, time: Floats, shape: Floats) -> Floats:
        """Offsets from the centre (T, n): the shape, as large as every limit allows."""
        offsets = scaled(time, shape, self.limits)
        for attempt in range(_MOST_SHRINKS):
            if not (broken := self.violations(time, offsets)).any():
                return offsets
            # A joint's load may come from the others' motion.
            offsets = offsets * np.where(broken | (attempt >= 8), _SHRINK, 1.0)
        cause = (
            f"{listing(np.array(self.joints)[broken])} break a position, "
            "speed or effort limit, or collide, even when nearly still"
        )
        raise InputError("excite", cause, "Choose another centre pose, or raise the limits.")

    def relative_intervals(self, time: Floats, offsets: Floats) -> Floats:
        """(P,) predicted 95% half-widths over the values, if noise were the only error."""
        space = ParameterSpace(self.bench.robot, self.parameters)
        problem = Problem(
            space, Objective([self._experiment(time, offsets)], self.noise, ResidualSettings()), self._engine
        )
        stretch = space.stretch(space.initial)
        information = problem.linearise(space.initial).hessian * np.outer(stretch, stretch) * problem.objective.count
        spread = np.sqrt(np.diag(np.linalg.inv(information + np.diag(0.1 + 1e-12 * np.diag(information)))))
        return 1.96 * spread * stretch / np.maximum(np.abs(space.initial), space.typical)

    def optimise(self, time: Floats, frequencies: Floats, rounds: int, random: np.random.Generator) -> Floats:
        """Offsets (T, n) that make the widest wanted interval narrow.

        Each round changes every joint's spectrum at once, and each joint keeps its change if its own parameters gained.
        """
        owners = self._owners()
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
            offsets = self.feasible(
                time, multisine(time, frequencies, np.exp(new_levels - new_levels.max(axis=0)), new_phases)
            )
            widths = np.where(self.wanted, self.relative_intervals(time, offsets), 0.0)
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

    def _owners(self) -> Mask:
        """(n, P) which parameters each joint's motion answers for. A joint with none of its own answers for all."""
        robot = self.bench.robot
        moved_by = [
            {
                joint
                for member in each.members
                for joint in (robot.joints_above(member)[:1] if family_named(each.family).on_links else [member])
            }
            for each in self.parameters
        ]
        owners = (
            np.array([[robot.joint_names.index(name) in joints for joints in moved_by] for name in self.joints])
            & self.wanted
        )
        return owners | ~owners.any(axis=1, keepdims=True)
