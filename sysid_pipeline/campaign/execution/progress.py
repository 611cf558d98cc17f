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

RECORDING_STAGES = ("generate", "ingest", "align", "chunk")
PHASE_STAGES = ("check", "baseline", "solve", "apply", "replay", "gate")
_SOLVE_WEIGHT = 30  # a solve counts as this many other stages
_LEAST_SECONDS = 2.0  # of a solve, before its pace says anything


def stages_of(plan: Json) -> list[tuple[str, str | None]]:
    """Each stage of dvc.yaml with its recording or phase, after all that it depends on."""
    return [
        ("configure", None),
        ("source", None),
        *(("generate", name) for name in plan["simulated"]),
        *((stage, name) for stage in RECORDING_STAGES[1:] for name in plan["recordings"]),
        *((stage, name) for name in plan["phases"] for stage in PHASE_STAGES),
        ("analyse", None),
        ("report", None),
    ]


class RunProgress:
    """A listener that passes events on, adds `StageCached` and `Progress`, and lets each finding through once."""

    def __init__(self, plan: Json, until: str | None) -> None:
        self._forward = current_listener()
        self._waiting = stages_of(plan)
        if until:
            del self._waiting[[stage for stage, _ in self._waiting].index(until) + 1 :]
        self._solves = sum(stage == "solve" for stage, _ in self._waiting)
        self._others = len(self._waiting) - self._solves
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
        if isinstance(event, StageStarted) and (event.stage, event.name) in self._waiting:
            self._pass_over(self._needed_by(event))
            self._begin(event)
        else:
            self._forward(event)

    def _needed_by(self, started: Event) -> list[tuple[str, str | None]]:
        earlier = self._waiting[: self._waiting.index((str(started.stage), started.name))]
        own_only = started.stage in RECORDING_STAGES
        return [(stage, name) for stage, name in earlier if not own_only or name in (None, started.name)]

    def _pass_over(self, stages: list[tuple[str, str | None]]) -> None:
        """A stage that was needed and never started was up to date, or came from DVC's cache."""
        for stage, name in stages:
            self._begin(StageCached(stage, name))

    def _begin(self, event: Event) -> None:
        self._forward(event)
        self._waiting.remove((str(event.stage), event.name))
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
        self._pass_over(list(self._waiting))
        for finding in findings:
            self(FindingRaised(None, None, finding["code"], finding["severity"], finding["message"]))
        self._forward(Progress(None, None, 1.0))
