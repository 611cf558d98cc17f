"""Which group is the position, which its command and which its velocity.

A velocity is a position's slope. A command leads a position, at its scale. Each relation scores from 0 to 1, and a name
that agrees or disagrees adds or takes half a point. So names decide only where the numbers leave it close.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sysid_pipeline.support.arrays import Floats, Ints, Mask
from sysid_pipeline.telemetry.inference.groups import Group
from sysid_pipeline.telemetry.inference.relations import LEAST_SLOPE_MATCH, relations_in
from sysid_pipeline.telemetry.inference.sample import Sample

NAME = 0.5
ENOUGH = 0.45  # a name that agrees is enough, and so are numbers that do
RIVAL = 0.25  # a runner-up within this of the winner is asked about
_LIKELIEST_POSITIONS = 8
_HARDLY = 0.2  # of the widest motion
_PLAIN = 0.8  # numbers that agree this well overrule a name
_PICKED = 0.15  # the doubt of columns that were picked from a pool one by one


@dataclass(frozen=True, eq=False)
class Partner:
    """A group as one of the channels that go with a position."""

    group: Group
    order: tuple[int | None, ...]  # for each of the position's columns, the group's column of the same joint
    evidence: float = 0.0  # from the numbers
    is_named: bool = False  # its name, its recorder or the user says that it is this channel
    score: float = 0.0
    is_order_guessed: bool = False

    def pairs(self, position: Group, sample: Sample) -> tuple[Ints, Ints]:
        """The places in the sample of the position's columns that have a partner, and of those partners."""
        both = [
            (column, self.group.columns[place])
            for column, place in zip(position.columns, self.order)
            if place is not None
        ]
        return sample.places([pair[0] for pair in both]), sample.places([pair[1] for pair in both])

    @property
    def taken(self) -> set[object]:
        """The columns that no other channel can have."""
        return {self.group.columns[place] for place in self.order if place is not None}


@dataclass(frozen=True, eq=False)
class Reading:
    """One group taken for the position, with the candidates for its command and velocity, the likeliest first."""

    position: Group
    commands: list[Partner]
    velocities: list[Partner]
    score: float


def name_score(group: Group, channel: str) -> float:
    """What a group's name adds to its being this channel."""
    hint = group.hint
    if group.channel:
        return 10 * NAME if group.channel == channel else -np.inf
    if hint.channel == channel:
        return NAME - 0.02 * min(group.oddness, 2.0)
    if hint.is_command and not hint.channel:
        return NAME / 2 if channel.endswith("_command") else -NAME
    if f"{hint.channel}_command" == channel:  # any word that is unknown to us may be what marks a command
        return 0.0
    return -NAME if hint.channel or hint.is_other else 0.0


def orders(position: Group, other: Group, joints: Sequence[str]) -> list[tuple[int | None, ...]]:
    """The ways in which another group's columns could go with the position's, going by their labels and number."""
    if other.is_pool or not set(position.columns).isdisjoint(other.columns):
        return []
    width = len(position.columns)
    shared = set(position.labels or ()) & set(other.labels or ())
    both_numbered = position.is_numbered and other.is_numbered and width == len(other.columns)
    if position.labels and other.labels and shared and not both_numbered:
        return [tuple(other.labels.index(label) if label in shared else None for label in position.labels)]
    found: list[tuple[int | None, ...]] = [tuple(range(width))] if width == len(other.columns) else []
    if other.is_numbered and len(other.columns) == len(joints) and set(position.labels or ()) & set(joints):
        in_robot = tuple(joints.index(label) if label in joints else None for label in position.labels or ())
        if in_robot not in found and (not found or other.table is not position.table):
            found.append(in_robot)
    return found


def _assigned(position: Group, other: Group, sample: Sample, matrix: Floats) -> tuple[int | None, ...]:
    """The order that the numbers alone give."""
    from scipy.optimize import linear_sum_assignment

    scores = matrix[np.ix_(sample.places(position.columns), sample.places(other.columns))]
    scores = np.where([column in position.columns for column in other.columns], -1.0, scores)
    pairs = dict(zip(*(found.tolist() for found in linear_sum_assignment(scores, maximize=True))))
    return tuple(pairs[row] if row in pairs and scores[row, pairs[row]] > 0.2 else None for row in range(len(scores)))


def _evidence(channel: str, position: Group, partner: Partner, sample: Sample, matrix: Floats) -> float:
    """The mean score of the joints that move. A velocity must also be in the same unit on them all."""
    rows, columns = partner.pairs(position, sample)
    moving = sample.varies[columns] | (sample.varies[rows] & (channel == "velocity" or bool(partner.group.doubt)))
    if not moving.any():
        return 0.0
    scores = matrix[rows, columns][moving]
    if channel == "velocity" and scores.any():
        ratios = np.log(sample.slope_ratio[rows, columns][moving][scores > 0])
        scores[scores > 0] *= np.exp(-(((ratios - np.median(ratios)) / 0.5) ** 2))
    weights = _weights(sample.spread[rows][moving])
    covered = len(rows) / len(position.columns) if partner.group.is_numbered else 1.0  # names may well give only some
    return float(np.average(scores, weights=weights) * covered)


def _partners(
    channel: str, position: Group, groups: Sequence[Group], sample: Sample, joints: Sequence[str], matrix: Floats
) -> list[Partner]:
    """Those that score enough, the best first."""
    found = []
    for group in groups:
        named = name_score(group, channel)
        if named == -np.inf or group is position:
            continue
        options = orders(position, group, joints)
        is_open = group.is_pool or (named > 0 and group.is_numbered and len(options) != 1 and len(group.columns) > 1)
        if is_open:
            options.append(_assigned(position, group, sample, matrix))
        partners = [Partner(group, order) for order in options if set(order) != {None}]
        if not partners:
            continue
        evidence = [_evidence(channel, position, partner, sample, matrix) for partner in partners]
        best = int(np.argmax(evidence))
        if evidence[best] > _PLAIN and not group.hint.is_other:  # as when `qd` is a desired q, and not its derivative
            named = max(named, -NAME / 2)
        score = evidence[best] + named - group.doubt - _PICKED * group.is_pool
        is_named = named > NAME / 2 or (named > 0 and evidence[best] > ENOUGH / 2)
        # One column can resemble a command by chance, and a dozen cannot.
        is_many = channel == "position_command" and len(position.columns) > 3
        if score >= ENOUGH - RIVAL * is_many / 2:
            found.append(Partner(group, partners[best].order, evidence[best], is_named, score, is_open))
    return distinct(found)


def distinct(partners: Sequence[Partner]) -> list[Partner]:
    """The best first, without any that shares a column with a better one."""
    kept: list[Partner] = []
    for partner in sorted(partners, key=lambda partner: -partner.score):
        if all(partner.taken.isdisjoint(better.taken) for better in kept):
            kept.append(partner)
    return kept


def _picked(pool: Group, sample: Sample, count: int, promise: Floats) -> Group:
    """The columns of a pool that are each most like a position."""
    places = np.argsort(-promise[sample.places(pool.columns)], kind="stable")[:count]
    return replace(pool.part(sorted(places.tolist())), is_pool=False, doubt=_PICKED)


def _width_fit(group: Group, joints: Sequence[str]) -> float:
    """From 0 to 1: a column for each joint, or for some that it names."""
    width = len(group.columns)
    if not joints:
        return 1 - 1 / (width + 1)
    named = sum(label in joints for label in group.labels or ())
    return min(width, len(joints)) / max(width, len(joints)) / 2 + (named / width if named else 0.8 * (width > 1)) / 2


def readings(groups: Sequence[Group], sample: Sample, joints: Sequence[str], computed: Mask) -> list[Reading]:
    """For each group that could be the position, the likeliest first. `computed` (K,) marks no measurement."""
    slopes, following, roughness = relations_in(sample, computed)
    # A velocity has a slope and a command too, but it is itself a slope. An effort is rough, and an encoder counts.
    against = slopes.max(axis=0, initial=0.0) + roughness + 3 * NAME * computed - RIVAL * sample.is_counted
    promise = slopes.max(axis=1, initial=0.0) + following.max(axis=1, initial=0.0) - against

    def alone(group: Group) -> float:
        return name_score(group, "position") + _width_fit(group, joints) - group.doubt

    candidates = [_picked(group, sample, len(joints), promise) if group.is_pool else group for group in groups]
    candidates = [group for group in candidates if name_score(group, "position") > -np.inf]
    candidates.sort(key=lambda group: -alone(group) - promise[sample.places(group.columns)].mean())
    found = []
    for position in candidates[:_LIKELIEST_POSITIONS]:
        commands = _partners("position_command", position, groups, sample, joints, following)
        velocities = _partners("velocity", position, groups, sample, joints, slopes)
        if commands:
            velocities = [partner for partner in velocities if _is_measured(partner, commands[0], position, sample)]
        relations = sum(min(partners[0].score, 1 + NAME) for partners in (commands, velocities) if partners)
        if not relations and name_score(position, "position") <= 0:
            continue
        if joints and not set(position.labels or ()) & set(joints):  # what holds on a few columns may be chance
            relations *= min(len(position.columns) / len(joints), 1.0) ** 0.5
        score = alone(position) + relations - _on_the_moving(against, position, sample)
        found.append(Reading(position, commands, velocities, score))
    return sorted(found, key=lambda reading: -reading.score)


def _on_the_moving(values: Floats, group: Group, sample: Sample) -> float:
    """The mean of these values (K,) over a group's columns, of which those that hardly move count little."""
    places = sample.places(group.columns)
    return float(np.average(values[places], weights=_weights(sample.spread[places])))


def _weights(spreads: Floats) -> Floats:
    return np.minimum(spreads, _HARDLY * spreads.max()) + 1e-300


def _is_measured(velocity: Partner, command: Partner, position: Group, sample: Sample) -> bool:
    """Not if it is the command's slope, rather than the position's."""
    if not velocity.taken.isdisjoint(command.taken):
        return False
    triples = [
        (column, command.group.columns[sent], velocity.group.columns[speed])
        for column, sent, speed in zip(position.columns, command.order, velocity.order)
        if sent is not None and speed is not None
    ]
    if velocity.is_named or not triples:
        return True
    positions, commands, speeds = (sample.places(columns) for columns in zip(*triples))
    return bool(sample.slope_match[commands, speeds].mean() < max(sample.slope_match[positions, speeds].mean(), 0.995))


def named_partners(channel: str, position: Group, groups: Sequence[Group], joints: Sequence[str]) -> list[Partner]:
    """The groups that are named as this channel, which no relation would show."""
    found = []
    for group in groups:
        score = name_score(group, channel)
        if score > NAME / 2:
            options = orders(position, group, joints)
            found += [Partner(group, order, 0.0, True, score, len(options) > 1) for order in options[:1]]
    return distinct(found)


def seconds_for_each_unit(position: Group, velocity: Partner, sample: Sample) -> Floats:
    """For each of the position's columns: how long a unit of the sample's time is by its velocity. NaN if unknown."""
    found = np.full(len(position.columns), np.nan)
    rows, columns = velocity.pairs(position, sample)
    is_clear = sample.varies[rows] & (sample.slope_match[rows, columns] > LEAST_SLOPE_MATCH)
    found[[place is not None for place in velocity.order]] = np.where(
        is_clear, sample.slope_ratio[rows, columns], np.nan
    )
    return found
