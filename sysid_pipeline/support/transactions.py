"""Write several small files as one step. One that is interrupted, even by a kill, is taken back."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from sysid_pipeline.support.storage import read_json, replacing, sha256, write_json

_FOLDER = ".dvc/tmp/sysid-edit"


@contextmanager
def _locked(root: Path) -> Iterator[Path]:
    from filelock import FileLock

    (root / _FOLDER).parent.mkdir(parents=True, exist_ok=True)
    with FileLock(root / f"{_FOLDER}.lock"):
        yield root / _FOLDER


def _take_back(root: Path, folder: Path) -> None:
    """Unless every file was written. A file that has been changed again since is left as it is."""
    if (folder / "journal.json").is_file():
        digests = read_json(folder / "journal.json")["files"]
        written = [name for name in digests if (root / name).is_file() and sha256(root / name) == digests[name]]
        for name in written if len(written) < len(digests) else ():
            if (folder / "before" / name).is_file():
                shutil.move(folder / "before" / name, root / name)
            else:
                (root / name).unlink()
        for name in map(Path, digests):
            for scratch in (root / name.parent).glob(".[0-9]*.[0-9]*.*"):
                if scratch.name.endswith(f".{name.name}"):
                    scratch.unlink()
            for parent in name.parents[:-2]:
                if (root / parent).is_dir() and not any((root / parent).iterdir()):
                    (root / parent).rmdir()
    shutil.rmtree(folder, ignore_errors=True)


def recover(root: Path) -> None:
    """Take back what a process that was killed had begun to write."""
    if (root / _FOLDER).exists():
        with _locked(root) as folder:
            _take_back(root, folder)


def write_together(root: Path, files: Mapping[str, Path]) -> None:
    """Copy each file to its name in the workspace, in this order."""
    with _locked(root) as folder:
        _take_back(root, folder)
        try:
            for name in (name for name in files if (root / name).is_file()):
                with replacing(folder / "before" / name) as scratch:
                    shutil.copyfile(root / name, scratch)
            write_json(folder / "journal.json", {"files": {name: sha256(file) for name, file in files.items()}})
            for name, file in files.items():
                with replacing(root / name) as scratch:
                    shutil.copyfile(file, scratch)
        finally:
            _take_back(root, folder)
