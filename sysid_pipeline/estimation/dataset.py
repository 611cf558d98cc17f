"""A robot and its chunks, ready to be replayed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np

from sysid_pipeline.actuator.controllers.law import LAW_VALUES, ControlLaw
from sysid_pipeline.actuator.controllers.registry import law_for
from sysid_pipeline.actuator.friction import CREEPS, STICKS
from sysid_pipeline.actuator.gear_play import ENCODER_SIDES
from sysid_pipeline.artifacts.disturbances import Disturbance
from sysid_pipeline.engines.base import Engine, whole_rollout
from sysid_pipeline.engines.experiment import Experiment
from sysid_pipeline.engines.inverse_dynamics import InverseDynamicsEngine
from sysid_pipeline.engines.preparation import prepare
from sysid_pipeline.engines.registry import choose_engine, engine_named
from sysid_pipeline.estimation.noise import Noise, Weighting, sensor_noise
from sysid_pipeline.estimation.problem import Problem
from sysid_pipeline.estimation.residuals.balance import effort_behind
from sysid_pipeline.estimation.residuals.replay import Objective
from sysid_pipeline.estimation.settings import (
    ResidualSettings,
    SimulationSettings,
    SolverSettings,
    Uncertainty,
)
from sysid_pipeline.estimation.terms.choices import open_choices, with_values_from_data
from sysid_pipeline.estimation.terms.like_motors import joints_with_like_motors
from sysid_pipeline.estimation.terms.magnitudes import Magnitudes, measure
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.estimation.terms.space import ParameterSpace
from sysid_pipeline.estimation.torque.chunks import ready_for_torque
from sysid_pipeline.estimation.torque.meaning import first_current_scale
from sysid_pipeline.model.chunk import Chunk, Role
from sysid_pipeline.model.controller import Controller
from sysid_pipeline.model.dynamics import Dynamics
from sysid_pipeline.model.robot import DEFAULT_TIMESTEP, Robot
from sysid_pipeline.model.supports import least_held
from sysid_pipeline.model.touchers import can_touch
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import InputError

OPEN_LOOP_WINDOW = 0.5  # s
BRIEF_SECONDS = 100.0  # of a long log, on which searches take their early steps
_SECONDS_IN_MUJOCO = 12.0
_SHORTEST_PART = 2.0  # s
_SCATTER = (np.sqrt(5) - 1) / 2  # its multiples keep in step with no order that the logs may have
_ABRUPT = 0.05  # s over which a change of speed counts as abrupt
_LEAST_SECONDS = 5.0  # of motion that an analysis is given
# Datasets are made from each other, and mostly keep their chunks and their robot. They then share the experiments.
_IN_USE: WeakValueDictionary[tuple[Chunk, object], Experiment] = WeakValueDictionary()


@dataclass(frozen=True, eq=False)
class Dataset:
    """Prepares each chunk once, and builds problems and engines on them."""

    asset: Robot
    chunks: Sequence[Chunk]
    controller: Controller
    simulation: SimulationSettings
    usd: Path | None = None  # the asset's file, for engines that import it themselves
    uncertainty: Uncertainty = field(default_factory=Uncertainty)

    def __post_init__(self) -> None:
        if any(chunk.by_torque and chunk.smoothing is None for chunk in self.chunks):
            object.__setattr__(self, "chunks", ready_for_torque(self.asset, self.chunks))

    @property
    def by_torque(self) -> bool:
        """Whether no chunk is replayed."""
        return bool(self.chunks) and all(chunk.by_torque for chunk in self.chunks)

    @property
    def states_current_scale(self) -> bool:
        """Whether the asset has the scale of a logged current, from an earlier fit."""
        return "current_scale" in self.asset.dynamics.effects

    @cached_property
    def law(self) -> ControlLaw | None:
        """That of the first chunk, training ones first, that is not replayed by joint PD."""
        ordered = sorted(self.chunks, key=lambda chunk: chunk.role != "train")
        laws = (law_for(self.asset, self.controller, chunk.data) for chunk in ordered)
        return next((law for law in laws if law.joints), None)

    @property
    def timestep(self) -> float:
        """In seconds: the config's; else the asset's, or as much shorter as the control law needs."""
        if self.simulation.timestep != "auto":
            return self.simulation.timestep
        return min(self.asset.timestep or DEFAULT_TIMESTEP, self.law.longest_step if self.law else np.inf)

    def window(self, chunk: Chunk) -> float | None:
        """Seconds between this chunk's restarts, or None for one unbroken replay."""
        if chunk.by_torque:
            return None
        if self.simulation.window != "auto":
            return None if self.simulation.window == "none" else self.simulation.window
        # On the ground or without a position loop, small errors integrate until the replay says nothing about the
        # model.
        open_loop = chunk.data.has("effort_command", "velocity_command") & ~chunk.data.has("position_command")
        open_loop &= ~np.isin(chunk.data.joints, self.law.joints if self.law else [])
        return chunk.support.window or (OPEN_LOOP_WINDOW if open_loop.any() else None)

    @property
    def stated(self) -> dict[str, float]:
        """The values of the actuator that the config settles."""
        release = self.controller.target_release
        stated = {
            "sticking": {"sticking": STICKS, "creeping": CREEPS}.get(self.simulation.friction),
            "encoder_side": ENCODER_SIDES.get(self.controller.encoder),
            "target_release": {"auto": None, "none": np.inf}[release] if isinstance(release, str) else release,
        }
        return {name: value for name, value in stated.items() if value is not None}

    @cached_property
    def robot(self) -> Robot:
        """The asset as the config has it, with a first scale for any logged current if it states none."""
        robot = replace(self.asset, dynamics=self.asset.dynamics.with_values(**self.stated))
        if self.law and self.law.values:
            robot = _with_law_values(robot, self.law)
        support = least_held(robot.support, *(chunk.support for chunk in self.chunks))
        if support.moves_base or robot.scenery or "surface" in robot.dynamics.scene:
            robot = replace(robot, touching=can_touch(robot), support=support)
        logged = [
            chunk
            for chunk in self.chunks
            if chunk.data.effort_meaning == "current" and ("effort" in chunk.data.channels or chunk.data.replays_effort)
        ]
        if not logged or self.states_current_scale:
            return robot
        scale = self._regressed_current_scale(robot, [chunk for chunk in logged if chunk.role == "train"] or logged)
        return replace(robot, dynamics=robot.dynamics.with_values(current_scale=scale))

    def _regressed_current_scale(self, robot: Robot, chunks: Sequence[Chunk]) -> Floats:
        """(J,) on the torque that the model needs, or gives in a replay."""
        by_torque = [chunk for chunk in chunks if chunk.by_torque]
        if by_torque:
            return first_current_scale(robot, by_torque, joints_with_like_motors(robot, range(len(robot.joints))))
        products = np.zeros((2, len(self.asset.joints)))
        for chunk in chunks:
            experiment = prepare(robot, chunk, self.controller, self.timestep, self.window(chunk))
            if chunk.data.replays_effort:
                effort, current = effort_behind(experiment)
            else:
                effort = whole_rollout(engine_named("mujoco"), experiment, robot.dynamics)[:, 2]
                current = experiment.joints.gather(chunk.data.channels["effort"].values)
            products[:, experiment.joints.simulated] += np.nansum([effort * current, effort**2 + 0 * current], axis=1)
        return np.divide(products[0], products[1], out=np.ones(len(self.asset.joints)), where=products.all(axis=0))

    @cached_property
    def _prepared(self) -> dict[Chunk, Experiment]:
        return {}

    @cached_property
    def _preparation(self) -> tuple[object, ...]:
        """All that a chunk's experiment depends on, but the chunk."""
        settings = self.controller.model_dump_json(), self.simulation.model_dump_json(), self.timestep
        by_law = tuple(self.law.joints if self.law else ())
        return self.asset, self.robot.support, *self.robot.dynamics.as_bytes(), by_law, settings

    def _experiment_of(self, chunk: Chunk) -> Experiment:
        if chunk not in self._prepared:
            experiment = _IN_USE.get((chunk, self._preparation))
            if experiment is None:
                experiment = prepare(self.robot, chunk, self.controller, self.timestep, self.window(chunk))
            self._prepared[chunk] = _IN_USE[chunk, self._preparation] = experiment
        return self._prepared[chunk]

    def experiments(self, role: Role | None = None) -> list[Experiment]:
        """One for each chunk with this role, by default for all."""
        return [self._experiment_of(chunk) for chunk in self.chunks if role in (None, chunk.role)]

    @property
    def training(self) -> list[Experiment]:
        """The training experiments. There must be one."""
        if not (experiments := self.experiments("train")):
            raise InputError("recordings", "no chunk has the role `train`", "Give a recording or a chunk that role.")
        return experiments

    @cached_property
    def noise(self) -> Noise:
        """Each channel's noise, from the training data."""
        return sensor_noise(self.training)

    @cached_property
    def magnitudes(self) -> Magnitudes:
        """The size of things for each joint, from the training data."""
        return measure(self.training, self.uncertainty)

    def engine(self, name: str | None = None) -> tuple[Engine, str]:
        """The named engine, by default the config's, and why it was chosen."""
        if self.by_torque:
            return InverseDynamicsEngine(), "the logs are fitted by torque, which needs no simulation"
        replayed = [experiment for experiment in self.experiments("train") if not experiment.chunk.by_torque]
        experiments = replayed or [experiment for experiment in self.experiments() if not experiment.chunk.by_torque]
        engine, reason = choose_engine(
            name or self.simulation.engine, experiments, self._write_scene if self.usd else None
        )
        return self._for_every_chunk(engine), reason

    def _for_every_chunk(self, engine: Engine) -> Engine:
        return InverseDynamicsEngine(engine) if any(chunk.by_torque for chunk in self.chunks) else engine

    def _write_scene(self, experiment: Experiment, values: Dynamics, rewrite: bool, path: Path) -> None:
        from sysid_pipeline.assets.usd.scene import write_scene

        assert self.usd is not None
        write_scene(
            path, self.usd, self.robot, values, experiment.joints.simulated.tolist(), experiment.joints.held, rewrite
        )

    def reference_engine(self) -> Engine:
        """Real MuJoCo, unless the fit is for another real simulator or only that can run the robot."""
        engine = self.engine()[0]
        return self._for_every_chunk(engine_named("mujoco")) if engine.name == "featherstone" else engine

    def fast_engine(self) -> Engine:
        """For analyses, which need more rollouts than an engine in another process can give."""
        return self.engine(self.simulation.engine if self.simulation.engine == "mujoco" else "auto")[0]

    def problem(
        self,
        parameters: Sequence[Parameter],
        residuals: ResidualSettings,
        engine: Engine,
        solver: SolverSettings | None = None,
        role: Role = "train",
        noise: Noise | None = None,
        weighting: Weighting | None = None,
    ) -> Problem:
        """The least-squares problem of these parameters on one role's chunks, by default weighted by their noise."""
        robot = with_values_from_data(self.robot, parameters, self.magnitudes)
        objective = Objective(self.experiments(role), noise or self.noise, residuals, weighting)
        problem = Problem(ParameterSpace(robot, parameters), objective, engine, solver)
        problem.choices = open_choices(robot, parameters, self.magnitudes, self.stated)
        if role == "train" and sum(each.chunk.duration for each in self.training) > 2 * BRIEF_SECONDS:
            problem.brief = lambda: objective.on(self.excerpts(BRIEF_SECONDS).training)
        return problem

    def with_dynamics(self, dynamics: Dynamics) -> "Dataset":
        """The same chunks, on the robot with other values."""
        return replace(self, asset=replace(self.asset, dynamics=dynamics))

    def training_only(self) -> "Dataset":
        """Without the held-out chunks. A fit is given this, so that they cannot reach any value."""
        return self if all(chunk.role == "train" for chunk in self.chunks) else self._training_only

    @cached_property
    def _training_only(self) -> "Dataset":
        return replace(self, chunks=[chunk for chunk in self.chunks if chunk.role == "train"])

    def on_base(self, base: str) -> "Dataset":
        """Only the chunks whose base is `fixed` or `free`, unless it is `any`."""
        chunks = [chunk for chunk in self.chunks if chunk.support.base == base]
        return self if base == "any" else replace(self, chunks=chunks)

    def in_scene(self, scene: Mapping[str, Floats]) -> "Dataset":
        """With these parts of `Dynamics.scene`."""
        dynamics = self.asset.dynamics
        return self.with_dynamics(replace(dynamics, scene={**dynamics.scene, **scene})) if scene else self

    def skipping(self, disturbances: Sequence[Disturbance]) -> "Dataset":
        """With these stretches left out."""
        chunks = [
            chunk.skipping(
                (each["start"], each["end"]) for each in disturbances if each["recording"] == chunk.data.name
            )
            for chunk in self.chunks
        ]
        return replace(self, chunks=chunks) if disturbances else self

    def with_disturbances(self) -> "Dataset":
        """With nothing left out but what the user has excluded."""
        if all(chunk.skipped == chunk.excluded for chunk in self.chunks):
            return self
        return replace(self, chunks=[replace(chunk, skipped=chunk.excluded) for chunk in self.chunks])

    def with_found(self, found: Mapping[str, str]) -> "Dataset":
        """With the controller's settings that a model search found."""
        controller = self.controller.with_found(found)
        return self if controller is self.controller else replace(self, controller=controller)

    def shortened(self, seconds: float) -> "Dataset":
        """Only the training chunks, cut to about this much in all."""
        training = [chunk for chunk in self.chunks if chunk.role == "train"]
        share = seconds / max(sum(chunk.duration for chunk in training), 1e-9)
        return self if share >= 1 else replace(self, chunks=[chunk.head(share * chunk.duration) for chunk in training])

    def excerpts(self, seconds: float, length: float = 4.0, *, abrupt: bool = False) -> "Dataset":
        """Only training data, about this much in all, as parts of about `length` seconds from all over it.

        If `abrupt`, each is the most abrupt part of its own share of the log, and not the middle.
        """
        training = [chunk for chunk in self.chunks if chunk.role == "train"]
        share = min(seconds / max(sum(chunk.duration for chunk in training), 1e-9), 1.0)
        if share == 1:
            return self.training_only()
        parts = []
        for place, chunk in enumerate(training):
            count = max(round(share * chunk.duration / length), 1)
            part, stride = share * chunk.duration / count, chunk.duration / count
            # A sliver of each of many short logs would show little but its start, so some are taken and others not.
            least = min(chunk.duration, _SHORTEST_PART)
            if part < least * (place * _SCATTER % 1):
                continue
            part = max(part, least)
            spans = chunk.time[0] + stride * np.arange(count)
            starts = [_hardest(chunk, span, stride, part) if abrupt else span + (stride - part) / 2 for span in spans]
            parts += [
                chunk.between(start, start + part, f"{chunk.name}.{number}") for number, start in enumerate(starts)
            ]
        return replace(self, chunks=[part for part in parts if part.counted().any()] or parts)

    @property
    def affordable_seconds(self) -> float:
        """How much training data a search or a posterior replays, which need thousands of rollouts."""
        by_engine = _SECONDS_IN_MUJOCO if self.fast_engine().name == "mujoco" else BRIEF_SECONDS
        return min(by_engine, self.magnitudes.support.affordable_seconds)

    def affordable(self, seconds: float) -> "Dataset":
        """`shortened`, and in MuJoCo to a third at most: there, analyses of all the data would outlast the fit."""
        if self.fast_engine().name == "mujoco":
            seconds = min(seconds, max(sum(each.chunk.duration for each in self.training) / 3, _LEAST_SECONDS))
        return self.shortened(seconds)


def _with_law_values(robot: Robot, law: ControlLaw) -> Robot:
    """Until they are fitted, and in the source, a law's unknown values are at their starts."""
    dynamics, source = (
        replace(values, scene=values.scene | {LAW_VALUES: law.unknowns(values)[:, None]})
        for values in (robot.dynamics, robot.source_dynamics)
    )
    return replace(robot, dynamics=dynamics, source_dynamics=source)


def _hardest(chunk: Chunk, start: float, span: float, length: float) -> float:
    """When, within a span, the part of this length begins whose motion is the most abrupt, and shows most."""
    first, last = np.searchsorted(chunk.time, [start, start + span])
    time = chunk.time[first:last]
    if len(time) < 3:
        return start
    coarse = np.linspace(time[0], time[-1], max(round(span / _ABRUPT), 3))
    position = np.nan_to_num(chunk.data.position.rows(slice(first, last)).interpolated_at(coarse))
    total = np.append([0, 0], np.cumsum(np.abs(np.diff(position, 2, axis=0)).sum(axis=1)))
    starts = np.linspace(start, start + span - length, 7)
    return float(starts[np.argmax(np.interp(starts + length, coarse, total) - np.interp(starts, coarse, total))])
