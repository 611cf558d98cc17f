"""Which disturbances are left out: only short ones, only so many, and none that the fit itself has caused."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from sysid_pipeline.artifacts.disturbances import Disturbance
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.outliers.events import Event
from sysid_pipeline.estimation.outliers.outside_effort import outside_effort
from sysid_pipeline.support.changes import (
    exclude,
)
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding

LONGEST = 5.0  # s
MOST_SHARE = 0.3  # of a recording
_AS_WRONG = 0.25  # of the fit's squared error
_MOVED = 0.15  # of the time left out
_SHOWN = 4


def within_cap(dataset: Dataset, events: Sequence[Event], longest: float = LONGEST) -> list[Event]:
    """Each recording's worst, in order of time."""
    room = defaultdict[str, float](float)
    for chunk in dataset.chunks:
        room[chunk.data.name] += MOST_SHARE * chunk.duration
    chosen = set()
    for event in sorted(events, key=lambda each: -each.severity):
        if not event.doubtful and event.duration <= min(longest, room[event.recording]):
            room[event.recording] -= event.duration
            chosen.add(event)
    return [each for each in events if each in chosen]


def also_before(dataset: Dataset, events: Sequence[Event]) -> list[Event]:
    """Those that the dataset's own robot, from before the fit, gets wrong too."""
    engine, chunks = dataset.fast_engine(), {each.experiment.chunk for each in events}
    before = {
        each.chunk: outside_effort(each, engine, dataset.robot.dynamics)
        for each in dataset.experiments()
        if each.chunk in chunks
    }

    def is_wrong(event: Event) -> bool:
        if (signal := before[event.experiment.chunk]) is None:
            return True
        within = (signal.time >= event.start) & (signal.time <= event.end)
        return bool(np.nansum(signal.error[within] ** 2) * signal.period > _AS_WRONG * event.square_error)

    return list(filter(is_wrong, events))


def differ(one: Sequence[Disturbance], other: Sequence[Disturbance]) -> bool:
    """Whether two lists are more than the same stretches with their ends a little moved."""
    shared = sum(
        max(min(first["end"], second["end"]) - max(first["start"], second["start"]), 0.0)
        for first in one
        for second in other
        if first["recording"] == second["recording"]
    )
    total = sum(each["end"] - each["start"] for each in (*one, *other))
    return len(one) != len(other) or total - 2 * shared > _MOVED * total


def _said(each: Disturbance) -> str:
    where = f" on {' or '.join(each['links'][:2])}" if len(each["links"]) < 3 else ""
    size = f"about {np.linalg.norm(each['force']):.2g} N{where}, " if each["force"] else ""
    return f"{each['start']:.1f} to {each['end']:.1f} s ({size}felt by {listing(each['joints'], 3)})"


def _by_recording(disturbances: Sequence[Disturbance]) -> Iterator[tuple[str, list[Disturbance]]]:
    for name in dict.fromkeys(each["recording"] for each in disturbances):
        yield name, [each for each in disturbances if each["recording"] == name]


def disturbance_findings(skipped: Sequence[Disturbance], kept: Sequence[Disturbance]) -> Iterator[Finding]:
    """`kept` are those that were too long or too many to leave out."""
    for name, own in _by_recording(skipped):
        seconds = sum(each["end"] - each["start"] for each in own)
        cause = f"An outside force acts for {seconds:.1f} s, which is left out: {listing(map(_said, own), _SHOWN)}."
        fix = "If nothing touched the robot, set `residuals.skip_disturbances` to false in the phase's config."
        yield Finding("disturbed", "warning", cause, fix, time=own[0]["start"]).of(name)
    for name, own in _by_recording(kept):
        cause = (
            f"An outside force seems to act from {listing(map(_said, own), _SHOWN)}, which stays in: only stretches "
            f"under {LONGEST:g} s are left out, up to {MOST_SHARE:.0%} of a recording."
        )
        stretches = ",".join(f"[{each['start']:.1f},{each['end']:.1f}]" for each in own)
        fix = f"If something did touch the robot then, set 'recordings.{name}.exclude=[{stretches}]'."
        change = exclude([[round(each["start"], 1), round(each["end"], 1)] for each in own])
        yield Finding("disturbance_kept", "warning", cause, fix, changes=(change,), time=own[0]["start"]).of(name)
