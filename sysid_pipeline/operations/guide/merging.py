"""Make a change to a YAML file that has been edited by hand since the change was worked out."""

import io
from typing import Any

from ruamel.yaml import YAMLError

from sysid_pipeline.campaign.config.conf_files import conf_yaml

_ABSENT = object()


class Clash(Exception):
    """The change and the edit concern the same thing, which the message names."""


def merged(present: bytes | None, old: bytes | None, new: bytes | None) -> bytes | None:
    """`present`, changed as `old` was changed into `new`. None stands for a file that does not exist.

    A file that nobody has edited becomes `new` byte for byte. Otherwise only the keys that differ are set.
    """
    if present in (old, new):
        return new
    if present is None or old is None or new is None:
        raise Clash("this file")
    try:
        document, before, after = (conf_yaml().load(content) for content in (present, old, new))
    except YAMLError:
        raise Clash("this file") from None
    if not all(isinstance(node, dict) for node in (document, before, after)):
        raise Clash("this file")
    _change(document, before, after, "")
    text = io.BytesIO()
    conf_yaml().dump(document, text)
    return text.getvalue()


def _change(node: Any, before: Any, after: Any, prefix: str) -> None:
    for key in {**before, **after}:
        present, old, new = (table.get(key, _ABSENT) for table in (node, before, after))
        if old == new or present == new:
            continue
        if present == old and not (isinstance(old, dict) and isinstance(new, dict)):
            if new is _ABSENT:
                del node[key]
            else:
                node[key] = new
        elif isinstance(present, dict) and all(isinstance(table, dict) or table is _ABSENT for table in (old, new)):
            _change(present, {} if old is _ABSENT else old, {} if new is _ABSENT else new, f"{prefix}{key}.")
        else:
            raise Clash(f"`{prefix}{key}`")
