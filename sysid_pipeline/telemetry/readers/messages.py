"""Collect a bag's messages into tables: every number in a message becomes a field named by its dotted path."""

import re
from array import array
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.limits import (
    MAX_COLUMNS,
    MAX_MAPPED_MESSAGE_BYTES,
    MAX_MESSAGE_BYTES,
    MAX_NESTING,
    check_size,
    number_budget,
)
from sysid_pipeline.telemetry.log import LOG_TIME, STAMP, Field, Table
from sysid_pipeline.telemetry.readers import Request
from sysid_pipeline.telemetry.readers.byte_template import Contents, Template, learn_template
from sysid_pipeline.telemetry.readers.trajectory_points import nanoseconds_of, parts_of, point_rows, trajectory_in

Decoder = Callable[[bytes], Any]
_BULKY = re.compile(
    r"(Image|Video|PointCloud2?|LaserScan|CameraInfo|OccupancyGrid|Marker(Array)?|TFMessage|[/.]Log|ParameterEvent"
    r"|Diagnostic(Array|Status))$"
)
_NAME_KEYS = ("name", "names", "joint_name", "joint_names")
_STAMP_PATHS = (STAMP, "stamp", "timestamp")
_MAX_LAYOUTS = 10_000
_MAX_ARRAY = 4096  # a longer one is an image or a scan
_BYTES_AT_ONCE = 1 << 18
_Group = tuple["array[int]", "array[float]"]  # rows, in any order, and their numbers


class _Flat:
    """One message's numbers, in order, with the path and length of each run of them."""

    __slots__ = ("layout", "names", "numbers", "stamp")

    def __init__(self) -> None:
        self.layout: list[tuple[str, int]] = []
        self.names: tuple[str, ...] = ()
        self.numbers, self.stamp = array("d"), 0

    def add(self, message: Any, prefix: str, depth: int) -> None:
        if depth > MAX_NESTING:
            raise ValueError(f"a message is nested more than {MAX_NESTING} levels deep")
        for key, value in parts_of(message).items():
            kind = type(value)
            if kind is np.ndarray:
                if len(value) > _MAX_ARRAY:
                    continue
                self.numbers.frombytes(value.astype(float, copy=False).tobytes())
                self.layout.append((prefix + key, len(value)))
            elif kind is float or kind is int or kind is bool:
                if not key.isupper():  # message constants
                    self.numbers.append(value)
                    self.layout.append((prefix + key, 1))
            elif kind is str:
                if key in _NAME_KEYS and not self.names:
                    self.names = (value,)
            elif kind is list:
                self._add_list(value, prefix + key, key in _NAME_KEYS, depth)
            elif prefix + key in _STAMP_PATHS and value is not None:
                self.stamp = nanoseconds_of(value)
            elif value is not None:
                self.add(value, f"{prefix}{key}.", depth + 1)

    def _add_list(self, items: list[Any], path: str, holds_names: bool, depth: int) -> None:
        if not items or type(items[0]) in (list, bytes) or len(items) > _MAX_ARRAY:
            return
        if type(items[0]) is str:
            if holds_names and len(self.names) < 2:
                self.names = tuple(items)
        elif items[0] is None or isinstance(items[0], int | float):
            self.numbers.extend(np.nan if item is None else item for item in items)
            self.layout.append((path, len(items)))
        else:
            self._add_records(items, path, depth)

    def _add_records(self, items: list[Any], path: str, depth: int) -> None:
        """A list of sub-messages, such as one for each motor, gives a column for each."""
        parts = [_Flat() for _ in items]
        for part, item in zip(parts, items):
            part.add(item, f"{path}.", depth + 1)
        if any(part.layout != parts[0].layout for part in parts):
            return
        if all(len(part.names) == 1 for part in parts) and len(self.names) < 2:
            self.names = tuple(part.names[0] for part in parts)
        first = 0
        for field, length in parts[0].layout:
            for part in parts:
                self.numbers.extend(part.numbers[first : first + length])
            self.layout.append((field, length * len(parts)))
            first += length


class _Alike:
    """Messages that share a template, and wait to be read together."""

    def __init__(self, template: Template, group: _Group) -> None:
        self.template, self.group = template, group
        self.places, self.payloads = array("q"), bytearray()

    def read(self, stamps: "array[int]") -> None:
        if self.places:
            found, numbers = self.template.read(np.frombuffer(self.payloads, np.uint8).reshape(len(self.places), -1))
            np.frombuffer(stamps, np.int64)[self.places] = found
            self.group[0].extend(self.places)
            self.group[1].frombytes(numbers.tobytes())
            self.places, self.payloads = array("q"), bytearray()


class _Topic:
    def __init__(self, kind: str, decode: Decoder | None, most_bytes: int) -> None:
        self.kind, self.decode, self.most_bytes, self.failures = kind, decode, most_bytes, 0
        self.trajectories = 0
        self.stamps, self.log_times = array("q"), array("q")
        self.groups: dict[Any, _Group] = {}  # by names and layout
        self.decoded = Counter[int]()  # this and the next are by the payload's length
        self.alike: dict[int, _Alike] = {}

    def learn(self, payload: bytes, flat: _Flat, decode: Decoder) -> None:
        """Tried once decoding has cost as much as this does, and then ever more rarely."""

        def contents(data: bytes) -> Contents:
            (found := _Flat()).add(decode(data), "", 0)
            return Contents((found.names, found.layout), found.stamp, found.numbers)

        self.decoded[length := len(payload)] += 1
        due = self.decoded[length] >= length and self.decoded[length].bit_count() == 1
        if due and (template := learn_template(payload, contents)):
            if length in self.alike:
                self.alike[length].read(self.stamps)
            self.alike[length] = _Alike(template, self.groups[flat.names, tuple(flat.layout)])

    def add_alike(self, alike: _Alike, payload: bytes, log_time: int) -> None:
        alike.places.append(len(self.stamps))
        alike.payloads += payload
        self.stamps.append(0)
        self.log_times.append(log_time)
        if len(alike.payloads) > _BYTES_AT_ONCE:
            alike.read(self.stamps)

    def table(self, name: str, undefined: bool) -> Table:
        if self.decode is None or (self.failures and not self.groups):
            return Table(name, {}, self.kind, skipped=True, undefined=undefined)
        for alike in self.alike.values():
            alike.read(self.stamps)
        rows = len(self.stamps)
        pieces = dict[str, list[tuple[Any, Any, tuple[str, ...] | None]]]()
        for (names, layout), (places, numbers) in self.groups.items():
            values = np.frombuffer(numbers).reshape(len(places), len(numbers) // len(places))
            order = np.frombuffer(places, np.int64)
            if (np.diff(order) < 0).any():
                values[:] = values[np.argsort(order)]
                order.sort()
            first = 0
            for path, length in layout:
                if length:
                    pieces.setdefault(path, []).append(
                        (places, values[:, first : first + length], names if len(names) == length else None)
                    )
                first += length
        clocks = {
            key: Field(np.frombuffer(times, dtype=np.int64)[:, None], unit="ns")
            for key, times in ((LOG_TIME, self.log_times), (STAMP, self.stamps))
        }
        fields = {path: _merged(name, parts, rows) for path, parts in pieces.items()}
        if not clocks[STAMP].values.any() and (stamps := _counted_stamps(fields)) is not None:
            clocks[STAMP] = Field(stamps, unit="ns")
        return Table(name, clocks | fields, self.kind)


def _counted_stamps(fields: dict[str, Field]) -> Any:
    """(N, 1) ns, from a stamp that is one number since 1970, or None. A float holds such a number to a microsecond."""
    for values in (fields[path].values for path in _STAMP_PATHS if path in fields):
        if values.shape[1] == 1 and np.isfinite(values).all() and 1e9 < values.min() <= values.max() < 4e18:
            return np.round(values * 1e6 / 1000 ** (np.log10(values.min() / 1e9) // 3)).astype(np.int64) * 1000
    return None


def _merged(topic: str, parts: list[tuple[Any, Any, tuple[str, ...] | None]], rows: int) -> Field:
    """One field from messages whose joints differ in order or number."""
    named = all(names is not None for _, _, names in parts)
    columns = tuple(dict.fromkeys(name for _, _, names in parts for name in names or ())) if named else None
    if len(parts) == 1 and len(parts[0][0]) == rows and (columns is None or len(columns) == parts[0][1].shape[1]):
        return Field(parts[0][1], columns, named)
    widths = {block.shape[1] for _, block, _ in parts}
    width = len(columns) if columns else max(widths)
    check_size(topic, "the size of one field in bytes", 8 * rows * width, number_budget())
    values = np.full((rows, width), np.nan)
    for places, block, names in parts:
        values[
            np.ix_(places, [columns.index(name) for name in names] if columns and names else range(block.shape[1]))
        ] = block
    return Field(
        values,
        columns,
        named,
        problem=None if named or len(widths) == 1 else "its length changes from message to message",
    )


class Collector:
    """Turns the messages of a bag into a table for each topic."""

    def __init__(self, path: Path, request: Request) -> None:
        self.path = path
        self.request = request
        self.findings = list[Finding]()
        self.undefined: dict[str, str] = {}  # the type of each wanted topic that has no decoder
        self._topics: dict[str, _Topic] = {}
        self._bytes, self._budget = 0, number_budget()

    def wants(self, topic: str, kind: str, make_decoder: Callable[[], Decoder | None]) -> bool:
        """Announce a topic. Camera and other bulky topics are listed but never decoded."""
        if topic not in self._topics:
            mapped = self.request.insists_on(topic)
            wanted = mapped or (self.request.wants(topic) and not _BULKY.search(kind))
            most_bytes = MAX_MAPPED_MESSAGE_BYTES if mapped or "Trajectory" in kind else MAX_MESSAGE_BYTES
            self._topics[topic] = _Topic(kind, make_decoder() if wanted else None, most_bytes)
            if wanted and self._topics[topic].decode is None:
                self.undefined[topic] = kind
        return self._topics[topic].decode is not None

    def add(self, name: str, log_time: int, payload: bytes) -> None:
        """Take one message, logged at `log_time` in nanoseconds."""
        topic = self._topics[name]
        if (alike := topic.alike.get(len(payload))) and log_time < 2**63 and alike.template.matches(payload):
            topic.add_alike(alike, payload, log_time)
            self._bytes += 8 * len(alike.template.ends) + 24
        else:
            self._decode(name, log_time, payload)
        check_size(self.path, "the size of its numbers in bytes", self._bytes, self._budget)

    def _decode(self, name: str, log_time: int, payload: bytes) -> None:
        topic = self._topics[name]
        if topic.decode is None or len(payload) > topic.most_bytes:
            topic.failures += 1
            return
        try:
            message = topic.decode(payload)
            trajectory = trajectory_in(message) if topic.trajectories or not topic.groups else None
            rows = point_rows(trajectory, topic.trajectories) if trajectory else [message]
            flats = [_Flat() for _ in rows]
            for flat, row in zip(flats, rows):
                flat.add(row, "", 0)
            times = array("q", (flats[0].stamp, log_time))
        except Exception:  # one damaged message must not lose the rest
            topic.failures += 1
            return
        for flat in flats:
            self._keep(name, flat, times)
        if trajectory:
            topic.trajectories += 1
        else:
            topic.learn(payload, flats[0], topic.decode)

    def _keep(self, name: str, flat: _Flat, times: "array[int]") -> None:
        topic = self._topics[name]
        key = flat.names, tuple(flat.layout)
        if key not in topic.groups:
            check_size(self.path, f"the number of different message layouts on {name}", len(topic.groups), _MAX_LAYOUTS)
            check_size(self.path, f"the number of values in a message on {name}", len(flat.numbers), MAX_COLUMNS)
            topic.groups[key] = array("q"), array("d")
        places, numbers = topic.groups[key]
        places.append(len(topic.stamps))
        numbers.extend(flat.numbers)
        topic.stamps.append(times[0])
        topic.log_times.append(times[1])
        self._bytes += 8 * len(flat.numbers) + 24

    def tables(self) -> dict[str, Table]:
        """By topic."""
        for name, topic in self._topics.items():
            if topic.failures and topic.groups:
                cause = f"{topic.failures} messages on {name} could not be decoded and are left out."
                self.findings.append(Finding("damaged_messages", "warning", cause, "Check the recording."))
        return {name: topic.table(name, name in self.undefined) for name, topic in sorted(self._topics.items())}
