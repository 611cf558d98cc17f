"""A user's policy in closed loop: how it does on one robot, and how much more it could bear."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from sysid_pipeline.engines.closed_loop import ClosedLoop, Sent, State, Trajectory
from sysid_pipeline.engines.preparation import prepare
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.settings import FamilySettings
from sysid_pipeline.estimation.terms.selection import select_parameters
from sysid_pipeline.estimation.terms.space import ParameterSpace
from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.recording import GAINS, Recording, Signal
from sysid_pipeline.model.supports import Support
from sysid_pipeline.operations.rehearsing.failure import failure
from sysid_pipeline.operations.rehearsing.policy import Policy
from sysid_pipeline.support.arrays import Floats, Json

_DELAYS: Floats = np.linspace(0.004, 0.16, 40)  # s
_LOADS = np.array([0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1.0, 1.5])  # of the robot's own mass
_FRICTIONS = np.array([0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5])  # of the joints' usual peak effort
_SLOWEST = 0.3  # Hz, of a gait


class Rehearsal:
    """`dataset` has the robot and its law."""

    def __init__(self, dataset: Dataset, given: Policy, seconds: float, support: Support) -> None:
        self.policy, policy = given, given.declared
        self.joints = list(policy.joints)
        time: Floats = np.arange(round(seconds / policy.period) + 1, dtype=float) * policy.period
        still = Signal(time, np.tile(np.array(policy.start, dtype=float), (len(time), 1)))
        law, channels = dataset.law, {"position": still, "position_command": still}
        pose_link = None
        if policy.returns_torque:
            channels = {"position": still, "effort_command": Signal(time, np.ones(still.values.shape))}
        elif law and law.tool:
            del channels["position_command"]
            channels |= law.commands_for(still, self.joints, dataset.training[0].joints.held)
            pose_link = dataset.robot.links[law.tool.link].name
        for name in (name for name in GAINS if getattr(policy, name) is not None):
            channels[name] = Signal(time[:1], np.zeros((1, len(self.joints))) + getattr(policy, name))
        if support.moves_base:
            channels["base_orientation"] = Signal(time, np.tile([0.0, 0.0, 0.0, 1.0], (len(time), 1)))
        chunk = Chunk(
            "policy", "train", Recording("policy", tuple(self.joints), channels, pose_link=pose_link), support=support
        )
        self.dataset = dataset = replace(dataset, chunks=[chunk])
        experiment = prepare(
            dataset.robot, chunk, dataset.controller.model_copy(update={"commands": "hold"}), dataset.timestep
        )
        # A policy may bring any part of the robot to the ground.
        self.loop = ClosedLoop(
            replace(experiment, touching=dataset.robot.touching) if support.moves_base else experiment
        )
        self._order = [experiment.joint_names.index(name) for name in self.joints]
        self._held = experiment.joints.held[experiment.joints.simulated]
        self._in_robot = [dataset.robot.joint_names.index(name) for name in self.joints]
        stated = np.transpose([dataset.robot.joints[joint].target_range for joint in self._in_robot])
        allowed = np.where(np.isfinite(stated), stated, self._limits(dataset.robot.dynamics))
        self._allowed = allowed if policy.clip_targets else (-np.inf, np.inf)

    def _limits(self, dynamics: Dynamics) -> Floats:
        """(2, n) the joints' stops, as the encoders read them."""
        return (np.array([dynamics.lower, dynamics.upper]) + dynamics.encoder_bias)[:, self._in_robot]

    def run(self, dynamics: Dynamics) -> Trajectory:
        """With columns in the order of the policy's joints."""
        policy, declared, order = self.policy.started(), self.policy.declared, self._order
        experiment = self.loop.experiment
        tool = experiment.law.tool if experiment.commands.pose is not None else None

        def act(state: State) -> Sent:
            targets = self._held.copy()
            seen = state._replace(position=state.position[order], velocity=state.velocity[order])
            if declared.returns_torque:
                effort = np.zeros(len(targets))
                effort[order] = policy(seen)
                return Sent(np.nan * targets, effort=effort)
            if tool and declared.returns_pose:
                whole = experiment.all_positions(state.position[None])
                pose = policy(seen._replace(pose=tool.logged_poses(whole)[0]))
                return Sent(tool.joints_toward(whole, pose[None])[0, experiment.joints.simulated], pose)
            targets[order] = np.clip(policy(seen), *self._allowed)
            return Sent(targets, tool.logged_poses(experiment.all_positions(targets[None]))[0] if tool else None)

        found = self.loop.run(dynamics, act)
        return found._replace(
            position=found.position[:, order], target=found.target[:, order], effort=found.effort[:, order]
        )

    def margins(self, dynamics: Dynamics, usual: Trajectory) -> Json:
        """The most added `delay` (s), `load` (kg) and joint `friction` (N m) that it bears; None for all tried."""
        sizes = replace(self.dataset.magnitudes, robot=replace(self.dataset.robot, dynamics=dynamics))
        load = ParameterSpace(
            sizes.robot, select_parameters({"payload": FamilySettings(components=("mass",))}, sizes, "load")
        )
        carried = np.array([each.value_in(dynamics) for each in load.parameters])
        mass, effort = dynamics.mass.sum(), np.median(sizes.effort[sizes.simulated])
        changes: dict[str, tuple[Floats, Callable[[float], Dynamics]]] = {
            "delay": (_DELAYS, lambda more: dynamics.with_values(delay=dynamics.delay + more)),
            "load": (_LOADS * mass, lambda more: load.dynamics((carried + more / len(load))[None])[0]),
            "friction": (_FRICTIONS * effort, lambda more: dynamics.with_values(friction=dynamics.friction + more)),
        }
        if self.figures(dynamics, usual, usual)["failure"]:
            return dict.fromkeys(changes, 0.0)
        return {name: self._most_borne(changed, steps, usual) for name, (steps, changed) in changes.items()}

    def figures(self, dynamics: Dynamics, on_the_fit: Trajectory, found: Trajectory | None = None) -> Json:
        """How it does on one robot, from a new rollout unless one was `found`.

        `survived` (s), RMS `tracking` (rad) and `effort` (N m), its `failure`, and a base's late `speed` (m/s).
        """
        found = found or self.run(dynamics)
        result = {
            "survived": found.survived,
            "failure": failure(found, on_the_fit, self.loop.time[-1], self._limits(dynamics)),
            "effort": float(np.sqrt(np.mean(found.effort**2))),
        }
        if not self.policy.declared.returns_torque:
            result["tracking"] = tracking(found)
        if found.base is not None:
            result["speed"] = float(np.linalg.norm(found.base[1, len(found.time) // 2 :, :2], axis=1).mean())
        return result

    def _most_borne(self, changed: Callable[[float], Dynamics], steps: Floats, usual: Trajectory) -> float | None:
        """Upward, and not by bisection: a policy may survive by luck beyond its first fall."""
        pairs = pairwise([0.0, *steps.tolist()])
        return next((borne for borne, more in pairs if self.figures(changed(more), usual)["failure"]), None)


def tracking(found: Trajectory) -> float:
    """The RMS distance (rad) of the joints from their targets, one period after each was given."""
    return float(np.sqrt(np.mean((found.position[1:] - found.target[:-1]) ** 2))) if len(found.time) > 1 else 0.0


def gait(time: Floats, position: Floats, effort: Floats | None) -> Json:
    """Its `period` (s), and for each joint (T, n) its `ranges` (rad) and RMS `efforts` (N m)."""
    even = np.linspace(time[0], time[-1], len(time))
    swings = Signal(time, position).interpolated_at(even)
    power = (np.abs(np.fft.rfft(np.nan_to_num(swings - swings.mean(axis=0)), 8 * len(even), axis=0)) ** 2).sum(axis=1)
    frequencies = np.fft.rfftfreq(8 * len(even), even[1] - even[0])
    return {
        "period": float(1 / frequencies[np.argmax(power * (frequencies >= _SLOWEST))]),
        "ranges": np.diff(np.nanpercentile(position, [2, 98], axis=0), axis=0)[0],
        "efforts": None if effort is None else np.sqrt(np.nanmean(effort**2, axis=0)),
    }
