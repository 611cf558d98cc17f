"""Excel workbooks, with a table for each sheet. Formulas give the values that Excel last saved."""

import zipfile
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl

from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.limits import check_expansion, check_size, expansion_limit
from sysid_pipeline.telemetry.log import Log, Table
from sysid_pipeline.telemetry.readers import Request
from sysid_pipeline.telemetry.readers.csv_layout import HEAD_LINES, is_data, layout_of
from sysid_pipeline.telemetry.readers.text_table import to_fields


def read(path: Path, request: Request) -> Log:
    """A table for each sheet that has rows of numbers."""
    with zipfile.ZipFile(path) as archive:
        expanded = sum(member.file_size for member in archive.infolist())
    check_size(path, "its expanded size in bytes", expanded, expansion_limit(path))
    tables, findings = {}, list[Finding]()
    with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
        for sheet in (each for each in book.worksheets if request.wants(each.title)):
            sheet.reset_dimensions()  # some programs state them wrongly
            head = list(islice(_rows(path, sheet, 0), HEAD_LINES))
            width = max(map(len, head), default=0)
            head = [row + [""] * (width - len(row)) for row in head]
            if any(map(is_data, head)):
                layout = layout_of(f"{path}: {sheet.title}", head)
                rows = enumerate(_rows(path, sheet, width), 1)
                tables[sheet.title] = Table(sheet.title, to_fields(path, layout, rows, findings))
    return Log(path, "Excel", tables, findings)


def _rows(path: Path, sheet: Any, width: int) -> Iterator[list[str]]:
    cells = 0
    for row in sheet.iter_rows(values_only=True):
        cells += len(row)
        check_expansion(path, 8 * cells)
        yield ["" if value is None else str(value) for value in row[: width or None]] + [""] * (width - len(row))
