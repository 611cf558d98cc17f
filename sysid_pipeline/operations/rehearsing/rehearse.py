"""`sysid rehearse`: the user's policy on the source model, on the fitted one, and on draws from the posterior."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from sysid_pipeline.assets.visuals import read_visuals
from sysid_pipeline.campaign.workspace import PLAYBACK, REHEARSAL, WorkspaceFiles
from sysid_pipeline.engines.closed_loop import State, Trajectory
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.model.recording import Recording, Signal
from sysid_pipeline.model.supports import GROUND
from sysid_pipeline.operations.evaluate import read_as_in_campaign
from sysid_pipeline.operations.randomisation import AS_FITTED, randomisation
from sysid_pipeline.operations.rehearsing.failure import DEFINITION
from sysid_pipeline.operations.rehearsing.network import network_policy
from sysid_pipeline.operations.rehearsing.policy import Policy, hosted, python_policy
from sysid_pipeline.operations.rehearsing.rehearsal import Rehearsal, gait
from sysid_pipeline.report.playback import BASE, write_playback
from sysid_pipeline.support.arrays import Floats, Json
from sysid_pipeline.support.errors import InputError, listing, unknown_name
from sysid_pipeline.support.events import report_if_due
from sysid_pipeline.support.settings import read_settings_file
from sysid_pipeline.support.storage import sha256, write_json

_MOST_SECONDS = 600.0


def _has_servo(dataset: Dataset, joint: str) -> bool:
    """Its own, or one elsewhere in its mechanism."""
    robot = dataset.robot
    mechanism = {joint}.union(*(group for group in robot.coupled_groups if joint in group))
    return bool(robot.dynamics.stiffness[np.isin(robot.joint_names, list(mechanism))].any())


@contextmanager
def _opened(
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


def _checked(file: Path, policy: Policy, dataset: Dataset) -> Policy:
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


def _logged_gait(workspace: WorkspaceFiles, dataset: Dataset, log: Path, joints: list[str]) -> Json:
    data = max(read_as_in_campaign(workspace, log, None, dataset, None).chunks, key=lambda each: each.duration).data
    for name in set(joints) - set(data.joints):
        raise InputError(log, f"it has no {name}, which the policy moves", "Give a log of that same policy.")
    columns, effort = [data.joints.index(name) for name in joints], data.channels.get("effort")
    known = effort is not None and data.effort_meaning != "current"
    return gait(
        data.position.time, data.position.values[:, columns], effort.values[:, columns] if effort and known else None
    )


def rehearse(
    workspace: WorkspaceFiles,
    file: Path,
    seconds: float,
    draws: int,
    log: Path | None,
    python: Path | None = None,
    command: Sequence[float] | None = None,
) -> Json:
    """Also writes runs/rehearse: the result as JSON, and a page that plays it."""
    if not workspace.summary()["accepted"]:
        raise InputError(workspace.root, "it has no accepted fit to rehearse on", "Run `sysid run` first.")
    if not 0 < seconds <= _MOST_SECONDS or draws < 0:
        raise InputError(
            "rehearse", "--seconds or --draws is out of range", f"Give up to {_MOST_SECONDS:g} s, and 0 or more."
        )
    dataset, base = workspace.dataset(workspace.asset), workspace.config.robot.base
    # A legged robot that was fitted in the air is rehearsed on the ground.
    support = GROUND if base == "auto" and dataset.robot.floating else dataset.robot.support
    # A stiffness that had to be fitted is the servo's own, whatever a trainer's model had.
    with_gains = "stiffness" not in workspace.summary()["parameters"]
    with _opened(file, python, command, has_base=support.moves_base, with_gains=with_gains) as policy:
        rehearsal = Rehearsal(dataset, _checked(file, policy, dataset), max(seconds, policy.declared.period), support)
        runs, result = _rehearsed(workspace, dataset, rehearsal, draws)
    result |= {
        "failure_means": DEFINITION,
        "assumed": policy.assumed,
        "seconds": float(rehearsal.loop.time[-1]),
        "joints": rehearsal.joints,
        "policy": {"path": str(file), "sha256": sha256(file)},
        "asset_sha256": workspace.summary()["asset_sha256"],
        "playback": str(workspace.root / PLAYBACK),
    }
    if log:
        result["gait"] = {"log": _logged_gait(workspace, dataset, log, rehearsal.joints)} | {
            name: gait(each.time, each.position, each.effort) for name, each in runs.items() if len(each.time) > 1
        }
    _write(workspace, rehearsal, runs, result)
    return result


def _rehearsed(
    workspace: WorkspaceFiles, dataset: Dataset, rehearsal: Rehearsal, draws: int
) -> tuple[dict[str, Trajectory], Json]:
    """The motions on the fitted model and the source, and the figures for those, the draws and the margins."""
    fitted, source = dataset.robot.dynamics, workspace.robot(workspace.source_asset).dynamics
    source = replace(source, scene={name: rows for name, rows in fitted.scene.items() if name in ("surface", "tip")})
    if rehearsal.policy.declared.stiffness is None and not source.stiffness.any():
        source = source.with_values(stiffness=fitted.stiffness, damping=fitted.damping)
    models = {"fitted": fitted, "source": source}
    runs, drawn = {name: rehearsal.run(model) for name, model in models.items()}, []
    if draws:
        robots = randomisation(workspace, dataset, AS_FITTED, draws)[0]
        for number in range(len(robots)):
            report_if_due(f"draw {number + 1} of {len(robots)}")
            drawn.append(rehearsal.figures(robots[number], runs["fitted"]))
    return runs, {name: rehearsal.figures(model, runs["fitted"], runs[name]) for name, model in models.items()} | {
        "draws": drawn,
        "share_failing": float(np.mean([bool(figures["failure"]) for figures in drawn])) if drawn else None,
        "margins": rehearsal.margins(fitted, runs["fitted"]),
    }


def rehearsal_table(result: Json) -> list[list[str]]:
    """For people, with its header first."""
    columns = {
        "survived": ("stays up for, s", 1),
        "speed": ("speed, m/s", 1),
        "tracking": ("tracking error, mrad", 1000),
        "effort": ("RMS effort, N m", 1),
    }
    columns = {key: each for key, each in columns.items() if key in result["fitted"]}

    def cell(key: str, runs: list[Json]) -> str:
        values = [columns[key][1] * each[key] for each in runs]
        return " to ".join(dict.fromkeys(f"{end:.3g}" for end in (min(values), max(values))))

    def failures(runs: list[Json]) -> str:
        counts = Counter(figures["failure"] for figures in runs if figures.get("failure"))
        return ", ".join(how + f" ({count})" * (len(runs) > 1) for how, count in counts.items()) or "no"

    rows = {
        "source model": [result["source"]],
        "fitted model": [result["fitted"]],
        f"{len(result['draws'])} draws from the fit": result["draws"],
    }
    return [["", *(title for title, _ in columns.values()), "fails"]] + [
        [name, *(cell(key, runs) for key in columns), failures(runs)] for name, runs in rows.items() if runs
    ]


def rehearsal_notes(result: Json) -> list[str]:
    """The share of draws that fail and the margins, as sentences."""
    units = {
        "delay": (1000, "ms more delay"),
        "load": (1, "kg more load"),
        "friction": (1, "N m more friction in every joint"),
    }
    borne = [
        f"any {name} that was tried" if most is None else f"{units[name][0] * most:.3g} {units[name][1]}"
        for name, most in result["margins"].items()
    ]
    failing = [f"It fails on {result['share_failing']:.0%} of the draws."] if result["draws"] else []
    fitted = f"On the fitted model, for {result['seconds']:g} s, it bears {', or '.join(borne)}."
    if result["fitted"]["failure"]:
        fitted = f"It fails on the fitted model itself: it {result['fitted']['failure']}."
    return [*failing, fitted, result["failure_means"], *result["assumed"]]


def _write(workspace: WorkspaceFiles, rehearsal: Rehearsal, runs: dict[str, Trajectory], result: Json) -> None:
    robot, source = rehearsal.dataset.robot, workspace.root / workspace.config.robot.path
    motions = {
        name: Recording(
            name,
            tuple(rehearsal.joints),
            {"position": Signal(each.time, each.position)}
            | ({} if each.base is None else {BASE: Signal(each.time, each.base[0])}),
        )
        for name, each in runs.items()
    }
    write_json(workspace.root / REHEARSAL, result)
    write_playback(
        workspace.root / PLAYBACK,
        f"{robot.name} under {Path(result['policy']['path']).name}",
        robot,
        read_visuals(source, workspace.config.robot, robot) if source.is_file() else {},
        motions,
        held=rehearsal.loop.experiment.joints.held,
        floor=0.0 if rehearsal.loop.free else None,
        notes=rehearsal_notes(result),
        table=rehearsal_table(result),
    )
