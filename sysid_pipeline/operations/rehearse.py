"""`sysid rehearse`: the user's policy on the source model, on the fitted one, and on draws from the posterior."""

import runpy
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from sysid_pipeline.assets.visuals import read_visuals
from sysid_pipeline.campaign.workspace import PLAYBACK, REHEARSAL, WorkspaceFiles
from sysid_pipeline.engines.closed_loop import Trajectory
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.model.recording import Recording, Signal
from sysid_pipeline.model.supports import GROUND
from sysid_pipeline.operations.evaluate import read_as_in_campaign
from sysid_pipeline.operations.excite import knowledge_of
from sysid_pipeline.operations.rehearsal import Rehearsal, figures, gait
from sysid_pipeline.report.playback import BASE, write_playback
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, SysidError, first_line, listing, unknown_name
from sysid_pipeline.support.events import report_if_due
from sysid_pipeline.support.storage import sha256, write_json

_FORM = "Give it a class `Policy` with `period`, `joints`, `start` and `__call__(state)`: see docs/walking.md."
_MOST_SECONDS = 600.0


def _has_servo(dataset: Dataset, joint: str) -> bool:
    """Its own, or one elsewhere in its mechanism."""
    robot = dataset.robot
    mechanism = {joint}.union(*(group for group in robot.coupled_groups if joint in group))
    return bool(robot.dynamics.stiffness[np.isin(robot.joint_names, list(mechanism))].any())


def _policy_maker(file: Path, dataset: Dataset) -> Callable[[], Any]:
    """Whatever goes wrong in the user's code is reported as theirs."""

    def guarded(work: Callable[[], Any]) -> Any:
        try:
            return work()
        except SysidError:
            raise
        except Exception as error:
            raise InputError(file, f"it raised {type(error).__name__}: {first_line(error)}", _FORM) from None

    class Guarded:
        def __init__(self) -> None:
            self.policy = policy = guarded(kind)
            self.period, self.joints, self.start = guarded(
                lambda: (float(policy.period), list(policy.joints), np.array(policy.start, float))
            )
            self.returns_pose = bool(getattr(policy, "returns_pose", False))
            self.stiffness, self.damping = (
                None if given is None else guarded(partial(np.add, np.zeros(len(self.joints)), given))
                for given in (getattr(policy, name, None) for name in ("stiffness", "damping"))
            )

        def __call__(self, state: Any) -> Any:
            targets = guarded(lambda: np.array(self.policy(state), dtype=float).ravel())
            if targets.shape != ((7,) if self.returns_pose else self.start.shape) or not np.isfinite(targets).all():
                wanted = "a position and a quaternion" if self.returns_pose else "one finite target for each joint"
                raise InputError(file, f"at {state.time:g} s it did not return {wanted}", _FORM)
            return targets

    if not file.is_file():
        raise InputError(file, "the policy does not exist", "Check the path.")
    kind = guarded(lambda: runpy.run_path(str(file))["Policy"])
    first, robot, timestep, law = Guarded(), dataset.robot, dataset.timestep, dataset.law
    for name in set(first.joints) - set(robot.joint_names):
        raise unknown_name(file, "joint", name, robot.joint_names)
    if first.start.shape != (len(first.joints),) or not first.period >= timestep:
        raise InputError(file, f"it needs one `start` for each joint, and a `period` of at least {timestep:g} s", _FORM)
    by_law = law.joints if law else []
    if set(by_law) - set(first.joints):
        raise InputError(
            file, f"its `joints` lack some of {listing(by_law, 8)}, which one law drives", "List them all."
        )
    if first.returns_pose and not (law and law.follows_pose):
        raise InputError(
            file, "it has `returns_pose`, but the robot's logs had no pose targets", "Return joint targets."
        )
    limp = [name for name in first.joints if name not in by_law and not _has_servo(dataset, name)]
    if limp and first.stiffness is None:
        raise InputError(
            file, f"neither it nor the model has a gain for {limp[0]}", "Give it `stiffness` and `damping`."
        )
    return Guarded


def _logged_gait(workspace: WorkspaceFiles, dataset: Dataset, log: Path, joints: list[str]) -> Json:
    data = max(read_as_in_campaign(workspace, log, None, dataset, None).chunks, key=lambda each: each.duration).data
    for name in set(joints) - set(data.joints):
        raise InputError(log, f"it has no {name}, which the policy moves", "Give a log of that same policy.")
    columns, effort = [data.joints.index(name) for name in joints], data.channels.get("effort")
    known = effort is not None and data.effort_meaning != "current"
    return gait(
        data.position.time, data.position.values[:, columns], effort.values[:, columns] if effort and known else None
    )


def rehearse(workspace: WorkspaceFiles, file: Path, seconds: float, draws: int, log: Path | None) -> Json:
    """Also writes runs/rehearse: the result as JSON, and a page that plays it."""
    if not workspace.summary()["accepted"]:
        raise InputError(workspace.root, "it has no accepted fit to rehearse on", "Run `sysid run` first.")
    if not 0 < seconds <= _MOST_SECONDS or draws < 0:
        raise InputError(
            "rehearse", "--seconds or --draws is out of range", f"Give up to {_MOST_SECONDS:g} s, and 0 or more."
        )
    dataset, base = workspace.dataset(workspace.asset), workspace.config.robot.base
    fitted, make_policy = dataset.robot.dynamics, _policy_maker(file, dataset)
    # A legged robot that was fitted in the air is rehearsed on the ground.
    support = GROUND if base == "auto" and dataset.robot.floating else dataset.robot.support
    rehearsal = Rehearsal(dataset, make_policy, max(seconds, make_policy().period), support=support)
    source = workspace.robot(workspace.source_asset).dynamics
    unfitted = replace(source, scene={name: rows for name, rows in fitted.scene.items() if name in ("surface", "tip")})
    if make_policy().stiffness is None and not source.stiffness.any():
        unfitted = unfitted.with_values(stiffness=fitted.stiffness, damping=fitted.damping)
    runs, drawn = {"fitted": rehearsal.run(fitted), "source": rehearsal.run(unfitted)}, []
    if draws:
        batch = knowledge_of(workspace, dataset).draws(draws + 1, np.random.default_rng(0))
        for number in range(1, draws + 1):
            report_if_due(f"draw {number} of {draws}")
            drawn.append(rehearsal.run(batch[number]))
    result: Json = {name: figures(each) for name, each in runs.items()} | {
        "draws": list(map(figures, drawn)),
        "share_failing": float(np.mean([rehearsal.has_failed(each, runs["fitted"]) for each in drawn]))
        if drawn
        else None,
        "margins": rehearsal.margins(fitted, runs["fitted"]),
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

    rows = {
        "source model": [result["source"]],
        "fitted model": [result["fitted"]],
        f"{len(result['draws'])} draws from the fit": result["draws"],
    }
    return [["", *(title for title, _ in columns.values())]] + [
        [name, *(cell(key, runs) for key in columns)] for name, runs in rows.items() if runs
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
    return [*failing, f"On the fitted model, for {result['seconds']:g} s, it bears {', or '.join(borne)}."]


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
