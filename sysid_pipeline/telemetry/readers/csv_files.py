"""One CSV file, plain or compressed, or a folder of them with a table for each."""

import csv
from collections import deque
from collections.abc import Iterator
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from sysid_pipeline.support.errors import InputError, first_line
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.telemetry.limits import MAX_LINE_CHARACTERS, check_size, expansion_limit
from sysid_pipeline.telemetry.log import Log, Table
from sysid_pipeline.telemetry.readers import COMPRESSORS, Request, csv_files_in
from sysid_pipeline.telemetry.readers.csv_layout import HEAD_LINES, NoNumbers, find_layout, is_data, rows_of, split
from sysid_pipeline.telemetry.readers.text_table import Row, cut_short, to_fields

_RECENT_ROWS = 50  # with which an unfinished last line is compared
_HEAD_BYTES = 1 << 20  # from which the encoding is detected
# Unicode, and what Excel saves in Western countries, in China and in Japan.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252", "gb18030", "cp932")


def read(path: Path, request: Request) -> Log:
    """A table for the file, or for each CSV file in a folder."""
    tables, findings = {}, list[Finding]()
    for file in csv_files_in(path):
        tables[file.name] = Table(file.name, {}, "not read", skipped=True)
        try:
            if path.is_file() or request.wants(file.name):
                tables[file.name] = _table(file, request.encoding, findings)
        except InputError as error:
            # A folder may hold notes and event lists beside the signals.
            if path.is_file() or request.sources is not None:
                raise
            if not isinstance(error, NoNumbers):
                findings.append(
                    Finding("unread_file", "warning", f"{file.name} is left out: {error.cause}.", error.fix)
                )
    return Log(path, "CSV", tables, findings)


def _open(path: Path, mode: str, **options: Any) -> Any:
    return import_module(COMPRESSORS.get(path.suffix.lower(), "io")).open(path, mode, **options)


def _encoding_of(head: bytes) -> str:
    """Only the lines that are not ASCII say anything of it, and rows of numbers would drown them."""
    telling = b"".join(line for line in head.splitlines(keepends=True) if not line.isascii())
    if not telling:
        return "utf-8"
    import chardet

    return chardet.detect(telling, include_encodings=_ENCODINGS)["encoding"] or "utf-8"


def _table(path: Path, stated_encoding: str | None, findings: list[Finding]) -> Table:
    with _open(path, "rb") as raw:
        encoding = stated_encoding or _encoding_of(raw.read(_HEAD_BYTES) + raw.readline(MAX_LINE_CHARACTERS))
        while path.suffix.lower() in COMPRESSORS and raw.read(1 << 22):
            check_size(path, "its expanded size in bytes", raw.tell(), expansion_limit(path))
    with _open(path, "rt", encoding=encoding, errors="replace") as file:
        layout = find_layout(path, list(islice(_Lines(path, file), HEAD_LINES)))
        if not (stated_encoding or encoding.lower().startswith("utf") or "".join(layout.header).isascii()):
            cause = f"{path.name} is not UTF-8, and its encoding was taken to be {encoding}."
            fix = "If its names look wrong, state the `encoding` in the mapping, or save it as UTF-8."
            findings.append(Finding("encoding", "note", cause, fix))
        file.seek(0)
        return Table(
            path.name, to_fields(path, layout, _rows(_Lines(path, file), layout.delimiter, findings), findings)
        )


class _Lines:
    """A file's lines, counted, and without the padding that a power cut or a joined file leaves."""

    def __init__(self, path: Path, file: TextIO) -> None:
        self.path, self.file, self.count, self.last = path, file, 0, ""

    def __iter__(self) -> Iterator[str]:
        while line := self.file.readline(MAX_LINE_CHARACTERS + 1):
            check_size(self.path, "the length of a line", len(line), MAX_LINE_CHARACTERS)
            self.count += 1
            line = "\n" if line.startswith("```") else line  # copied from a chat or a README
            self.last = line.replace("\0", "").replace("\x1a", "").replace("\ufeff", "")
            yield self.last


def _rows(lines: _Lines, delimiter: str, findings: list[Finding]) -> Iterator[Row]:
    recent = deque[list[str]](maxlen=_RECENT_ROWS)
    line, fix = 1, "Close or remove the quotation mark."
    try:
        for cells in rows_of(lines, delimiter):
            if lines.count > line and _swallows_rows(cells, delimiter):
                raise InputError(lines.path, f"a quotation mark on line {line} takes in the rows below it", fix)
            if not lines.last.endswith("\n") and _ends_early(cells, recent):
                findings.append(cut_short(lines.path, line))
                return
            recent.append(cells)
            yield line, cells
            line = lines.count + 1
    except csv.Error as error:
        raise InputError(lines.path, f"line {line} cannot be split into cells ({first_line(error)})", fix) from None


def _swallows_rows(cells: list[str], delimiter: str) -> bool:
    inner = (split(text, delimiter) for cell in cells if cell[:1] != "[" for text in cell.splitlines()[1:])
    return any(len(row) >= len(cells) and is_data(row) for row in inner)


def _ends_early(cells: list[str], recent: deque[list[str]]) -> bool:
    """Whether the last cell of a file with no final line end has lost some of its digits."""
    above = [row[-1] for row in recent if len(row) == len(cells) and row and is_data(row)]
    if not above:
        return False
    last = cells[-1].strip()
    digits = [sum(map(str.isdigit, cell)) for cell in (*above, last)]
    unfinished = above[-1].endswith("]") and not last.endswith("]")
    broken_off = digits[-2] > 0 and last.endswith(tuple(".,eE+-")) and not above[-1].endswith(last[-1])
    lost_exponent = "e" in above[-1].lower() and digits[-1] < digits[-2] and digits[-1] <= min(digits[:-1])
    return unfinished or broken_off or lost_exponent or digits[-1] < min(digits[:-1])
