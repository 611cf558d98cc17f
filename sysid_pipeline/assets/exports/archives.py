"""NAME.zip: an export with every file that it needs. Its first member is the export itself."""

import shutil
import zipfile
from collections.abc import Sequence
from pathlib import Path

from sysid_pipeline.support.errors import InputError, first_line
from sysid_pipeline.support.storage import replacing

_MOST_BYTES = 8 << 30  # unpacked


def is_archive(path: Path) -> bool:
    """Judged by the suffix alone."""
    return path.suffix.lower() == ".zip"


def pack(files: Sequence[Path], folder: Path, archive: Path) -> None:
    """Store files under their paths from `folder`, with no dates, so that the same files give the same bytes."""
    with replacing(archive) as scratch, zipfile.ZipFile(scratch, "w") as content:
        for file in files:
            entry = zipfile.ZipInfo(file.relative_to(folder).as_posix())
            entry.compress_type, entry.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
            entry.file_size = file.stat().st_size
            with file.open("rb") as source, content.open(entry, "w") as target:
                shutil.copyfileobj(source, target)


def unpack(archive: Path, folder: Path) -> Path:
    """Write an archive's files into a folder, and return the export itself."""
    fix = "Give an archive that `sysid export` wrote."
    try:
        with zipfile.ZipFile(archive) as content:
            if not 0 < sum(entry.file_size for entry in content.infolist()) <= _MOST_BYTES:
                raise InputError(archive, f"it is empty, or expands past the limit of {_MOST_BYTES >> 30} GiB", fix)
            files = [Path(content.extract(entry, folder)) for entry in content.infolist()]
            return files[0]
    except (zipfile.BadZipFile, FileNotFoundError, NotImplementedError) as error:
        raise InputError(archive, f"it cannot be read as an archive ({first_line(error)})", fix) from None
