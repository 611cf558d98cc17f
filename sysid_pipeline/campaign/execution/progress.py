"""Turn a run's stages into the share that is done, and the time that is left."""

import time
from collections.abc import Iterable

from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.events import (
    Event,
    FindingRaised,
    Progress,
    StageCached,
    StageProgress,
    StageStarted,
    current_listener,
)
from sysid_pipeline.support.findings import FindingRecord

_PER_RECORDING, _PER_PHASE = 3, 6  # stages
_SOLVE_WEIGHT = 30  # a solve counts as this many other stages
_LEAST_SECONDS = 2.0  # of a solve, before its pace says anything


class RunProgress:
    """A listener that passes events on, adds `Progress`, and lets each finding through once."""

    def __init__(self, plan: Json, until: str | None) -> None:
        self._forward = current_listener()
        before_phases = 2 + _PER_RECORDING * len(plan["recordings"]) + len(plan["simulated"])
        self._solves = 0 if until else len(plan["phases"])
        self._others = before_phases + (1 if until else (_PER_PHASE - 1) * self._solves + 2)
        self._total = self._others + _SOLVE_WEIGHT * self._solves
        self._before, self._within = 0.0, 0.0  # the share done before this stage, and of this stage
        self._started, self._durations = time.monotonic(), list[float]()
        self._told: set[str] = set()

    def __call__(self, event: Event) -> None:
        """Take one event."""
        if isinstance(event, StageProgress):
            if event.stage == "solve":
                self._within = max(self._within, event.share)
                share = self._before + self._within * (_SOLVE_WEIGHT - 1) / self._total
                self._forward(Progress(event.stage, event.name, min(share, 1.0), self._seconds_left()))
            return
        if isinstance(event, FindingRaised):
            if event.message in self._told:
                return
            self._told.add(event.message)
        self._forward(event)
        if isinstance(event, StageStarted | StageCached):
            self._begin(event)

    def _begin(self, event: Event) -> None:
        self._durations.append(time.monotonic() - self._started)
        self._started, self._within = time.monotonic(), 0.0
        self._before = min(1 - (self._others + _SOLVE_WEIGHT * self._solves) / self._total, 1.0)
        self._solves -= event.stage == "solve"
        self._others -= event.stage != "solve"
        self._forward(Progress(event.stage, event.name, self._before))

    def _seconds_left(self) -> float | None:
        """Later solves are taken to last as long as this one."""
        spent = time.monotonic() - self._started
        if spent < _LEAST_SECONDS or not self._within:
            return None
        usual = sorted(self._durations)[len(self._durations) // 2]
        return spent / self._within * (1 + self._solves) - spent + self._others * usual

    def finish(self, findings: Iterable[FindingRecord]) -> None:
        """Tell the findings that no stage has told, since cached stages are silent."""
        for finding in findings:
            self(FindingRaised(None, None, finding["code"], finding["severity"], finding["message"]))
        self._forward(Progress(None, None, 1.0))
