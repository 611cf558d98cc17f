"""Skip the decoder for a message that differs from an earlier one only in its stamp and its float64 numbers."""

import math
import re
import struct
from array import array
from collections.abc import Callable, Sequence
from typing import NamedTuple

STAMP_BYTES = struct.Struct("<iI")  # seconds and nanoseconds
_PROBE_STAMP = (1_234_567_891, 123_456_789)


class Contents(NamedTuple):
    """What one decoded message holds."""

    shape: object  # everything else that the decoder found
    stamp: int  # ns
    numbers: "array[float]"


def learn_template(
    payload: bytes, run_lengths: Sequence[int], decode: Callable[[bytes], Contents]
) -> re.Pattern[bytes] | None:
    """A pattern whose groups are the stamp's bytes (empty if it is zero) and then each run of numbers.

    The places are guessed by searching the payload, then proved: other values put there must decode as themselves.
    """
    found = decode(payload)
    stamp = STAMP_BYTES.pack(*divmod(found.stamp, 10**9)) if 0 < found.stamp < 2**31 * 10**9 else b""
    marks = array("d", ((index + 1) * math.pi for index in range(len(found.numbers))))
    pieces = [(stamp, STAMP_BYTES.pack(*_PROBE_STAMP)[: len(stamp)])]
    first = 0
    for length in filter(None, run_lengths):
        pieces.append((found.numbers[first : first + length].tobytes(), marks[first : first + length].tobytes()))
        first += length
    pattern, probe, place = b"", b"", 0
    for original, replacement in pieces:
        if (start := payload.find(original, place)) < 0:
            return None
        pattern += re.escape(payload[place:start]) + b"(.{%d})" % len(original)
        probe += payload[place:start] + replacement
        place = start + len(original)
    expected = Contents(found.shape, (_PROBE_STAMP[0] * 10**9 + _PROBE_STAMP[1]) * bool(stamp), marks)
    try:
        proved = decode(probe + payload[place:]) == expected
    except Exception:  # a wrong guess can overwrite a length
        return None
    return re.compile(pattern + re.escape(payload[place:]), re.DOTALL) if proved else None
