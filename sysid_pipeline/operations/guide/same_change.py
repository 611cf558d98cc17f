"""The change that was made to one log's mapping, made to another's."""

import math
from collections.abc import Sequence
from typing import Any

from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.changes import Change
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.telemetry.mending import mapping_values, with_value


def with_same_change(name: str, view: Json, before: Json, after: Json) -> Json:
    """The mapping of the recording `name`, changed as another log's was. Each argument is a log's view."""
    joints = [[column["joint"] for column in shown["columns"]] for shown in (before, after)]
    is_reassigned = len(joints[0]) == len(joints[1]) and joints[0] != joints[1]
    renamed = {old: new for old, new in zip(*joints) if old != new}
    if is_reassigned and None not in renamed and "read" in view and "read" in before:
        return _with_joints_renamed(view, renamed)
    if is_reassigned and view["channel_columns"] != before["channel_columns"]:
        cause = "its columns are laid out otherwise, so it is not known which of them is meant"
        raise InputError(name, cause, "Make this change in each log by itself.")
    return _likewise(view["mapping"], before["mapping"], after["mapping"], view.get("joints", ()))


def _with_joints_renamed(view: Json, renamed: dict[str, str | None]) -> Json:
    """Whichever columns were read as one joint are read as another, or are left out if that is None."""
    mapping = view["mapping"]
    for key, value in mapping_values([Change("swap_joints", "", renamed)], mapping, view["read"]).items():
        kept = {joint: entry for joint, entry in value.items() if joint} if isinstance(value, dict) else value
        mapping = with_value(mapping, key, kept)
    return mapping


def _scales(setting: Any, joints: Sequence[str]) -> list[float]:
    if isinstance(setting, dict):
        return [setting.get(joint, 1.0) for joint in joints]
    return list(setting) if isinstance(setting, list) else [1.0 if setting is None else setting] * len(joints)


def _scaled_likewise(scale: float, before: float, after: float) -> float:
    """Its size changes by the same factor. A joint that was reversed is reversed, and one that was put back is too."""
    sign = scale if (before < 0) == (after < 0) else after
    return math.copysign(scale * after / before, sign)


def _likewise(mapping: Json, before: Json, after: Json, joints: Sequence[str]) -> Json:
    changed = dict(mapping)
    for key in (key for key in before | after if before.get(key) != after.get(key)):
        settings = [table.get(key) for table in (mapping, before, after)]
        if key == "scale" and any(isinstance(setting, dict) for setting in settings):
            scales = map(_scaled_likewise, *(_scales(setting, joints) for setting in settings))
            others = {name: value for name, value in _table(mapping.get(key)).items() if name not in joints}
            changed[key] = others | {joint: scale for joint, scale in zip(joints, scales) if scale != 1}
        elif isinstance(after.get(key), dict) and isinstance(mapping.get(key, before.get(key)), dict):
            changed[key] = _likewise(_table(mapping.get(key)), _table(before.get(key)), after[key], joints)
        else:
            changed[key] = after.get(key)
    return {key: value for key, value in changed.items() if value not in (None, {})}


def _table(setting: Any) -> Json:
    return setting if isinstance(setting, dict) else {}
