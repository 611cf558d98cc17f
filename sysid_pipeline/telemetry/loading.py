"""From logs, and whatever the user says of them, to whole mappings and recordings. Every way in comes through here."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sysid_pipeline.model.recording import Recording
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.findings import Finding, worst_first
from sysid_pipeline.telemetry.inference.draft import Draft, draft_mapping
from sysid_pipeline.telemetry.inference.survey import Survey, layout_of
from sysid_pipeline.telemetry.ingest import interpret, open_log
from sysid_pipeline.telemetry.log import Log
from sysid_pipeline.telemetry.mapping import JointFacts, Mapping, joint_facts
from sysid_pipeline.telemetry.mending import with_value
from sysid_pipeline.telemetry.questions import as_drafted, open_questions_error

KnownRobot = Robot | Sequence[JointFacts] | None  # a whole `Robot` lets its dynamics help

_MOST_MENDS = 3
_KEPT_NUMBERS = 50_000_000  # beyond these, a log is read a second time rather than held in memory


class LogToRead(NamedTuple):
    """A log that has not been opened yet."""

    name: str
    given: Mapping
    open: Callable[[], Log]
    decides: bool = True  # a test log must not influence how the others are read


class Understood(NamedTuple):
    """`recording` is read with the likeliest answers to the mapping's questions. It is None if it has no clock yet."""

    mapping: Mapping
    findings: list[Finding]  # on how the mapping was worked out
    recording: Recording | None
    path: Path

    def confirmed(self) -> Recording:
        """The recording, or the error that asks the questions."""
        if self.mapping.open_questions or self.recording is None:
            raise open_questions_error(self.path, self.mapping, is_saved=False)
        return replace(self.recording, findings=tuple(worst_first([*self.recording.findings, *self.findings])))


def _facts(robot: KnownRobot) -> Sequence[JointFacts]:
    return joint_facts(robot) if isinstance(robot, Robot) else robot or ()


class _Recorder:
    """Logs with one layout and one set of facts. They get one mapping."""

    def __init__(self, log: Log, given: Mapping, robot: KnownRobot, refusal: InputError | None) -> None:
        self._given, self._robot, self._refusal = given, robot, refusal
        self._draft: Draft | None = None
        self._survey = None
        if refusal and refusal.changes:
            self._draft = Draft(given, [])  # it lacks only what that error offers
        else:
            with self._keeping_refusal(), log.doubting_encoding():
                self._survey = Survey(log, given, [joint.name for joint in _facts(robot)])

    @contextmanager
    def _keeping_refusal(self) -> Iterator[None]:
        """If a mapping that names its channels cannot be completed, its own fault is the one to report."""
        try:
            yield
        except InputError as error:
            raise self._refusal or error from None

    def add(self, log: Log) -> None:
        if self._survey:
            self._survey.add(log)

    def understand(self, log: Log, name: str) -> Understood:
        with self._keeping_refusal():
            return self._understand(log, name)

    def _understand(self, log: Log, name: str) -> Understood:
        if self._draft is None:
            assert self._survey is not None
            whole = self._robot if isinstance(self._robot, Robot) else None
            with log.doubting_encoding():
                self._draft, self._survey = draft_mapping(self._survey, _facts(self._robot), whole), None
        mapping, findings = self._draft
        if any(asked.asks_for for asked in mapping.open_questions.values()):
            return Understood(mapping, findings, None, log.path)
        for _ in range(_MOST_MENDS):
            try:
                return Understood(
                    mapping, findings, interpret(log, as_drafted(mapping), _facts(self._robot), name), log.path
                )
            except InputError as error:
                if not error.changes:
                    raise
                mapping = _with_question(mapping, error)
        return Understood(mapping, findings, interpret(log, as_drafted(mapping), _facts(self._robot), name), log.path)


def _with_question(mapping: Mapping, error: InputError) -> Mapping:
    """What would mend an error goes into the draft, and is asked about along with the rest."""
    content = mapping.to_json()
    for change in error.changes:
        content = with_value(content, change.key, change.value)
    asked = {
        "question": f"{error.cause[0].upper()}{error.cause[1:]}. Is this right?",
        "options": [{"label": error.fix}],
    }
    key = error.changes[0].key.replace(".", "_")
    return Mapping.parse(with_value(content, f"questions.{key}", asked), error.where)


def understand_logs(logs: Sequence[LogToRead], robot: KnownRobot, use: Callable[[str, Understood], None]) -> None:
    """Pass each log, as it is understood, to `use`. Only as many are held in memory at once as fit easily."""
    recorders: dict[object, _Recorder] = {}
    waiting: list[tuple[LogToRead, _Recorder, Log | None]] = []
    kept = 0
    for entry in sorted(logs, key=lambda entry: not entry.decides):
        log, refusal = entry.open(), None
        if entry.given.complete or entry.given.questions:
            try:
                recording = interpret(log, as_drafted(entry.given), _facts(robot), entry.name)
            except InputError as error:
                refusal = error
            else:
                use(entry.name, Understood(entry.given, [], recording, log.path))
                continue
        key = layout_of(log), entry.given.model_dump_json(exclude_unset=True)
        if key not in recorders:
            recorders[key] = _Recorder(log, entry.given, robot, refusal)
        elif entry.decides:
            recorders[key].add(log)
        kept += sum(field.values.size for table in log.tables.values() for field in table.fields.values())
        waiting.append((entry, recorders[key], log if kept < _KEPT_NUMBERS or not waiting else None))
    for entry, recorder, held in waiting:
        use(entry.name, recorder.understand(held or entry.open(), entry.name))


def understand(log: Log, given: Mapping, robot: KnownRobot, name: str) -> Understood:
    """For one log."""
    found: dict[str, Understood] = {}
    understand_logs([LogToRead(name, given, lambda: log)], robot, found.__setitem__)
    return found[name]


def load_recording(path: Path, given: Mapping, robot: KnownRobot, name: str | None = None) -> tuple[Recording, Mapping]:
    """The recording, and the whole mapping that read it. Open questions are raised."""
    found = understand(open_log(path, given), given, robot, name or path.name)
    return found.confirmed(), found.mapping


def load_as_saved(
    path: Path, mapping: Mapping, robot: KnownRobot, name: str | None = None
) -> tuple[Recording, Mapping]:
    """For a mapping that a workspace holds. One that names the position was completed when the log was added."""
    if "position" not in mapping.stated:
        return load_recording(path, mapping, robot, name)
    return interpret(open_log(path, mapping), mapping, _facts(robot), name or path.name), mapping
