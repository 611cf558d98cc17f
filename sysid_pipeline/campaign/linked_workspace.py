"""A temporary workspace that shares another's pipeline, files and DVC cache."""

import os
import shutil
from pathlib import Path

from sysid_pipeline.campaign.config.schema import Config
from sysid_pipeline.campaign.dvc_cache import dvc_cache
from sysid_pipeline.campaign.history.store import share_file
from sysid_pipeline.campaign.scaffold import copy_pipeline
from sysid_pipeline.support.storage import write_text


def make_linked_workspace(root: Path, folder: Path, config: Config) -> None:
    """Files keep their relative paths, through links, so that DVC finds the same stages in the cache."""
    copy_pipeline(root, folder)
    shutil.copytree(root / "conf", folder / "conf", dirs_exist_ok=True)
    settings = (
        "[core]\n    analytics = false\n    check_update = false\n[cache]\n    dir = "
        f'"{os.path.relpath(dvc_cache(root), folder.resolve() / ".dvc")}"\n'
    )
    write_text(folder / ".dvc" / "config", settings)
    written = [Path(each.path) for each in config.recordings.values() if each.simulate]
    _link(root.resolve(), folder, Path(), written)


def _link(root: Path, folder: Path, below: Path, written: list[Path]) -> None:
    """Link to the user's files, except those that a stage writes, which each workspace must have for itself."""
    for entry in (root / below).iterdir() if (root / below).is_dir() else ():
        name = below / entry.name
        if any(name in path.parents for path in written):
            (folder / name).mkdir(exist_ok=True)
            _link(root, folder, name, written)
        elif (
            name not in written
            and not (folder / name).exists()
            and not entry.name.startswith(".")
            and str(name) not in ("runs", "history", "dvc.lock", "params.yaml")
        ):
            _share(entry, folder / name)


def _share(entry: Path, link: Path) -> None:
    try:
        link.symlink_to(os.path.relpath(entry, link.parent.resolve()), entry.is_dir())
    except (OSError, NotImplementedError):  # on Windows, only a privileged user may make one
        if entry.is_dir():
            shutil.copytree(entry, link, copy_function=lambda source, target: share_file(Path(source), Path(target)))
        elif entry.exists():
            share_file(entry, link)
