"""Turn a run's stages into the share that is done."""

from collections.abc import Iterable

from sysid_pipeline.campaign.config.schema import Config
from sysid_pipeline.support.events import Event, FindingRaised, Progress, StageCached, StageStarted, current_listener
from sysid_pipeline.support.findings import FindingRecord

_PER_RECORDING, _PER_PHASE = 3, 6  # stages


class RunProgress:
    """A listener that passes events on, adds `Progress`, and lets each finding through once."""

    def __init__(self, config: Config, until: str | None) -> None:
        self._forward = current_listener()
        before_phases = 2 + sum(_PER_RECORDING + bool(each.simulate) for each in config.recordings.values())
        self._stages = before_phases + (1 if until else _PER_PHASE * len(config.campaign) + 2)
        self._reached = 0
        self._told: set[str] = set()

    def __call__(self, event: Event) -> None:
        """Take one event."""
        if isinstance(event, FindingRaised):
            if event.message in self._told:
                return
            self._told.add(event.message)
        self._forward(event)
        if isinstance(event, StageStarted | StageCached):
            self._forward(Progress(event.stage, event.name, min(self._reached / self._stages, 1.0)))
            self._reached += 1

    def finish(self, findings: Iterable[FindingRecord]) -> None:
        """Tell the findings that no stage has told, since cached stages are silent."""
        for finding in findings:
            self(FindingRaised(None, None, finding["code"], finding["severity"], finding["message"]))
        self._forward(Progress(None, None, 1.0))
