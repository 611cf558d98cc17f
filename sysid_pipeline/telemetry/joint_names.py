"""Find the joints' names in a table's columns, and match a log's names to a robot's by their parts."""

from collections.abc import Sequence

import numpy as np

from sysid_pipeline.telemetry.log import Table
from sysid_pipeline.telemetry.vocabulary import find_joint, read_name, unknown_words, words_of

_ALIKE = {"r": "rear", "h": "rear", "b": "rear", "hind": "rear", "back": "rear", "fore": "front"}
_SIDES = {"f": "front", "l": "left", "r": "right"}
_IN_ORDER = 0.05  # what it is worth to keep the order, beside 1 for a word in common


def column_labels(table: Table, robot: Sequence[str]) -> list[str]:
    """What tells a table's columns of positions apart, if that is neither the robot's joints' names nor a number."""
    readings = {
        name: reading
        for name, field in table.fields.items()
        if field.values.shape == (table.rows, 1) and not field.problem
        if (reading := read_name(name, robot, set())) and reading.channel == "position"
    }
    groups = [reading.words for reading in readings.values() if reading.joint is not None]
    named = sum(isinstance(reading.joint, str) for reading in readings.values())
    if 2 * named >= len(readings) or (len(set(groups)) == 1 and 2 * len(groups) > len(readings)):
        return []
    labels = list(dict.fromkeys(tuple(unknown_words(words_of(name))) for name in readings))
    labels = [label for label in labels if label]
    # A word that all have, such as the name of the recorder, belongs to no joint.
    while len(labels) > 1 and min(map(len, labels)) > 1 and len({label[0] for label in labels}) == 1:
        labels = [label[1:] for label in labels]
    while len(labels) > 1 and min(map(len, labels)) > 1 and len({label[-1] for label in labels}) == 1:
        labels = [label[:-1] for label in labels]
    spelt = ["_".join(label) for label in labels]
    found = [label for label in spelt if any(find_joint(words_of(name), spelt)[0] == label for name in readings)]
    return found if len(found) > 1 else []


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


def matched_joints(labels: Sequence[str], robot: Sequence[str]) -> list[str | None] | None:
    """The likeliest joint for each label. None if neither the names nor their number say."""
    from scipy.optimize import linear_sum_assignment

    own, theirs = [_parts(label) for label in labels], [_parts(name) for name in robot]
    # Numbers may count from 0 or from 1, or be ids on a bus, so alone they give only the order.
    numbered = all(
        len(set(each) - set(own[0])) <= 1 and (set(each) - set(own[0]) or {"0"}).pop().isdigit() for each in own
    )
    scores = np.array(
        [
            [
                sum(max((_likeness(a, b) for b in joint), default=0.0) for a in label) - 0.01 * len(joint)
                for joint in theirs
            ]
            for label in own
        ]
    )
    if len(labels) == len(robot) and numbered:
        order = np.argsort(
            [int(next((part for part in reversed(each) if part.isdigit()), 0)) for each in own], kind="stable"
        )
        return [robot[place] for place in np.argsort(order)]
    places = np.abs(np.arange(len(labels))[:, None] - np.arange(len(robot)))
    rows, columns = linear_sum_assignment(scores - _IN_ORDER * (places / len(robot)) ** 2, maximize=True)
    pairs = {
        row: robot[column]
        for row, column in zip(rows, columns)
        if len(labels) == len(robot) or scores[row, column] > 0.5
    }
    return [pairs.get(row) for row in range(len(labels))] if 2 * len(pairs) > min(len(labels), len(robot)) else None
