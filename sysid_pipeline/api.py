"""Everything that a command does, as a call that returns data and prints nothing.

Libraries are imported by the call that needs them, so that a command starts quickly.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, overload

from sysid_pipeline.artifacts.analysis import Check
from sysid_pipeline.artifacts.history import ListedRun, RunComparison
from sysid_pipeline.artifacts.provenance import Audit
from sysid_pipeline.artifacts.summary import Summary
from sysid_pipeline.campaign.execution.dvc_child import starting_ahead
from sysid_pipeline.campaign.history.frozen import open_run
from sysid_pipeline.campaign.history.store import copy_file
from sysid_pipeline.campaign.plugins import load_plugins
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.operations.as_files import as_files, mapping_as_given
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, VerdictError
from sysid_pipeline.support.events import Listener, listening
from sysid_pipeline.support.findings import FindingRecord, as_records
from sysid_pipeline.support.storage import plain, protecting

if TYPE_CHECKING:
    import pandas as pd

    from sysid_pipeline.campaign.config.schema import Config
    from sysid_pipeline.campaign.execution.runner import CancelFlag
    from sysid_pipeline.estimation.problem import Problem
    from sysid_pipeline.model.robot import Robot

File = str | PathLike[str]
Log = Any  # a path, a DataFrame, or a dictionary of arrays
Model = Any  # a path, or a `mujoco.MjSpec`
GivenMapping = File | Json | None  # a mapping's file, or its content


def _path(file: File | None) -> Path | None:
    return None if file is None else Path(file)


class Workspace:
    """A folder that holds a campaign's config, pipeline and results. Threads may each use one of their own.

    Its result is the run that last finished or was restored. Edits, checks, failures and cancels leave that as it was.
    """

    def __init__(self, root: File = ".") -> None:
        self.root = WorkspaceFiles(Path(root)).root
        self.runs = self.root / "runs"

    def _result(self, run: int | None = None) -> WorkspaceFiles:
        return open_run(self.root, run)

    @property
    def config(self) -> "Config":
        """The config of the result. `compose` gives that of the next run."""
        return self._result().config

    @property
    def asset(self) -> Path:
        """The result's final asset."""
        result = self._result()
        return result.shown(result.asset)

    def summary(self) -> Summary:
        """The result's summary. Until a run has finished, that of the attempt which stopped."""
        return self._result().summary()

    def problem(self, phase: str, engine: str | None = None) -> "Problem":
        """A phase's least-squares problem, as its solve stage saw it."""
        return self._result().problem(phase, engine)

    @classmethod
    def create(
        cls,
        root: File,
        *,
        robot: Model,
        train: Log | Sequence[Log],
        validation: Log | Sequence[Log] = (),
        test: Log | Sequence[Log] = (),
        mapping: GivenMapping = None,
        recipe: str = "auto",
        identify: Sequence[str] | None = None,
        overrides: Sequence[str] = (),
        copy: bool = False,
    ) -> Self:
        """`sysid init`. `identify` makes one phase, named `fit`, of these families. Overrides are saved.

        A log or a robot that is given in memory is saved under data/. If a log leaves questions open, the error has
        them as `questions`, and the workspace is kept for `fix` to answer them.
        """
        from sysid_pipeline.campaign.recording_files import recordings_for
        from sysid_pipeline.campaign.scaffold import Blueprint, create_workspace, listed_phase

        families = identify.split(",") if isinstance(identify, str) else identify
        phases = {} if families is None else dict([listed_phase(families)])
        with as_files() as files:
            logs = recordings_for(files.logs(train=train, validation=validation, test=test), mapping_as_given(mapping))
            blueprint = Blueprint(
                files.robot(robot), logs, recipe, phases, overrides=overrides, copy=copy, scratch=files.folder
            )
            create_workspace(Path(root), blueprint, keeps_questions=True)
        return cls(Path(root))

    @classmethod
    def for_calibration(
        cls,
        root: File,
        *,
        robot: Model,
        link: str,
        train: Log | Sequence[Log],
        validation: Log | Sequence[Log] = (),
        test: Log | Sequence[Log] = (),
        spacing: float | None = None,
        mapping: GivenMapping = None,
        overrides: Sequence[str] = (),
        copy: bool = False,
    ) -> Self:
        """The workspace of `sysid calibrate`, ready to `run`. `spacing` is in metres."""
        from sysid_pipeline.campaign.recording_files import recordings_for
        from sysid_pipeline.campaign.scaffold import Blueprint, calibration_phase, create_workspace

        settings = {"calibration": {"link": link, "spacing": spacing}}
        with as_files() as files:
            logs = recordings_for(files.logs(train=train, validation=validation, test=test), mapping_as_given(mapping))
            blueprint = Blueprint(files.robot(robot), logs, phases=dict([calibration_phase()]), settings=settings)
            create_workspace(Path(root), replace(blueprint, overrides=overrides, copy=copy, scratch=files.folder))
        return cls(Path(root))

    @classmethod
    def from_runspec(cls, runspec: File, root: File, overrides: Sequence[str] = ()) -> tuple[Self, list[str]]:
        """`sysid import-runspec`: the new workspace, and the settings that have no meaning here."""
        from sysid_pipeline.campaign.runspec.importing import import_runspec

        dropped = import_runspec(Path(runspec), Path(root), overrides)
        return cls(Path(root)), dropped

    def add(
        self,
        *,
        train: Log | Sequence[Log] = (),
        validation: Log | Sequence[Log] = (),
        test: Log | Sequence[Log] = (),
        mapping: GivenMapping = None,
        copy: bool = False,
    ) -> list[str]:
        """`sysid add`. Returns the new recordings' names."""
        from sysid_pipeline.campaign.recording_files import add_recordings

        with as_files() as files:
            logs = files.logs(train=train, validation=validation, test=test)
            scratch = files.folder if any(files.folder.iterdir()) else None
            return add_recordings(
                self.root, logs, mapping_as_given(mapping), copy, scratch=scratch, keeps_questions=True
            )

    def edit(self, changes: Mapping[str, Any] | Sequence[str] = (), *, unset: Sequence[str] = ()) -> None:
        """Save values in conf/, keeping its comments: by dotted key, or as KEY=VALUE. `unset` keys are removed first.

        If the result is not a valid config, nothing is written.
        """
        from sysid_pipeline.campaign.config.editing import as_changes, edit_config

        edit_config(self.root, changes if isinstance(changes, Mapping) else as_changes(changes), unset)

    def fix(self, answers: Sequence[float] = ()) -> Json:
        """`sysid fix`. Returns the `finding` that it mended, and the `edits` that it made.

        `answers` has an option's number, from 1, for each open question. By default each gets its first.
        """
        from sysid_pipeline.operations.fix import fix

        return fix(self.root, answers)

    def compose(self, overrides: Sequence[str] = ()) -> "Config":
        """The config that the next run would use."""
        from sysid_pipeline.campaign.config.composition import compose_config

        return compose_config(self.root, overrides)

    @overload
    def run(
        self,
        overrides: Sequence[str] = (),
        *,
        until: None = None,
        on_event: Listener | None = None,
        cancel: "CancelFlag | None" = None,
    ) -> Summary: ...

    @overload
    def run(
        self,
        overrides: Sequence[str] = (),
        *,
        until: Literal["check"],
        on_event: Listener | None = None,
        cancel: "CancelFlag | None" = None,
    ) -> Check: ...

    def run(
        self,
        overrides: Sequence[str] = (),
        *,
        until: Literal["check"] | None = None,
        on_event: Listener | None = None,
        cancel: "CancelFlag | None" = None,
    ) -> Summary | Check:
        """`sysid run`. Returns the summary, or with `until`, the first phase's check.

        Overrides hold for this run alone. `on_event` is called in this thread. Setting `cancel` raises `Cancelled`.
        """
        with starting_ahead(), listening(on_event):
            from sysid_pipeline.campaign.execution.runner import run_campaign

            try:
                run_campaign(self.root, overrides or (), until, cancel)
            except VerdictError:
                summary = None if until else WorkspaceFiles(self.root).summary()
                if not (summary and summary["stopped"] and summary["stopped"]["stage"] == "check"):
                    raise
                return summary  # the logs are not of this robot
        if until:
            from sysid_pipeline.campaign.edits import last_check

            return last_check(WorkspaceFiles(self.root))
        return self.summary()

    def traces(self, recording: str, channel: str = "position") -> "pd.DataFrame":
        """A row for each sample and joint: time, joint, chunk, role, command, measured, before and after, in SI."""
        from sysid_pipeline.operations.traces import traces

        return traces(self._result(), recording, channel)

    def evaluate(self, recording: Log | None = None, **options: Any) -> Json:
        """`evaluate`, with this workspace's settings, and by default its final asset."""
        return evaluate(recording, workspace=self, **options)

    def export(
        self,
        to: str,
        output: File,
        unit: str | None = None,
        *,
        timestep: float | None = None,
        gains: File | None = None,
        run: int | None = None,
        widen: float = 1.0,
        unit_spread: float = 0.0,
    ) -> Json:
        """`sysid export`: what the target cannot represent, its held-out error, and whether that is `accepted`."""
        from sysid_pipeline.operations.export import export_result
        from sysid_pipeline.operations.randomisation import Spread

        result, spread = self._result(run).of_unit(unit), Spread(widen, unit_spread)
        return plain(export_result(result, to, Path(output), timestep, _path(gains), spread))

    def audit(self, asset: File | None = None) -> Audit:
        """`sysid audit`, by default of the final asset."""
        return audit(asset or self.asset, self)

    def history(self) -> list[ListedRun]:
        """`sysid history`: the finished runs, oldest first."""
        from sysid_pipeline.campaign.history.keeping import list_runs

        return list_runs(self.root)

    def compare(self, first: int, second: int) -> RunComparison:
        """`sysid compare`."""
        from sysid_pipeline.operations.compare import compare_runs

        return plain(compare_runs(self.root, first, second))

    def restore(self, run: int) -> Summary:
        """`sysid restore`. Returns that run's summary."""
        from sysid_pipeline.campaign.restoring import restore_run

        restore_run(self.root, run)
        return self.summary()

    def sweep(self, overrides: Sequence[str], *, launcher: str | None = None, jobs: int | None = None) -> list[Json]:
        """`sysid sweep`: the rows of runs/sweep.csv, best first."""
        from sysid_pipeline.campaign.sweep import run_sweep

        return run_sweep(WorkspaceFiles(self.root), overrides, launcher, jobs)

    def simsim(self, overrides: Sequence[str] = (), *, commands: Log | None = None) -> Json:
        """`sysid simsim`: how well a known truth is recovered from simulated logs."""
        from sysid_pipeline.operations.simsim import run_simsim

        with as_files() as files:
            return plain(
                run_simsim(WorkspaceFiles(self.root), overrides, None if commands is None else files.log(commands))
            )

    def excite(self, output: File | None = None, **settings: Any) -> Json:
        """`sysid excite`. The settings are its options, such as `max_reach`."""
        from sysid_pipeline.operations.excite import ExciteSettings, design_motion

        return plain(design_motion(self._result(), ExciteSettings.parse(settings, "excite"), _path(output)))

    def rehearse(
        self,
        policy: File,
        *,
        seconds: float = 10.0,
        draws: int = 16,
        log: Log | None = None,
        python: File | None = None,
        command: Sequence[float] | None = None,
    ) -> Json:
        """`sysid rehearse`. This runs the file `policy`. `log` is one that the real robot made under it."""
        from sysid_pipeline.operations.rehearsing.rehearse import rehearse

        with as_files() as files:
            logged = None if log is None else files.log(log)
            return plain(rehearse(self._result(), Path(policy), seconds, draws, logged, _path(python), command))

    def drift(self, recording: Log, *, mapping: GivenMapping = None) -> Json:
        """`sysid drift`: what has changed between the fit's logs and a new one."""
        from sysid_pipeline.operations.drift import drift

        with as_files() as files:
            return plain(drift(self._result(), files.log(recording), mapping_as_given(mapping)))

    def parity(
        self, *, asset: File | None = None, engines: Sequence[str] | None = None, tolerance: float | None = None
    ) -> Json:
        """`sysid parity`. `tolerance` is the RMS difference between engines, in rad."""
        from sysid_pipeline.campaign.parity import run_parity

        return plain(run_parity(self._result(), _path(asset), engines, tolerance))


def evaluate(
    recording: Log | None = None,
    *,
    workspace: Workspace | None = None,
    asset: Model | None = None,
    mapping: GivenMapping = None,
    engine: str = "mujoco",
    window: float | None = None,
    correction: float | None = None,
    scene: File | None = None,
    base: Literal["fixed", "free"] | None = None,
    skip_disturbances: bool = False,
    role: Literal["train", "validation", "test"] | None = None,
    run: int | None = None,
) -> Json:
    """`sysid evaluate`. `window` is in seconds and `correction` in Hz. Without a workspace, give `asset`."""
    from sysid_pipeline.operations import evaluate as operation

    load_plugins(())
    with as_files() as files:
        result = operation.evaluate(
            open_run(workspace.root, run) if workspace else None,
            None if recording is None else files.log(recording),
            mapping_as_given(mapping),
            None if asset is None else files.robot(asset),
            engine,
            window,
            correction,
            scene=_path(scene),
            base=base,
            skip_disturbances=skip_disturbances,
            role=role,
        )
    return plain(result)


def excite(robot: Model, output: File, **settings: Any) -> Json:
    """`sysid excite --robot`: a first motion, from a model alone. The settings are its options, such as `floor`."""
    from sysid_pipeline.operations.excite import ExciteSettings, design_first_motion

    with as_files() as files:
        model = files.robot(robot)
        if model.is_relative_to(files.folder):  # the motion names its model, which `record` reads again
            copy_file(model, Path(output) / model.name)
            model = Path(output) / model.name
    return plain(design_first_motion(model, ExciteSettings.parse(settings, "excite"), Path(output)))


def record(
    motion: File,
    driver: File,
    output: File,
    *,
    confirm: Callable[[Json], bool],
    options: Mapping[str, str] | None = None,
    python: File | None = None,
) -> Json:
    """`sysid record`. This moves a robot, once `confirm` has been shown the plan and has returned True."""
    from sysid_pipeline.operations.recording.record import prepare

    session = prepare(Path(motion), str(driver), Path(output), options or {}, _path(python))
    if not confirm(session.plan):
        raise InputError(motion, "playing it was not confirmed, so nothing was connected", "Answer yes, or add --yes.")
    return session.run()


def audit(asset: File, workspace: Workspace | None = None) -> Audit:
    """`sysid audit`: what produced an asset, and whether it is all still as it was."""
    from sysid_pipeline.campaign.provenance.audit import audit_asset

    return audit_asset(Path(asset), workspace.root if workspace else None)


def _robot(file: File, prim: str | None, variants: Mapping[str, str] | None) -> "Robot":
    from sysid_pipeline.assets.formats import ReadOptions, Selection, load_robot

    return load_robot(Path(file), ReadOptions(Selection(prim=prim, variants=dict(variants or {}))))


def inspect(
    path: Log | Model,
    *,
    mapping: GivenMapping = None,
    robot: Model | None = None,
    prim: str | None = None,
    variants: Mapping[str, str] | None = None,
    preview: File | None = None,
    plugins: Sequence[File] = (),
) -> Json:
    """`sysid inspect`: a robot or a log as it was understood, with findings."""
    from sysid_pipeline.assets.formats import is_robot_file, robot_files
    from sysid_pipeline.operations.inspect import describe_log, describe_robot

    load_plugins(list(map(str, plugins)))
    with as_files() as files:
        file, model = files.either(path), None if robot is None else files.robot(robot)
        if is_robot_file(file):
            return plain(describe_robot(_robot(file, prim, variants)))
        with protecting(robot_files(model) if model and preview else ()):
            read = _robot(model, prim, variants) if model else None
            return plain(describe_log(file, mapping_as_given(mapping), read, _path(preview)))


def convert(
    recording: Log,
    output: File,
    *,
    mapping: GivenMapping = None,
    robot: Model | None = None,
    prim: str | None = None,
    shift_commands: float = 0.0,
    plugins: Sequence[File] = (),
) -> list[FindingRecord]:
    """`sysid convert`: write the canonical CSV, with commands moved later by this many seconds."""
    from sysid_pipeline.assets.formats import robot_files
    from sysid_pipeline.operations.inspect import convert_log

    load_plugins(list(map(str, plugins)))
    with as_files() as files:
        file, model = files.log(recording), None if robot is None else files.robot(robot)
        read = _robot(model, prim, None) if model else None
        with protecting(robot_files(model) if model else ()):
            return as_records(convert_log(file, Path(output), mapping_as_given(mapping), read, shift_commands))


def install_engine(name: str, *, accept_licence: bool = False) -> Path:
    """`sysid install-engine`. Returns the folder of its environment. This is the one call that downloads."""
    from sysid_pipeline.engines.external.environments import install

    return install(name, accept_licence)
