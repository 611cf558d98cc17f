"""A JSON list of episodes, each with a list for every signal, as one table."""

from typing import Any

import numpy as np

from sysid_pipeline.support.errors import unknown_name
from sysid_pipeline.telemetry.readers.records import arrays_in

_MOST_JOINTS = 50  # a longer list in a record holds samples, and not a value for each joint


def episodes_in(content: Any) -> list[dict[str, Any]] | None:
    """The document itself if it is such a list, or the first such list among its keys."""
    for candidate in [content, *(content.values() if isinstance(content, dict) else ())]:
        if isinstance(candidate, list) and candidate and all(isinstance(record, dict) for record in candidate):
            lengths = [_longest_list(record) for record in candidate]
            is_by_joint = all({"joint", "joint_name"} & set(record) for record in candidate)
            if (
                max(lengths) > _MOST_JOINTS
                and not is_by_joint
                and (len(set(lengths)) > 1 or lengths[0] > len(lengths) / 4)
            ):
                return candidate
    return None


def _longest_list(record: dict[str, Any]) -> int:
    lengths = [len(value) for value in record.values() if isinstance(value, list)]
    lengths += [_longest_list(value) for value in record.values() if isinstance(value, dict)]
    return max(lengths, default=0)


def joined(where: object, episodes: list[dict[str, Any]], chosen: tuple[int, ...] | None) -> tuple[dict[str, Any], Any]:
    """The chosen episodes' arrays, one after another, and each row's episode (N,). NaN fills a short signal."""
    for number in set(chosen or ()) - set(range(len(episodes))):
        raise unknown_name(where, "episode", str(number), map(str, range(len(episodes))))
    parts = [dict(arrays_in(episodes[number])) for number in chosen or range(len(episodes))]
    lengths = [max((len(array) for array in part.values() if array.ndim), default=0) for part in parts]
    starts, arrays = np.cumsum([0, *lengths]), dict[str, Any]()
    for part, start, length in zip(parts, starts, lengths):
        for name, array in part.items():
            is_signal = array.ndim > 0 and 2 * len(array) > length
            if array.dtype.kind in "US":
                arrays.setdefault(name, array)
            elif array.size:
                # A setting of the episode, such as its gains, holds for all its rows.
                rows = array if is_signal else np.broadcast_to(array, (length, *array.shape))
                whole = arrays.setdefault(name, np.full((starts[-1], *rows.shape[1:]), np.nan))
                if whole.shape[1:] == rows.shape[1:] and whole.dtype.kind == "f":
                    whole[start : start + len(rows)] = rows
    return arrays, np.repeat(np.arange(len(parts)), lengths)
