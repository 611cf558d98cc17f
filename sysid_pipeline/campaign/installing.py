"""Move a drafted workspace into its folder: whole, or not at all."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from sysid_pipeline.campaign.attempts import last_attempt
from sysid_pipeline.campaign.history.records import kept_runs
from sysid_pipeline.campaign.processes import exclusive
from sysid_pipeline.campaign.workspace import is_workspace
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.shell import command_line
from sysid_pipeline.support.storage import add_lines, read_json, sha256, write_json
from sysid_pipeline.support.transactions import recover, write_together

_MANIFEST = Path(".dvc", "tmp", "sysid-init.json")  # the digest of each file that `init` wrote
_COMPOSED = "params.yaml"


def _holds_a_file(path: Path) -> bool:
    return path.is_file() or any(child.is_file() for child in path.rglob("*"))


def _replaceable(root: Path) -> dict[str, str]:
    """What an earlier `init` wrote here, if its runs came to nothing and nobody has changed its config since."""
    taken = [name for name in ("dvc.yaml", _COMPOSED, "conf", "stages", "runs") if _holds_a_file(root / name)]
    if root.is_file():
        raise InputError(root, "it is a file", "Choose a new folder.")
    if not taken:
        return {}
    written = read_json(root / _MANIFEST)["files"] if (root / _MANIFEST).is_file() else {}
    config = [root / "dvc.yaml", *root.glob("conf/**/*.yaml"), *root.glob("stages/*.py")]
    edited = [
        name
        for file in config
        if file.is_file() and written.get(name := file.relative_to(root).as_posix()) != sha256(file)
    ]
    tried = (root / "runs").is_dir() or last_attempt(root) is not None
    failed = written and tried and not any(run["accepted"] for run in kept_runs(root))
    if failed and not edited:
        return written
    cause = f"it is a workspace whose {edited[0]} has been edited" if failed else f"it already has {taken[0]}"
    fix = f"Choose a new folder, or continue this one with `{command_line('run', '-C', root)}`."
    raise InputError(root, cause, fix if is_workspace(root) else "Choose a new folder, or move that away.")


@contextmanager
def building(root: Path) -> Iterator[Path]:
    """Yield a scratch folder, which becomes the workspace if the block succeeds. It may replace a failed attempt."""
    recover(root)
    earlier = _replaceable(root)
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        yield (draft := Path(scratch))
        if earlier:
            stack.enter_context(exclusive(root))
        files = {path.relative_to(draft).as_posix(): sha256(path) for path in draft.rglob("*") if path.is_file()}
        ignores = [name for name in files if name in (".gitignore", ".dvcignore") and (root / name).is_file()]
        for name in files.keys() - {*ignores, _COMPOSED}:
            blocked = any((root / folder).is_file() for folder in Path(name).parents)
            if blocked or ((root / name).exists() and sha256(root / name) not in (earlier.get(name), files[name])):
                if name in earlier and name.endswith(".mapping.yaml"):
                    fix = f"Go on with it: `{command_line('run', '-C', root)}`. Or delete it to start again."
                    raise InputError(root / name, "you have edited this mapping, and it would be replaced", fix)
                raise InputError(root / name, "another file is in its place", "Move that, or choose a new folder.")
        for name in ignores:
            added = (draft / name).read_text(encoding="utf-8")
            shutil.copyfile(root / name, draft / name)
            add_lines(draft / name, added)
        write_json(draft / _MANIFEST, {"files": files})
        # dvc.yaml comes last, since it makes the folder a workspace.
        names = sorted([*files, _MANIFEST.as_posix()], key=lambda name: name == "dvc.yaml")
        write_together(root, {name: draft / name for name in names})
        for name in earlier.keys() - files.keys():
            if name.startswith("conf/"):
                (root / name).unlink(missing_ok=True)
        (root / "data").mkdir(exist_ok=True)
