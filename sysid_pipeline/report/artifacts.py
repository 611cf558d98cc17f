"""What a campaign's stages wrote, as the summary and the report read it. What a run did not reach is empty."""

from dataclasses import dataclass
from pathlib import Path

from sysid_pipeline.model.arrays import Json


@dataclass(frozen=True)
class PhaseArtifacts:
    name: str
    folder: Path
    check: Json
    baseline: Json
    solution: Json
    replay: Json
    verdict: Json


@dataclass(frozen=True)
class Artifacts:
    asset: str | None
    asset_sha256: str | None
    robot_findings: list[Json]
    recordings: dict[str, Json]
    phases: list[PhaseArtifacts]
    analysis: Json
    waived: tuple[str, ...]

    @property
    def before(self) -> tuple[Path, Json] | None:
        """The folder and scores of the source's replay."""
        return next(((phase.folder / "baseline", phase.baseline) for phase in self.phases[:1] if phase.baseline), None)

    @property
    def after(self) -> tuple[Path, Json] | None:
        """The same for the final asset."""
        return next(
            (
                (phase.folder / "replay", phase.replay)
                for phase in reversed(self.phases)
                if phase.verdict.get("accepted")
            ),
            self.before,
        )
