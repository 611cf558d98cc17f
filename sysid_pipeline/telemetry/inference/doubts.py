"""The state of a draft while it is made, and the doubts that become its questions."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from sysid_pipeline.model.recording import COMMANDS
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.errors import InputError, listing
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.inference.computed import computed_columns
from sysid_pipeline.telemetry.inference.entries import Choices
from sysid_pipeline.telemetry.inference.groups import Group
from sysid_pipeline.telemetry.inference.roles import RIVAL, Partner, Reading, named_partners, readings
from sysid_pipeline.telemetry.inference.survey import Survey
from sysid_pipeline.telemetry.log import SUPPLY_DEFINITIONS, Log
from sysid_pipeline.telemetry.mapping import ChannelMap, JointFacts
from sysid_pipeline.telemetry.units import ANGLES, spelled

MOST_OPTIONS = 5


class Doubt(NamedTuple):
    """A question whose options are whole sets of choices. The first is the draft's own."""

    key: str
    question: str
    options: list[tuple[str, Callable[[Choices], Choices]]]
    stops: bool = True  # if not, it is asked only along with one that does
    asks_for: str | None = None


def unchanged(choices: Choices) -> Choices:
    """The option that the draft already has."""
    return choices


def with_partner(channel: str, partner: Partner | None, **more: str | None) -> Callable[[Choices], Choices]:
    """The option that takes a channel from these columns, or leaves it out."""

    def change(choices: Choices) -> Choices:
        others = {name: found for name, found in choices.partners.items() if name != channel}
        partners = others | ({channel: partner} if partner else {})
        return replace(choices, partners=partners, effort_meaning=more.get("meaning", choices.effort_meaning))

    return change


def setting(**values: object) -> Callable[[Choices], Choices]:
    """The option that replaces these fields of the choices."""
    return lambda choices: replace(choices, **values)  # type: ignore[arg-type]


def shown(partner: Partner) -> str:
    """Its columns, as a question names them."""
    places = [place for place in partner.order if place is not None]
    if partner.group.is_pool or partner.is_order_guessed:
        return listing((str(partner.group.columns[place]) for place in places), 40)
    return str(partner.group)


class Drafting:
    """What is known while a mapping is worked out, and the doubts so far."""

    def __init__(
        self, survey: Survey, joints: Sequence[JointFacts], robot: Robot | None, findings: list[Finding]
    ) -> None:
        self.survey, self.facts, self.robot, self.findings = survey, joints, robot, findings
        self.given, self.names, self.sample = survey.given, survey.joints, survey.sample()
        self.doubts: list[Doubt] = []
        self.computed = computed_columns(self.sample)
        self.readings = readings(survey.groups, self.sample, self.names, self.computed)
        if not self.readings:
            raise _no_position(survey.log)
        self.position = self.readings[0].position
        self.notes: list[str] = []

    def free_groups(self, choices: Choices) -> list[Group]:
        """The groups of which no column is in use yet."""
        taken = set(choices.position.columns).union(*(partner.taken for partner in choices.partners.values()))
        return [group for group in self.survey.groups if taken.isdisjoint(group.columns)]

    def is_open(self, channel: str) -> bool:
        """Whether the user has neither left this channel out nor given its value."""
        entry = self.given.channels.get(channel, ChannelMap())
        return channel not in self.given.left_out and entry.value is None

    def in_radians(self, choices: Choices) -> tuple[float, float]:
        """The positions' scale and offset, as far as one pair can say."""
        if choices.unit:
            return choices.unit.scale, choices.unit.offset
        entry = self.given.position or ChannelMap()
        unit = entry.unit if isinstance(entry.unit, str) else self.given.unit or choices.position.hint.unit
        scale, offset = (
            value if isinstance(value, float) else neutral
            for value, neutral in ((entry.scale, 1.0), (entry.offset, 0.0))
        )
        return ANGLES.get(spelled(unit or "rad"), 1.0) * scale, offset

    def doubt_rivals(self, channel: str, found: Sequence[Partner], why: Callable[[Partner], str]) -> None:
        """Ask which it is, if others score nearly as well as the first."""
        rivals = [other for other in found[1:] if other.is_named or other.score > found[0].score - RIVAL]
        if rivals and not found[0].group.channel:
            options = [
                (f"{shown(partner)}: {why(partner)}", with_partner(channel, partner)) for partner in (found[0], *rivals)
            ]
            stops = any(other.is_named for other in rivals)
            self.doubts.append(
                Doubt(channel, f"Several groups of columns could be {channel}. Which is it?", options, stops)
            )

    def has_other_commands(self, reading: Reading) -> bool:
        """Whether any columns are named as a velocity or effort command."""
        return any(
            named_partners(channel, reading.position, self.survey.groups, self.names) for channel in COMMANDS[1:]
        )


def _no_position(log: Log) -> InputError:
    undefined = [f"{table.name} ({table.kind})" for table in log.tables.values() if table.undefined]
    if undefined:
        cause = f"it does not define the messages on {listing(undefined)}"
        return InputError(log.path, cause, SUPPLY_DEFINITIONS, key="mapping")
    fields = listing((name for table in log.tables.values() for name in table.fields), 12)
    cause = (
        "nothing is named like joint positions, and no columns relate as a position does to its command or its "
        f"velocity (it has {fields or 'no decodable fields'})"
    )
    return InputError(log.path, cause, "Give `position: {field: ...}` in the log's mapping.", key="mapping")
