"""The canonical CSV, which needs no mapping: `time`, then CHANNEL.JOINT.

What its columns cannot say (that commands were shifted or fell between rows, that effort is not the motor's,
or which motion was played) goes in a sidecar, which is believed only while the CSV's digest matches.
"""

from pathlib import Path

import numpy as np

from sysid_pipeline.model.recording import ALL_COMMANDS, POSES, SENT, SETTINGS, Recording
from sysid_pipeline.support.arrays import Floats, Json
from sysid_pipeline.support.storage import read_json, sha256, write_csv, write_json
from sysid_pipeline.telemetry.resampling import on_clock

_BLOCK_ROWS = 10_000
_NOTABLE_LEAD = 0.01  # of the time between rows


def sidecar_path(path: Path) -> Path:
    """The file beside a converted CSV that says how it was made."""
    return path.parent / f"{path.name}.sysid.json"


def read_sidecar(path: Path) -> Json:
    """Empty if there is none, or the CSV has changed since."""
    if not sidecar_path(path).is_file():
        return {}
    sidecar = read_json(sidecar_path(path))
    return sidecar if sidecar.get("sha256") == sha256(path) else {}


def command_leads(recording: Recording) -> dict[str, float]:
    """For each channel whose commands fall between rows, the seconds by which they precede their rows on average."""
    rows, period, leads = recording.position.time, recording.position.period, {}
    for name in (name for name in ALL_COMMANDS if name in recording.channels):
        sent = recording.channels[name].time
        waits = rows[np.minimum(np.searchsorted(rows, sent - 1e-9), len(rows) - 1)] - sent
        waits = waits[(waits > -1e-9) & (waits < 1.5 * period)]  # not those outside the log, or in its gaps
        if len(sent) > 1 and len(waits) and waits.mean() > _NOTABLE_LEAD * period:
            leads[name] = round(float(waits.mean()), 9)
    return leads


def write_canonical(path: Path, recording: Recording) -> None:
    """One row for each position sample, with the command that acts from then on.

    Cells before the first command are empty.
    """
    time = recording.position.time
    columns: dict[str, Floats] = {"time": time - time[0]}
    for channel, signal in recording.channels.items():
        if channel not in SENT:
            values = on_clock(signal, time)
        else:
            values = signal.held_at(time)
            if channel not in SETTINGS:
                values[time < signal.time[0] - min(signal.period, recording.position.period) / 2] = np.nan
        names = POSES.get(channel, recording.joints)
        columns |= {f"{channel}.{name}": values[:, index] for index, name in enumerate(names) if signal.present[index]}
    write_table(path, columns)
    facts = {
        "command_shift": recording.command_shift,
        "command_leads": command_leads(recording),
        "effort_meaning": recording.effort_meaning,
        "pose_link": recording.pose_link,
    }
    if recording.command_shift or facts["command_leads"] or recording.effort_meaning != "motor" or recording.pose_link:
        write_json(sidecar_path(path), facts | {"sha256": sha256(path)})
    else:
        sidecar_path(path).unlink(missing_ok=True)


def write_table(path: Path, columns: dict[str, Floats]) -> None:
    """Numbers at full precision; a missing one is an empty cell."""
    blocks = (
        np.column_stack([values[first : first + _BLOCK_ROWS] for values in columns.values()])
        for first in range(0, len(columns["time"]), _BLOCK_ROWS)
    )
    rows = (row for block in blocks for row in np.where(np.isnan(block), np.array(None), block).tolist())
    write_csv(path, list(columns), rows)
