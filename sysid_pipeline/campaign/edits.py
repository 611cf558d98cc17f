"""Findings' changes as edits of a workspace's files."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from sysid_pipeline.artifacts.analysis import Advice, Check, Estimate
from sysid_pipeline.campaign.config.conf_files import owner_of
from sysid_pipeline.campaign.config.mapping_files import editable_mapping_file
from sysid_pipeline.campaign.config.schema import Config
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.changes import MAPPING_ACTIONS, Change, Edit, set_config
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.findings import FindingRecord
from sysid_pipeline.support.questions import OptionRecord, QuestionRecord
from sysid_pipeline.support.storage import read_artifact, read_json
from sysid_pipeline.telemetry.mending import mapping_values

Readings = Mapping[str, Mapping[str, Any]]  # by recording: the whole `mapping` that read it, and its `columns`


def readings_of(workspace: WorkspaceFiles) -> Readings:
    """Of the recordings that have been read."""
    files = {name: workspace.file(f"runs/ingest/{name}/recording.json") for name in workspace.config.recordings}
    return {name: read_json(file) for name, file in files.items() if file}


def _config_edit(root: Path, key: str, value: Any) -> Edit:
    file = root / "conf" / "config.yaml"
    with suppress(InputError):  # conf/ may have been spoilt since the run began
        file = owner_of(root / "conf", key.split("."))[0]
    return {"file": file.relative_to(root).as_posix(), "key": key, "value": value}


def edits_for(changes: Iterable[Change], root: Path, config: Config, readings: Readings) -> list[Edit]:
    """The edits that make these changes to the files as they were read."""
    changes = list(changes)
    edits = [_config_edit(root, each.key, each.value) for each in changes if each.action == "config"]
    for name in config.recordings:
        own = [each for each in changes if each.recording in (None, name)]
        edits += [
            _config_edit(root, f"recordings.{name}.{each.key}", each.value)
            for each in own
            if each.action == "recording"
        ]
        reading = readings.get(name, {})
        if stretches := [stretch for each in own if each.action == "exclude" for stretch in each.value]:
            recording = config.recordings[name]
            shift = reading.get("origin", 0.0) if recording.clock == "log" else 0.0
            every = {*map(tuple, recording.exclude), *((start + shift, end + shift) for start, end in stretches)}
            edits.append(_config_edit(root, f"recordings.{name}.exclude", sorted(map(list, every))))
        values = mapping_values(own, reading.get("mapping", {}), reading.get("columns", {}))
        edits += [
            {"file": editable_mapping_file(root, config, name), "key": key, "value": value}
            for key, value in values.items()
        ]
    return edits


def with_its_like(changes: Iterable[Change], findings: Iterable[FindingRecord]) -> list[Change]:
    """One error's changes, with those of every other error that corrects the same logs, in the order found.

    Each fault was found with the earlier ones mended, and an edit holds a final value. So if one were applied alone,
    it could undo another.
    """

    def corrected(made: Iterable[Change]) -> set[str | None]:
        return {change.recording for change in made if change.action in MAPPING_ACTIONS}

    changes = list(changes)
    errors = [
        [Change(**change) for change in finding.get("changes", ())]
        for finding in findings
        if finding["severity"] == "error"
    ]
    if changes not in errors:
        return changes
    related = [other for other in errors if other == changes or corrected(other) & corrected(changes)]
    return [change for other in related for change in other]


def with_edits(
    findings: Iterable[FindingRecord], root: Path, config: Config, readings: Readings
) -> list[FindingRecord]:
    """Findings as users get them: with `edits` in place of `changes`."""

    def answer(option: OptionRecord) -> OptionRecord:
        changes = (Change(**change) for change in option.get("changes", ()))
        return {"label": option["label"], "edits": edits_for(changes, root, config, readings)}

    def with_answers(asked: QuestionRecord) -> QuestionRecord:
        question = QuestionRecord(question=asked["question"], options=list(map(answer, asked["options"])))
        if "blank" in asked:
            question["blank"] = answer(asked["blank"])
        return question

    findings, result = list(findings), []
    for finding in findings:
        shown = finding.copy()
        changes = with_its_like((Change(**change) for change in shown.pop("changes", ())), findings)
        edits = edits_for(changes, root, config, readings)
        if edits:
            shown["edits"] = edits
        if "questions" in finding:
            shown["questions"] = list(map(with_answers, finding["questions"]))
        result.append(shown)
    return result


def last_check(workspace: WorkspaceFiles) -> Check:
    """The first phase's check as runs/ has it, with its findings' edits. Empty if there is none."""
    file = workspace.file(f"runs/{workspace.config.campaign[0]}/check/check.json")
    check = read_artifact(file, Check) if file else Check()
    check["findings"] = with_edits(check.get("findings", []), workspace.root, workspace.config, readings_of(workspace))
    return check


def advised_changes(advice: Advice, parameters: dict[str, dict[str, Estimate]], config: Config) -> list[Change]:
    """The changes that take a piece of advice. A phase that it adds joins the campaign."""
    if advice["action"] == "widen":
        settings = _wider_bounds(advice["parameters"], parameters, config)
    else:
        settings = dict(advice.get("settings", {}))
    phases = dict.fromkeys(key.split(".")[1] for key in settings if key.startswith("phases."))
    if added := [name for name in phases if name not in config.campaign]:
        settings["campaign"] = [*config.campaign, *added]
    return [set_config(key, value) for key, value in settings.items()]


def _wider_bounds(names: Iterable[str], parameters: dict[str, dict[str, Estimate]], config: Config) -> Json:
    """Each range is doubled on the side that stopped the fit, and never across zero."""
    settings, phases = Json(), config.campaign[::-1]
    for family, _, key in (name.partition(".") for name in names):
        low, high = parameters[family][key]["bounds"]
        if parameters[family][key]["value"] < (low + high) / 2:
            wider = [low / 4 if low > 0 else 2 * low - high, high]
        else:
            wider = [low, 2 * high - low]
        phase = next((name for name in phases if family in config.phases[name].parameters), phases[0])
        place = f"phases.{phase}.parameters.{family}"
        others = {name: each["bounds"] for name, each in parameters[family].items()}
        settings.setdefault(f"{place}.bounds", others)[key] = wider
        settings |= {f"{place}.scale": None, f"{place}.offset": None}
    return settings
