"""Work out how a CSV file is laid out, as spreadsheets and scripts really save them."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from sysid_pipeline.support.errors import InputError
from sysid_pipeline.telemetry.units import is_unit

_DELIMITERS = (";", "\t", ",", "|", " ")
_NUMERIC = re.compile(r"""['"\[(\s]*[-+\u2212]?(\d|[.,]\d)[\d.,:eE+\-\u2212\sTZ/\])]*""")
_STATED_UNIT = re.compile(r"(.*?)\s*[\[(]([^\])]+)[\])]")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|#+[,;\t]\s*[-\d])", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """How a CSV file is laid out."""

    delimiter: str
    first_line: int  # how many lines come before the data
    names: list[str]
    units: list[str | None]
    header: list[str]  # as written, to recognise it if it is repeated


def split(line: str, delimiter: str) -> list[str]:
    """One line's cells."""
    if delimiter == " ":
        line = " ".join(line.split())
    return (
        next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
        if '"' in line
        else line.rstrip("\r\n").split(delimiter)
    )


def is_comment(line: str) -> bool:
    """A spreadsheet's error value also starts with #, and is no comment."""
    text = line.lstrip()
    return text[:1] == "#" and not _SPREADSHEET_ERROR.match(text)


def _is_data(cells: list[str]) -> bool:
    filled = [cell.strip() for cell in cells if cell.strip()]
    return len(filled) > 1 and 2 * sum(bool(_NUMERIC.fullmatch(cell)) for cell in filled) >= len(filled)


def find_layout(path: Path, lines: list[str]) -> Layout:
    """From the first lines of a file. Titles, comments and empty rows may come before the header."""
    best: tuple[int, str, int] = (0, ",", 0)
    for delimiter in _DELIMITERS:
        rows = [split(line, delimiter) for line in lines if not is_comment(line)]
        widths = Counter(len(row) for row in rows if _is_data(row))
        # The first delimiter that explains most of the data wins, since decimal commas can look like delimiters.
        if widths and widths.most_common(1)[0][1] > 2 * best[0]:
            best = widths.most_common(1)[0][1], delimiter, widths.most_common(1)[0][0]
    count, delimiter, width = best
    if not count:
        raise InputError(
            path, "no rows of numbers were found", "Give a table with a header row and one row for each sample."
        )
    rows = [split(line.lstrip("#% ") if is_comment(line) else line, delimiter) for line in lines]
    first = next(
        index
        for index, row in enumerate(rows)
        if (
            _is_data(row)
            and not is_comment(lines[index])
            and 2 * sum(bool(cell.strip()) for cell in row) > min(width, 4 + width // 4)
        )
        or (_is_data(row) and len(row) == width == 2)
    )
    above = [[cell.strip() for cell in row] for row in rows[:first] if sum(bool(cell.strip()) for cell in row) > 1]
    units: list[str | None] = [None] * (width + 1)
    if len(above) > 1 and all(is_unit(cell.strip("[]()")) or len(cell) < 2 for cell in above[-1]):
        units = [cell.strip("[]()") if is_unit(cell.strip("[]()")) else None for cell in above.pop()] + units
    header = above[-1] if above else [str(column) for column in range(width)]
    if len(header) < width and any(cell.strip() for cell in rows[first][len(header) :]):
        cause = f"line {first + 1} has {width} cells, but the header has {len(header)}"
        raise InputError(path, cause, "If numbers have decimal commas, quote them or separate the cells by semicolons.")
    names = []
    for column, cell in enumerate(header):
        if (stated := _STATED_UNIT.fullmatch(cell)) and is_unit(stated[2]):
            units[column : column + 1] = [stated[2]]
        names.append(cell)
    return Layout(delimiter, first, names, (units + [None] * len(names))[: len(names)], header)


def without_unit(name: str) -> str:
    """A column's name without the unit that ends it."""
    stated = _STATED_UNIT.fullmatch(name)
    return stated[1] if stated and is_unit(stated[2]) else name
