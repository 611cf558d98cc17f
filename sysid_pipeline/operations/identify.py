"""The whole estimator in one call, with no workspace. It calls the same functions as the stages do."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from sysid_pipeline.artifacts.analysis import Check
from sysid_pipeline.artifacts.recordings import RecordingReport
from sysid_pipeline.artifacts.solution import SolutionRecord
from sysid_pipeline.artifacts.summary import Summary
from sysid_pipeline.artifacts.verdicts import PhaseOutcome
from sysid_pipeline.campaign.plugins import load_plugins
from sysid_pipeline.campaign.provenance.record import changed_values
from sysid_pipeline.campaign.recording_files import recordings_for
from sysid_pipeline.campaign.scaffold import Blueprint, create_workspace, listed_phase, recipe_phase
from sysid_pipeline.campaign.summary import condense
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.estimation.checks.screening import (
    at_the_start,
    faults_of_the_logs,
    faults_of_the_setup,
    stop_on_errors,
)
from sysid_pipeline.estimation.checks.understood import understood
from sysid_pipeline.estimation.conclusions.analysis import CampaignResult, conclude
from sysid_pipeline.estimation.dataset import Dataset
from sysid_pipeline.estimation.draws import draws
from sysid_pipeline.estimation.fit import fit_phase
from sysid_pipeline.estimation.gate import decide
from sysid_pipeline.estimation.optimizers.checkpoint import Journal
from sysid_pipeline.estimation.phase import PhaseConfig, open_parameters, ready_for
from sysid_pipeline.estimation.posterior import Posterior
from sysid_pipeline.estimation.records import opened_values, solution_record, solved_dynamics, written_values
from sysid_pipeline.estimation.scoring import phase_scores
from sysid_pipeline.estimation.settings import AnalysisConfig, SimulationSettings
from sysid_pipeline.estimation.terms.logged_gains import with_logged_gains
from sysid_pipeline.estimation.terms.parameters import Parameter
from sysid_pipeline.model.controller import Controller
from sysid_pipeline.operations.identify_inputs import GivenLog, GivenRobot, given_logs
from sysid_pipeline.report.artifacts import Artifacts, PhaseArtifacts
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, VerdictError
from sysid_pipeline.support.findings import as_records, worst_first
from sysid_pipeline.support.storage import plain
from sysid_pipeline.telemetry.chunking import SplitSettings
from sysid_pipeline.telemetry.loading import LogToRead, Understood, understand_logs
from sysid_pipeline.telemetry.mapping import joint_facts, load_mapping
from sysid_pipeline.telemetry.reading.cutting import read_and_cut

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Task:
    """What `identify` was asked."""

    robot: GivenRobot
    logs: list[GivenLog]
    mapping: Path | Json | None
    families: Sequence[str] | None
    plugins: list[str]

    @property
    def phase(self) -> tuple[str, Json]:
        """The name and the settings of the one phase that `sysid init` would make."""
        return recipe_phase("auto") if self.families is None else listed_phase(self.families)

    def recordings(self, paths: Sequence[Path]) -> list[Json]:
        """The settings of each log, if it is at that path."""
        roles: dict[str, list[Path]] = {"train": [], "validation": []}
        for log, path in zip(self.logs, paths):
            roles[log.role].append(path)
        return recordings_for(roles, self.mapping)


@dataclass(frozen=True, eq=False)
class Estimate:
    """A fit and its verdict. `summary` is what runs/summary.json would hold, less the names of files."""

    summary: Summary
    _task: Task = field(repr=False)
    _solution: SolutionRecord = field(repr=False)
    _posterior: Posterior | None = field(repr=False)

    def draws(self, count: int = 64, seed: int = 0) -> "pd.DataFrame":
        """Robots that this one could be: a row for each, and a column in SI for each fitted or assumed value."""
        import pandas as pd

        if not self.summary["accepted"] or self._posterior is None:
            raise VerdictError(f"The fit was not accepted, so there is nothing to draw from. {self.summary['next']}")
        values = draws(self._posterior, count, np.random.default_rng(seed))
        return pd.DataFrame(values, columns=self._posterior.space.names)

    def export(self, to: str, output: Any, *, timestep: float | None = None, gains: Any = None) -> Json:
        """As `Workspace.export`. The solution passes through the stages, so that the file has its provenance."""
        from sysid_pipeline.campaign.execution.in_process import run_stages
        from sysid_pipeline.operations.export import export_result

        if not self.summary["accepted"]:
            raise VerdictError(f"The fit was not accepted, so there is nothing to export. {self.summary['next']}")
        task, (name, settings) = self._task, self._task.phase
        with tempfile.TemporaryDirectory() as scratch:
            folder, root = Path(scratch), Path(scratch) / "workspace"
            recordings = task.recordings([log.as_file(folder) for log in task.logs])
            config = {"plugins": task.plugins} if task.plugins else {}
            create_workspace(
                root, Blueprint(task.robot.as_file(folder), recordings, phases={name: settings}, settings=config)
            )
            run_stages(root, lambda _: None, solved={name: self._solution})
            return plain(export_result(WorkspaceFiles(root), to, Path(output), timestep, gains and Path(gains)))


def identify(
    robot: Any,
    train: Any,
    validation: Any = (),
    mapping: Any = None,
    families: Sequence[str] | None = None,
    *,
    plugins: Sequence[Any] = (),
) -> Estimate:
    """Fit a robot to its logs, as `sysid fit` does on its defaults, and write nothing.

    `robot` is a path or an `MjSpec`. A log is a path, a DataFrame, or a dictionary of arrays such as
    {"time": (N,), "position": (N, J)}; several are a list. Without `validation`, the end of each training log is held
    out. `mapping` is a file or a dictionary. With `families`, only those are fitted; otherwise the model is chosen.

    `plugins` are Python files or modules with an effect or a reader of your own.

    Faults that stop a fit are raised, and so are open questions about a log: give that error's `draft` as the mapping
    to take the likeliest answers. A fit that is refused is returned, and `summary["accepted"]` is False.
    """
    names = [str(Path(name).absolute()) if str(name).endswith(".py") else name for name in plugins]
    load_plugins(names)
    logs = given_logs(train=train, validation=validation)
    if not any(log.role == "train" for log in logs):
        raise InputError("train", "no log was given", "Give at least one.")
    mapping = mapping if mapping is None or isinstance(mapping, dict) else Path(mapping).absolute()
    task = Task(
        GivenRobot.of(robot), logs, mapping, families.split(",") if isinstance(families, str) else families, names
    )
    name, phase = task.phase[0], PhaseConfig.parse(task.phase[1], "families")
    source, reports = _read(task)
    parameters, check = _check(source, reports, name, phase)
    solution = solution_record(fit_phase(ready_for(source, phase), parameters, phase, Journal(None)))

    source = source.skipping(solution["disturbances"])
    fitted = _with_solution(source, solution)
    before, after = (phase_scores(dataset, phase.residuals)[0] for dataset in (source, fitted))
    verdict, figures, findings = decide(name, phase.gate, before, after, solution)
    accepted = verdict["accepted"]
    result = CampaignResult(
        dataset=fitted if accepted else source,
        source=source.robot.dynamics,
        parameters=list(opened_values(solution)) if accepted else parameters,
        fitted=[parameter.name for parameter in written_values(solution)] if accepted else [],
        accepted=accepted,
        phase=name,
        solution=solution,
        residuals=phase.residuals,
        scores=(after if accepted else before)["roles"],
    )
    analysis, posterior = conclude(result, AnalysisConfig())

    outcome = cast(PhaseOutcome, {**verdict, **figures, "findings": as_records(findings)})
    artifacts = Artifacts(
        asset=None,
        asset_sha256=None,
        robot_findings=as_records(finding.at(task.robot.path.name) for finding in source.asset.findings),
        recordings=reports,
        phases=[PhaseArtifacts(name, Path(), plain(check), plain(before), solution, plain(after), plain(outcome))],
        analysis=plain(analysis),
        waived=(),
    )
    summary = condense(artifacts)[0]
    summary["changed"] = changed_values(source.robot, source.robot.dynamics, result.dataset.robot.dynamics)
    return Estimate(plain(summary), task, solution, posterior)


def _read(task: Task) -> tuple[Dataset, dict[str, RecordingReport]]:
    """The source's dataset, and what was found in each log."""
    robot, mapping = task.robot.read(), load_mapping(task.mapping)
    joints, chunks, reports = joint_facts(robot), [], {}
    found: dict[str, Understood] = {}
    understand_logs(
        [LogToRead(log.name, mapping, partial(log.read, mapping)) for log in task.logs], robot, found.__setitem__
    )
    for log, entry in zip(task.logs, task.recordings([log.path for log in task.logs])):
        recording, whole_mapping = found[log.name].confirmed(), found[log.name].mapping
        split = {key: plain(value) for key, value in entry.items() if key in SplitSettings.model_fields}
        cut = read_and_cut(recording, SplitSettings.model_validate(split), joints, robot)
        chunks += cut.chunks
        alignment = {"method": "none", "offset": 0.0, "already_shifted": recording.command_shift}
        record = {"sha256": log.sha256, "mapping": whole_mapping, "alignment": alignment, "unused": recording.unused}
        reports[log.name] = plain(record | cut.described(recording))
    return Dataset(robot, chunks, Controller(feedforward="auto"), SimulationSettings()), reports


def _check(
    source: Dataset, reports: dict[str, RecordingReport], name: str, phase: PhaseConfig
) -> tuple[list[Parameter], Check]:
    """The parameters that the phase opens, and what the data can say of them."""
    findings = faults_of_the_logs(source, reports)
    stop_on_errors(findings)
    dataset = ready_for(source, phase)
    parameters = open_parameters(dataset.training_only(), phase, name)
    if not parameters:
        raise InputError("families", "none of them applies to these logs", "Name others, or leave the choice open.")
    findings += faults_of_the_setup(dataset, parameters, reports)
    stop_on_errors(findings)
    check = at_the_start(dataset, parameters, phase.residuals)
    check["understood"] = understood(source, reports)
    check["findings"] = as_records(worst_first(findings))
    return parameters, check


def _with_solution(source: Dataset, solution: SolutionRecord) -> Dataset:
    """The robot that the asset would hold."""
    training = [chunk for chunk in source.chunks if chunk.role == "train"]
    dynamics = with_logged_gains(source.asset, solved_dynamics(source.asset, solution), training)
    return source.with_found(solution["controller"]).with_dynamics(dynamics)
