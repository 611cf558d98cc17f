"""A workspace: a folder with dvc.yaml, params.yaml, conf/, stages/, data/ and runs/."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from sysid_pipeline.artifacts.disturbances import Disturbance
from sysid_pipeline.artifacts.recordings import RecordingReport
from sysid_pipeline.artifacts.scores import Scores
from sysid_pipeline.artifacts.solution import SolutionRecord
from sysid_pipeline.artifacts.summary import Summary
from sysid_pipeline.artifacts.verdicts import PhaseOutcome, VerdictFile
from sysid_pipeline.campaign.config.params import read_params
from sysid_pipeline.model.supports import STAND, SUPPORTS, least_held
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, VerdictError, unknown_name
from sysid_pipeline.support.storage import read_artifact, read_bytes, read_json

# A run with nothing to do needs none of these, and would spend a third of its time importing them.
if TYPE_CHECKING:
    from sysid_pipeline.assets.formats import ReadOptions
    from sysid_pipeline.campaign.config.schema import Config, RecordingConfig
    from sysid_pipeline.estimation.calibration.chain import Chain
    from sysid_pipeline.estimation.dataset import Dataset
    from sysid_pipeline.estimation.model import Model
    from sysid_pipeline.estimation.problem import Problem
    from sysid_pipeline.estimation.terms.parameters import Parameter
    from sysid_pipeline.model.chunk import Chunk
    from sysid_pipeline.model.controller import Controller
    from sysid_pipeline.model.robot import Robot
    from sysid_pipeline.model.tool_poses import ToolPoses

ASSET = "robot.usda"
GENERATED = "runs/source/asset/generated.usda"  # from a source that is MJCF or URDF
SWEEP_INPUTS = "runs/sweep/inputs.json"  # the digests of the config and the files that the last sweep started from
PREVIEW = ".dvc/tmp/sysid-best.npz"  # the best rollout of the solve that is under way, or of the last
REHEARSAL, PLAYBACK = "runs/rehearse/rehearsal.json", "runs/rehearse/rehearsal.html"
REJECTED = "rejected.json"  # beside a phase's input asset: the parameters of each phase that was rejected so far


class WorkspaceFiles:
    """Reads runs/ and params.yaml as they are now, which is what a stage needs. See `FrozenRun` for a result."""

    def __init__(self, root: str | Path = ".") -> None:
        self.root = Path(root)
        if not is_workspace(self.root):
            raise InputError(
                self.root.resolve(), "this is not a workspace", "Make one with `sysid init`, or name one with -C."
            )
        self.unit: str | None = None
        self._parsed: tuple[bytes, Config] | None = None

    @property
    def home(self) -> Path:
        """The folder that holds runs/."""
        return self.root

    @property
    def runs(self) -> Path:
        """The stages' outputs."""
        return self.home / "runs"

    def file(self, name: str) -> Path | None:
        """An output, such as runs/report.html, or None if it is not there."""
        return self.root / name if (self.root / name).is_file() else None

    def shown(self, asset: Path) -> Path:
        """Where the user finds an asset."""
        return asset

    @property
    def config(self) -> Config:
        """The config of the last attempt, or of the one under way: params.yaml."""
        text = read_bytes(self.root / "params.yaml")
        if self._parsed is None or self._parsed[0] != text:
            self._parsed = text, read_params(self.root).config
        return self._parsed[1]

    def _whole_summary(self) -> Summary:
        return read_artifact(self.runs / "summary.json", Summary)

    def summary(self) -> Summary:
        """runs/summary.json, with the figures of the unit in view."""
        summary = self._whole_summary()
        if self.unit is None:
            return summary
        if (own := summary.get("units", {}).get(self.unit)) is None:
            raise unknown_name(self.root, "unit", self.unit, summary.get("units", {}))
        if not own["accepted"]:
            raise VerdictError(f"{self.root}: unit {self.unit} was rejected: {'; '.join(own['reasons'])}.")
        summary["asset"], summary["asset_sha256"] = own["asset"], own["asset_sha256"]
        summary["held_out"], summary["parameters"] = own["held_out"], own["parameters"]
        if "disturbances" in own:
            summary["disturbances"] = own["disturbances"]
            summary["every_sample"] = {"held_out": own["every_sample"]} if "every_sample" in own else {}
            summary["undisturbed"] = {"held_out": own["undisturbed"]} if "undisturbed" in own else {}
        return summary

    def scores(self, phase: str, stage: str) -> Scores:
        """What a phase's `baseline` or `replay` measured."""
        return read_artifact(self.runs / phase / stage / "scores.json", Scores)

    def scores_before(self, phase: str) -> Scores:
        """Of a phase's input, without the stretches that its candidate's replay leaves out."""
        return self.scores(phase, "replay/input" if (self.runs / phase / "replay" / "input").is_dir() else "baseline")

    def source_replay(self, phase: str) -> Path:
        """The folder with the source's scores and traces, likewise."""
        again = self.runs / phase / "replay" / ("input" if phase == self.config.campaign[0] else "source")
        return again if again.is_dir() else self.runs / self.config.campaign[0] / "baseline"

    def solution(self, phase: str) -> SolutionRecord:
        """What a phase's solve found."""
        return read_artifact(self.runs / phase / "solve" / "solution.json", SolutionRecord)

    def outcomes(self, asset: Path) -> list[PhaseOutcome]:
        """The verdict of every phase up to the one that passed on this asset."""
        return read_artifact(asset.with_name("verdict.json"), VerdictFile)["history"]

    @property
    def asset(self) -> Path:
        """The campaign's final asset."""
        if not (named := self.summary()["asset"]):
            raise InputError(
                self.root,
                "the last run stopped before it had an asset",
                "See runs/report.html, correct the cause, and run again.",
            )
        return self.home / named

    def problem(self, phase: str, engine: str | None = None) -> Problem:
        """A phase's least-squares problem, as its solve stage sees it."""
        from sysid_pipeline.estimation.fit import fit_phase

        self.require_dynamics()
        if phase not in self.config.campaign:
            raise unknown_name(self.root, "phase", phase, self.config.campaign)
        parameters = self.parameters(phase)
        settings = self.config.phases[phase]
        if not parameters:
            raise InputError(f"phase '{phase}'", "none of its families applies to these logs", "Choose another phase.")
        whole = self.fitting_dataset(phase).training_only()
        dataset = whole.skipping(self.disturbances(phase))
        if chosen := self._chosen_model(phase):
            return chosen.problem(dataset, settings.residuals, settings.solver, engine)
        solved = self._solved_model(phase)
        weighting = solved.weighting if solved else None
        problem = dataset.problem(
            parameters, settings.residuals, dataset.engine(engine)[0], settings.solver, weighting=weighting
        )
        if engine:
            whole = replace(whole, simulation=whole.simulation.model_copy(update={"engine": engine}))
        problem.solve_whole_phase = lambda journal: fit_phase(whole, parameters, settings, journal).solution
        return problem

    def fitting_dataset(self, phase: str, whole: Dataset | None = None) -> Dataset:
        """A phase's input asset on the chunks that it uses, with no disturbance left out yet.

        `whole` is that asset on every chunk, if the caller has read it already.
        """
        from sysid_pipeline.estimation.phase import ready_for

        return ready_for(whole or self.dataset(self.input_asset(phase), self.chunks()), self.config.phases[phase])

    def disturbances(self, phase: str) -> list[Disturbance]:
        """The stretches that a phase's solve left out; until it has run, those that its input's did."""
        from sysid_pipeline.campaign.surroundings import found_disturbances

        if (self.runs / phase / "solve" / "solution.json").is_file():
            return self.solution(phase).get("disturbances", [])
        return found_disturbances(self.input_asset(phase))

    def parameters(self, phase: str) -> list[Parameter]:
        """Those that a phase fits: its search's choice, or else those that its check opened."""
        return list(chosen.parameters) if (chosen := self._chosen_model(phase)) else self.opened(phase)

    def opened(self, phase: str) -> list[Parameter]:
        """Those that a phase's check opened."""
        from sysid_pipeline.estimation.terms.parameters import stored_parameters

        return stored_parameters(read_json(self.runs / phase / "check" / "parameters.json")["parameters"])

    def _solved_model(self, phase: str) -> Model | None:
        from sysid_pipeline.estimation.model import Model

        return Model.of(self.solution(phase)) if (self.runs / phase / "solve" / "solution.json").is_file() else None

    def _chosen_model(self, phase: str) -> Model | None:
        return self._solved_model(phase) if self.config.phases[phase].solver.search else None

    def input_asset(self, phase: str) -> Path:
        """The asset that a phase starts from."""
        return self.home / self.config.input_of(phase) / ASSET

    @property
    def source_asset(self) -> Path:
        """The user's robot, as the first phase gets it."""
        return self.input_asset(self.config.campaign[0])

    def robot(self, asset: Path, options: ReadOptions | None = None) -> Robot:
        """An asset as the campaign simulates it: on its stand, or on the ground."""
        from sysid_pipeline.assets.formats import load_robot
        from sysid_pipeline.campaign.surroundings import with_scene, with_touchers

        config = self.config
        robot = with_scene(load_robot(asset, options), asset).tilted(config.robot.base_rpy)
        stated = [SUPPORTS.get(str(config.recording(name).base), STAND) for name in config.recordings]
        return with_touchers(
            replace(robot, support=least_held(robot.support, *stated)), asset, options, config.robot.spheres
        )

    def controller(self, asset: Path) -> Controller:
        """The config's, with what the campaign behind an asset found of it."""
        from sysid_pipeline.campaign.surroundings import found_controller

        return self.config.robot.controller.within(self.root).with_found(found_controller(asset))

    def chunks(self) -> list[Chunk]:
        """Of every recording, in the config's order. Where there are several units, only those of the one in view."""
        everything = self._all_chunks()
        others = _trained_units(everything)[1:]
        return [
            each for each in everything if (each.unit == self.unit if self.unit in others else each.unit not in others)
        ]

    def other_units(self) -> list[str]:
        """The units that have training data, beyond the first. The campaign itself fits the first."""
        named = any(each.unit for each in self.config.recordings.values())
        return _trained_units(self._all_chunks())[1:] if named else []

    def of_unit(self, unit: str | None) -> Self:
        """The same workspace, with one unit's chunks and result in view."""
        view = copy.copy(self)
        view.unit = unit
        return view

    def _all_chunks(self) -> list[Chunk]:
        from sysid_pipeline.model.chunk import load_chunks

        self.require_dynamics()
        return [
            chunk for name in self.config.recordings for chunk in load_chunks(self.runs / "chunk" / name / "chunks.npz")
        ]

    def require_dynamics(self) -> None:
        """Refuse a calibration, for something that needs logs of motion."""
        if self.config.calibration:
            cause = "it is a calibration, which has a geometry but no dynamics"
            fix = "Export it as usd, mjcf or urdf, or give its asset to `sysid fit` and use that workspace."
            raise InputError(self.root, cause, fix)

    def tool_poses(self) -> list[ToolPoses]:
        """A calibration's recordings, in the config's order."""
        from sysid_pipeline.model.tool_poses import ToolPoses
        from sysid_pipeline.telemetry.pose_tables import with_spacing

        assert self.config.calibration is not None
        recordings = [ToolPoses.load(self.runs / "chunk" / name / "chunks.npz") for name in self.config.recordings]
        return with_spacing(recordings, self.config.calibration.spacing)

    def chain(self, asset: Path) -> Chain:
        """A calibration's arm, as an asset has it."""
        from sysid_pipeline.assets.formats import load_robot
        from sysid_pipeline.estimation.calibration.checks import chain_to

        assert self.config.calibration is not None
        return chain_to(load_robot(asset).tilted(self.config.robot.base_rpy), self.config.calibration.link)

    def recording_reports(self) -> dict[str, RecordingReport]:
        """What ingest, align and chunk found, for each recording."""
        return {
            name: read_artifact(self.runs / "chunk" / name / "chunks.json", RecordingReport)
            for name in self.config.recordings
        }

    def dataset(
        self, asset: Path, chunks: Sequence[Chunk] | None = None, options: ReadOptions | None = None
    ) -> Dataset:
        """An asset, ready to replay these chunks, by default the campaign's without what its fit left out."""
        from sysid_pipeline.campaign.surroundings import found_disturbances
        from sysid_pipeline.estimation.dataset import Dataset

        self.require_dynamics()
        own = self.chunks() if chunks is None else chunks
        robot, config = self.robot(asset, options), self.config
        dataset = Dataset(robot, own, self.controller(asset), config.simulation, asset, config.robot.uncertainty)
        return dataset.skipping(found_disturbances(asset)) if chunks is None else dataset

    def mapping_of(self, recording: RecordingConfig) -> Path | Json | None:
        """A recording's mapping: its file, the mapping itself, or None."""
        return self.root / recording.mapping if isinstance(recording.mapping, str) else recording.mapping


def _trained_units(chunks: Sequence[Chunk]) -> list[str]:
    """A recording that names no unit is the first's."""
    return list(dict.fromkeys(each.unit for each in chunks if each.role == "train" and each.unit))


def is_workspace(root: Path) -> bool:
    """Whether a folder has a pipeline and a config."""
    return (root / "dvc.yaml").is_file() and (root / "conf").is_dir()
