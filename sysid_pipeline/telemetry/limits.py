"""Limits on what a log may hold. An hour of 30 joints at 1 kHz is about 1 GiB for each channel."""

import os
from contextlib import suppress

from sysid_pipeline.support.errors import InputError

MAX_FILE_BYTES = 256 << 30  # bags may hold camera topics, which are skipped
MAX_BLOCK_BYTES = 1 << 30  # one MCAP record or chunk, once expanded
MAX_NUMBER_BYTES = 32 << 30  # all numbers read from one log, and never more than half of the memory
MAX_MESSAGE_BYTES = 1 << 16  # a topic with larger messages is taken to be a sensor, and is skipped
MAX_COLUMNS = 20_000
MAX_LINE_CHARACTERS = 1 << 20
MAX_NESTING = 16


def check_size(where: object, what: str, size: int, limit: int) -> None:
    """Refuse a size beyond a stated limit."""
    if size > limit:
        raise InputError(
            where,
            f"{what} is {size:,}, beyond the limit of {limit:,}",
            "Check that the file is sound, or split the log.",
        )


def number_budget() -> int:
    """The most bytes of numbers that one log may expand to."""
    with suppress(AttributeError, ValueError, OSError):
        return min(MAX_NUMBER_BYTES, os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2)
    return MAX_NUMBER_BYTES
