"""history/run-ID/: a run's outputs, each named by its MD5.

DVC tracks that folder through history/run-ID.dvc. So `dvc push` and `dvc pull` carry the run, and `dvc gc` keeps it.
Only files of the forms that are written here are ever deleted, since the user may keep others under history/.
"""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from sysid_pipeline.artifacts.history import RunRecord
from sysid_pipeline.campaign.dvc_cache import dvc_cache
from sysid_pipeline.support.storage import add_lines, remove_file, replacing, write_bytes, write_text

_POINTER = "outs:\n- md5: {listing}\n  nfiles: {count}\n  hash: md5\n  path: {folder}\n"
_SHARED_FOLDER = "files"  # where earlier releases kept the outputs of all runs together
_REWRITTEN = "runs/inputs/"  # by every run, and so not kept by the earliest releases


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
    """One run's outputs, by their names in the workspace, such as runs/report.html."""

    def __init__(self, root: Path, run: RunRecord) -> None:
        self._root, self._outputs = root, run["outputs"]
        self._folder = root / "history" / run["name"]

    @cached_property
    def _cache(self) -> Path:
        return dvc_cache(self._root) / "files" / "md5"

    def _cached(self, md5: str) -> Path:
        return self._cache / md5[:2] / md5[2:]

    def _kept(self, md5: str) -> Path | None:
        if (self._folder / md5).is_file():
            return self._folder / md5
        places = (self._cached(md5), self._folder.with_name(_SHARED_FOLDER) / md5)
        return next((file for file in places if file.is_file()), None)

    def is_in_place(self, name: str) -> bool:
        """Whether the workspace's own file of this name is still the run's."""
        return (self._root / name).is_file() and md5_of(self._root / name) == self._outputs.get(name)

    def find(self, name: str) -> Path | None:
        """A file with that output's bytes, or None if there is none on this machine."""
        kept = self._kept(self._outputs[name]) if name in self._outputs else None
        return self._root / name if kept is None and self.is_in_place(name) else kept

    def is_whole(self) -> bool:
        """Whether all that the run needs is on this machine."""
        return all(self.find(name) for name in self._outputs if not name.startswith(_REWRITTEN))

    def track(self) -> bool:
        """Fill the run's folder and DVC's cache, and write the .dvc file. Returns False if files are missing."""
        listed = _listing_of(self._folder)
        if listed and self._folder.is_dir() and self._cached(listed).is_file():
            return True
        if not self.is_whole():
            return False
        found = set()
        for name, md5 in self._outputs.items():
            if self._kept(md5) is None and self.is_in_place(name):
                copy_file(self._root / name, self._cached(md5))
            kept = self._kept(md5)
            if kept:
                found.add(md5)
                for place in (self._folder / md5, self._cached(md5)):
                    if not place.is_file():
                        share_file(kept, place)
        # DVC names a folder by the MD5 of this listing of it.
        listing = json.dumps([{"md5": md5, "relpath": md5} for md5 in sorted(found)]).encode()
        listed = f"{hashlib.md5(listing, usedforsecurity=False).hexdigest()}.dir"
        write_bytes(self._cached(listed), listing)
        add_lines(self._folder.with_name(".gitignore"), "/run-*/\n")
        # Git takes a deleted record and a new one for a rename, and would blend two such new ones.
        add_lines(self._folder.with_name(".gitattributes"), "/run-* -merge\n")
        pointer = _POINTER.format(listing=listed, count=len(found), folder=self._folder.name)
        write_text(self._folder.with_suffix(".dvc"), pointer)
        return True


def _listing_of(folder: Path) -> str | None:
    """The name of the listing that a folder's .dvc file points to, if that file is one of ours."""
    pointer = folder.with_suffix(".dvc")
    text = pointer.read_text("utf-8", "replace") if pointer.is_file() else ""
    ours = re.fullmatch(_POINTER.format(listing=r"(\w{32}\.dir)", count=r"\d+", folder=re.escape(folder.name)), text)
    return ours[1] if ours else None


def _untrack(folder: Path) -> None:
    if _listing_of(folder) is None:
        return
    for file in folder.glob("?" * 32):
        if file.is_file() and md5_of(file) == file.name:
            remove_file(file)
    with suppress(OSError):  # it holds something of the user's
        folder.rmdir()
    folder.with_suffix(".dvc").unlink()


def track_runs(root: Path, runs: Sequence[RunRecord], *, prune: bool) -> None:
    """Have DVC track these runs; and if `prune`, no run whose record was deleted.

    A folder with neither a record nor a .dvc file is another git branch's, and may be the last copy of its files.
    """
    untracked = [run for run in runs if not RunFiles(root, run).track()]
    if not prune:
        return
    names = {run["name"] for run in runs}
    for pointer in (root / "history").glob("run-*.dvc"):
        if pointer.stem not in names:
            _untrack(pointer.with_suffix(""))
    if all(_listing_of(root / "history" / run["name"]) for run in untracked):
        _untrack(root / "history" / _SHARED_FOLDER)
