"""Limits on what a log may hold. An hour of 30 joints at 1 kHz is about 1 GiB for each channel."""

import os
from contextlib import suppress
from pathlib import Path

from sysid_pipeline.support.errors import InputError

MAX_FILE_BYTES = 256 << 30  # bags may hold camera topics, which are skipped
MAX_BLOCK_BYTES = 1 << 30  # one MCAP record or chunk, once expanded
MAX_NUMBER_BYTES = 32 << 30  # all numbers read from one log, and never more than half of the memory
MAX_MESSAGE_BYTES = 1 << 16  # a topic with larger messages is taken to be a sensor, and is skipped unless it is mapped
MAX_MAPPED_MESSAGE_BYTES = 1 << 24  # also for a trajectory
MAX_COLUMNS = 20_000
MAX_LINE_CHARACTERS = 1 << 20
MAX_NESTING = 16
MAX_EXPANSION, FREE_EXPANSION_BYTES = 100, 128 << 20  # measured motion compresses about tenfold at best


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
    with suppress(ImportError, ValueError, OSError):
        import resource

        memory = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
        memory += [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
        return min(MAX_NUMBER_BYTES, *(size // 2 for size in memory if size > 0))
    return MAX_NUMBER_BYTES


def expansion_limit(file: Path) -> int:
    """The most bytes that this file may expand to."""
    return FREE_EXPANSION_BYTES + MAX_EXPANSION * file.stat().st_size


def check_expansion(file: Path, number_bytes: int) -> None:
    """Refuse a file whose numbers would not fit in memory, or are out of all proportion to its size."""
    limit = min(number_budget(), expansion_limit(file))
    check_size(file, "the expanded size of its numbers in bytes", number_bytes, limit)
