"""What a campaign's stages wrote, as the summary and the report read it. What a run did not reach is empty or None."""

from dataclasses import dataclass
from pathlib import Path

from sysid_pipeline.artifacts.analysis import Analysis, Check
from sysid_pipeline.artifacts.recordings import RecordingReport
from sysid_pipeline.artifacts.scores import Scores
from sysid_pipeline.artifacts.solution import SolutionRecord
from sysid_pipeline.artifacts.verdicts import PhaseOutcome
from sysid_pipeline.support.findings import FindingRecord


@dataclass(frozen=True)
class PhaseArtifacts:
    """One phase's files."""

    name: str
    folder: Path
    check: Check
    baseline: Scores | None
    solution: SolutionRecord | None
    replay: Scores | None
    verdict: PhaseOutcome | None


@dataclass(frozen=True)
class Artifacts:
    """The whole campaign's files."""

    asset: str | None
    asset_sha256: str | None
    robot_findings: list[FindingRecord]
    recordings: dict[str, RecordingReport]
    phases: list[PhaseArtifacts]
    analysis: Analysis
    waived: tuple[str, ...]
    source_replay: tuple[Path, Scores] | None = None  # without the stretches that the final asset's leaves out

    @property
    def decisive(self) -> PhaseArtifacts | None:
        """The last phase that was accepted, or else the last that was solved."""
        solved = [phase for phase in self.phases if phase.solution and phase.solution["parameters"]]
        return next(
            reversed([phase for phase in solved if phase.verdict and phase.verdict["accepted"]] or solved), None
        )

    @property
    def before(self) -> tuple[Path, Scores] | None:
        """The folder and scores of the source's replay."""
        first = ((phase.folder / "baseline", phase.baseline) for phase in self.phases[:1] if phase.baseline)
        return self.source_replay or next(first, None)

    @property
    def after(self) -> tuple[Path, Scores] | None:
        """The same for the final asset."""
        return next(
            (
                (phase.folder / "replay", phase.replay)
                for phase in reversed(self.phases)
                if phase.replay and phase.verdict and phase.verdict["accepted"]
            ),
            self.before,
        )
