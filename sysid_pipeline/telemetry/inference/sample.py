"""A few thousand rows of a recorder's logs on one clock, and how each column relates to each other one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from sysid_pipeline.support.arrays import Floats, Ints, Mask
from sysid_pipeline.telemetry.columns import fetch
from sysid_pipeline.telemetry.inference.groups import Column
from sysid_pipeline.telemetry.inference.recorders import table_of
from sysid_pipeline.telemetry.log import DUE_IN, Log
from sysid_pipeline.telemetry.mapping import ChannelMap

ROWS = 8000
SPAN = 10  # rows over which travel is compared, which needs no differentiation of noisy positions
_BLOCKS, _MOST_SKIPPED = 8, 4
_LAGS = (0, 2, 5, 12)  # rows by which a position may trail its command
_GAP = 20.0  # usual steps


class Block(NamedTuple):
    """An unbroken stretch of K columns."""

    time: Floats  # (N,) in the unit of the log's clock, or in rows if it has none
    values: Floats  # (N, K), with 0 for a column that has no value there


def blocks_of(log: Log, columns: Sequence[Column], clocks: Mapping[str | None, Column], rows: int) -> list[Block]:
    """About this many rows in all, from the whole length of a log. `clocks` has each source's time, if it has one."""

    @cache
    def field_of(source: str | None, name: str) -> Floats:
        return fetch(table_of(log, source), ChannelMap(field=name), "", str(log.path)).values

    def read(column: Column) -> Floats:
        return field_of(column.source, column.field)[:, column.place or 0]

    sources = list(dict.fromkeys(column.source for column in columns))
    is_timed = all(source in clocks for source in sources)
    times = {
        source: _rising(read(clocks[source])) if is_timed else np.arange(table_of(log, source).rows, dtype=float)
        for source in sources
    }
    usable = [
        place
        for place, column in enumerate(columns)
        if len(read(column)) == len(times[column.source]) and DUE_IN not in table_of(log, column.source).fields
    ]
    if not usable:
        return []
    # The widest table is the likeliest to hold the joints, and its densest column sets the pace.
    main = max(sources, key=lambda source: sum(columns[place].source == source for place in usable))
    in_main = [columns[place] for place in usable if columns[place].source == main]
    densest = max(in_main, key=lambda column: np.isfinite(read(column)[:1000]).sum())
    known = np.isfinite(read(densest))
    episodes = table_of(log, main).episodes
    blocks = []
    for time in _stretches(times[main][known], None if episodes is None else episodes[known], rows):
        values = np.zeros((len(time), len(columns)))
        for place in usable:
            values[:, place] = _at(time, times[columns[place].source], read(columns[place]))
        blocks.append(Block(time - time[0], values))
    return blocks


def _rising(stamps: Floats) -> Floats:
    """A clock that starts again is continued after a gap."""
    known = np.isfinite(stamps)
    if known.sum() < 2:
        return np.arange(len(stamps), dtype=float)
    stamps = np.interp(np.arange(len(stamps)), np.flatnonzero(known), stamps[known].astype(float))
    steps = np.diff(stamps)
    usual = np.abs(steps).mean()
    steps = np.where(steps < -10 * usual, 2 * _GAP * usual, steps)
    return np.maximum.accumulate(stamps[0] + np.append(0.0, np.cumsum(steps)))


def _stretches(time: Floats, episodes: Ints | None, rows: int) -> list[Floats]:
    """Times at which to sample, in runs with no gap."""
    fresh = np.append(True, np.diff(time) > 0)[: len(time)]
    time = time[fresh]
    if len(time) < 2:
        return []
    breaks = np.diff(time) > _GAP * np.median(np.diff(time))
    if episodes is not None:
        breaks |= np.diff(episodes[fresh]) != 0
    skip = int(np.clip(len(time) // rows, 1, _MOST_SKIPPED))
    length = max(rows // _BLOCKS, 20 * SPAN)
    runs = [run[::skip] for run in np.split(time, np.flatnonzero(breaks) + 1)]
    pieces = [run[start : start + length] for run in runs for start in range(0, len(run), length)]
    pieces = [piece for piece in pieces if len(piece) > 2 * SPAN]
    share = rows / max(sum(map(len, pieces)), 1)
    chosen = np.linspace(0, len(pieces) - 1, int(np.ceil(min(share, 1.0) * len(pieces))))
    return [pieces[round(place)] for place in chosen]


def _at(time: Floats, stamps: Floats, values: Floats) -> Floats:
    first, stop = np.searchsorted(stamps, [time[0], time[-1]]) + np.array([-100, 100])
    stamps, values = stamps[max(first, 0) : stop], values[max(first, 0) : stop]
    known = np.abs(values) < 1e100
    return np.interp(time, stamps[known], values[known]) if known.any() else np.zeros(len(time))


@dataclass(frozen=True, eq=False)
class Sample:
    """Each matrix is (K, K): of the column in its row, taken for a position, against the column in its column."""

    columns: dict[Column, int]
    blocks: list[Block]

    def places(self, columns: Sequence[Column]) -> Ints:
        """Of these columns among the K."""
        return np.array([self.columns[column] for column in columns], dtype=int)

    def _stacked(self, parts: Sequence[Floats]) -> Floats:
        return np.vstack([np.zeros((0, len(self.columns))), *parts])

    @cached_property
    def values(self) -> Floats:
        """(N, K) all the rows."""
        return self._stacked([block.values for block in self.blocks])

    @cached_property
    def spread(self) -> Floats:
        """(K,) each column's standard deviation."""
        return self.values.std(axis=0) if len(self.values) else np.zeros(len(self.columns))

    @cached_property
    def noise(self) -> Floats:
        """(K,) the standard deviation of the white noise in each, from its third differences."""
        rough = np.abs(self._stacked([np.diff(block.values, 3, axis=0) for block in self.blocks]))
        return np.median(rough, axis=0) / (0.6745 * np.sqrt(20)) if len(rough) else self.spread

    @cached_property
    def varies(self) -> Mask:
        """(K,) the columns that hold more than a constant and noise."""
        size = np.abs(self.values).max(axis=0, initial=0.0)
        return (self.spread > 1e-9 * size) & (self.spread > 2 * self.noise)

    @cached_property
    def travel(self) -> Floats:
        """(N, K) each column's change over `SPAN` rows."""
        return self._stacked([block.values[SPAN:] - block.values[:-SPAN] for block in self.blocks])

    @cached_property
    def _integral(self) -> Floats:
        parts = []
        for time, values in self.blocks:
            area = np.cumsum((values[1:] + values[:-1]) / 2 * np.diff(time)[:, None], axis=0)
            area = np.vstack([0 * area[:1], area])
            parts.append(area[SPAN:] - area[:-SPAN])
        return self._stacked(parts)

    @cached_property
    def slope_match(self) -> Floats:
        """The correlation of a position's travel with the other column's integral. It is 1 for its velocity."""
        # It must hold about the means too, or any steady column would be a counter's velocity.
        travel, integral = self.travel, self._integral
        return np.minimum(_cosines(travel, integral), _cosines(_centred(travel), _centred(integral)))

    @cached_property
    def slope_ratio(self) -> Floats:
        """That travel over that integral. For its velocity, it is the seconds in a unit of the sample's time."""
        return self.travel.T @ self._integral / np.maximum((self._integral**2).sum(axis=0), 1e-300)

    @cached_property
    def closeness(self) -> Floats:
        """1 less the RMS difference over both columns' spread, at the best lag. It is 0 for unrelated columns."""
        least = np.full((len(self.columns), len(self.columns)), np.inf)
        for lag in _LAGS:
            later = self._stacked([block.values[lag:] for block in self.blocks])
            earlier = self._stacked([block.values[: len(block.values) - lag] for block in self.blocks])
            least = np.minimum(least, _square_distances(later, earlier) / max(len(later), 1))
        variances = np.maximum(np.add.outer(self.spread**2, self.spread**2), 1e-300)
        return np.maximum(1 - np.sqrt(np.minimum(least, variances) / variances), 0.0)

    @cached_property
    def _with_speeds(self) -> tuple[Floats, Floats]:
        """(N, K) each: the rows inside the blocks, and the change across each."""
        middle = self._stacked([block.values[1:-1] for block in self.blocks])
        return middle, self._stacked([block.values[2:] - block.values[:-2] for block in self.blocks])

    @cached_property
    def lead(self) -> Floats:
        """The correlation of the other column with a position's speed, beyond what goes with the position itself.

        It is positive for a command, toward which the joint moves, and negative for a filtered copy of the position.
        """
        middle, speed = map(_centred, self._with_speeds)
        alike, pull = _cosines(middle, middle), _cosines(speed, middle)
        trend = np.diag(pull)[:, None]
        sizes = np.sqrt(np.maximum(1 - alike**2, 0.0) * np.maximum(1 - trend**2, 0.0))
        return np.where(sizes > 1e-7, pull - trend * alike, 0.0) / np.maximum(sizes, 1e-7)

    @cached_property
    def approach(self) -> Floats:
        """The cosine of the other column's excess over a position with that position's speed.

        It shows what `lead` does in a single stroke, which has no mean to take off.
        """
        middle, speed = self._with_speeds
        pull = speed.T @ middle
        sizes = np.sqrt(_square_distances(middle, middle)) * np.linalg.norm(speed, axis=0)[:, None]
        return np.where(sizes > 0, pull - np.diag(pull)[:, None], 0.0) / np.maximum(sizes, 1e-300)

    @cached_property
    def is_counted(self) -> Mask:
        """(K,) the columns whose values lie on a grid, as an encoder's do."""
        steps = np.abs(self._stacked([np.diff(block.values, axis=0) for block in self.blocks]))
        least = np.where(steps > 1e-6 * self.spread, steps, np.inf).min(axis=0, initial=np.inf)
        counts = steps / np.maximum(least, 1e-300)
        is_fine = (least < self.spread / 10) & (least > self.spread / 1e4)
        return is_fine & (np.abs(counts - np.round(counts)).sum(axis=0) < 0.05 * (counts > 0.5).sum(axis=0))

    def parts(self, count: int) -> list["Sample"]:
        """Each has one of so many successive parts of every block."""
        pieces = [zip(np.array_split(time, count), np.array_split(values, count)) for time, values in self.blocks]
        return [
            Sample(self.columns, [Block(*piece) for piece in part if len(piece[0]) > 2 * SPAN]) for part in zip(*pieces)
        ]

    @cached_property
    def following(self) -> Floats:
        """From 0 to 1: how like a command the other column is. One that only equals the position counts little.

        A soft or saturating servo may miss its command by most of its travel, hence the root.
        """
        return np.sqrt(self.closeness) * np.interp((self.lead + self.approach) / 2, [-0.05, 0.0, 0.05], [0.0, 0.3, 1.0])


def _square_distances(first: Floats, second: Floats) -> Floats:
    """(K, K) the sum of squared differences between each column of `first` (N, K) and each of `second`."""
    return np.maximum(np.add.outer((first**2).sum(axis=0), (second**2).sum(axis=0)) - 2 * first.T @ second, 0.0)


def _centred(values: Floats) -> Floats:
    return values - values.sum(axis=0) / max(len(values), 1)


def _cosines(first: Floats, second: Floats) -> Floats:
    """(K, K) between each column of `first` (N, K) and each of `second`."""
    sizes = np.outer(np.linalg.norm(first, axis=0), np.linalg.norm(second, axis=0))
    return first.T @ second / np.maximum(sizes, 1e-150)
