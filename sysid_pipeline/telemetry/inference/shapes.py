"""Which columns belong together, from the shape of their names alone.

A log with a column for each joint and quantity is a grid. `jpos0_des` and `jvel0` share the label `0`, and `jpos0_des`
and `jpos1_des` share the pattern `jpos*_des`. Any run of words could be the label, so we look for the set of labels
that the most columns are made of. Its transpose covers as many, and the robot's joints decide between the two.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sysid_pipeline.telemetry.vocabulary import unknown_words, words_of

Words = tuple[str, ...]
Pattern = tuple[Words, Words]  # the words before the label, and those after it

_MOST_WORDS, _MOST_GRIDS, _TRIED = 12, 12, 40
_AS_LIKELY = 0.9  # of the best grid's score, from which its transpose is kept too


class Row(NamedTuple):
    """The columns of one pattern."""

    words: Words  # of the pattern
    columns: dict[Words, str]  # each column's name by its label, in the log's order


def rows_of_grids(names: Sequence[str], joints: Sequence[str]) -> Iterator[Row]:
    """Every row of every grid among these names. A name that is in no grid is in no row."""
    left = list(names)
    for _ in range(_MOST_GRIDS):
        patterns = _patterns(left)
        shared = {pattern: columns for pattern, columns in patterns.items() if len(columns) > 1}
        scored = sorted(_scored_labels(shared, joints), key=lambda entry: -entry[0])
        if not scored:
            return
        best_score, best = scored[0]
        rows = _rows(patterns, best)
        yield from rows
        taken = {name for row in rows for name in row.columns.values()}
        for score, labels in scored[1:]:
            if score >= _AS_LIKELY * best_score and not labels & best and len(labels) == len(rows):
                yield from _rows(patterns, labels)
                break
        left = [name for name in left if name not in taken]


def _patterns(names: Sequence[str]) -> dict[Pattern, dict[Words, str]]:
    """For each pattern: the names that have it, by label."""
    found: dict[Pattern, dict[Words, str]] = defaultdict(dict)
    for name in names:
        words = tuple(words_of(name))
        for start in range(len(words) if len(words) <= _MOST_WORDS else 0):
            for stop in range(start + 1, len(words) + 1):
                found[words[:start], words[stop:]].setdefault(words[start:stop], name)
    return found


def _label_sets(patterns: dict[Pattern, dict[Words, str]]) -> set[frozenset[Words]]:
    """Each pattern's labels, and those of them that are plain numbers. A word that all have is no part of a label."""
    sets = set()
    for columns in patterns.values():
        numbers = [label for label in columns if len(label) == 1 and label[0].isdigit()]
        for labels in (list(columns), numbers):
            ends_differ = len({label[0] for label in labels}) > 1 and len({label[-1] for label in labels}) > 1
            has_bare_stem = len(labels) > 1 and min(map(len, labels)) == 1  # as in `hip` and `hip_roll`
            if ends_differ or has_bare_stem:
                sets.add(frozenset(labels))
    return sets


def _scored_labels(
    patterns: dict[Pattern, dict[Words, str]], joints: Sequence[str]
) -> Iterator[tuple[float, frozenset[Words]]]:
    """The number of columns that a set of labels covers, weighted by how like the robot's joints it is."""
    having: dict[Words, list[Pattern]] = defaultdict(list)
    for pattern, columns in patterns.items():
        for label in columns:
            having[label].append(pattern)
    joint_words = {word for joint in joints for word in words_of(joint)}
    likeness = {labels: _joint_likeness(labels, len(joints), joint_words) for labels in _label_sets(patterns)}
    for labels in sorted(likeness, key=lambda labels: (-likeness[labels], sorted(labels)))[:_TRIED]:
        shares = Counter(pattern for label in labels for pattern in having[label])
        rows = [patterns[pattern] for pattern, count in shares.items() if count > 1 and 2 * count >= len(labels)]
        covered = {name for columns in rows for label, name in columns.items() if label in labels}
        is_numbered = all(label[0].isdigit() for label in labels)
        if len(rows) > 1 or is_numbered or likeness[labels] > 0.6:
            yield len(covered) * (1 + likeness[labels]), labels


def _joint_likeness(labels: frozenset[Words], joint_count: int, joint_words: set[str]) -> float:
    """Up to 1, for as many labels as there are joints, each a number or with a word of theirs."""
    size = min(len(labels), joint_count) / max(len(labels), joint_count) if joint_count else 1 - 1 / len(labels)
    alike = quantities = 0
    for label in labels:
        words = [word for word in label if word not in joint_words]
        alike += len(words) < len(label) or all(word.isdigit() for word in label)
        quantities += len(unknown_words(words)) < len(words)
    return size * (1 + alike / len(labels)) / 2 - quantities / len(labels) / 2


def _rows(patterns: dict[Pattern, dict[Words, str]], labels: frozenset[Words]) -> list[Row]:
    """The fullest patterns take their columns first. A quantity that only one joint has needs a plain name."""
    candidates = [
        Row((*before, *after), {label: name for label, name in columns.items() if label in labels})
        for (before, after), columns in patterns.items()
    ]
    rows: list[Row] = []
    taken: set[str] = set()
    for words, columns in sorted(candidates, key=lambda row: -len(row.columns)):
        free = {label: name for label, name in columns.items() if name not in taken}
        if len(free) > 1 or (free and rows and not unknown_words(words)):
            rows.append(Row(words, free))
            taken |= set(free.values())
    return rows
