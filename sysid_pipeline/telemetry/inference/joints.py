"""Which column is which of the robot's joints: by the parts of their names, then by limits, then by order."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.telemetry.inference.groups import Group
from sysid_pipeline.telemetry.mapping import JointFacts
from sysid_pipeline.telemetry.vocabulary import find_joint, words_of

_ALIKE = {"r": "rear", "h": "rear", "b": "rear", "hind": "rear", "back": "rear", "fore": "front"}
_SIDES = {"f": "front", "l": "left", "r": "right"}
# Beside 1 for a word in common: what it is worth to keep the order, and to stay within a joint's limits.
_IN_ORDER, _WITHIN_LIMITS = 0.05, 0.3
_GIVE = 0.2  # rad by which a joint may pass its limits

Joints = list[str | None]  # the robot's joint for each column, or None to leave it out


class JointMatch(NamedTuple):
    """The likeliest first. `basis` is `names`, `order` for as many unnamed columns as joints, or `guess`."""

    options: list[Joints]
    basis: str


def match_joints(position: Group, spans: Floats, robot: Sequence[JointFacts]) -> JointMatch:
    """`spans` (2, columns) has each column's least and greatest value, in rad."""
    width, names = len(position.columns), [joint.name for joint in robot]
    labels = list(position.labels or map(str, range(width)))
    if not robot:
        is_named = not position.is_numbered or bool(position.whole and position.whole.names)
        return JointMatch([list(labels) if is_named else [f"joint{number + 1}" for number in range(width)]], "names")
    found: Joints = named_joints(labels, names) if position.labels else [None] * width
    count = width - found.count(None)
    # A misspelt column of the canonical CSV must not be dropped, whereas a recorder may well log a gripper too.
    if count == width or (count and not position.is_canonical and (position.table.kind or 2 * count >= width)):
        return JointMatch([found], "names")
    beyond = np.array([np.maximum(joint.lower - spans[0], spans[1] - joint.upper) > _GIVE for joint in robot]).T
    options = [matched_joints(labels, names, beyond), matched_joints(labels, names), [*names, *[None] * width][:width]]
    if width > len(names):
        options.append([*[None] * (width - len(names)), *names])
    if position.is_numbered and width == len(names):
        return JointMatch(_without_repeats(options), "order")
    return JointMatch(_without_repeats(options), "guess")


def _without_repeats(options: Sequence[Joints]) -> list[Joints]:
    return [list(option) for option in dict.fromkeys(map(tuple, options))]


def named_joints(labels: Sequence[str], robot: Sequence[str]) -> Joints:
    """The joint whose name each label is or holds, unless another label has it too."""
    found = [label if label in robot else find_joint(words_of(label), robot)[0] for label in labels]
    return [joint if joint == label or found.count(joint) == 1 else None for label, joint in zip(labels, found)]


def _parts(name: str) -> list[str]:
    """With a leg's two initials spelt out, as in FL or RH."""
    parts = []
    for word in words_of(name):
        if len(word) == 2 and word[0] in "frhb" and word[1] in "lr":
            parts += [_ALIKE.get(word[0], "front"), _SIDES[word[1]]]
        elif len(word) == 2 and word[0] in "lr" and word[1] in "fhb":
            parts += [_ALIKE.get(word[1], "front"), _SIDES[word[0]]]
        else:
            parts.append(_SIDES.get(word) or _ALIKE.get(word) or (str(int(word)) if word.isdigit() else word))
    return [part for part in parts if part != "joint"]


def _likeness(one: str, other: str) -> float:
    """1 for the same word, and less for an abbreviation such as `kn` or `shld`."""
    short, long = sorted((one, other), key=len)
    letters = iter(long)
    if short == long or short.isdigit():
        return float(short == long)
    return 0.7 * (short[0] == long[0] and all(letter in letters for letter in short))


def matched_joints(labels: Sequence[str], robot: Sequence[str], beyond_limits: Floats | None = None) -> Joints:
    """The likeliest joint for each label. `beyond_limits` (labels, joints) says where a column would pass them."""
    from scipy.optimize import linear_sum_assignment

    ours, theirs = [_parts(label) for label in labels], [_parts(name) for name in robot]
    # Numbers may count from 0 or from 1, or be ids on a bus, so alone they give only the order.
    common = set.intersection(*map(set, ours))
    is_numbered = all(len(set(parts) - common) <= 1 and "".join(set(parts) - common or "0").isdigit() for parts in ours)
    ranks, likeness = np.arange(len(labels)), np.zeros((len(labels), len(robot)))
    if is_numbered:
        numbers = [int("".join(set(parts) - common or "0")) for parts in ours]
        ranks = np.argsort(np.argsort(numbers, kind="stable"))
    else:
        for row, column in np.ndindex(likeness.shape):
            likeness[row, column] = sum(max((_likeness(a, b) for b in theirs[column]), default=0.0) for a in ours[row])
    scores = likeness - 0.01 * np.array(list(map(len, theirs))) * (likeness > 0)
    scores -= _IN_ORDER * ((ranks[:, None] - np.arange(len(robot))) / len(robot)) ** 2
    scores -= 0.0 if beyond_limits is None else _WITHIN_LIMITS * beyond_limits
    pairs = dict(zip(*(found.tolist() for found in linear_sum_assignment(scores, maximize=True))))
    # Where most names do match, one that matches none is no joint of this robot, unless the numbers agree.
    alike = {row: column for row, column in pairs.items() if likeness[row, column] > 0.5}
    if len(labels) != len(robot) and 2 * len(alike) > len(pairs):
        pairs = alike
    return [robot[pairs[row]] if row in pairs else None for row in range(len(labels))]
