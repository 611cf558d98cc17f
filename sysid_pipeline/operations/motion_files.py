"""A designed motion's folder.

commands.csv has the position commands, and chunks.json the plan. designed_for.xml is the robot in which
`sysid record` checks its way. ros2_goal.yaml is the same motion for a trajectory controller.
"""

from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import yaml

from sysid_pipeline.assets.visuals import Visuals
from sysid_pipeline.model.mjcf import add, add_shape, build_mjcf
from sysid_pipeline.model.recording import POSE_COLUMNS, Recording, Signal
from sysid_pipeline.model.scene import gravity_on
from sysid_pipeline.operations.excitation.design import Designer
from sysid_pipeline.operations.excitation.first_motion import with_usual_gains
from sysid_pipeline.operations.motion_setup import DESIGN_AGAIN
from sysid_pipeline.report.figures import draw_signals
from sysid_pipeline.report.playback import write_playback
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.storage import (
    digest,
    plain,
    read_json,
    refuse_protected,
    sha256,
    write_json,
    write_text,
)
from sysid_pipeline.telemetry.canonical import write_table
from sysid_pipeline.telemetry.command_table import write_commands

COMMANDS, PLAN, MODEL, ROS_GOAL = "commands.csv", "chunks.json", "designed_for.xml", "ros2_goal.yaml"
POSES = "poses.csv"  # the same motion as the tool's targets, for a robot that is sent those
_FILES = (COMMANDS, PLAN, "commands.png", "preview.html", ROS_GOAL, MODEL, POSES)
_ROS_RATE, _ROS_APPROACH = 20.0, 8.0  # Hz, and s to the first point
_MOST_ROS_NUMBERS = 14_000  # so that most goals fit in one shell argument, as they must before Jazzy


def write_motion(folder: Path, designer: Designer, commands: Signal, plan: Json, visuals: Visuals) -> Json:
    """Returns the plan, with the `files`."""
    robot, joints = designer.dataset.robot, designer.joints
    for name in _FILES:
        refuse_protected(folder / name)
    held = dict(zip(robot.joint_names, designer.start_pose))
    write_commands(folder / COMMANDS, joints, commands)
    sent = designer.dataset.training[0].law.commands_for(commands, joints, designer.start_pose)
    (folder / POSES).unlink(missing_ok=True)
    if "pose_command" in sent:
        columns = {f"pose_command.{name}": values for name, values in zip(POSE_COLUMNS, sent["pose_command"].values.T)}
        write_table(folder / POSES, {"time": commands.time} | columns)
    draw_signals(folder / "commands.png", Recording("designed motion", tuple(joints), {"position_command": commands}))
    write_text(folder / MODEL, _model(designer))
    write_text(folder / ROS_GOAL, _trajectory_goal(plan["controller_joints"], joints, commands, held))
    write_playback(
        folder / "preview.html",
        f"{robot.name}: designed motion",
        replace(robot, gravity=-np.array(plan["up"])),
        visuals,
        {"command": Recording("command", tuple(joints), {"position": commands})},
        held=designer.start_pose,
        floor=plan["floor"],
        notes=[plan["safety"], *plan["caveats"]],
    )
    ranges = dict(zip(robot.joint_names, zip(robot.dynamics.lower, robot.dynamics.upper)))
    plan = plan | {
        "held": held,
        "following": designer.followers,
        "ranges": ranges,
        "joint_limits": np.transpose([ranges[name] for name in joints]),
        "sha256": sha256(folder / COMMANDS),
    }
    write_json(folder / PLAN, plan | {"seal": _seal(folder, plan)})
    return plan | {"files": [str(folder / name) for name in _FILES if (folder / name).is_file()]}


def _seal(folder: Path, plan: Json) -> str:
    """A digest of all that the checks for collisions and limits rest on. The tracking stop is the user's to tune."""
    checked = {key: value for key, value in plan.items() if key not in ("format", "seal", "most_tracking_error")}
    return digest([checked, *(sha256(folder / name) for name in (COMMANDS, MODEL))])


def read_plan(folder: Path) -> Json:
    """A motion's plan, if its files are still those that were checked together."""
    plan = read_json(folder / PLAN) if (folder / PLAN).is_file() else {}
    if "sha256" not in plan:
        raise InputError(folder, "it holds no designed motion", "Give the folder that `sysid excite --output` wrote.")
    if "seal" not in plan:
        cause = "this motion is from an earlier release, which did not record the robot and mount that it was for"
        raise InputError(folder, cause, DESIGN_AGAIN)
    if not all((folder / name).is_file() for name in (COMMANDS, MODEL)) or _seal(folder, plan) != plan["seal"]:
        cause = (
            f"it is not the motion that was checked for collisions and limits: {COMMANDS}, {PLAN} or {MODEL} has been "
            "changed"
        )
        raise InputError(folder, cause, DESIGN_AGAIN)
    return plan


def _model(designer: Designer) -> str:
    values = designer.dataset.robot.dynamics
    if designer.dataset.by_torque or designer.dataset.law:  # such a fit has found no servo for each joint
        every_joint = [
            index for index, name in enumerate(designer.dataset.robot.joint_names) if name not in designer.followers
        ]
        values = with_usual_gains(designer.dataset.robot, every_joint, designer.start_pose)[0].dynamics
    robot = replace(
        designer.robot_with_shapes,
        gravity=gravity_on(designer.dataset.robot.gravity, values),
    )
    root, bodies = build_mjcf(robot, values, designer.dataset.timestep, {}, robot.couplings)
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


def _trajectory_goal(joints: list[str], moved: list[str], commands: Signal, held: dict[str, float]) -> str:
    """A `control_msgs/action/FollowJointTrajectory` goal for a controller of these joints, moved or held."""
    targets = np.tile([held[name] for name in joints], (len(commands.time), 1))
    targets[:, [joints.index(name) for name in moved]] = commands.values
    commands = Signal(commands.time, targets)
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
