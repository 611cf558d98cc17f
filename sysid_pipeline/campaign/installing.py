"""Move a drafted workspace into its folder: whole, or not at all."""

import shlex
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from sysid_pipeline.campaign.attempts import last_attempt
from sysid_pipeline.campaign.history.records import kept_runs
from sysid_pipeline.campaign.processes import exclusive
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.storage import read_json, read_text, replacing, sha256, write_json, write_text

_MANIFEST = Path(".dvc", "tmp", "sysid-init.json")  # the digest of each file that `init` wrote
_COMPOSED = "params.yaml"


def _replaceable(root: Path) -> dict[str, str]:
    """What an earlier `init` wrote here, if its runs came to nothing and nobody has changed its config since."""
    taken = [name for name in ("dvc.yaml", _COMPOSED, "conf", "stages", "runs") if (root / name).exists()]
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
    fix = f"Choose a new folder, or continue this one with `sysid run -C {shlex.quote(str(root))}`."
    raise InputError(root, cause, fix)


@contextmanager
def building(root: Path) -> Iterator[Path]:
    """Yield a scratch folder, which becomes the workspace if the block succeeds. It may replace a failed attempt."""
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
                    fix = f"Go on with it: `sysid run -C {shlex.quote(str(root))}`. Or delete it to start again."
                    raise InputError(root / name, "you have edited this mapping, and it would be replaced", fix)
                raise InputError(root / name, "another file is in its place", "Move that, or choose a new folder.")
        for name in (name for name in earlier.keys() - files.keys() if name.startswith("conf/")):
            (root / name).unlink(missing_ok=True)
        for name in sorted(files, key=lambda name: name == "dvc.yaml"):
            if name not in ignores:
                with replacing(root / name) as target:
                    shutil.move(draft / name, target)
            elif (added := read_text(draft / name)) not in (present := read_text(root / name)):
                write_text(root / name, f"{present}\n{added}")
        (root / "data").mkdir(exist_ok=True)
        write_json(root / _MANIFEST, {"files": files})
