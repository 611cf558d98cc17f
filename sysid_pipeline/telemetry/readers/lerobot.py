"""Local LeRobot datasets, versions 2 and 3. Videos are never opened."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from sysid_pipeline.support.errors import InputError, unknown_name
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.support.settings import read_settings_file
from sysid_pipeline.telemetry.limits import check_size, number_budget
from sysid_pipeline.telemetry.log import Field, Log, Table
from sysid_pipeline.telemetry.readers import Request
from sysid_pipeline.telemetry.readers.parquet import read_numbers, to_fields

_MIXED = ("pos", "vel", "torque")  # the endings of the names in a feature that holds several quantities
# By the start of `robot_type`, the joints that LeRobot calibrates over a whole turn.
_FULL_TURNS = {"so": ("wrist_roll",), "lekiwi": ("wrist_roll",), "koch": ("shoulder_pan", "wrist_roll")}
_GRIPPER_IN_DEGREES = ("openarm",)
_PAUSE = 5.0  # s put between episodes, so that no chunk spans two


def read(path: Path, request: Request) -> Log:
    """One table, of the chosen episodes."""
    info = read_settings_file(path / "meta" / "info.json")
    version = str(info.get("codebase_version"))
    if not version.startswith(("v2", "v3")):
        raise InputError(path, f"it is a LeRobot {version} dataset", "Convert it to v2 or v3 with LeRobot.")
    # Version 2 has a file for each episode and version 3 several episodes in a file. Both label every row.
    files = sorted((path / "data").rglob("*.parquet"))
    parts = []
    for file in files:
        parts.append(
            read_numbers(file, None if request.episodes is None else [("episode_index", "in", list(request.episodes))])
        )
        check_size(path, "the size of its numbers in bytes", sum(part.nbytes for part in parts), number_budget())
    if not parts:
        raise InputError(path, "it has no Parquet files under data/", "Download the dataset's data folder.")
    fields = to_fields(pa.concat_tables(parts).sort_by([("episode_index", "ascending"), ("timestamp", "ascending")]))
    episodes, first_rows, which = np.unique(
        fields["episode_index"].values[:, 0], return_index=True, return_inverse=True
    )
    for wanted in set(request.episodes or ()) - set(episodes.tolist()):
        present = np.unique(np.concatenate([read_numbers(file)["episode_index"].to_numpy() for file in files]))
        raise unknown_name(path, "episode", str(wanted), map(str, present))
    time = fields["timestamp"].values[:, 0]
    starts = np.cumsum([0, *(np.maximum.reduceat(time, first_rows)[:-1] + _PAUSE)])
    fields["timestamp"] = Field((time + starts[which])[:, None], unit="s")
    for name, feature in info.get("features", {}).items():
        if name in fields and len(names := _names(feature.get("names"))) == fields[name].values.shape[1]:
            fields |= _named(name, replace(fields[name], names=names), str(info.get("robot_type") or "").lower())
    cause = f"Its {len(episodes)} episodes are read one after another, {_PAUSE:g} s apart."
    findings = (
        [Finding("episodes", "note", cause, "Choose some with `episodes: [0, 2]` in the mapping.")]
        if len(episodes) > 1
        else []
    )
    cause = "LeRobot stamps each frame with its number over the nominal rate, so a loop that ran slowly seems fast."
    findings.append(
        Finding("nominal_clock", "note", cause, "If you know the true rate, give `time: {scale: NOMINAL/TRUE}`.")
    )
    return Log(path, f"LeRobot {version}", {"data": Table("data", fields, "LeRobot")}, findings)


def _named(name: str, field: Field, robot_type: str) -> dict[str, Field]:
    """A feature with what its robot's driver does to each column; and if it mixes quantities, a field for each."""
    names = field.names or ()
    endings = [label.rpartition(".")[2] for label in names]
    parts = {name: list(range(len(names)))}
    if {"pos"} < set(endings) & set(_MIXED):
        parts |= {
            f"{name}.{kind}": [at for at, each in enumerate(endings) if each == kind]
            for kind in _MIXED
            if kind in endings
        }
    turning = next(
        (joints for start, joints in _FULL_TURNS.items() if robot_type.removeprefix("bi_").startswith(start)), ()
    )
    fields = {}
    for key, columns in parts.items():
        labels = tuple(names[column] if key == name else names[column].rpartition(".")[0] for column in columns)
        grippers = tuple(
            at
            for at, label in enumerate(labels)
            if "gripper" in label.lower() and not any(each in robot_type for each in _GRIPPER_IN_DEGREES)
        )
        turns = tuple(at for at, label in enumerate(labels) if any(joint in label for joint in turning))
        fields[key] = replace(field, values=field.values[:, columns], names=labels, grippers=grippers, full_turns=turns)
    return fields


def _names(given: Any) -> tuple[str, ...]:
    """Datasets give a list, a list in a list, or {"motors": list}."""
    if isinstance(given, dict):
        given = list(given) if all(isinstance(value, int) for value in given.values()) else list(given.values())
    return tuple(
        name for item in given or () for name in (_names(item) if isinstance(item, list | dict) else [str(item)])
    )
