"""Why a log's motion may lie outside the asset's limits."""

from itertools import combinations

import numpy as np

from sysid_pipeline.model.recording import COMMANDS, MEASURED, Recording
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.changes import (
    Change,
    rescale,
    swap_joints,
)
from sysid_pipeline.support.errors import listing
from sysid_pipeline.telemetry.mapping import JointFacts

_OF_MOTION = ("position", "velocity", "position_command", "velocity_command")
_MARGIN = 0.02  # rad or m


def limit_advice(recording: Recording, joints: list[JointFacts]) -> tuple[str, tuple[Change, ...]]:
    """The mapping lines that would bring the motion inside, and their changes if only one sign or exchange would."""
    spans = [recording.position.column(index)[1] for index in range(len(joints))]

    def inside(values: Floats, joint: JointFacts) -> bool:
        return bool(np.all((values > joint.lower - _MARGIN) & (values < joint.upper + _MARGIN)))

    outside = [index for index, joint in enumerate(joints) if not inside(spans[index], joint)]
    turned = [joints[index].name for index in outside if inside(-spans[index], joints[index])]
    fixes = [f"if the log counts {name} the other way round, {reversal(recording, name)}" for name in turned]
    ways = [tuple(change for name in turned for change in reversing(name))] * (len(turned) == len(outside))
    slides = [joints[index].name for index in outside if _fits_in_millimetres(spans[index], joints[index])]
    if slides:
        fixes.append(f"if {listing(slides)} is logged in millimetres, give it a `scale` of 0.001 in each channel")
    if len(slides) == len(outside):
        ways.append(tuple(rescale(channel, 0.001, name) for name in slides for channel in _OF_MOTION))
    for one, other in combinations(range(len(joints)), 2):
        if set(outside) <= {one, other} and inside(spans[one], joints[other]) and inside(spans[other], joints[one]):
            names = joints[one].name, joints[other].name
            fixes.append(f"if {' and '.join(names)} are exchanged, {exchange(*names)}")
            ways.append((swap_joints(dict([names, names[::-1]])),))
    general = "check the joint's order, sign, unit and `offset`, or widen the limit in the asset"
    text = f"In the mapping, {'; '.join([*fixes[:3], f'otherwise {general}' if fixes else general])}."
    return text, ways[0] if len(ways) == 1 else ()


def _fits_in_millimetres(positions: Floats, joint: JointFacts) -> bool:
    """Whether a slide's positions are within its limits in millimetres, and would not be in centimetres too."""
    reach = max(abs(joint.lower), abs(joint.upper))
    return joint.prismatic and bool(np.abs(positions).max() / 1000 < 1.1 * reach < np.abs(positions).max() / 100)


def reversing(joint: str) -> tuple[Change, ...]:
    """The changes that turn a joint's sign in every channel."""
    return tuple(rescale(channel, -1, joint) for channel in MEASURED + COMMANDS)


def reversal(recording: Recording, joint: str) -> str:
    """The mapping lines that turn a joint's sign in every channel."""
    logged = {
        "effort" if name == "effort_command" and recording.replays_effort else name for name in recording.channels
    }
    lines = ", ".join(f"`{name}: {{scale: {{{joint}: -1}}}}`" for name in MEASURED + COMMANDS if name in logged)
    return f"set {lines} (or remove that, if the mapping has it)"


def exchange(one: str, other: str) -> str:
    """The mapping line that exchanges two joints."""
    return f"exchange them under `joints`, as in `joints: {{{one}: {other}, {other}: {one}}}`"
