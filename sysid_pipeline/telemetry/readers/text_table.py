"""Rows of text, from a CSV file or a sheet, as a table of numbers."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.limits import MAX_COLUMNS, check_expansion, check_size
from sysid_pipeline.telemetry.log import Field
from sysid_pipeline.telemetry.readers.csv_cells import BadCell, is_number, parse_column, proved_mark
from sysid_pipeline.telemetry.readers.csv_layout import Layout, is_comment_row, without_unit
from sysid_pipeline.telemetry.units import spelled
from sysid_pipeline.telemetry.vocabulary import names_time, unit_in_name

Row = tuple[int, list[str]]  # its line number, and its cells
_BLOCK_CELLS = 400_000


class _Column:
    def __init__(self, name: str, unit: str | None) -> None:
        self.name, self.unit = name, unit
        self.blocks: list[Any] = []
        self.mark: str | None = None
        self.problem: str | None = None
        self.texts: dict[str, int] | None = None  # while it has been a few texts from its first row on

    def add(self, lines: Sequence[int], cells: Sequence[str], usual_mark: str | None) -> int:
        """Returns the bytes of numbers added."""
        if self.problem:
            return self._add_texts(cells)
        try:
            values, implied = parse_column(cells, self.mark or self._borrowed(cells, usual_mark))
        except BadCell as bad:
            self.problem = f"'{cells[bad.row]:.40}' on line {lines[bad.row]} {bad}"
            self.texts = None if self.blocks or bad.row else {}
            return self._add_texts(cells)
        self.blocks.append(values)
        self.unit = implied or self.unit
        return int(values.nbytes)

    def _add_texts(self, cells: Sequence[str]) -> int:
        if self.texts is None:
            return 0
        self.blocks.append(np.array([[self.texts.setdefault(cell.strip(), len(self.texts))] for cell in cells], float))
        self.texts = self.texts if len(self.texts) <= MAX_COLUMNS else None
        return 8 * len(cells)

    def _borrowed(self, cells: Sequence[str], mark: str | None) -> str | None:
        """The other columns' decimal mark. It turns 2.383 or 2,383 into thousands only where more speaks for that."""
        other = "." if mark == "," else ","
        row = next((row for row, cell in enumerate(cells) if other in cell), None) if mark else None
        if row is None or not is_number(cells[row]) or any(len(cell) == 3 and cell.isdigit() for cell in cells):
            self.mark = self.mark if row is None else mark  # later blocks may hold no such sign
            return mark
        if names_time(self.name):  # a clock that is misread has an implausible rate
            in_seconds = spelled(self.unit or unit_in_name(self.name) or "s") == "s"
            return "." if in_seconds else mark
        raise BadCell(row, f"could be thousands, as the other columns' decimal mark is '{mark}', or a decimal")

    def field(self, rows: int) -> Field:
        if self.texts:
            return Field(np.vstack(self.blocks), problem=self.problem, texts=tuple(self.texts))
        widths = {block.shape[1] for block in self.blocks if np.isfinite(block).any()} or {1}
        problem = self.problem or ("its lists differ in length from row to row" if len(widths) > 1 else None)
        if problem or not rows:
            return Field(np.full((rows, 1), np.nan), unit=self.unit, problem=problem)
        (width,) = widths
        blocks = [each if each.shape[1] == width else np.full((len(each), width), np.nan) for each in self.blocks]
        self.blocks.clear()
        return Field(np.vstack(blocks), unit=self.unit)


def to_fields(path: Path, layout: Layout, rows: Iterable[Row], findings: list[Finding]) -> dict[str, Field]:
    """A field for each named column. `rows` start at the top of the table."""
    check_size(path, "the number of columns", len(layout.names), MAX_COLUMNS)
    columns = [_Column(without_unit(name), unit) for name, unit in zip(layout.names, layout.units)]
    samples, count, size = _samples(path, iter(rows), layout, findings), 0, 0
    while block := list(islice(samples, max(_BLOCK_CELLS // len(columns), 1))):
        lines, cells = zip(*block)
        texts = list(zip(*cells))
        for column, text in zip(columns, texts):
            column.mark = column.mark or proved_mark(text if not count else text[:100])
        # A column such as 12,010 proves nothing itself, and follows the others if they agree.
        proved = {column.mark for column in columns} - {None}
        usual = proved.pop() if len(proved) == 1 else None
        size += sum(column.add(lines, text, usual) for column, text in zip(columns, texts))
        count += len(block)
        check_expansion(path, size)
    fields: dict[str, Field] = {}
    for column in (each for each in columns if each.name):
        column.problem = "two columns have this name" if column.name in fields else column.problem
        fields[column.name] = column.field(count)
    return fields


def _samples(path: Path, rows: Iterator[Row], layout: Layout, findings: list[Finding]) -> Iterator[Row]:
    """Without empty rows, comments, or the heading of another log that was appended, whose columns are put in order."""
    header, width = layout.header, len(layout.header)
    needed = max(index for index, name in enumerate(header) if name) + 1
    heading = {tuple(cell.strip() for cell in cells) for _, cells in islice(rows, layout.first_line)}
    openings = {*header, *(cells[0] for cells in heading if cells)}
    order, short = None, None
    for line, cells in rows:
        opening = cells[0].strip() if cells else ""
        if not opening or opening in openings or opening[0] == "#":
            texts = [cell.strip() for cell in cells]
            if sorted(filter(None, texts)) == sorted(filter(None, header)):
                order = None if texts == header else [texts.index(name) if name in texts else 0 for name in header]
                continue
            if not any(texts) or is_comment_row(cells) or tuple(texts) in heading:
                continue
        if short or (len(cells) > width and any(cell.strip() for cell in cells[width:])):
            place, count = short or (line, len(cells))
            cause = f"line {place} has {count} cells, but the header has {needed}"
            raise InputError(path, cause, "Correct or remove that line.")
        if len(cells) < needed:
            short = line, len(cells)
            continue
        if order:
            cells = [(cells + [""] * width)[column] for column in order]
        yield line, cells if len(cells) == width else (cells + [""] * width)[:width]
    if short:
        findings.append(cut_short(path, short[0]))


def cut_short(path: Path, line: int) -> Finding:
    """The note on a last line that the recorder did not finish."""
    cause = f"The last line of {path.name}, {line}, is incomplete and is left out."
    return Finding("cut_short", "note", cause, "Check that the recorder finished.")
