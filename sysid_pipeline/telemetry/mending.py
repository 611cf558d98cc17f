"""Turn changes to how a log is read into values for its mapping."""

from collections.abc import Iterable, Iterator
from typing import Any

from sysid_pipeline.model.recording import Columns
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.changes import Change
from sysid_pipeline.support.storage import plain

_NEUTRAL = {"scale": 1, "offset": 0}
_BY_JOINT = ("unit", "scale", "offset", "value")
_DIGITS = 8


def with_value(mapping: Json, key: str, value: Any) -> Json:
    """A mapping with a value under a key such as `position.scale.elbow`. None, or one with no effect, removes it."""
    names = key.split(".", 2)  # a joint's name may have dots
    nodes = [plain(mapping)]  # a copy in which no two keys share a value, as YAML anchors make them
    for name in names[:-1]:
        inner = nodes[-1].get(name)
        if isinstance(inner, str | list) and len(nodes) == 1:
            inner = {"field": inner}  # the short form of a channel
        nodes[-1][name] = inner if isinstance(inner, dict) else {}
        nodes.append(nodes[-1][name])
    if value is None or (len(names) > 1 and _NEUTRAL.get(names[1]) == value):
        nodes[-1].pop(names[-1], None)
        if len(names) == 3 and not nodes[-1]:
            del nodes[1][names[1]]
        if nodes[0].get("questions") == {}:
            del nodes[0]["questions"]
    else:
        nodes[-1][names[-1]] = value
    return nodes[0]


def mapping_values(changes: Iterable[Change], mapping: Json, columns: Columns) -> Json:
    """By dotted key and in order, the values that make these changes to a whole mapping, which reads `columns`."""
    values = Json()
    for change in changes:
        for key, value in list(_values(change, mapping, columns)):
            values.pop(key, None)
            values[key] = value
            mapping = with_value(mapping, key, value)
        columns = _columns_after(change, columns)
    return values


def _values(change: Change, mapping: Json, columns: Columns) -> Iterator[tuple[str, Any]]:
    if change.action == "mapping":
        yield change.key, change.value
    elif change.action == "rescale" and (change.key == "time" or change.key in columns):
        yield from _rescaled(change, mapping.get(change.key, {}), columns.get(change.key, []))
    elif change.action == "turn_imu":
        yield change.key, _turned(mapping.get(change.key, [0.0, 0.0, 0.0]), change.value)
    elif change.action == "swap_joints":
        yield from _with_joints_swapped(change, mapping, columns)
    elif change.action == "swap_channels" and change.key in mapping and change.value in mapping:
        for name, other in ((change.key, change.value), (change.value, change.key)):
            yield name, {"field": other} | mapping[other]


def _turned(stated: list[float], further: list[float]) -> list[float]:
    from scipy.spatial.transform import Rotation

    turn = Rotation.from_euler("xyz", further) * Rotation.from_euler("xyz", stated)
    return [_rounded(round(angle, _DIGITS)) for angle in turn.as_euler("xyz", suppress_warnings=True)]


def _rounded(number: float) -> float:
    return float(f"{number:.{_DIGITS}g}") + 0.0  # without a negative zero


def _rescaled(change: Change, entry: Json, columns: list[list[str | None]]) -> Iterator[tuple[str, Any]]:
    factor, joint = change.value["factor"], change.value["joint"]
    joints = [name for _, name in columns if name]
    if joint is not None and joint not in joints:
        return
    for setting, added in (("scale", 0.0), ("offset", change.value["offset"])):
        key, neutral = f"{change.key}.{setting}", _NEUTRAL[setting]
        stated = entry.get(setting, neutral)
        if isinstance(stated, list):  # for every column, or for those that are kept
            stated = dict(zip(joints if len(stated) == len(joints) else [name for _, name in columns], stated))
        if joint is None and not isinstance(stated, dict):
            if stated * factor + added != stated:
                yield key, _rounded(stated * factor + added)
            continue
        before = {name: stated.get(name, neutral) if isinstance(stated, dict) else stated for name in joints}
        after = before | {name: _rounded(before[name] * factor + added) for name in joints if joint in (None, name)}
        if after == before:
            continue
        if joint is not None and isinstance(entry.get(setting, {}), dict):
            yield f"{key}.{joint}", after[joint]
        else:
            yield key, {name: value for name, value in after.items() if value != neutral}


def _columns_after(change: Change, columns: Columns) -> Columns:
    if change.action == "swap_channels" and {change.key, change.value} <= set(columns):
        return columns | {change.key: columns[change.value], change.value: columns[change.key]}
    if change.action != "swap_joints":
        return columns
    return {
        channel: [
            [label, change.value.get(joint, joint) if change.key in ("", channel) else joint] for label, joint in own
        ]
        for channel, own in columns.items()
    }


def _with_joints_swapped(change: Change, mapping: Json, columns: Columns) -> Iterator[tuple[str, Any]]:
    def as_setting(own: list[list[str | None]]) -> Any:
        if all(label for label, _ in own):
            return {label: joint for label, joint in own if label != joint}
        return [joint for _, joint in own]

    after = _columns_after(change, columns)
    channels = [name for name in after if name in mapping and change.key in ("", name)]
    shared = None if change.key else as_setting(after["position"])
    if not change.key:
        yield "joints", shared or None
    for channel in channels:
        entry, own = mapping[channel], as_setting(after[channel])
        if "value" not in entry and ("joints" in entry or own != shared):
            # A channel that states no joints takes the mapping's, so even an unchanged name must be stated.
            yield f"{channel}.joints", own or {pair[0]: pair[1] for pair in after[channel]}
        for setting in (name for name in _BY_JOINT if isinstance(entry.get(name), dict)):
            yield f"{channel}.{setting}", {change.value.get(name, name): each for name, each in entry[setting].items()}
