"""What the exports for mjlab and Isaac Lab share: the module with its draws, and in an archive, the replay."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sysid_pipeline.actuator.effect import UNLIMITED
from sysid_pipeline.assets.exports.actuator_code import actuator_code
from sysid_pipeline.assets.exports.bodies import moving_bodies
from sysid_pipeline.assets.exports.python_module import joined, write_module
from sysid_pipeline.assets.exports.result import DynamicResult, HeldOutLog
from sysid_pipeline.model.dynamics import LINK_FIELDS, Dynamics
from sysid_pipeline.model.scene import SURFACE, gravity_on, scene_value
from sysid_pipeline.support.arrays import Floats, Json
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.storage import plain, write_json

_LOST = ("law", "interpolation", "tilt", "path_feedforward", "torque_enable", "register")


class Trainer(NamedTuple):
    """How one trainer names things and takes them."""

    name: str  # of its files in `runtimes/`
    joints: list[str]  # (J,)
    links: list[str]  # (L,)
    inertials: Callable[[Dynamics], Floats]  # (..., L, k) as its runtime reads them
    model: Path  # where an archive has the model


def write_for_trainer(result: DynamicResult, path: Path, trainer: Trainer, lost: list[str]) -> list[str]:
    """Write the module, and return what it cannot represent, beginning with `lost`."""
    robot, joints, drawn = result.robot, result.actuators.joints, result.drawn()
    values = _values(result)
    lost = [*lost, *result.lost(_LOST), *_unclipped(result), *_unobserved(result), *drawn.warnings]
    lost += [] if result.feet else result.lost(("surface",))
    if result.destination is None:
        lost += _write_replay(result, path, trainer)
    is_drawn = np.any([_varies(getattr(drawn.robots, field)) for field in LINK_FIELDS], axis=0)
    links = sorted({*result.changed_links, *np.flatnonzero(is_drawn).tolist()})
    fitted_inertials, drawn_inertials = trainer.inertials(robot.dynamics), trainer.inertials(drawn.robots)
    draws: Json = {
        "count": len(drawn.robots),
        "values": {name: rows for name, rows in drawn.actuators.items() if _varies(rows).any()},
        "inertials": {trainer.links[link]: drawn_inertials[:, link] for link in links},
    }
    if result.feet:
        draws["ground_friction"] = scene_value(drawn.robots, "surface")[:, 0, SURFACE.index("friction")]
    if "range" not in draws["values"] and not result.changed("lower") and not result.changed("upper"):
        del values["range"]  # the model's own holds
    constants = {
        "PHYSICS_DT": result.timestep,
        "MODEL": trainer.model.name,
        "JOINTS": [trainer.joints[joint] for joint in joints],
        "DRIVEN": [trainer.joints[joint] for joint in joints if result.commanded[joint]],
        "FEET": [trainer.links[link] for link in result.feet],
        "GROUND": result.ground if result.feet else {},
        "GRAVITY": gravity_on(robot.gravity, robot.dynamics),
        "BODIES": _bodies(result),
        "INERTIALS": {trainer.links[link]: fitted_inertials[link] for link in links},
    }
    definitions = actuator_code(result.actuators._replace(values=values), constants, drawn.actuators)
    code = joined(("torch_arrays", "drives", "robots", trainer.name), definitions)
    last = ["# Whole robots that this one could be: the `samples` of `--to ranges`.", f"DRAWS = {_short(draws)}"]
    write_module(path, result.comment_lines(lost), [*code, *last], "Identified robot")
    return lost


def _varies(rows: Floats) -> Floats:
    """(k,) for rows (D, k, ...)."""
    return np.asarray((rows != rows[0]).reshape(*rows.shape[:2], -1).any(axis=(0, 2)))


def _short(content: Json) -> str:
    """Source with a line for each entry, and no more digits than the trainers' single precision has."""

    def text(value: object) -> str:
        if isinstance(value, dict):
            return "{\n" + "".join(f"{name!r}: {text(entry)},\n" for name, entry in value.items()) + "}"
        return "[" + ",".join(map(text, value)) + "]" if isinstance(value, list) else f"{value:.7g}"

    return text(plain(content))


def _values(result: DynamicResult) -> dict[str, Floats]:
    """The actuators' values. A trainer leaves targets unclipped, so a range holds only where the fit relied on it."""
    values, joints = dict(result.actuators.values), [result.robot.joints[index] for index in result.actuators.joints]
    values["least_target"] = np.where(result.actuators.was_clipped, values["least_target"], -UNLIMITED)
    values["most_target"] = np.where(result.actuators.was_clipped, values["most_target"], UNLIMITED)
    values["spring"] = np.array([joint.spring_stiffness for joint in joints])
    values["spring_rest"] = np.array([joint.spring_rest for joint in joints])
    # An effect that only a draw has needs its other values in the fit too.
    return {name: rows[0] for name, rows in result.drawn().actuators.items()} | values


def _unclipped(result: DynamicResult) -> list[str]:
    actuators = result.actuators
    has_range = (actuators.values["least_target"] > -UNLIMITED) & result.servo[actuators.joints]
    names = np.array(result.robot.joint_names)[actuators.joints][has_range & ~actuators.was_clipped]
    return [f"the range that clips the position commands of {listing(names, 4)}, which no log reached"] * bool(
        len(names)
    )


def _unobserved(result: DynamicResult) -> list[str]:
    values = result.actuators.values
    differs = values["encoder_bias"].any() or "backlash" in values
    phrase = "the encoders' bias and the gears' play, in the trainer's own joint positions: observe `actuator.read()`"
    return [phrase] * bool(differs)


def _bodies(result: DynamicResult) -> Json:
    """The links whose weight the motors bear, and those whose weight the controller feeds forward."""
    robot, source = result.robot, result.robot.source_dynamics
    sets = {"fitted": robot.dynamics}
    if result.gravity_compensation.any():
        sets["carried"] = replace(source, mass=source.mass * result.gravity_compensation)
    moving, held = result.actuators.joints, result.torque_use.held
    return {name: [body[:-1] for body in moving_bodies(robot, links, moving, held)] for name, links in sets.items()}


def _write_replay(result: DynamicResult, module: Path, trainer: Trainer) -> list[str]:
    logs = result.held_out()
    if not logs:
        return ["a replay script, which needs held-out commands to the joints, and a robot with no ball joint"]
    write_logs(logs, result, module, trainer)
    script = module.with_name(f"replay_{module.name}")
    write_module(script, result.comment_lines([]), joined(("replay", f"replay_{trainer.name}")), "Replay script")
    return []


def write_logs(logs: list[HeldOutLog], result: DynamicResult, module: Path, trainer: Trainer) -> None:
    """The folder that `runtimes/replay.py` reads, beside the module."""
    folder, pose = module.with_name("replay"), dict(zip(trainer.joints, logs[0].pose))
    simulated = {trainer.joints[joint] for joint in result.actuators.joints}
    scene = {
        "module": module.name,
        "logs": [log.name for log in logs],
        "gravity": gravity_on(result.robot.gravity, result.robot.dynamics),
        "on_the_ground": "restart_base" in logs[0].arrays,
        "pose": pose,
        "held": {name: angle for name, angle in pose.items() if name not in simulated},
    }
    write_json(folder / "scene.json", plain(scene))
    for number, log in enumerate(logs):
        np.savez(folder / f"{number}.npz", **log.arrays)
