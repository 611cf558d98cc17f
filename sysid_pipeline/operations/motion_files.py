"""A designed motion's folder.

commands.csv has the position commands, and chunks.json the plan. designed_for.xml is the robot in which
`sysid record` checks its way. ros2_goal.yaml is the same motion for a trajectory controller.
"""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import yaml

from sysid_pipeline.analysis.excitation.design import Designer
from sysid_pipeline.assets.visuals import Visuals
from sysid_pipeline.model.mjcf import add, add_shape, build_mjcf
from sysid_pipeline.model.recording import Recording, Signal
from sysid_pipeline.report.figures import draw_signals
from sysid_pipeline.report.playback import write_playback
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.storage import plain, read_json, refuse_protected, sha256, write_json, write_text
from sysid_pipeline.telemetry.command_table import read_commands, write_commands

COMMANDS, PLAN, MODEL = "commands.csv", "chunks.json", "designed_for.xml"
_FILES = (COMMANDS, PLAN, "commands.png", "preview.html", "ros2_goal.yaml", MODEL)
_ROS_RATE, _ROS_APPROACH = 20.0, 8.0  # Hz, and s to the first point
_MOST_ROS_NUMBERS = 14_000  # so that the goal fits in one shell argument, which Linux limits to 128 KiB


def write_motion(folder: Path, designer: Designer, commands: Signal, plan: Json, visuals: Visuals) -> Json:
    """Returns the plan, with the `files`."""
    robot, joints = designer.bench.robot, designer.joints
    for name in _FILES:
        refuse_protected(folder / name)
    held = designer.bench.training[0].joints.held
    write_commands(folder / COMMANDS, joints, commands)
    draw_signals(folder / "commands.png", Recording("designed motion", tuple(joints), {"position_command": commands}))
    write_text(folder / MODEL, _model(designer))
    write_text(folder / "ros2_goal.yaml", _trajectory_goal(joints, commands))
    write_playback(
        folder / "preview.html",
        f"{robot.name}: designed motion",
        robot,
        visuals,
        {"command": Recording("command", tuple(joints), {"position": commands})},
        held=held,
        floor=plan["floor"],
        notes=[plan["safety"]],
    )
    own = [robot.joint_names.index(name) for name in joints]
    plan = plan | {
        "held": dict(zip(robot.joint_names, held)),
        "joint_limits": [robot.dynamics.lower[own], robot.dynamics.upper[own]],
        "sha256": sha256(folder / COMMANDS),
    }
    write_json(folder / PLAN, plan)
    return plan | {"files": [str(folder / name) for name in _FILES]}


def read_motion(folder: Path) -> tuple[Json, Signal]:
    """The plan and the commands, which must be those that it was checked for."""
    if not (folder / PLAN).is_file() or "sha256" not in (plan := read_json(folder / PLAN)):
        raise InputError(folder, "it holds no designed motion", "Give the folder that `sysid excite --output` wrote.")
    if not (folder / COMMANDS).is_file() or sha256(folder / COMMANDS) != plan["sha256"]:
        cause = "it is not the motion that was checked for collisions and limits"
        raise InputError(folder / COMMANDS, cause, "Design the motion again with `sysid excite`.")
    return plan, read_commands(folder / COMMANDS)[1]


def _model(designer: Designer) -> str:
    robot, values = designer.bench.robot, designer.bench.robot.dynamics
    root, bodies = build_mjcf(robot, values, designer.bench.timestep, {}, ())
    for link, body in zip(robot.links, bodies):
        body.set("gravcomp", repr(link.gravity_compensation))
        for shape in link.shapes:
            add_shape(root, body, shape)
    actuators = add(root, "actuator")
    for index, joint in enumerate(robot.joints):
        limit = values.effort_limit[index]
        clamp = {"forcerange": (-limit, limit)} if 0 < limit < np.inf else {}
        gains = {"kp": values.gain[index] * values.stiffness[index], "kv": values.gain[index] * values.damping[index]}
        add(actuators, "position", name=joint.name, joint=joint.name, **gains, **clamp)
    return ElementTree.tostring(root, encoding="unicode")


def _trajectory_goal(joints: list[str], commands: Signal) -> str:
    """A `control_msgs/action/FollowJointTrajectory` goal."""
    seconds = commands.time[-1]
    count = min(_ROS_RATE * seconds, max(_MOST_ROS_NUMBERS / (2 * len(joints) + 9), _ROS_RATE / 2 * seconds))
    time = np.linspace(0, seconds, round(count) + 1)
    positions, velocities = commands.interpolated_at(time).round(4), commands.slope().interpolated_at(time).round(3)
    velocities[[0, -1]] = 0.0  # a controller rejects a trajectory that ends moving
    points = [
        {"positions": position, "velocities": velocity, "time_from_start": dict(zip(("sec", "nanosec"), due))}
        for position, velocity, due in zip(
            positions, velocities, (divmod(round(1e9 * each), 10**9) for each in time + _ROS_APPROACH)
        )
    ]
    goal = {"trajectory": {"joint_names": joints, "points": points}}
    return yaml.safe_dump(plain(goal), default_flow_style=True, sort_keys=False, width=10_000)
