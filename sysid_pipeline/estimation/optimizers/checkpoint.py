"""Resume a killed search by replaying its evaluations.

Every optimizer is deterministic, so feeding it the same answers takes it to the same place, and no optimizer's
state needs to be stored.
"""

import hashlib
import struct
from collections.abc import Callable
from pathlib import Path

import numpy as np

from sysid_pipeline.estimation.optimizers.preview import Preview
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.events import report

_HEADER = struct.Struct("<32s32sQ")  # digests of the question and of the answer, and the answer's length


class Journal:
    """An append-only file of answers. The caller names it after a digest of the solve's inputs."""

    def __init__(self, path: Path | None, preview: Preview | None = None) -> None:
        self.path, self.preview, self._place = path, preview, 0
        self._stored = path.read_bytes() if path and path.is_file() else b""
        if self._stored:
            report("resuming from the checkpoint")

    def answer(self, kind: str, question: Floats, compute: Callable[[], Floats]) -> Floats:
        """The recorded answer if the next record is whole and is for this question; otherwise a new one."""
        if self.path is None:
            return compute()
        asked = hashlib.sha256(kind.encode() + question.tobytes()).digest()
        body = self._place + _HEADER.size
        if body <= len(self._stored):
            recorded, check, length = _HEADER.unpack_from(self._stored, self._place)
            payload = self._stored[body : body + length]
            if recorded == asked and hashlib.sha256(payload).digest() == check:
                self._place = body + length
                return np.frombuffer(payload).copy()
        self._stored, result = b"", compute()
        payload = result.tobytes()
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                file.truncate(self._place)
                file.write(_HEADER.pack(asked, hashlib.sha256(payload).digest(), len(payload)) + payload)
        except OSError as error:
            raise InputError(
                self.path, f"cannot be written ({error.strerror})", "Free some disk space, then run again."
            ) from None
        self._place = body + len(payload)
        return result
