"""Progress on long work. The library only logs; a command or stage decides whether anyone sees it."""

import logging
import sys
import time

_LOGGER = logging.getLogger("sysid_pipeline")
_QUIET_SECONDS = 2.0
_last_report = time.monotonic()


def report(message: str) -> None:
    global _last_report
    _last_report = time.monotonic()
    _LOGGER.info(message)


def report_if_due(message: str) -> None:
    if time.monotonic() - _last_report > _QUIET_SECONDS:
        report(message)


def show_progress(prefix: str) -> None:
    """Print progress on standard error."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(logging.Formatter(prefix.replace("%", "%%") + "%(message)s"))
    _LOGGER.handlers, _LOGGER.propagate = [handler], False
    _LOGGER.setLevel(logging.INFO)
