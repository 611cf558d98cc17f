"""The steps of a draft that settle the positions' unit, and which column is which joint."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.inference.angles import possible_units
from sysid_pipeline.telemetry.inference.doubts import Doubt, Drafting, setting
from sysid_pipeline.telemetry.inference.entries import Choices
from sysid_pipeline.telemetry.inference.joints import Joints, match_joints
from sysid_pipeline.telemetry.inference.roles import seconds_for_each_unit
from sysid_pipeline.telemetry.log import plain_name
from sysid_pipeline.telemetry.mapping import ChannelMap

_ODD = 1.5  # a joint whose velocity is off its slope by this factor, when the others' is not


def choose_unit(work: Drafting, choices: Choices) -> Choices:
    """Ask for the unit of positions that cannot be radians."""
    position, entry = choices.position, work.given.position or ChannelMap()
    field = position.whole or position.table.fields.get(position.columns[0].field)
    if work.given.unit or entry.unit or entry.scale != 1 or position.hint.unit or (field and field.unit_of(0)):
        return choices
    values = work.sample.values[:, work.sample.places(position.columns)]
    units = possible_units(values, work.facts, is_lerobot=position.table.kind == "LeRobot")
    if not units:
        return choices
    question = f"The positions reach {np.abs(values).max():.4g}, and the log states no unit. What are they in?"
    # Plain degrees are also found, and offered, by the check of the log.
    stops = position.table.kind == "LeRobot" or (units[0].name != "deg" and not position.is_canonical)
    work.doubts.append(Doubt("unit", question, [(unit.label, setting(unit=unit)) for unit in units], stops))
    return replace(choices, unit=units[0])


def choose_joints(work: Drafting, choices: Choices) -> Choices:
    """Ask unless the user, or the columns' names, say which joint each is."""
    position = choices.position
    stated = (work.given.position and work.given.position.joints) or work.given.joints
    if isinstance(stated, dict) and position.labels:
        plain = {plain_name(label): joint for label, joint in stated.items()}
        return replace(choices, joints=[plain.get(plain_name(label), label) for label in position.labels])
    if isinstance(stated, tuple) and len(stated) == len(position.columns):
        return replace(choices, joints=list(stated))
    values = work.sample.values[:, work.sample.places(position.columns)]
    scale, offset = work.in_radians(choices)
    spans = (
        np.sort(np.percentile(values, [1, 99], axis=0) * scale + offset, axis=0)
        if len(values)
        else np.zeros((2, values.shape[1]))
    )
    options, basis = match_joints(position, spans, work.facts)
    if basis == "names":
        return _with_named_joints(work, replace(choices, joints=options[0]))
    labels = list(map(str, position.columns)) if position.is_numbered else list(position.labels or ())
    if basis == "order":
        options = [_without_odd_tips(work, choices, option) for option in options]
        if len(work.names) > 1:
            cause = f"Columns with no names are taken to be {listing(filter(None, options[0]), 40)}."
            work.findings.append(Finding("assumed_joint_order", "warning", cause, "Check `joints` in the mapping."))
    if stated is None and (basis == "guess" or len(work.names) > 1):
        problem = "name no joints" if position.is_numbered else "are not named as the robot's joints are"
        question = f"The columns of the position {problem}. Which joint is each?"
        described = [(_pairs_text(labels, option), setting(joints=option)) for option in options]
        work.doubts.append(Doubt("joints", question, described, basis == "guess" or len(options) > 1))
    return replace(choices, joints=options[0])


def _with_named_joints(work: Drafting, choices: Choices) -> Choices:
    position = choices.position
    strangers = [label for label, joint in zip(position.labels or (), choices.joints) if joint is None]
    if strangers and position.whole:
        cause = f"The robot has no {listing(strangers)}, so those are left out."
        work.findings.append(Finding("unknown_joints", "warning", cause, "Rename them under `joints` in the mapping."))
    return choices


def _without_odd_tips(work: Drafting, choices: Choices, joints: Joints) -> Joints:
    """A gripper is often logged as a share of its opening. It carries no other joint, so it can be held still."""
    if "velocity" not in choices.partners or work.robot is None:
        return joints
    ratios = seconds_for_each_unit(choices.position, choices.partners["velocity"], work.sample)
    if np.isfinite(ratios).sum() < 3:
        return joints
    ratios /= np.nanmedian(ratios)
    carrying = {work.names[above] for joint in work.robot.joints for above in work.robot.joints_above(joint.link)[1:]}
    odd = {
        joint: ratio
        for joint, ratio in zip(joints, ratios)
        if abs(np.log(ratio)) > np.log(_ODD) and joint not in carrying
    }
    work.notes = [
        f"{joint} is left out: its position changes {ratio:.2g} times as fast as its velocity says, so one of them "
        "is in other units. To fit it, put it back in `joints` and give that channel a `scale`."
        for joint, ratio in odd.items()
    ] or work.notes
    return [None if joint in odd else joint for joint in joints]


def _pairs_text(labels: Sequence[str], joints: Joints) -> str:
    return ", ".join(f"{label} is {joint or 'unused'}" for label, joint in zip(labels, joints))
