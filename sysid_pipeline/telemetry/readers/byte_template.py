"""Read many messages at once, and without their decoder, where they differ only in the bytes of their numbers."""

import random
from array import array
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from sysid_pipeline.support.arrays import Floats, Ints

_KINDS = tuple(map(np.dtype, ("<f8", "<f4", "<i8", "<u8", "<i4", "<u4", "<i2", "<u2", "i1", "u1", "?")))
_STAMP = np.dtype([("seconds", "<i4"), ("nanoseconds", "<u4")])
_PROBES = 24  # each has an even chance of telling a signed number from an unsigned one


class Contents(NamedTuple):
    """What one decoded message holds."""

    shape: object  # everything else that the decoder found
    stamp: int  # ns
    numbers: "array[float]"


def _read(payloads: Any, ends: Any, kind: np.dtype) -> Any:
    """(M, N) from bytes (M, L): the numbers of one kind that end at these places (N,)."""
    columns = (np.reshape(ends, (-1, 1)) + np.arange(-kind.itemsize, 0)).ravel()
    values = payloads.take(columns, axis=1, mode="clip")
    return values != 0 if kind.kind == "b" else values.view(kind)


def _floats(payloads: Any, ends: Any, kind: np.dtype) -> Floats:
    with np.errstate(invalid="ignore"):  # a NaN
        return _read(payloads, ends, kind).astype(float)


class Template(NamedTuple):
    """Payloads of one length are taken as little-endian integers, which compares them quickly."""

    mask: int  # the bits that are the same in every message
    fixed: int
    stamp_end: int  # 0 if there is none
    ends: Ints  # (N,) of each number's bytes
    kinds: Ints  # (N,) in `_KINDS`

    def matches(self, payload: bytes) -> bool:
        """Whether a payload of the right length can be read."""
        return int.from_bytes(payload, "little") & self.mask == self.fixed

    def read(self, payloads: Any) -> tuple[Ints, Floats]:
        """Stamps (M,) in ns and numbers (M, N), from bytes (M, L)."""
        numbers, stamps = np.empty((len(payloads), len(self.ends))), np.zeros(len(payloads), dtype=np.int64)
        for kind in np.unique(self.kinds):
            numbers[:, self.kinds == kind] = _floats(payloads, self.ends[self.kinds == kind], _KINDS[kind])
        if self.stamp_end:
            parts = _read(payloads, self.stamp_end, _STAMP)[:, 0]
            stamps = parts["seconds"].astype(np.int64) * 10**9 + parts["nanoseconds"]
        return stamps, numbers


def learn_template(payload: bytes, decode: Callable[[bytes], Contents]) -> Template | None:
    """Costs about one decoding for each byte.

    Changing a byte shows which number it belongs to. Random bytes in all those places then show each number's kind,
    and prove the whole.
    """
    found = decode(payload)

    def attempt(changed: bytes) -> Contents | None:
        try:
            return contents if (contents := decode(changed)).shape == found.shape else None
        except Exception:  # the change was to a length or a name
            return None

    free, ends = _free_bytes(payload, found, attempt)
    whole, chance = int.from_bytes(payload, "little"), random.Random(0)
    mask = int.from_bytes(np.where(free, 0, 255).astype(np.uint8).tobytes(), "little")
    probes = [payload]
    for number in range(_PROBES):
        noise = chance.getrandbits(8 * len(payload)) * bool(number)  # zeros tell truth values from other bytes
        probes.append((whole & mask | noise & ~mask).to_bytes(len(payload), "little"))
    decoded = [contents for contents in map(attempt, probes) if contents]
    if len(decoded) < len(probes):
        return None
    table = np.frombuffer(b"".join(probes), np.uint8).reshape(len(probes), -1)
    numbers = np.array([each.numbers for each in decoded])
    fits = np.array(
        [np.isclose(_floats(table, ends[1:], kind), numbers, 0, 0, equal_nan=True).all(axis=0) for kind in _KINDS]
    )
    template = Template(mask, whole & mask, int(ends[0]), ends[1:], fits.argmax(axis=0))
    proved = fits.any(axis=0).all() and template.read(table)[0].tolist() == [each.stamp for each in decoded]
    return template if proved else None


def _free_bytes(payload: bytes, found: Contents, attempt: Callable[[bytes], Contents | None]) -> tuple[Any, Ints]:
    """Which bytes (L,) are numbers or padding, and where the stamp and then each number (1 + N,) ends."""
    free, ends = np.zeros(len(payload), dtype=bool), np.zeros(1 + len(found.numbers), dtype=np.int64)
    bits = np.frombuffer(found.numbers, np.int64)
    for place, byte in enumerate(payload):
        for flip in (1, 255):
            contents = attempt(payload[:place] + bytes([byte ^ flip]) + payload[place + 1 :])
            free[place] = contents is not None
            if contents is None:
                break
            moved = np.append(contents.stamp != found.stamp, np.frombuffer(contents.numbers, np.int64) != bits)
            if moved.sum() > 1:  # such as the flag for the byte order
                free[place] = False
                break
            if moved.any():
                ends[moved] = place + 1
                break
    return free, ends
