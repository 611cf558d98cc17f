"""A workspace: a folder with dvc.yaml, params.yaml, conf/, stages/, data/ and runs/."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from sysid_pipeline.analysis.bench import Bench
from sysid_pipeline.assets.formats import ReadOptions, load_robot
from sysid_pipeline.campaign.config import Config, RecordingConfig
from sysid_pipeline.campaign.params import read_params
from sysid_pipeline.fitting.parameters import Parameter
from sysid_pipeline.fitting.problem import Problem
from sysid_pipeline.model.arrays import Json
from sysid_pipeline.model.chunk import Chunk, load_chunks
from sysid_pipeline.model.errors import InputError, unknown_name
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.model.storage import read_json

ASSET = "robot.usda"
REJECTED = "rejected.json"  # beside a phase's input asset: the parameters of each phase that was rejected so far


class Workspace:
    """Reads what a run has produced, under the config that it was run with."""

    def __init__(self, root: str | Path = ".") -> None:
        self.root = Path(root)
        if not is_workspace(self.root):
            raise InputError(
                self.root.resolve(), "this is not a workspace", "Make one with `sysid init`, or name one with -C."
            )
        self.runs = self.root / "runs"

    @cached_property
    def config(self) -> Config:
        return read_params(self.root).config

    def run(self, overrides: Sequence[str] = ()) -> Json:
        """What `sysid run` does. Returns the summary, whose `accepted` is the verdict."""
        from sysid_pipeline.campaign.runner import run_campaign

        vars(self).pop("config", None)
        run_campaign(self.root, overrides)
        return self.summary()

    def summary(self) -> Json:
        return read_json(self.runs / "summary.json")

    @property
    def asset(self) -> Path:
        """The campaign's final asset."""
        if not (named := self.summary()["asset"]):
            raise InputError(
                self.root,
                "the last run stopped before it had an asset",
                "See runs/report.html, correct the cause, and run again.",
            )
        return self.root / named

    def problem(self, phase: str, engine: str | None = None) -> Problem:
        """A phase's least-squares problem, as its solve stage sees it."""
        if phase not in self.config.campaign:
            raise unknown_name(self.root, "phase", phase, self.config.campaign)
        parameters = self.parameters(phase)
        settings = self.config.phases[phase]
        if not parameters:
            raise InputError(f"phase '{phase}'", "none of its families applies to these logs", "Choose another phase.")
        bench = self.bench(self.input_asset(phase))
        return bench.problem(parameters, settings.residuals, bench.engine(engine)[0], settings.solver)

    def parameters(self, phase: str) -> list[Parameter]:
        return [
            Parameter.from_json(entry)
            for entry in read_json(self.runs / phase / "check" / "parameters.json")["parameters"]
        ]

    def input_asset(self, phase: str) -> Path:
        return self.root / self.config.input_of(phase) / ASSET

    @property
    def source_asset(self) -> Path:
        return self.input_asset(self.config.campaign[0])

    def robot(self, asset: Path, options: ReadOptions | None = None) -> Robot:
        """An asset as the campaign simulates it: on its stand."""
        return load_robot(asset, options).tilted(self.config.robot.base_rpy)

    def chunks(self) -> list[Chunk]:
        return [
            chunk for name in self.config.recordings for chunk in load_chunks(self.runs / "chunk" / name / "chunks.npz")
        ]

    def recording_reports(self) -> dict[str, Json]:
        """What ingest, align and chunk found, for each recording."""
        return {name: read_json(self.runs / "chunk" / name / "chunks.json") for name in self.config.recordings}

    def bench(self, asset: Path, chunks: Sequence[Chunk] | None = None, options: ReadOptions | None = None) -> Bench:
        chunks = self.chunks() if chunks is None else chunks
        return Bench(self.robot(asset, options), chunks, self.config.robot.controller, self.config.simulation, asset)

    def mapping_of(self, recording: RecordingConfig) -> Path | Json | None:
        return self.root / recording.mapping if isinstance(recording.mapping, str) else recording.mapping


def is_workspace(root: Path) -> bool:
    return (root / "dvc.yaml").is_file() and (root / "conf").is_dir()
