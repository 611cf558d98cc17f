"""Apply the edits that a finding offers."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from pathlib import Path

from sysid_pipeline.campaign.attempts import Attempt, last_attempt
from sysid_pipeline.campaign.config.composition import compose_config
from sysid_pipeline.campaign.config.conf_files import UNSET, copy_with_header, update_mapping, write_conf
from sysid_pipeline.campaign.config.editing import apply_changes, drafting
from sysid_pipeline.campaign.config.mapping_files import HEADER, editable_mapping_file, recording_of
from sysid_pipeline.campaign.config.schema import Config
from sysid_pipeline.campaign.edits import readings_of
from sysid_pipeline.campaign.history.frozen import open_run
from sysid_pipeline.campaign.processes import exclusive
from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.changes import Edit
from sysid_pipeline.support.errors import InputError, unknown_name
from sysid_pipeline.support.findings import Finding, FindingRecord, leading_finding, questions_of
from sysid_pipeline.support.questions import BLANK, QuestionRecord
from sysid_pipeline.support.settings import read_settings_file
from sysid_pipeline.telemetry.mapping import Mapping, load_mapping
from sysid_pipeline.telemetry.mending import with_value


def fix(root: Path, answers: Sequence[float] = ()) -> Json:
    """Apply the edits of the last attempt's most important finding. Returns that `finding` and its `edits`.

    If the attempt has questions, those are answered instead. Each of `answers` is an option's number, counted from 1,
    or the number that a question with no options asks for. Any that are left get their first option.
    """
    with exclusive(root):
        attempt = last_attempt(root) or {}
        findings = attempt.get("findings", [])
        questions = questions_of(findings)
        if questions:
            asking = next(finding for finding in findings if finding.get("questions"))
            return {"finding": asking, "edits": apply_edits(root, _answered(questions, answers))}
        if answers:
            raise InputError(root, "the last run asked no questions", "Leave the answers out.")
        finding = _to_mend(root, attempt)
        if finding is None:
            raise InputError(root, "the last run found nothing to correct", "There is no edit to apply.")
        if not finding.get("edits"):
            cause = f"no edit can mend the most important finding, `{finding['code']}`"
            raise InputError(root, cause, f"It says: {finding['message']}")
        return {"finding": finding, "edits": apply_edits(root, finding["edits"])}


def _answered(questions: Sequence[QuestionRecord], answers: Sequence[float]) -> list[Edit]:
    if len(answers) > len(questions):
        raise InputError("answers", f"{len(answers)} are given for {len(questions)} questions", "Give one for each.")
    edits: list[Edit] = []
    for question, answer in zip_longest(questions, answers):
        options = question["options"]
        if answer is not None and not options:
            edits += [
                edit | {"value": answer} if edit["value"] == BLANK else edit for edit in question["blank"]["edits"]
            ]
        elif options and answer not in (None, *range(1, len(options) + 1)):
            raise InputError(
                "answers", f"{answer:g} is not an option of: {question['question']}", f"Use 1 to {len(options)}."
            )
        elif options:
            edits += options[int(answer or 1) - 1]["edits"]
    if not edits:
        cause = f"nothing in the log can answer this: {questions[0]['question']}"
        raise InputError("sysid fix", cause, "Give the number, as in `sysid fix --answers 100`.")
    return edits


def _to_mend(root: Path, attempt: Attempt) -> FindingRecord | None:
    """The last attempt's most important finding. After a finished run, the step that it said to take next leads."""
    if "findings" in attempt:
        return leading_finding(attempt["findings"])
    summary = open_run(root).summary()
    edits = summary.get("next_edits")
    if not edits:
        return leading_finding(summary["findings"])
    advice = Finding("next_step", "note", summary["next"]).to_json() | {"edits": edits}
    return next((finding for finding in summary["findings"] if finding.get("edits") == edits), advice)


def apply_edits(root: Path, edits: Sequence[Edit], vet: Callable[[Config], None] = lambda _: None) -> list[Edit]:
    """All of them, or none if the result is not valid or `vet` raises at it. Returns them with the files written."""
    config, mappings, applied = compose_config(root), dict[str, Json](), list[Edit]()
    with drafting(root) as draft:
        for edit in edits:
            name = recording_of(edit["file"])
            if name is None:
                if isinstance(edit["value"], dict):
                    apply_changes(draft / "conf", {edit["key"]: UNSET})
                apply_changes(draft / "conf", {edit["key"]: edit["value"]})
                applied.append(edit)
                continue
            if name not in config.recordings:
                raise unknown_name(root / edit["file"], "recording", name, config.recordings)
            if name not in mappings:
                mappings[name] = _stated_mapping(root, config, name)
            mappings[name] = with_value(mappings[name], edit["key"], edit["value"])
            applied.append(edit | {"file": editable_mapping_file(root, config, name)})
        for name, mapping in mappings.items():
            save_mapping(root, draft, config, name, mapping)
        vet(compose_config(draft))
    return applied


def _stated_mapping(root: Path, config: Config, name: str) -> Json:
    """In the user's own words where it can be. One that leaves its fields to be inferred cannot leave one out."""
    stated = config.recordings[name].mapping
    given = load_mapping(root / stated if isinstance(stated, str) else stated)
    written = read_settings_file(root / stated) if isinstance(stated, str) else stated
    if "position" in given.stated:
        return written if written and _reads_as(written, given) else given.to_json()
    mapping = readings_of(WorkspaceFiles(root)).get(name, {}).get("mapping", {})
    for key, value in given.to_json().items():
        mapping[key] = mapping.get(key, {}) | value if isinstance(value, dict) and key != "joints" else value
    return mapping


def _reads_as(written: Json, mapping: Mapping) -> bool:
    """An Isaac Sim map does not, nor one that names files beside itself."""
    try:
        return Mapping.parse(written, "mapping") == mapping
    except InputError:
        return False


def save_mapping(root: Path, draft: Path, config: Config, name: str, content: Json) -> None:
    """Give a recording this mapping, in a draft of the workspace. A user's own file is copied, with its comments."""
    stated, file = config.recordings[name].mapping, editable_mapping_file(root, config, name)
    Mapping.parse(content, root / file)
    is_yaml = isinstance(stated, str) and Path(stated).suffix.lower() != ".json" and (root / stated).is_file()
    if is_yaml:
        copy_with_header(root / str(stated), draft / file, HEADER)
        update_mapping(draft / file, content)
    else:
        write_conf(draft / file, [HEADER], content, interpolates=False)
    if stated != file:
        apply_changes(draft / "conf", {f"recordings.{name}.mapping": file})
