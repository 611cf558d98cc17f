"""A CSV column's text as numbers: decimal commas, lists in cells, dates and the usual spellings of "missing"."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

_MISSING = {"", "nan", "-nan", "na", "n/a", "#n/a", "null", "none", "-", "--", "<na>", "\\n"}
_DATE = re.compile(r"\d{4}[-/]\d\d[-/]\d\d[T ]\d")
_CLOCK = re.compile(r"\d+:\d\d:\d\d")
_EXACT_FLOAT = 2.0**53


class BadCell(Exception):
    """A cell that should be a number and is not."""

    def __init__(self, row: int, reason: str) -> None:
        super().__init__(reason)
        self.row = row


def _number(cell: str) -> float:
    text = cell.strip().lstrip("'").replace("\u2212", "-")
    if text.lower() in _MISSING:
        return np.nan
    if "," in text and "." in text:  # whichever comes last is the decimal mark
        text = text.replace("," if text.rindex(".") > text.rindex(",") else ".", "")
    return float(re.sub(r"(?<=\d)[\s'](?=\d{3}\b)", "", text).replace(",", "."))


def parse_column(cells: Sequence[str]) -> tuple[Any, str | None]:
    """Values (N, k), and their unit if the text implies one."""
    try:
        values = np.array(cells, dtype=float)
    except ValueError:
        return _awkward_column(cells)
    if np.abs(values).max(initial=0) > _EXACT_FLOAT and all(
        cell.strip().isdigit() and len(cell.strip()) < 20 for cell in cells
    ):
        return np.array([int(cell) for cell in cells], dtype=np.int64)[:, None], None
    return values[:, None], None


def _awkward_column(cells: Sequence[str]) -> tuple[Any, str | None]:
    sample = next((cell.strip() for cell in cells if cell.strip().lower() not in _MISSING), "")
    if _DATE.match(sample) or _CLOCK.match(sample):
        import pandas as pd

        text = pd.Series(cells).str.strip().str.replace(",", ".")
        times = (
            pd.to_datetime(text, format="mixed", utc=True, errors="coerce")
            if _DATE.match(sample)
            else pd.to_timedelta(text, errors="coerce")
        )
        if times.isna().any():
            raise BadCell(int(times.isna().argmax()), "is not a time")
        return times.dt.as_unit("ns").astype("int64").to_numpy()[:, None], "ns"
    # A single number in parentheses may be an accountant's negative, so it is refused, not read as a list.
    listed = sample[:1] == "[" or bool(re.match(r"\(.*(,\s|\d\s+[-\d]|\..*,|,\))", sample))
    rows = []
    for row, cell in enumerate(cells):
        try:
            rows.append(
                [_number(part) for part in (cell.strip("[]() ").replace(",", " ").split() if listed else [cell])]
            )
        except ValueError:
            raise BadCell(row, "is not a number") from None
    width = max(map(len, rows))
    for row, values in enumerate(rows):
        if len(values) not in (0, width):
            raise BadCell(row, f"has {len(values)} numbers where others have {width}")
    if not listed and any("," in cell and "." not in cell for cell in cells):
        for row, cell in enumerate(cells):
            if "." in cell and (("," not in cell) or cell.rindex(".") > cell.rindex(",")):
                raise BadCell(row, "has a decimal point, while other cells have commas that could be decimal marks")
    return np.array([values or [np.nan] * width for values in rows], dtype=float).reshape(len(rows), width), None
