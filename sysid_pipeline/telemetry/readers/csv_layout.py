"""Work out how a table of text is laid out, as spreadsheets and scripts really save them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from sysid_pipeline.support.errors import InputError
from sysid_pipeline.telemetry.readers.csv_cells import MISSING
from sysid_pipeline.telemetry.units import is_unit

HEAD_LINES = 200  # from which the layout is judged
_DELIMITERS = (";", "\t", "|", ",", " ")
_NUMERIC = re.compile(r"""['"\[(\s]*[-+\u2212]?(\d|[.,]\d)[\d.,:eE+\-\u2212\sTZ/\])'\u2019]*([AP]M)?""")
_STATED_UNIT = re.compile(r"(.*?)\s*[\[(]([^\[\]()]+)[\])]")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|#+[,;\t]\s*[-\d])", re.IGNORECASE)


class NoNumbers(InputError):
    """A text file that holds no table of numbers, such as a list of notes."""


@dataclass(frozen=True)
class Layout:
    """How a table is laid out."""

    delimiter: str
    first_line: int  # how many rows come before the data
    names: list[str]
    units: list[str | None]
    header: list[str]  # as written, to recognise it if it is repeated


def rows_of(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    """The cells of each row. A quoted cell may span lines."""
    unquoted = (line.replace('"', "") if '"' in line and is_comment(line) else line for line in lines)
    spaced = (" ".join(line.split()) + "\n" for line in unquoted) if delimiter == " " else unquoted
    return csv.reader(spaced, delimiter=delimiter, skipinitialspace=True)


def split(line: str, delimiter: str) -> list[str]:
    """One line's cells."""
    return next(rows_of([line], delimiter), [])


def is_comment(line: str) -> bool:
    """A spreadsheet's error value also starts with #, and is no comment."""
    text = line.lstrip()
    return text[:1] == "#" and not _SPREADSHEET_ERROR.match(text)


def is_comment_row(cells: list[str]) -> bool:
    """`is_comment`, for a line that has been split."""
    return bool(cells) and "#" in cells[0] and is_comment(",".join(cells[:2]))


def _filled(cells: list[str]) -> list[str]:
    return [text for cell in cells if (text := cell.strip())]


def is_data(cells: list[str]) -> bool:
    """Whether a row is mostly numbers."""
    known = [text for text in _filled(cells) if text.lower() not in MISSING]
    numbers = sum(bool(_NUMERIC.fullmatch(text)) for text in known)
    # A long-form row has only a time and a value, among its labels.
    mostly = 2 * numbers >= len(known) or (numbers == 2 and len(known) <= 6 and bool(_NUMERIC.fullmatch(known[0])))
    return len(cells) > 1 and numbers > 0 and mostly and not is_comment_row(cells)


def find_layout(path: Path, lines: list[str]) -> Layout:
    """From the first lines of a file."""
    best: tuple[int, str, list[list[str]]] = (0, ",", [])
    for delimiter in _DELIMITERS:
        with suppress(csv.Error):
            rows = list(rows_of(lines, delimiter))
            count = max(Counter(len(row) for row in rows if is_data(row)).values(), default=0)
            # The first delimiter that explains most of the data wins, since decimal commas can look like delimiters.
            if count > 2 * best[0]:
                best = count, delimiter, rows
    return replace(layout_of(path, best[2]), delimiter=best[1]) if best[0] else _one_column(path, lines)


def _one_column(path: Path, lines: list[str]) -> Layout:
    """A file for one signal, such as the time, has a number on each line."""
    numbers = [index for index, line in enumerate(lines) if _NUMERIC.fullmatch(line.strip())]
    if 2 * len(numbers) <= len(lines):
        return layout_of(path, [])
    header = _without_comment_sign([lines[numbers[0] - 1]]) if numbers[0] else []
    header = _filled(header) or ["0"]
    stated = _STATED_UNIT.fullmatch(header[0])
    return Layout(";", numbers[0], header, [stated[2] if stated and is_unit(stated[2]) else None], header)


def layout_of(where: object, rows: list[list[str]]) -> Layout:
    """From a table's first rows. Titles, settings, comments and empty rows may come before the header."""
    data = [index for index, row in enumerate(rows) if is_data(row)]
    if not data:
        fix = "Give a table with a header row and one row for each sample."
        raise NoNumbers(where, "no rows of numbers were found", fix)
    width = Counter(len(rows[index]) for index in data).most_common(1)[0][0]
    first = _first_sample(rows, data, width)
    above = [_without_comment_sign(row) for row in rows[:first] if len(_filled(row)) > 1 and not is_data(row)]
    units: list[str | None] = [None] * (width + 1)
    if len(above) > 1 and _states_units(above[-1]):
        units = [cell.strip("[]()") if len(cell) > 1 or is_unit(cell) else None for cell in above.pop()] + units
    fitting = [row for row in above if len(row) >= width and 2 * len(_filled(row)) > width]
    header = (fitting or above or [[str(column) for column in range(width)]])[-1]
    if len(header) < width and _filled(rows[first][len(header) :]):
        cause = f"line {first + 1} has {width} cells, but the header has {len(header)}"
        raise InputError(
            where, cause, "If numbers have decimal commas, quote them or separate the cells by semicolons."
        )
    for column, cell in enumerate(header):
        if (stated := _STATED_UNIT.fullmatch(cell)) and is_unit(stated[2]):
            units[column : column + 1] = [stated[2]]
    return Layout(",", first, header, (units + [None] * len(header))[: len(header)], header)


def _first_sample(rows: list[list[str]], data: list[int], width: int) -> int:
    """Numbers above the first row that names every column are settings, such as `kp,80,80`."""
    filled = Counter(len(_filled(rows[index])) for index in data).most_common(1)[0][0]
    for index, row in enumerate(rows[: data[-1]]):
        if index in data:
            if len(_filled(row)) >= filled and _NUMERIC.fullmatch(row[0].strip()):
                break
        elif sum(text.lower() not in MISSING for text in _filled(row)) >= max(filled, 2) and not is_comment_row(row):
            return next((later for later in data if later > index and len(rows[later]) >= filled), data[-1])
    return next(index for index in data if 2 * len(_filled(rows[index])) > min(filled, 4 + filled // 4))


def _without_comment_sign(cells: list[str]) -> list[str]:
    first, *rest = (cell.strip() for cell in cells)
    if not is_comment_row(cells):
        return [first, *rest]
    return [first.lstrip("#% "), *rest] if first.lstrip("#% ") else rest


def _states_units(cells: list[str]) -> bool:
    """One that we do not know is kept, and is refused by name if its column is used."""
    stated = [text.strip("[]()") for text in cells if len(text) > 1 or is_unit(text)]
    known = sum(map(is_unit, stated))
    return known == len(stated) or (known > 0 and all(len(text) < 10 for text in stated) and 3 * known > len(stated))


def without_unit(name: str) -> str:
    """A column's name without the unit that ends it."""
    stated = _STATED_UNIT.fullmatch(name)
    return stated[1] if stated and is_unit(stated[2]) else name
