"""Take back the page's edits, newest first, and make them again."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from sysid_pipeline.campaign.config.refreshing import differences
from sysid_pipeline.operations.guide.merging import Clash, merged
from sysid_pipeline.operations.guide.project import Project
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.storage import write_bytes

_MOST_EDITS = 200

Contents = dict[str, bytes | None]  # by the file's name in the workspace; None for one that does not exist


class Step(NamedTuple):
    """What turns the files that are as `found` into `wanted`. Each of `changes` has a `key`, `before` and `after`."""

    found: Contents
    wanted: Contents
    changes: list[Json]


class Undo:
    """It lasts as long as the server does. What was edited by hand in the meantime stays."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._back: list[Step] = []
        self._forward: list[Step] = []

    def offers(self) -> Json:
        """The changes that `undo` and `redo` would make. Each is None if there is no such step."""
        steps = {"undo": self._back, "redo": self._forward}
        return {name: found[-1].changes if found else None for name, found in steps.items()}

    def _contents(self) -> Contents:
        root = self._project.root
        return {file.relative_to(root).as_posix(): file.read_bytes() for file in self._project.edited_files()}

    @contextmanager
    def _keeping(self, steps: list[Step]) -> Iterator[None]:
        """Add the step that takes back what the block changes."""
        before, settings = self._contents(), self._project.settings()
        yield
        after = self._contents()
        changed = [name for name in before | after if before.get(name) != after.get(name)]
        if changed:
            pairs = differences(self._project.settings(), settings)
            changes = [{"key": key, "before": old, "after": new} for key, (old, new) in pairs]
            found, wanted = ({name: contents.get(name) for name in changed} for contents in (after, before))
            steps.append(Step(found, wanted, changes))

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Keep what the block changes, as one edit. Making the workspace cannot be taken back."""
        existed, steps = self._project.exists, list[Step]()
        with self._keeping(steps):
            yield
        if steps:
            self._forward.clear()
            self._back = [*self._back[1 - _MOST_EDITS :], *steps] if existed == self._project.exists else []

    def undo(self) -> None:
        """Take back the last edit."""
        self._take(self._back, self._forward, "undo")

    def redo(self) -> None:
        """Make again the edit that was last taken back."""
        self._take(self._forward, self._back, "redo")

    def _take(self, steps: list[Step], opposite: list[Step], verb: str) -> None:
        """A step that clashes with an edit made by hand is dropped, so that the steps before it can still be taken."""
        if not steps:
            raise InputError(self._project.root, f"there is no edit to {verb}", "Only edits made in this page count.")
        step, present, wanted = steps.pop(), self._contents(), Contents()
        fix = f"That edit is left as it is, and no longer offered. You can still {verb} the others."
        for name in step.found:
            try:
                wanted[name] = merged(present.get(name), step.found[name], step.wanted[name])
            except Clash as clash:
                raise InputError(
                    self._project.root / name, f"{clash} was changed on disk since that edit", fix
                ) from None
        was_valid = self._project.stamp() is not None
        with self._keeping(opposite):
            self._write(wanted)
            if was_valid and self._project.stamp() is None:
                self._write({name: present.get(name) for name in wanted})
                cause = f"it was changed on disk since that edit, and to {verb} that would leave it invalid"
                raise InputError(self._project.root / "conf", cause, fix)

    def _write(self, contents: Contents) -> None:
        """config.yaml names the others, so files are brought back before it and removed after it."""
        for name in sorted(contents, key=lambda name: (contents[name] is None, name == "conf/config.yaml")):
            content = contents[name]
            if content is None:
                (self._project.root / name).unlink(missing_ok=True)
            else:
                write_bytes(self._project.root / name, content)
