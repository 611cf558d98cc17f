"""Put an export that was made in a scratch folder into its place, with its record."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sysid_pipeline.artifacts.provenance import Provenance
from sysid_pipeline.assets.exports.archives import is_archive, pack
from sysid_pipeline.campaign.history.store import copy_file
from sysid_pipeline.campaign.provenance.audit import audit_asset
from sysid_pipeline.campaign.provenance.exported import install_export, record_beside, stamp_export
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.storage import refuse_protected, sha256


@contextmanager
def where_it_will_be(staged: Path, output: Path) -> Iterator[Path]:
    """A copy of a staged model from which its paths to the source's meshes hold."""
    if is_archive(output):
        yield staged
        return
    copy = output.with_name(f".{os.getpid()}.{threading.get_ident()}.trial.{output.name}")
    try:
        copy_file(staged, copy)
        yield copy
    finally:
        copy.unlink(missing_ok=True)


def deliver(staged: Path, output: Path, record: Provenance) -> bool:
    """`staged` is a file, or a folder of files that each get the record. The other files beside it go with it.

    Returns False if nothing was written, since an export that was not accepted would have replaced a good file.
    """
    folder, mains = staged.parent, sorted(staged.iterdir()) if staged.is_dir() else [staged]
    others = [file for file in sorted(folder.rglob("*")) if file.is_file() and file not in mains]
    places = {file: output.parent / file.relative_to(folder) for file in (*mains, *others)}
    replaced = [output] if is_archive(output) else [places[file] for file in mains]
    if record["export"]["reasons"] and not all(map(_is_expendable, replaced)):
        return False
    record["export"]["files"] = {file.relative_to(folder).as_posix(): sha256(file) for file in others}
    for file in mains:
        stamp_export(file, record)
    if is_archive(output):
        pack([*mains, *filter(Path.is_file, map(record_beside, mains)), *others], folder, output)
        return True
    for place in places.values():
        refuse_protected(place)
    for file in others:
        copy_file(file, places[file])
    for file in mains:
        install_export(file, places[file])
    return True


def _is_expendable(file: Path) -> bool:
    """Whether there is no file, or only an export that was not accepted either and that nobody has edited."""
    with suppress(InputError):
        if file.exists():
            audit = audit_asset(file, None)
            reasons = audit["export"].get("reasons", []) if audit["export"] else []
            return 0 < len(reasons) == len(audit["problems"])
    return not file.exists()
