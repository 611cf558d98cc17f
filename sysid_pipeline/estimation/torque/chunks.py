"""Bring the chunks that are fitted by torque into the form that its engine reads."""

from collections.abc import Sequence
from dataclasses import replace

from sysid_pipeline.estimation.torque.meaning import as_meant, balance
from sysid_pipeline.estimation.torque.smoothing import smoothed
from sysid_pipeline.model.chunk import Chunk
from sysid_pipeline.model.robot import Robot


def ready_for_torque(robot: Robot, chunks: Sequence[Chunk]) -> list[Chunk]:
    """The chunks, with those that are fitted by torque smoothed, and with their effort's meaning and sign settled.

    The training chunks decide, and the others follow: a fit by torque finds no controller that could replay them.
    """
    training = [chunk for chunk in chunks if chunk.role == "train"] or list(chunks)
    routes = {chunk.by_torque for chunk in training}
    ready, kinds = list(chunks), dict[object, list[int]]()
    for index, chunk in enumerate(chunks):
        if routes == {False} and not chunk.data.replays_effort:
            ready[index] = replace(chunk, by_torque=False) if chunk.by_torque else chunk
        elif chunk.smoothing is None and (chunk.by_torque or (routes == {True} and _has_effort(chunk))):
            ready[index] = smoothed(chunk, robot)
            kinds.setdefault((chunk.data.effort_meaning, chunk.data.meaning_is_known), []).append(index)
    for indices in kinds.values():
        alike = [ready[index] for index in indices]
        found = balance(robot, [chunk for chunk in alike if chunk.role == "train"] or alike)
        for index in indices:
            ready[index] = as_meant(ready[index], robot, found)
    return ready


def driven_by_effort(chunk: Chunk) -> Chunk:
    """A chunk that simulators can replay: one that is fitted by torque is driven by its filtered effort."""
    if not chunk.by_torque:
        return chunk
    channels = {name: chunk.data.channels[name] for name in ("position", "velocity", "effort_command")}
    return replace(chunk, data=replace(chunk.data, channels=channels), by_torque=False, smoothing=None)


def _has_effort(chunk: Chunk) -> bool:
    return not chunk.support.has_unknown_forces and ("effort" in chunk.data.channels or chunk.data.replays_effort)
