"""An Isaac Sim RunSpec as a workspace."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from sysid_pipeline.assets.formats import ReadOptions, Selection, load_robot
from sysid_pipeline.campaign.recording_files import HOLDOUT
from sysid_pipeline.campaign.runspec import names
from sysid_pipeline.campaign.runspec.indices import indexed_links, prim_names
from sysid_pipeline.campaign.scaffold import Blueprint, create_workspace
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, first_line, unknown_name
from sysid_pipeline.support.settings import read_settings_file
from sysid_pipeline.telemetry.loading import load_recording
from sysid_pipeline.telemetry.mapping import joint_facts, load_mapping

_REASONS = {
    "solver.max_rollout_steps": "nothing is truncated here",
    "simulation.engine": "the fit runs on the CPU; set simulation.engine=physx or newton to refine it there",
    "outputs": "the asset, its provenance and the report are always written",
}


class _Spec:
    """A RunSpec that remembers which of its settings have not been taken."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.left = dict(_leaves(read_settings_file(path), ""))
        self.remarks = list[str]()

    def take(self, key: str, default: Any = None) -> Any:
        value = self.left.pop(key, None)
        return default if value in (None, "") else value

    def file(self, key: str, required: bool = False) -> Path | None:
        if (value := self.take(key)) is None and required:
            raise InputError(self.path, f"{key} is missing", "Add it.")
        return value and self.path.parent / Path(value).expanduser()

    def unused(self) -> list[str]:
        reasons = {
            key: _REASONS.get(key, _REASONS.get(key.partition(".")[0], "it has no meaning here")) for key in self.left
        }
        return self.remarks + [
            f"{key} = {value}: {reasons[key]}" for key, value in self.left.items() if value not in (None, "", [])
        ]


def _leaves(node: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    if isinstance(node, dict):
        for key, value in node.items():
            yield from _leaves(value, f"{prefix}{key}.")
    else:
        yield prefix[:-1], node


def import_runspec(path: Path, root: Path, overrides: Sequence[str] = ()) -> list[str]:
    """Returns the settings that were not carried over, each with the reason."""
    spec = _Spec(path)
    if (version := spec.take("schema_version", names.SCHEMA_VERSION)) != names.SCHEMA_VERSION:
        raise InputError(path, f"its schema_version is {version}", f"Save it as version {names.SCHEMA_VERSION}.")
    try:
        blueprint = _blueprint(spec, overrides)
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise InputError(
            path,
            f"not a valid RunSpec ({type(error).__name__}: {first_line(error)})",
            "Check it against Isaac Sim's schema.",
        ) from None
    create_workspace(root, blueprint)
    return spec.unused()


def _blueprint(spec: _Spec, overrides: Sequence[str]) -> Blueprint:
    robot_file = spec.file("stage.input_path", required=True)
    prim = spec.take("simulation.robot_prim_path")
    assert robot_file is not None
    robot = load_robot(robot_file, ReadOptions(Selection(prim=prim)))
    recording = _recording(spec)
    _use_own_joint_names(recording, robot)
    logged = load_recording(recording["path"], load_mapping(recording["mapping"]), joint_facts(robot))[0]
    span = (
        recording.get("start"),
        recording.get("end"),
        *(chunk[end] for chunk in recording.get("chunks", ()) for end in ("start", "end")),
    )
    # Times are in the recording's own clock, unless they are far too small to be.
    recording["clock"] = "start" if all(time is None or time < logged.origin - 1 for time in span) else "log"
    _hold_out(spec, recording, logged.origin * (recording["clock"] == "log"), float(logged.position.time[-1]))
    controller = {
        "feedforward": spec.take("simulation.newton.feedforward", "none"),
        "clamp": spec.take("simulation.newton.effort_clamp", "max_effort"),
        "commands": names.INTERPOLATION[spec.take("sampling.command_interpolation", "zero_order_hold")],
    }
    spec.take("simulation.newton.controller")  # PD or PID follows from the asset's integral gain
    optimizer = names.OPTIMIZERS[spec.take("solver.optimizer", "auto")]
    solver = {"optimizer": optimizer, "max_iterations": spec.take("solver.max_iterations")}
    solver |= {
        ours: value
        for theirs, ours in names.SOLVER_KEYS.get(optimizer, {}).items()
        if (value := spec.take(f"solver.{theirs}")) is not None
    }
    stated = {
        ours: spec.take(f"residuals.{theirs}", names.DEFAULT_WEIGHTS.get(theirs))
        for theirs, ours in names.WEIGHTS.items()
    }
    weights = {channel: value for channel, value in stated.items() if value is not None}
    for key in [key for key in spec.left if key.startswith("parameters.space.include_")]:
        spec.take(key)  # they only decide what can be selected
    phase = {
        "parameters": _parameters(spec, robot, list(logged.joints), indexed_links(robot_file, robot)),
        "residuals": {"weights": weights},
        "solver": solver,
    }
    settings = {"align": spec.take("telemetry.command_alignment_seconds") or "none"}
    return Blueprint(
        robot_file,
        [recording],
        phases={"fit": phase},
        robot_settings={"prim": prim, "controller": controller},
        settings=settings,
        overrides=overrides,
    )


def _use_own_joint_names(recording: Json, robot: Robot) -> None:
    """Isaac Sim's maps name joints as their prims are named."""
    mapping, own = load_mapping(recording["mapping"]), {prim: name for name, prim in prim_names(robot).items()}
    if isinstance(mapping.joints, tuple) and set(mapping.joints) & (set(own) - set(robot.joint_names)):
        recording["mapping"] = mapping.to_json() | {"joints": [own.get(name or "", name) for name in mapping.joints]}


def _hold_out(spec: _Spec, recording: Json, first: float, duration: float) -> None:
    """A gate needs held-out data, so chunks that are all for training give up the end of the last."""
    chunks = recording.get("chunks", [])
    training = [chunk for chunk in chunks if chunk.get("role", "train") == "train"]
    if not training or any(chunk.get("role") == "validation" for chunk in chunks):
        return
    last = training[-1]
    start, end = last.get("start", first), last.get("end", first + duration)
    boundary = end - HOLDOUT * (end - start)
    chunks.append(last | {"name": f"{last['name']}_holdout", "role": "validation", "start": boundary})
    last["end"] = boundary
    spec.remarks.append(f"telemetry.chunks: none is for validation, so the last {HOLDOUT:.0%} of '{last['name']}' is")


def _recording(spec: _Spec) -> Json:
    recording: Json = {
        "path": spec.file("telemetry.source_path", required=True),
        "mapping": spec.file("telemetry.mapping_path"),
    }
    if spec.take("telemetry.source_type") == "lerobot":
        recording["mapping"] = load_mapping(recording["mapping"]).to_json() | {
            "episodes": [spec.take("telemetry.lerobot_episode_index", 0)]
        }
    start, end = (spec.take(f"telemetry.time_window.{key}") for key in ("start", "end"))
    recording |= {
        key: value
        for key, value in (("start", start), ("end", end))
        if value and (value > (start or 0) or key == "start")
    }
    chunks = spec.take("telemetry.chunks")
    manifest = spec.file("telemetry.chunk_manifest_path")
    split = spec.take("telemetry.auto_split", False)
    share = spec.take("telemetry.auto_split_train_fraction", 0.8)
    if chunks:
        kept = ("name", "role", "excitation", "start", "end", "weight")
        return recording | {
            "chunks": [
                {"name": f"chunk{number}"} | {key: chunk[key] for key in kept if chunk.get(key) not in (None, "")}
                for number, chunk in enumerate(chunks, 1)
            ]
        }
    if not split and not manifest:
        spec.remarks.append(
            f"telemetry.auto_split = false: a gate needs held-out data, so the last {HOLDOUT:.0%} is kept for it"
        )
    return (
        recording
        | {"holdout": round(1 - share, 9) if split else HOLDOUT}
        | ({"manifest": manifest} if manifest else {})
    )


def _parameters(spec: _Spec, robot: Robot, joints: list[str], bodies: list[str | None]) -> Json:
    """Joint indices count the log's joints, and link indices count `bodies`."""
    logged = {robot.joint_names.index(name) for name in joints}
    links = [link.name for index, link in enumerate(robot.links) if logged & set(robot.joints_above(index))]
    families: Json = {}
    for entry in spec.take("parameters.selected", []):
        kind = entry["param_type"]
        simple = {
            theirs: (ours, "") for theirs, ours in (names.SCALED | names.ABSOLUTE | {names.INERTIA: "inertia"}).items()
        }
        if kind not in (known := simple | names.LIMIT_SCALES | names.COM_OFFSETS):
            raise unknown_name(spec.path, "param_type", kind, known)
        family, component = known[kind]
        on_links = kind.startswith("link_")
        members = links if on_links else joints
        index = entry.get("link_index" if on_links else "dof_index", -1)
        counted = bodies if on_links else joints
        if not -1 <= index < len(counted):
            there = f"the robot has {len(bodies)} bodies" if on_links else f"the log has {len(joints)} joints"
            raise InputError(spec.path, f"{kind} has the index {index}, but {there}", "Correct the index.")
        if index >= 0 and counted[index] not in members:
            spec.remarks.append(f"{kind} of link {index}, {counted[index] or 'no link'}: no logged joint moves it")
            continue
        members = members if index < 0 else [str(counted[index])]
        if index < 0 and family in ("com", "inertia"):
            spec.remarks.append(f"one {kind} for all links: each link gets its own")
        settings = families.setdefault(family, {"links" if on_links else "joints": []})
        listed = settings["links" if on_links else "joints"]
        listed += [name for name in members if name not in listed]
        # One entry is one number: a delay or a mass scale for all is shared, and anything else is fitted for each.
        shared = index < 0 and family in ("mass", "delay")
        settings |= {"shared": shared} if family in ("mass", "delay") else {}
        chosen = ["all"] if shared else members
        keys = [f"{name}.{component}" if component else name for name in chosen]
        if component:
            settings["components"] = list(dict.fromkeys([*settings.get("components", ()), *keys]))
        for key in keys:
            _set_range(settings, key, kind, entry)
    if "inertia" in families:
        spec.remarks.append(
            f"the bounds of {names.INERTIA}: `inertia` has its own coordinates, "
            "and also fits the mass and centre of its links"
        )
        for family in ("mass", "com"):
            if set(families.get(family, {}).get("links", ())) & set(families["inertia"]["links"]):
                families["inertia"]["links"] += [
                    link for link in families.pop(family)["links"] if link not in families["inertia"]["links"]
                ]
    if not families:
        raise InputError(
            spec.path, "parameters.selected holds nothing that can be fitted", "Select the parameters to fit."
        )
    # Isaac Sim fits by plain least squares. Only `inertia` keeps its prior, which stands in for the bounds above.
    return {
        name: settings if name == "inertia" else settings | {"prior": "none"} for name, settings in families.items()
    }


def _set_range(settings: Json, key: str, kind: str, entry: Json) -> None:
    if kind == names.INERTIA:
        return
    absolute, offset = kind in names.ABSOLUTE, kind in names.COM_OFFSETS
    if "min" in entry and "max" in entry:
        settings.setdefault("bounds" if absolute else "offset" if offset else "scale", {})[key] = [
            entry["min"],
            entry["max"],
        ]
    if "initial" in entry and not offset:
        settings.setdefault("initial" if absolute else "initial_scale", {})[key] = entry["initial"]
