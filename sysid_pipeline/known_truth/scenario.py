"""A simulated recording from a scenario: hidden true values, a motion and a logger's faults."""

from pathlib import Path

import numpy as np

from sysid_pipeline.actuator.registry import VALUES, value_of
from sysid_pipeline.engines.preparation import prepare
from sysid_pipeline.estimation.settings import NotNegative, Positive
from sysid_pipeline.known_truth.synthesis import noisy_recording
from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.model.controller import Controller
from sysid_pipeline.model.dynamics import JOINT_DEFAULTS
from sysid_pipeline.model.motions import Envelope, random_multisine, scaled, smooth_step, tones
from sysid_pipeline.model.recording import MEASURED, EffortMeaning, Recording, Signal
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.errors import unknown_name
from sysid_pipeline.support.settings import PerJoint, Settings, per_joint


class Scenario(Settings):
    """A scenario file. Lengths are in seconds, and the rest is SI."""

    truth: dict[str, PerJoint]  # a joint family to its true values
    centre: PerJoint = 0.0
    multisines: tuple[Positive, ...]  # the length of each, in seconds
    rest: NotNegative = 1.0  # before the first and after the last
    highest_frequency: Positive = 1.5
    reach: Positive = 0.5
    speed: Positive = 1.0
    acceleration: Positive = 5.0
    lull: Positive = 1.0  # its speed away from a burst in the middle, as a share; below 1, friction and damping part
    rate: Positive = 100.0
    timestep: Positive = 0.0005
    noise: dict[str, NotNegative] = {"position": 1e-4, "velocity": 5e-3, "effort": 0.1}
    effort_meaning: EffortMeaning = "motor"
    commands_early: NotNegative = 0.0  # s by which the log shows each command before it acts
    epoch: int = 0  # the first stamp, in seconds since 1970
    seed: int = 0


def record_scenario(scenario: Scenario, robot: Robot, controller: Controller, name: str, file: Path) -> Recording:
    """`file` names the scenario in messages."""
    names = robot.joint_names
    random = np.random.default_rng(scenario.seed)
    truth = robot.dynamics
    for family, values in scenario.truth.items():
        if family not in (*JOINT_DEFAULTS, *VALUES):
            raise unknown_name(file, "family", family, (*JOINT_DEFAULTS, *VALUES))
        present = value_of(truth, family) if family in VALUES else getattr(truth, family)
        truth = truth.with_values(**{family: per_joint(values, names, present, f"{file}: truth.{family}")})
    centre = per_joint(scenario.centre, names, np.zeros(len(names)), f"{file}: centre")
    each = np.ones(len(names))
    limits = Envelope(
        centre,
        centre - scenario.reach,
        centre + scenario.reach,
        scenario.speed * each,
        scenario.acceleration * each,
        np.inf * each,
    )
    parts = [rest := np.zeros((round(scenario.rest * scenario.rate), len(names)))]
    for number, duration in enumerate(scenario.multisines):
        time = np.arange(round(duration * scenario.rate)) / scenario.rate
        frequencies = tones(duration, scenario.highest_frequency, len(names), between=number % 2 == 1)
        swell = scenario.lull + (1 - scenario.lull) * np.sin(np.pi * time / duration) ** 40
        shape = random_multisine(time, frequencies, random)
        travelled = np.cumsum(np.gradient(shape, axis=0) * swell[:, None], axis=0)
        parts.append(scaled(time, (travelled - np.outer(smooth_step(time / duration), travelled[-1])), limits))
    commands = centre + np.vstack([*parts, rest])
    time = np.arange(len(commands)) / scenario.rate
    channels = dict.fromkeys(MEASURED, Signal(time, 0 * commands)) | {
        "position": Signal(time, commands),
        "position_command": Signal(time + scenario.commands_early, commands),
    }
    planned = Chunk(name, "train", Recording(name, tuple(names), channels, scenario.effort_meaning))
    recording = noisy_recording(
        prepare(robot, planned, controller, scenario.timestep),
        truth,
        controller.commands == "interpolate",
        scenario.noise,
        random,
    )
    return recording.shifted(-scenario.commands_early)
