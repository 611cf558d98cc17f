"""Take back the page's edits, byte for byte, newest first."""

from collections.abc import Iterator
from contextlib import contextmanager

from sysid_pipeline.operations.guide.project import Project
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.storage import write_bytes

_MOST_EDITS = 200


class Undo:
    """It lasts as long as the server does."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._edits: list[dict[str, tuple[bytes | None, bytes | None]]] = []  # each file before and after

    def __len__(self) -> int:
        """How many edits can be taken back."""
        return len(self._edits)

    def _contents(self) -> dict[str, bytes]:
        return {
            file.relative_to(self._project.root).as_posix(): file.read_bytes() for file in self._project.edited_files()
        }

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Keep what the block changes, as one edit. Making the workspace cannot be taken back."""
        before, existed = self._contents(), self._project.exists
        yield
        after = self._contents()
        if existed != self._project.exists:
            self._edits.clear()
        elif before != after:
            changed = [name for name in before | after if before.get(name) != after.get(name)]
            self._edits = [
                *self._edits[1 - _MOST_EDITS :],
                {name: (before.get(name), after.get(name)) for name in changed},
            ]

    def take_back(self) -> None:
        """The last edit, unless one of its files has been changed by hand since."""
        if not self._edits:
            raise InputError(self._project.root, "there is no edit to undo", "Only edits made in this page can be.")
        present, edit = self._contents(), self._edits[-1]
        for name in (name for name, (_, after) in edit.items() if present.get(name) != after):
            self._edits.clear()
            cause = "it was changed on disk since that edit, and undoing would lose the change"
            raise InputError(self._project.root / name, cause, "Change the setting back yourself.")
        # config.yaml names the others, so files are brought back before it and removed after it.
        for name in sorted(edit, key=lambda name: (edit[name][0] is None, name == "conf/config.yaml")):
            if (content := edit[name][0]) is None:
                (self._project.root / name).unlink()
            else:
                write_bytes(self._project.root / name, content)
        self._edits.pop()
