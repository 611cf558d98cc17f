"""A column's text as numbers: decimal commas, thousands, lists in cells, dates and the spellings of "missing"."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

MISSING = {"", "nan", "-nan", "na", "n/a", "#n/a", "null", "none", "-", "--", "<na>", "\\n"}
_YEAR_FIRST = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?[T ]+\d")
_YEAR_LAST = re.compile(r"\d\d?[-/.](\d\d?|[A-Za-z]{3})[-/.]\d{2,4},? +\d")
_CLOCK = re.compile(r"\d+:\d\d(:\d\d)?([.,]\d+)?( ?[AP]M)?$", re.IGNORECASE)
# A single number in parentheses may be an accountant's negative, so it is refused, not read as a list.
_LIST = re.compile(r"\[|\(.*(,\s|\d\s+[-\d]|\..*,|,\))")
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[\s'\u2019](?=\d{3}\b)")
_THOUSANDS_MARK = {".": ",", ",": "."}  # by decimal mark
_NUMBER_WITH = {
    decimal: re.compile(
        rf"[-+]?(\d*|[1-9]\d{{0,2}}([{group}]\d\d)*([{group}]\d{{3}})+)([{decimal}]\d*)?([eE][-+]?\d+)?"
    )
    for decimal, group in _THOUSANDS_MARK.items()
}
_EXACT_FLOAT = 2.0**53


class BadCell(Exception):
    """A cell that should be a number and is not."""

    def __init__(self, row: int, reason: str) -> None:
        super().__init__(reason)
        self.row = row


def _tidied(cell: str) -> str:
    text = _SPACED_THOUSANDS.sub("", cell.strip().lstrip("'").replace("\u2212", "-"))
    return "nan" if text.lower() in MISSING else text


def is_number(cell: str) -> bool:
    """Whether a cell is one number, with either decimal mark."""
    return any(number.fullmatch(_tidied(cell)) for number in _NUMBER_WITH.values())


def proved_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark of the first cell that reads one way only, as 0,5 and 1,234.5 do and 1,234 does not."""
    for text in (_tidied(cell) for cell in cells if ("," in cell or "." in cell) and cell[0] != "["):
        if len(marks := [mark for mark, number in _NUMBER_WITH.items() if number.fullmatch(text)]) == 1:
            return marks[0]
    return None


def parse_column(cells: Sequence[str], mark: str | None = None) -> tuple[Any, str | None]:
    """Values (N, k), and their unit if the text implies one. `mark` is the decimal mark, where that is known."""
    with suppress(ValueError):
        if mark != ",":
            return _plain_numbers(cells), None
    sample = next((cell.strip() for cell in cells if cell.strip().lower() not in MISSING), "")
    if _YEAR_FIRST.match(sample) or _YEAR_LAST.match(sample) or _CLOCK.match(sample):
        return _times(cells, sample), "ns"
    if _LIST.match(sample):
        return _lists(cells), None
    mark = mark or proved_mark(cells)
    return _plain_numbers([_plain_text(row, cell, mark) for row, cell in enumerate(cells)]), None


def _plain_numbers(cells: Sequence[str]) -> Any:
    values = np.array(cells, dtype=float)
    if np.abs(values).max(initial=0) > _EXACT_FLOAT:
        with suppress(ValueError, OverflowError):
            return np.array(cells, dtype=np.int64)[:, None]
    return values[:, None]


def _plain_text(row: int, cell: str, mark: str | None) -> str:
    text = _tidied(cell)
    if "," in text or "." in text:
        marks = [each for each, number in _NUMBER_WITH.items() if number.fullmatch(text)]
        if mark is None and "," in text and len(marks) == 2:
            raise BadCell(row, "has a comma that could mark either thousands or decimals")
        if (mark := mark or ".") not in marks:
            raise BadCell(
                row, f"has another decimal mark than the '{mark}' of other cells" if marks else "is not a number"
            )
        text = text.replace(_THOUSANDS_MARK[mark], "").replace(",", ".")
    try:
        float(text)
    except ValueError:
        raise BadCell(row, "is not a number") from None
    return text


def _times(cells: Sequence[str], sample: str) -> Any:
    import pandas as pd

    text = pd.Series(cells).str.strip().str.replace(r"(?<=:\d\d),", ".", regex=True)
    if _CLOCK.match(sample) and sample[-1].isdigit():
        times = pd.to_timedelta(text.str.replace(r"^(\d+:\d\d([.]\d+)?)$", r"0:\1", regex=True), errors="coerce")
    else:
        # Day and month in the wrong order move only the origin, or lengthen the pause at midnight.
        day_first = bool(_YEAR_LAST.match(sample))
        times = pd.to_datetime(text, format="mixed", dayfirst=day_first, utc=True, errors="coerce")
    if times.isna().any():
        raise BadCell(int(times.isna().argmax()), "is not a time")
    return times.dt.as_unit("ns").astype("int64").to_numpy()[:, None]


def _lists(cells: Sequence[str]) -> Any:
    with suppress(ValueError):  # nearly always, all are whole and hold plain numbers
        lines = [cell.strip("[]() ").replace(",", " ") for cell in cells]
        if all(map(str.strip, lines)):
            table = np.loadtxt(lines, comments=None, ndmin=2)
            if len(table) == len(cells):
                return table
    rows = []
    for row, cell in enumerate(cells):
        parts = cell.strip("[]() ").replace(",", " ").split()
        try:
            rows.append([np.nan if part.lower() in MISSING else float(part) for part in parts])
        except ValueError:
            raise BadCell(row, "is not a list of numbers") from None
        rows[-1] = [] if cell.strip().lower() in MISSING else rows[-1]
    width = max(map(len, rows))
    for row, values in enumerate(rows):
        if len(values) not in (0, width):
            raise BadCell(row, f"has {len(values)} numbers where others have {width}")
    return np.array([values or [np.nan] * width for values in rows], dtype=float).reshape(len(rows), width)
