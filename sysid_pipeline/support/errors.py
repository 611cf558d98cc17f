"""The errors that a user sees. Each becomes one message and an exit status."""

import difflib
import errno
from collections.abc import Iterable
from pathlib import PurePath
from typing import Any

from sysid_pipeline.support.changes import Change, Edit
from sysid_pipeline.support.questions import QuestionRecord


class SysidError(Exception):
    """The root of this package's errors. `file` and the config `key` are None where they are not known.

    `changes` would mend it. Those of an error that stopped a run are also its `edits`, which `sysid fix` applies.
    """

    exit_status = 2

    def __init__(self, message: str = "", *, file: object = None, key: str | None = None) -> None:
        super().__init__(message)
        self.file = None if file is None else str(file)
        self.key = key
        self.cause, self.fix = message, ""
        self.changes: tuple[Change, ...] = ()
        self.edits: list[Edit] = []
        self.questions: list[QuestionRecord] = []  # that must be answered before a run can go on
        self.draft: dict[str, Any] | None = None  # a whole mapping that takes the likeliest answers

    def to_json(self) -> dict[str, Any]:
        """Everything that another process needs in order to raise the same error."""
        changes = [each.to_json() for each in self.changes]
        return {"kind": type(self).__name__, "message": str(self)} | vars(self) | {"changes": changes}

    def __reduce__(self) -> tuple[Any, ...]:
        return error_from_json, (self.to_json(),)


class InputError(SysidError):
    """Bad input: names where it is, what is wrong and how to fix it."""

    def __init__(
        self,
        where: object,
        cause: str,
        fix: str,
        *,
        file: object = None,
        key: str | None = None,
        changes: Iterable[Change] = (),
    ) -> None:
        super().__init__(
            f"{where}: {cause.rstrip('.')}. {fix}", file=where if isinstance(where, PurePath) else file, key=key
        )
        self.where = str(where)
        self.cause = cause
        self.fix = fix
        self.changes = tuple(changes)


class UnknownName(InputError):
    """A name that is not among the valid ones."""


class VerdictError(SysidError):
    """The work was done and the answer is no."""

    exit_status = 3


class Cancelled(SysidError):
    """A run was stopped through its cancel flag. Running again resumes it."""

    exit_status = 130


def error_from_json(record: dict[str, Any]) -> SysidError:
    """The inverse of `SysidError.to_json`."""
    kinds = [*SysidError.__subclasses__(), *InputError.__subclasses__()]
    kind = {each.__name__: each for each in kinds}.get(record["kind"], SysidError)
    error = kind.__new__(kind)
    error.args = (record["message"],)
    vars(error).update({name: value for name, value in record.items() if name not in ("format", "kind", "message")})
    error.changes = tuple(Change(**each) for each in record["changes"])
    return error


def choices(name: str, valid: Iterable[str]) -> str:
    """The fix for an unknown name: the nearest valid one, then all of them."""
    names = [str(option) for option in valid]
    if not names:
        return "There is none to choose from."
    nearest = difflib.get_close_matches(str(name), names, n=1)
    guess = f"Did you mean '{nearest[0]}'? " if nearest else ""
    return f"{guess}Use one of: {listing(names, 60)}."


def unknown_name(where: object, kind: str, name: str, valid: Iterable[str]) -> UnknownName:
    """An error that lists the valid names."""
    return UnknownName(where, f"unknown {kind} '{name}'", choices(name, valid))


def from_os_error(error: OSError) -> InputError:
    """An operating system's error as the user's."""
    fix = (
        "Free some disk space, then run again."
        if error.errno == errno.ENOSPC
        else "Check the path and its permissions."
    )
    return InputError(error.filename or "the workspace", error.strerror or first_line(error), fix, file=error.filename)


def listing(names: Iterable[str], most: int = 8) -> str:
    """Names joined by commas, cut off after `most`."""
    items = list(names)
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest


def first_line(error: BaseException) -> str:
    """A library's error as one short phrase."""
    return " ".join(str(error).split())[:300] or type(error).__name__
