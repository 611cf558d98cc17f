"""history/files: the outputs of every kept run, each once, named by its MD5.

DVC tracks that folder through history/files.dvc. So `dvc push` and `dvc pull` carry the history, and `dvc gc` keeps it.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Collection
from pathlib import Path

from sysid_pipeline.campaign.processes import dvc_cache
from sysid_pipeline.support.storage import replacing, write_bytes, write_text


def md5_of(path: Path) -> str:
    """The name under which DVC and the history keep a file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def copy_file(source: Path, target: Path) -> None:
    """Replace `target` by a copy, whole or not at all."""
    with replacing(target) as scratch:
        shutil.copyfile(source, scratch)


def share_file(source: Path, target: Path) -> None:
    """`copy_file` for files that nobody edits. It takes no space where the file system has hard links."""
    with replacing(target) as scratch:
        try:
            os.link(source, scratch)
        except OSError:
            shutil.copyfile(source, scratch)


class RunFiles:
    """One workspace's kept files."""

    def __init__(self, root: Path) -> None:
        self._folder, self._cache = root / "history" / "files", dvc_cache(root)

    def _cached(self, md5: str) -> Path:
        return self._cache / "files" / "md5" / md5[:2] / md5[2:]

    def find(self, md5: str) -> Path | None:
        """The kept file, or None if it is not on this machine."""
        return next((file for file in (self._folder / md5, self._cached(md5)) if file.is_file()), None)

    def add(self, file: Path) -> str:
        """Keep a file, and return its MD5."""
        md5 = md5_of(file)
        if self.find(md5) is None:
            copy_file(file, self._cached(md5))
        return md5

    def track(self, wanted: Collection[str]) -> None:
        """Make the folder and its .dvc file list exactly these MD5s. Some may not have been pulled yet."""
        for md5 in wanted:
            found = self.find(md5)
            for place in (self._folder / md5, self._cached(md5)):
                if found and not place.is_file():
                    share_file(found, place)
        # DVC names a folder by the MD5 of this listing of it.
        listing = json.dumps([{"md5": md5, "relpath": md5} for md5 in sorted(wanted)]).encode()
        name = f"{hashlib.md5(listing, usedforsecurity=False).hexdigest()}.dir"
        if not self._cached(name).is_file():
            write_bytes(self._cached(name), listing)
        pointer = self._folder.with_suffix(".dvc")
        if not pointer.is_file() or name not in pointer.read_text():
            write_text(self._folder.with_name(".gitignore"), "/files\n")
            write_text(pointer, f"outs:\n- md5: {name}\n  nfiles: {len(wanted)}\n  hash: md5\n  path: files\n")
        for file in self._folder.glob("*"):
            if file.name not in wanted:
                file.unlink()
