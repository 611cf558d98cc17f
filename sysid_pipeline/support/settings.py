"""The base of everything that a user configures: frozen, and strict about unknown keys."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self, cast

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import InputError, choices, first_line, unknown_name
from sysid_pipeline.support.storage import read_document

MAX_SETTINGS_BYTES = 4 << 20
MAX_SETTINGS_NODES = 200_000
MAX_SETTINGS_DEPTH = 32

PerJoint = float | dict[str, float]


class BadKey(ValueError):
    """Raised by a validator that knows which `key` below its own is wrong. The message is "cause. Fix."."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


class Settings(BaseModel):
    """Subclasses declare their keys as fields."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise BadKey(str(key), f"unknown key '{key}'. {choices(key, cls.model_fields)}")
        return given

    @classmethod
    def parse(cls, given: Any, where: object) -> Self:
        """Validate plain data, or raise an `InputError` that names the key."""
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            # Of a union's alternatives, the one that got deepest is the one that the user meant.
            problem = max(error.errors(), key=lambda entry: (entry["type"] == "value_error", len(entry["loc"])))
            key = ".".join(_keys_in(given, problem["loc"], keep_last=problem["type"] == "missing"))
            place = f"{where}: {key}" if key else where
            cause, fix = f"{problem['input']!r:.80} is not valid", f"{problem['msg']}."
            if problem["type"] == "value_error":
                cause, _, fix = problem["msg"].removeprefix("Value error, ").partition(". ")
                key = ".".join(filter(None, [key, getattr(problem["ctx"]["error"], "key", "")]))
            elif problem["type"] == "missing":
                cause, fix = "this key is missing", "Add it."
            file = where if isinstance(where, Path) else None
            raise InputError(place, cause, fix, file=file, key=key or None) from None


def _keys_in(given: Any, location: Sequence[str | int], keep_last: bool) -> Iterator[str]:
    """The parts of an error's location that the user wrote, without the names of union members."""
    for depth, part in enumerate(location):
        if (isinstance(given, dict) and part in given) or (isinstance(given, list) and isinstance(part, int)):
            given = cast(Any, given)[part]
            yield str(part)
        elif keep_last and depth == len(location) - 1:
            yield str(part)


def per_joint(given: PerJoint | None, names: Sequence[str], default: Floats, where: str) -> Floats:
    """One number for all joints, or some by name, as an array (J,)."""
    values = np.array(default, dtype=float)
    if isinstance(given, dict):
        for name, value in given.items():
            if name not in names:
                raise unknown_name(where, "joint", name, names)
            values[names.index(name)] = value
    elif given is not None:
        values[:] = given
    return values


def read_settings_file(path: Path) -> Any:
    """A user's YAML or JSON file as plain data. Repeated keys and oversized documents are refused."""
    import json

    import yaml

    def unique(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
        keys = [key for key, _ in pairs]
        if len(set(keys)) < len(keys):
            raise InputError(path, f"the key '{max(keys, key=keys.count)}' is given twice", "Keep one of them.")
        return dict(pairs)

    class Loader(yaml.SafeLoader):
        def construct_mapping(self, node: Any, deep: bool = False) -> Any:
            unique([(str(key.value), None) for key, _ in node.value if key.value != "<<"])
            return super().construct_mapping(node, deep)

    document = read_document(path, MAX_SETTINGS_BYTES)
    try:
        try:
            content = json.loads(document, object_pairs_hook=unique)
        except json.JSONDecodeError:
            content = yaml.load(document, Loader)
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        fix = "Correct its syntax, and save it as UTF-8."
        raise InputError(path, f"not valid YAML or JSON ({first_line(error)})", fix) from None
    pending, visited = [(content, 0)], 0
    while pending:
        node, depth = pending.pop()
        visited += 1
        if visited > MAX_SETTINGS_NODES or depth > MAX_SETTINGS_DEPTH:
            limits = f"{MAX_SETTINGS_NODES} entries or {MAX_SETTINGS_DEPTH} levels"
            raise InputError(path, f"it expands to more than {limits}", "Check that it is the right file.")
        if isinstance(node, dict | list):
            pending += [(child, depth + 1) for child in (node.values() if isinstance(node, dict) else node)]
    return content
