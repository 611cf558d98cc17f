"""The steps of a draft that settle the effort, the gains and the other commands."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sysid_pipeline.model.recording import ALL_COMMANDS, COMMANDS, GAINS, POSES, SETTINGS
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.inference.doubts import Doubt, Drafting, unchanged, with_partner
from sysid_pipeline.telemetry.inference.efforts import Balance, efforts, is_noiseless, why_not_torque
from sysid_pipeline.telemetry.inference.entries import Choices
from sysid_pipeline.telemetry.inference.groups import Group
from sysid_pipeline.telemetry.inference.roles import NAME, Partner, name_score, named_partners, orders
from sysid_pipeline.telemetry.inference.sample import Sample
from sysid_pipeline.telemetry.mapping import ChannelMap


def choose_effort(work: Drafting, choices: Choices) -> Choices:
    """One that only the numbers suggest is taken as a current, whose scale is fitted."""
    free = [group for group in work.free_groups(choices) if name_score(group, "effort") >= 0]
    if not work.is_open("effort") or not any(orders(choices.position, group, work.names) for group in free):
        return choices
    command = choices.partners.get("position_command")
    balance = Balance(work.sample, choices.position, command, work.in_radians(choices), choices.joints, work.robot)
    found = efforts(choices.position, free, work.sample, work.names, balance)
    found = [partner for partner in found if _can_be_effort(work, partner)]
    if not found:
        return choices

    def why(partner: Partner) -> str:
        smooth = ", but it has no noise, as if computed" * is_noiseless(partner, found, work.sample)
        return f"the dynamics explain {partner.evidence:.0%} of it{smooth}"

    entry = work.given.effort or ChannelMap()
    if found[0].is_named or entry.unit or entry.meaning or entry.scale != 1:
        work.doubt_rivals("effort", found, why)
        if found[0].is_named or any(doubt.key == "effort" for doubt in work.doubts):
            return with_partner("effort", found[0])(choices)
        options = [(f"{found[0].group}: {why(found[0])}", unchanged), ("None", with_partner("effort", None))]
        work.doubts.append(Doubt("effort", "Which columns hold the effort?", options))
        return with_partner("effort", found[0])(choices)
    # Its scale is then fitted, which is right for a torque too.
    options = [(f"{found[0].group}, in an unknown unit such as a current's: {why(found[0])}", unchanged)]
    options.append((f"{found[0].group}, in N m", with_partner("effort", found[0], meaning=None)))
    options += [(f"{partner.group}: {why(partner)}", with_partner("effort", partner)) for partner in found[1:3]]
    options.append(("None", with_partner("effort", None)))
    is_needed = command is None and not work.has_other_commands(work.readings[0])
    work.doubts.append(Doubt("effort", "Which columns hold the effort?", options, is_needed))
    return with_partner("effort", found[0], meaning="current")(choices)


def _can_be_effort(work: Drafting, partner: Partner) -> bool:
    group = partner.group
    is_certain = group.is_stated or group.is_canonical or group.unit or group.columns[0].field.endswith(".torque")
    if not partner.is_named:
        places = work.sample.places(group.columns)
        return not work.computed[places].any() and work.sample.values[:, places].min() < 0
    if is_certain or work.given.effort:
        return True
    reason = why_not_torque(group, work.sample, work.facts)
    if reason:
        fix = "Map it with `meaning: current` if it is signed current."
        work.findings.append(Finding("effort_not_mapped", "note", f"{group} is left out: {reason}.", fix))
    return not reason


def choose_named_channels(work: Drafting, choices: Choices) -> Choices:
    """Gains, poses and commands other than positions, which only their names can show."""
    for channel in (*COMMANDS[1:], *SETTINGS):
        found = named_partners(channel, choices.position, work.free_groups(choices), work.names)
        if found and work.is_open(channel):
            work.doubt_rivals(channel, found, lambda _: "it is named so")
            choices = with_partner(channel, found[0])(choices)
    shared = {}
    for group in work.free_groups(choices):
        channel = group.hint.channel or ""
        is_one_gain = (
            channel in GAINS
            and len(group.columns) == 1
            and not group.labels
            and name_score(group, channel) > NAME - 0.01
        )
        if (is_one_gain or group.channel in POSES) and channel not in choices.partners:
            shared[channel] = group
    choices = replace(choices, for_all_joints=shared)
    return (
        choices
        if set(ALL_COMMANDS) & {*choices.partners, *shared, *work.given.channels}
        else _unspecified_command(work, choices)
    )


def _unspecified_command(work: Drafting, choices: Choices) -> Choices:
    """A command that the position does not follow may be a speed, an effort, or a position in other units."""
    for group in work.free_groups(choices):
        found = orders(choices.position, group, work.names) if group.hint.is_command and not group.hint.channel else []
        if found:
            partner = Partner(group, found[0])
            channels = _likeliest_commands(partner, choices.position, work.sample)
            options = [(channel, _instead(channels[0], channel, partner)) for channel in channels]
            question = f"{group} could be a position, velocity or effort command. Which is it?"
            work.doubts.append(Doubt("command", question, options))
            return with_partner(channels[0], partner)(choices)
    return choices


def _likeliest_commands(partner: Partner, position: Group, sample: Sample) -> list[str]:
    """The channels that it could be. One that goes with neither the position nor its slope is an effort."""
    rows, columns = partner.pairs(position, sample)
    values = sample.values
    if sample.blocks:
        values = (values - values.mean(axis=0)) / np.maximum(sample.spread, 1e-300)
    likeness = {
        "position_command": abs(float((values[:, rows] * values[:, columns]).sum())) / max(values[:, rows].size, 1),
        "velocity_command": float(sample.slope_match[rows, columns].mean()),
        "effort_command": 0.8,
    }
    return sorted(likeness, key=lambda channel: -likeness[channel])


def _instead(old: str, new: str, partner: Partner) -> Callable[[Choices], Choices]:
    return lambda choices: with_partner(new, partner)(with_partner(old, None)(choices))
