"""Provenance for exports other than USD: a last line, or for JSON, which has no comments, a file beside it."""

import base64
import hashlib
import re
import zlib
from pathlib import Path
from typing import cast

from sysid_pipeline.artifacts.provenance import Provenance
from sysid_pipeline.assets.usd.layer import seal
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.storage import dump_json, parse_json, read_bytes, read_json, write_bytes, write_json

_LINE = re.compile(rb"(?m)^(?:#|<!--) sysid:provenance ([A-Za-z0-9+/=]+)(?: -->)?\r?\n?")
_MAX_RECORD_BYTES = 1 << 26


def _beside(file: Path) -> Path:
    return file.with_name(f"{file.name}.provenance.json")


def content_digest(file: Path) -> str:
    """Of all but the record. Git's changes of line ends are no edit."""
    return hashlib.sha256(_LINE.sub(b"", read_bytes(file)).replace(b"\r\n", b"\n")).hexdigest()


def stamp_export(file: Path, provenance: Provenance, lost: list[str]) -> None:
    """Add the record to a file that has just been written."""
    content = read_bytes(file)
    record = provenance | {"opinions": {}, "export": {"not_represented": lost, "sha256": [content_digest(file)]}}
    record["seal"] = seal(record)
    if content.startswith(b"{"):
        write_json(_beside(file), record)
        return
    packed = base64.b64encode(zlib.compress(dump_json(record, compact=True).encode()))
    line = b"<!-- sysid:provenance %s -->\n" if content.startswith(b"<") else b"# sysid:provenance %s\n"
    write_bytes(file, content + line % packed)


def exported_provenance(file: Path) -> Provenance | None:
    """The record of an export, or None if it has none."""
    if not (lines := _LINE.findall(read_bytes(file))):
        return cast(Provenance, read_json(_beside(file))) if _beside(file).is_file() else None
    try:
        text = zlib.decompressobj().decompress(base64.b64decode(lines[-1]), _MAX_RECORD_BYTES)
    except (ValueError, zlib.error):
        raise InputError(file, "its sysid:provenance line is damaged", "Export it again.") from None
    return cast(Provenance, parse_json(text, file))
