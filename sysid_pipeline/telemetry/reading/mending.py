"""Make a finding's changes to a recording, as its edits would to the mapping."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from sysid_pipeline.model.recording import JOINT_CHANNELS, Recording, Signal
from sysid_pipeline.support.arrays import Floats, Mask
from sysid_pipeline.support.changes import Change, rescale

ANGLES = ("position", "velocity", "position_command", "velocity_command")


def with_values(recording: Recording, channel: str, values: Floats) -> Recording:
    """With other values (N, J) in a channel. One with nothing left goes."""
    channels = recording.channels | {channel: Signal(recording.channels[channel].time, values)}
    if channel != "position" and not np.isfinite(values).any():
        del channels[channel]
    return replace(recording, channels=channels)


def without_values(recording: Recording, channel: str, dropped: Mask) -> Recording:
    """With a channel's values missing where `dropped`, (N, J) or (J,), says."""
    if channel not in recording.channels:
        return recording
    return with_values(recording, channel, np.where(dropped, np.nan, recording.channels[channel].values))


def mended(recording: Recording, changes: Iterable[Change]) -> Recording:
    """Changes to the config are not made."""
    for change in changes:
        recording = _changed(recording, change)
    return recording


def _changed(recording: Recording, change: Change) -> Recording:
    channels, names = recording.channels, np.array(recording.joints)
    if change.action == "rescale" and change.key == "time":
        factor = change.value["factor"]
        return replace(
            recording,
            channels={name: Signal(each.time * factor, each.values) for name, each in channels.items()},
            skipped=tuple((start * factor, end * factor) for start, end in recording.skipped),
        )
    if change.action == "rescale" and change.key in channels:
        values, own = channels[change.key].values, (names == change.value["joint"]) | (change.value["joint"] is None)
        return with_values(
            recording, change.key, np.where(own, values * change.value["factor"] + change.value["offset"], values)
        )
    if change.action == "swap_joints":
        source = {new: old for old, new in change.value.items()}
        order = [recording.joints.index(source.get(name, name)) for name in recording.joints]
        for name in (name for name in channels if name in JOINT_CHANNELS and change.key in ("", name)):
            recording = with_values(recording, name, channels[name].values[:, order])
    elif change.action == "swap_channels":
        position, commands = channels[change.key], channels[change.value]
        exchanged = {change.key: Signal(position.time, commands.held_at(position.time)), change.value: position}
        return replace(recording, channels=channels | exchanged)
    elif change.action == "mapping" and (change.key, change.value) == ("unit", "deg"):
        return mended(recording, [rescale(channel, np.pi / 180) for channel in ANGLES])
    elif change.action == "mapping" and change.value is None:
        return without_values(recording, change.key, np.ones(len(names), dtype=bool))
    return recording
