"""A finished run, read from the history. It is the same whatever has happened to conf/ and runs/ since."""

from __future__ import annotations

import atexit
import copy
import os
import tempfile
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from sysid_pipeline.artifacts.history import RunRecord
from sysid_pipeline.artifacts.summary import Summary
from sysid_pipeline.campaign.config.params import parse_params
from sysid_pipeline.campaign.history.keeping import UNPACKED, current_run, finished_summary, has_unkept_run
from sysid_pipeline.campaign.history.records import kept_run, read_records
from sysid_pipeline.campaign.history.store import RunFiles, copy_file, share_file
from sysid_pipeline.campaign.workspace import ASSET, GENERATED, WorkspaceFiles
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.shell import command_line
from sysid_pipeline.support.storage import remove_folder, write_json

if TYPE_CHECKING:
    from sysid_pipeline.campaign.config.schema import Config


class FrozenRun(WorkspaceFiles):
    """The user's own files are still found from `root`, and are known to the run by their digests."""

    def __init__(self, root: Path, record: RunRecord) -> None:
        super().__init__(root)
        self.record = record
        self._files = RunFiles(root, record)
        for name in (*record["outputs"], *record["texts"]):
            if Path(name).is_absolute() or ".." in Path(name).parts:
                raise InputError(root / record["file"], f"{name} is outside the workspace", "Delete this entry.")

    @cached_property
    def _config(self) -> Config:
        return parse_params(self.record["texts"]["params.yaml"], f"run {self.record['number']}", self.root).config

    @property
    def config(self) -> Config:
        """The config that the run had."""
        return self._config

    def _whole_summary(self) -> Summary:
        return copy.deepcopy(self.record["summary"])

    def file(self, name: str) -> Path | None:
        """The kept bytes of an output, such as runs/report.html, without unpacking the rest."""
        return self._files.find(name)

    def shown(self, asset: Path) -> Path:
        """Where the user finds one of the run's assets: in runs/, unless another attempt has replaced it there.

        A stage replaces an asset together with its record, so an asset that was only edited by hand stays in place.
        """
        if not asset.is_relative_to(self.home):
            return asset
        name = asset.relative_to(self.home)
        witnesses = [name.with_suffix(".provenance.json").as_posix(), GENERATED]
        in_place = all(self._files.is_in_place(each) for each in witnesses if each in self.record["outputs"])
        return self.root / name if in_place and (self.root / name).is_file() else asset

    def require_whole(self) -> None:
        """Refuse a run whose files are not on this machine."""
        if not self._files.is_whole():
            cause = f"the files of run {self.record['number']} are not here: they were pruned, or not pulled yet"
            fix = "Run `dvc pull`, or choose a run that `sysid history` lists as restorable."
            raise InputError(self.root / "history", cause, fix)

    def write_outputs(self, folder: Path, *, shared: bool = False) -> None:
        """Write every output under its own name. If `shared`, the large ones may be links to the kept files."""
        self.require_whole()
        for name in self.record["outputs"]:
            kept = self.file(name)
            if kept is not None:
                can_share = shared and name.endswith(".npz") and kept != self.root / name
                (share_file if can_share else copy_file)(kept, folder / name)

    @property
    def home(self) -> Path:
        """A folder that holds the run's runs/. It is unpacked on first use."""
        folder = self.root / UNPACKED / self.record["name"]
        if not folder.is_dir():
            try:
                folder.parent.mkdir(parents=True, exist_ok=True)
                draft = Path(tempfile.mkdtemp(prefix=".", dir=folder.parent))
            except OSError:  # the workspace is read-only
                folder = _scratch_folder(self.root.resolve()) / folder.name
                if folder.is_dir():
                    return folder
                draft = Path(tempfile.mkdtemp(dir=folder.parent))
            try:
                self.write_outputs(draft, shared=True)
                self._point_at_source(draft)
                draft.chmod(folder.parent.stat().st_mode)
                draft.rename(folder)
            except OSError:
                if not folder.is_dir():  # otherwise another reader got there first
                    raise
            finally:
                remove_folder(draft)
        return folder

    def _point_at_source(self, folder: Path) -> None:
        """A layer over a USD in the workspace names it by a relative path, which is longer from here."""
        source = self.config.robot.path
        if GENERATED in self.record["outputs"] or Path(source).is_absolute():
            return
        from sysid_pipeline.assets.usd.layer import read_provenance, restamp

        for asset in list(folder.rglob(ASSET)):
            provenance = read_provenance(asset)
            assert provenance is not None
            restamp(asset, asset, provenance, Path(os.path.relpath(self.root / source, asset.parent)).as_posix())
            write_json(asset.with_suffix(".provenance.json"), read_provenance(asset) or {})


@cache
def _scratch_folder(root: Path) -> Path:
    """One for each workspace, for as long as this process lasts."""
    folder = Path(tempfile.mkdtemp(prefix="sysid-")).resolve()
    atexit.register(remove_folder, folder)
    return folder


class _NoRun(WorkspaceFiles):
    """A workspace with no run, whose runs/ still has the files of a deleted one, or of another git branch's."""

    def file(self, name: str) -> None:
        return None

    def _whole_summary(self) -> Summary:
        cause = "its history has no run, and the files in runs/ are of a deleted run, or of another branch or config"
        raise InputError(self.root, cause, f"Fit it with: {command_line('run', '-C', self.root)}")


def open_run(root: Path, number: int | None = None) -> WorkspaceFiles:
    """A run by its number, or the current one. Until a run has finished, this is the attempt that runs/ holds."""
    record = current_run(root)
    if number is not None:
        record = kept_run(root, number)
    if record:
        return FrozenRun(root, record)
    is_left_over = finished_summary(root) and not has_unkept_run(root, read_records(root))
    return _NoRun(root) if is_left_over else WorkspaceFiles(root)
