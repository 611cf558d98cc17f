"""An export's record: in a USD's metadata, as a last line, or for JSON, which has no comments, in a file beside it."""

import base64
import hashlib
import re
import zlib
from contextlib import suppress
from pathlib import Path
from typing import cast

from sysid_pipeline.artifacts.provenance import Provenance
from sysid_pipeline.assets.formats import USD_SUFFIXES
from sysid_pipeline.assets.usd.layer import seal, stamp_file
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.storage import dump_json, parse_json, read_bytes, read_json, write_bytes, write_json

_LINE = re.compile(rb"(?m)^(?:#|<!--) sysid:provenance ([A-Za-z0-9+/=]+)(?: -->)?\r?\n?")
_MAX_RECORD_BYTES = 1 << 26
_REPLACED = "replaced"


def record_beside(file: Path) -> Path:
    """Where a JSON export's record is."""
    return file.with_name(f"{file.name}.provenance.json")


def content_digest(file: Path) -> str:
    """Of all but the record. Git's changes of line ends are no edit."""
    return hashlib.sha256(_LINE.sub(b"", read_bytes(file)).replace(b"\r\n", b"\n")).hexdigest()


def stamp_export(file: Path, provenance: Provenance) -> None:
    """Add its record, which has an `export`, to a file that is not yet in its place."""
    if file.suffix.lower() in USD_SUFFIXES:
        stamp_file(file, provenance)
        return
    content = read_bytes(file)
    record = provenance | {"opinions": {}, "export": provenance["export"] | {"sha256": [content_digest(file)]}}
    record["seal"] = seal(record)
    if content.startswith(b"{"):
        write_json(record_beside(file), record)
        return
    packed = base64.b64encode(zlib.compress(dump_json(record, compact=True).encode()))
    line = b"<!-- sysid:provenance %s -->\n" if content.startswith(b"<") else b"# sysid:provenance %s\n"
    write_bytes(file, content + line % packed)


def install_export(staged: Path, output: Path) -> None:
    """Put a stamped file in its place. At every moment, the file that is there has its own record.

    Two files cannot be replaced at once. So while a JSON file is replaced, the record beside it speaks for both.
    """
    if not record_beside(staged).is_file():
        write_bytes(output, staged.read_bytes())
        return
    record, earlier = read_json(record_beside(staged)), None
    with suppress(InputError):
        earlier = exported_provenance(output) if output.is_file() else None
    write_json(record_beside(output), record | ({_REPLACED: earlier} if earlier else {}))
    write_bytes(output, staged.read_bytes())
    write_json(record_beside(output), record)


def exported_provenance(file: Path) -> Provenance | None:
    """The record of an export other than USD, or None if it has none."""
    if lines := _LINE.findall(read_bytes(file)):
        try:
            text = zlib.decompressobj().decompress(base64.b64decode(lines[-1]), _MAX_RECORD_BYTES)
        except (ValueError, zlib.error):
            raise InputError(file, "its sysid:provenance line is damaged", "Export it again.") from None
        return cast(Provenance, parse_json(text, file))
    if not record_beside(file).is_file():
        return None
    record = read_json(record_beside(file))
    earlier = record.pop(_REPLACED, None)
    return cast(Provenance, earlier if earlier and content_digest(file) in earlier["export"]["sha256"] else record)
