"""The step of a draft that settles the position, its command and its velocity."""

from collections.abc import Callable
from dataclasses import replace

from sysid_pipeline.telemetry.inference.doubts import Doubt, Drafting, shown, unchanged
from sysid_pipeline.telemetry.inference.entries import Choices
from sysid_pipeline.telemetry.inference.roles import RIVAL, Partner, Reading, name_score, orders


def choose_motion(work: Drafting, best: Reading) -> Choices:
    """The position, its command and its velocity. Numbers with no names behind them are shown before any fit."""
    partners = _partners_of(work, best)
    is_named = name_score(best.position, "position") > 0
    others = [
        reading
        for reading in work.readings[1:]
        if len(reading.position.columns) == len(best.position.columns)
        and set(reading.position.columns).isdisjoint(best.position.columns)
        and (reading.score > best.score - 4 * RIVAL or name_score(reading.position, "position") > 0)
    ]
    command = partners.get("position_command")
    rivals = [
        reading
        for reading in others
        if name_score(reading.position, "position") > 0 and not best.position.channel
        if not (command and command.group is reading.position)
    ]
    if not is_named or rivals or (command and (not command.is_named or command.is_order_guessed)):
        rereadings = [(_described(work, reading), _reread(work, reading)) for reading in others]
        options = [(_described(work, best), unchanged), *rereadings]
        why = "A command leads its position, and a velocity is its slope."
        is_only_command = is_named and not rivals and work.has_other_commands(best)
        work.doubts.append(Doubt("roles", f"Which columns hold the motion? {why}", options, not is_only_command))
    for channel, found in (("position_command", best.commands), ("velocity", best.velocities)):
        if channel in partners:
            work.doubt_rivals(channel, found, lambda partner: f"it matches by {partner.evidence:.0%}")
    return Choices(best.position, [], partners)


def _partners_of(work: Drafting, reading: Reading) -> dict[str, Partner]:
    found = {"position_command": reading.commands, "velocity": reading.velocities}
    return {channel: partners[0] for channel, partners in found.items() if partners and work.is_open(channel)}


def _described(work: Drafting, reading: Reading) -> str:
    partners = _partners_of(work, reading)
    parts = [f"The position is {reading.position}"]
    if "position_command" in partners:
        parts.append(f"its command is {shown(partners['position_command'])}")
    if "velocity" in partners:
        parts.append(f"its velocity is {shown(partners['velocity'])}")
    return "; ".join(parts)


def _reread(work: Drafting, reading: Reading) -> Callable[[Choices], Choices]:
    def change(choices: Choices) -> Choices:
        partners = _partners_of(work, reading)
        taken = set(reading.position.columns).union(*(partner.taken for partner in partners.values()))
        for channel, partner in choices.partners.items():
            found = orders(reading.position, partner.group, work.names)
            if channel not in ("position_command", "velocity") and found and taken.isdisjoint(partner.taken):
                partners[channel] = replace(partner, order=found[0])
        labels = dict(zip(choices.position.labels or (), choices.joints))
        is_alike = bool(labels) and set(labels) == set(reading.position.labels or ())
        joints = [labels[label] for label in reading.position.labels or ()] if is_alike else choices.joints
        return replace(choices, position=reading.position, joints=joints, partners=partners)

    return change
