"""The JSON logs of BAM's pendulum bench (github.com/Rhoban/bam)."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.log import Field, Log, Table
from sysid_pipeline.telemetry.readers.records import as_array

# The duty for each radian of error and each unit of the gain register, and the largest duty, as BAM has measured them.
SERVOS = {
    "xl330": (4096 / (2 * math.pi * 256 * 885), 1.0),
    "xl320": (0.05048199, 1.0),
    "mx64": (0.158, 0.9625),
    "mx106": (0.158, 0.9625),
    "sts3215": (0.166, 0.97),
}
_RENAMED = {"goal_position": "position_command", "timestamp": "time", "vin": "voltage"}


def is_bam_log(content: Any) -> bool:
    """Whether a JSON document is one."""
    entries = content.get("entries") if isinstance(content, dict) else None
    return (
        isinstance(entries, list) and bool(entries) and isinstance(entries[0], dict) and "goal_position" in entries[0]
    )


def bam_log(path: Path, content: dict[str, Any]) -> Log:
    """One table. The servo's `speed` is filtered, so it keeps its name and is not taken for `velocity`."""
    entries = content["entries"]
    stated = {name: [entry.get(name) for entry in entries] for name in entries[0]}
    stated |= {name: [value] for name, value in content.items() if isinstance(value, int | float | str)}
    arrays = {name: as_array(name, values) for name, values in stated.items()}
    columns = {name: array for name, array in arrays.items() if array is not None and array.dtype.kind != "U"}
    findings = []
    if (servo := SERVOS.get(str(content.get("motor")))) and "kp" in columns:
        columns |= {"duty_gain": columns["kp"] * servo[0], "max_duty": [servo[1]]}
    else:
        cause = f"The scale of the gain register of a '{content.get('motor')}' is not known, so `kp` is not used."
        fix = (
            "A stiffness is fitted instead, which holds for this kp alone. If you know the duty cycle that a kp of 1 "
            "gives for 1 rad of error, map `duty_gain: {field: kp, scale: THAT}`."
        )
        findings.append(Finding("mapping_note", "note", cause, fix))
    if {"mass", "length"} <= set(columns):
        cause = f"The dataset swung {columns['mass'][0]:g} kg at {columns['length'][0]:g} m."
        findings.append(
            Finding(
                "mapping_note",
                "note",
                cause,
                "That is not compared with the model, so check that its load is the same.",
            )
        )
    fields = {
        _RENAMED.get(name, name): Field(np.array(values, dtype=float)[:, None]) for name, values in columns.items()
    }
    return Log(path, "BAM", {"data": Table("data", fields, "BAM")}, findings)
