"""One CSV file, or a folder of them with a table for each."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.support.storage import text_encoding
from sysid_pipeline.telemetry.limits import MAX_COLUMNS, MAX_LINE_CHARACTERS, check_size, number_budget
from sysid_pipeline.telemetry.log import Field, Log, Table
from sysid_pipeline.telemetry.readers import CSV_SUFFIXES, Request, files_in
from sysid_pipeline.telemetry.readers.csv_cells import BadCell, parse_column
from sysid_pipeline.telemetry.readers.csv_layout import Layout, find_layout, is_comment, split, without_unit

_HEAD_LINES, _BLOCK_ROWS = 200, 20_000


def read(path: Path, request: Request) -> Log:
    """A table for the file, or for each CSV file in a folder."""
    tables, findings = {}, list[Finding]()
    for file in files_in(path, CSV_SUFFIXES if path.is_file() else CSV_SUFFIXES[:2]):
        tables[file.name] = Table(file.name, {}, "not read", skipped=True)
        try:
            if path.is_file() or request.wants(file.name):
                tables[file.name] = _table(file, findings)
        except InputError:
            # A folder may hold notes and event lists beside the signals.
            if path.is_file() or request.sources is not None:
                raise
    return Log(path, "CSV", tables, findings)


def _lines(path: Path, file: TextIO) -> Iterator[str]:
    while line := file.readline(MAX_LINE_CHARACTERS + 1):
        check_size(path, "the length of a line", len(line), MAX_LINE_CHARACTERS)
        yield line.replace("\0", "").replace("\x1a", "")


def _table(path: Path, findings: list[Finding]) -> Table:
    with path.open("rb") as raw:
        encoding = text_encoding(raw.read(1 << 16))
    with path.open(encoding=encoding, errors="replace") as file:
        layout = find_layout(path, list(islice(_lines(path, file), _HEAD_LINES)))
        check_size(path, "the number of columns", len(layout.names), MAX_COLUMNS)
        file.seek(0)
        blocks: list[list[Any]] = [[] for _ in layout.names]
        units = list(layout.units)
        problems = dict[int, str]()
        size = 0
        rows = _rows(path, _lines(path, file), layout, findings)
        while block := list(islice(rows, _BLOCK_ROWS)):
            numbers, cells = zip(*block)
            for column, text in enumerate(zip(*cells)):
                try:
                    values, implied = (np.empty((len(text), 0)), None) if column in problems else parse_column(text)
                except BadCell as bad:
                    problems[column] = f"'{text[bad.row]:.40}' on line {numbers[bad.row]} {bad}"
                    continue
                blocks[column].append(values)
                units[column], size = implied or units[column], size + values.nbytes
            check_size(path, "the size of its numbers in bytes", size, number_budget())
    count = max(sum(map(len, parts)) for parts in blocks)
    fields: dict[str, Field] = {}
    for column, written in enumerate(layout.names):
        name = without_unit(written)
        problem = "two columns have this name" if name in fields else problems.get(column)
        if name:
            fields[name] = Field(
                np.full((count, 1), np.nan) if problem or not count else np.vstack(blocks[column]),
                unit=units[column],
                problem=problem,
            )
    return Table(path.name, fields)


def _rows(path: Path, lines: Iterator[str], layout: Layout, findings: list[Finding]) -> Iterator[tuple[int, list[str]]]:
    """Line numbers and cells, without empty rows, comments or repeats of the header."""
    width = len(layout.names)
    needed = max(index for index, name in enumerate(layout.names) if name) + 1
    short = None
    for number, line in islice(enumerate(lines, 1), layout.first_line, None):
        if not line.strip(f'{layout.delimiter} \t\n"') or is_comment(line):
            continue
        cells = split(line, layout.delimiter)
        if cells[0].strip() == layout.header[0] and [cell.strip() for cell in cells] == layout.header:
            continue
        if short or any(cell.strip() for cell in cells[width:]):
            place, count = short or (number, len(cells))
            raise InputError(
                path, f"line {place} has {count} cells, but the header has {needed}", "Correct or remove that line."
            )
        if len(cells) < needed:
            short = number, len(cells)
        else:
            yield number, cells if len(cells) == width else (cells + [""] * width)[:width]
    if short:
        findings.append(
            Finding(
                "cut_short",
                "warning",
                f"The last line of {path.name}, {short[0]}, is incomplete and is left out.",
                "Check that the recorder finished.",
            )
        )
