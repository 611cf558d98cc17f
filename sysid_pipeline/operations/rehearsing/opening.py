"""From the user's file to a policy that suits the robot."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from sysid_pipeline.engines.closed_loop import State
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.operations.rehearsing.network import network_policy
from sysid_pipeline.operations.rehearsing.policy import Policy, hosted, python_policy
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import InputError, listing, unknown_name
from sysid_pipeline.support.settings import read_settings_file


def _has_servo(dataset: Dataset, joint: str) -> bool:
    """Its own, or one elsewhere in its mechanism."""
    robot = dataset.robot
    mechanism = {joint}.union(*(group for group in robot.coupled_groups if joint in group))
    return bool(robot.dynamics.stiffness[np.isin(robot.joint_names, list(mechanism))].any())


@contextmanager
def opened(
    file: Path, python: Path | None, command: Sequence[float] | None, *, has_base: bool, with_gains: bool
) -> Iterator[Policy]:
    """A Python file, a network, or a YAML file that names one."""
    given, runs = {}, file
    if file.suffix.lower() in (".yaml", ".yml"):
        given = read_settings_file(file)
        if not isinstance(given, dict) or not isinstance(given.get("network"), str):
            raise InputError(file, "it names no network", "Add `network: FILE`, an ONNX or a TorchScript file.")
        runs = file.parent / given["network"]
    if runs.suffix.lower() == ".py" and (command is not None or given):
        raise InputError(file, "a policy in Python takes no --command and no YAML file", "Set those in its class.")
    given |= {} if command is None else {"command": list(command)}
    with hosted(runs, python) as ask:
        if runs.suffix.lower() == ".py":
            yield python_policy(file, ask)
        else:
            yield network_policy(file, given, ask, has_base=has_base, with_gains=with_gains)


def checked(file: Path, policy: Policy, dataset: Dataset) -> Policy:
    """The policy, if it suits this robot. Each of its answers is checked too."""
    declared, robot, law = policy.declared, dataset.robot, dataset.law
    for name in set(declared.joints) - set(robot.joint_names):
        raise unknown_name(file, "joint", name, robot.joint_names)
    if declared.period < dataset.timestep:
        raise InputError(file, f"its `period` is under the step of {dataset.timestep:g} s", "Give a longer one.")
    by_law = law.joints if law else []
    if set(by_law) - set(declared.joints):
        cause = f"its `joints` lack some of {listing(by_law, 8)}, which one law drives"
        raise InputError(file, cause, "List them all.")
    if declared.returns_pose and not (law and law.follows_pose):
        cause = "it has `returns_pose`, but the robot's logs had no pose targets"
        raise InputError(file, cause, "Return joint targets.")
    if declared.returns_torque and law:
        raise InputError(file, f"it returns torques, but the robot runs {law.description}", "Return its targets.")
    limp = [name for name in declared.joints if name not in by_law and not _has_servo(dataset, name)]
    if limp and declared.stiffness is None and not declared.returns_torque:
        fix = "Give it `stiffness` and `damping`, or `returns_torque` if that is what it returns."
        raise InputError(file, f"neither it nor the model has a gain for {limp[0]}", fix)

    def started() -> Callable[[State], Floats]:
        act = policy.started()

        def commands(state: State) -> Floats:
            answer = np.array(act(state), dtype=float).ravel()
            if len(answer) != (7 if declared.returns_pose else len(declared.joints)) or not np.isfinite(answer).all():
                wanted = "a position and a quaternion" if declared.returns_pose else "one finite number for each joint"
                raise InputError(file, f"at {state.time:g} s it did not return {wanted}", "Check what it returns.")
            return answer

        return commands

    return policy._replace(started=started)
