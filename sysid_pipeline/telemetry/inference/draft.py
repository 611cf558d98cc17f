"""A whole mapping for a recorder's logs, with a question for each thing that the numbers and names leave open."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sysid_pipeline.model.recording import JOINT_CHANNELS
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.inference.choose_channels import choose_effort, choose_named_channels
from sysid_pipeline.telemetry.inference.choose_joints import choose_joints, choose_unit
from sysid_pipeline.telemetry.inference.choose_motion import choose_motion
from sysid_pipeline.telemetry.inference.choose_time import choose_time
from sysid_pipeline.telemetry.inference.doubts import MOST_OPTIONS, Doubt, Drafting, shown
from sysid_pipeline.telemetry.inference.entries import Choices, content_of, differences, with_facts
from sysid_pipeline.telemetry.inference.groups import Group
from sysid_pipeline.telemetry.inference.imu import infer_imu
from sysid_pipeline.telemetry.inference.survey import Survey
from sysid_pipeline.telemetry.log import plain_name
from sysid_pipeline.telemetry.mapping import CHANNELS, JointFacts, Mapping
from sysid_pipeline.telemetry.unitree import unitree_mapping


class Draft(NamedTuple):
    """`mapping` is whole, with the likeliest answer in place of each of its `questions`."""

    mapping: Mapping
    findings: list[Finding]


def draft_mapping(survey: Survey, joints: Sequence[JointFacts], robot: Robot | None = None) -> Draft:
    """With a `robot`, rival efforts are judged by its dynamics too."""
    log, given, findings = survey.log, survey.given, list(survey.findings)
    content = unitree_mapping(log, survey.joints, findings)
    content = with_facts(content, given) if content else _content(Drafting(survey, joints, robot, findings))
    if not {"base_pose", "base_orientation"} & {*given.left_out, *given.stated} and "base_pose" not in content:
        taken = {
            str(name) for channel in JOINT_CHANNELS for name in np.atleast_1d(content.get(channel, {}).get("field", ()))
        }
        for channel, entry in infer_imu(log, taken).items():
            if "field" not in content.get(channel, {}) and channel not in given.left_out:
                content[channel] = entry | content.get(channel, {})
    return Draft(Mapping.parse(content, f"the mapping inferred for {log.path}"), findings)


def _content(work: Drafting) -> Json:
    choices = choose_motion(work, work.readings[0])
    for step in (choose_unit, choose_joints, choose_effort, choose_named_channels, choose_time):
        choices = step(work, choices)
    if not any(doubt.stops for doubt in work.doubts):
        work.doubts, choices = [], _without_guesses(work, choices)
    content = content_of(choices, work.given, work.names)
    questions = {doubt.key: _question(work, doubt, choices, content) for doubt in work.doubts}
    work.findings += _unread_columns(work.position, {*content, *work.given.left_out})
    notes = {"notes": [*work.given.notes, *work.notes]} if work.notes else {}
    return content | notes | ({"questions": questions} if questions else {})


def _question(work: Drafting, doubt: Doubt, choices: Choices, content: Json) -> Json:
    options: list[Json] = []
    for label, change in doubt.options:
        values = differences(content, content_of(change(choices), work.given, work.names))
        if not options or (values and all(values != option["set"] for option in options)):
            options.append({"label": label, "set": values})
    return {"question": doubt.question, "options": options[:MOST_OPTIONS], "asks_for": doubt.asks_for}


def _without_guesses(work: Drafting, choices: Choices) -> Choices:
    """Where nothing stops the run, nobody is asked, so what only the numbers suggest is shown and not used."""
    for channel, partner in choices.partners.items():
        if not partner.is_named:
            cause = f"{shown(partner)} behaves like {channel}, but is not named so, and is left out."
            work.findings.append(Finding("likely_channel", "note", cause, f"To use it, map it as `{channel}`."))
    partners = {channel: partner for channel, partner in choices.partners.items() if partner.is_named}
    return replace(choices, partners=partners, unit=None)


def _unread_columns(position: Group, channels: set[str]) -> Iterator[Finding]:
    """A misspelt `effort_comand.knee` in the canonical CSV would otherwise be dropped in silence."""
    table, joints = position.table, (position.labels or ()) if position.is_canonical else ()
    prefixes = {
        name.removesuffix(f".{joint}") for name in table.fields for joint in joints if name.endswith(f".{joint}")
    }
    unread = sorted(name for name in prefixes if plain_name(name) not in channels)
    if unread:
        yield Finding(
            "unread_columns",
            "warning",
            f"The columns {listing(f'{name}.*' for name in unread)} of {table.name} name no channel and are left out.",
            f"If they are needed, rename or map them. The channels are {listing(CHANNELS, len(CHANNELS))}.",
        )
