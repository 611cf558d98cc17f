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
            grippers = tuple(column for column, label in enumerate(names) if "gripper" in label.lower())
            fields[name] = replace(fields[name], names=names, grippers=grippers)
    cause = f"Its {len(episodes)} episodes are read one after another, {_PAUSE:g} s apart."
    findings = (
        [Finding("episodes", "note", cause, "Choose some with `episodes: [0, 2]` in the mapping.")]
        if len(episodes) > 1
        else []
    )
    return Log(path, f"LeRobot {version}", {"data": Table("data", fields, "LeRobot")}, findings)


def _names(given: Any) -> tuple[str, ...]:
    """Datasets give a list, a list in a list, or {"motors": list}."""
    if isinstance(given, dict):
        given = list(given) if all(isinstance(value, int) for value in given.values()) else list(given.values())
    return tuple(
        name for item in given or () for name in (_names(item) if isinstance(item, list | dict) else [str(item)])
    )
