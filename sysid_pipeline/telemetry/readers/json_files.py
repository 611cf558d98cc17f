"""JSON and JSON Lines: a record for each sample, a list for each signal, or a list of episodes."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from sysid_pipeline.support.errors import InputError, first_line
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.support.storage import read_document
from sysid_pipeline.telemetry.limits import check_size, number_budget
from sysid_pipeline.telemetry.log import Log
from sysid_pipeline.telemetry.readers import Request
from sysid_pipeline.telemetry.readers.arrays import array_log
from sysid_pipeline.telemetry.readers.bam import bam_log, is_bam_log
from sysid_pipeline.telemetry.readers.episodes import episodes_in, joined
from sysid_pipeline.telemetry.readers.records import arrays_in
from sysid_pipeline.telemetry.readers.text_table import cut_short

_GROWTH = 8  # times its text, that parsed JSON takes


def read(path: Path, request: Request) -> Log:
    """One table. Nested keys are joined by dots."""
    findings = list[Finding]()
    documents = json_documents(path, findings)
    content: Any = documents[0] if len(documents) == 1 else documents
    if is_bam_log(content):
        return bam_log(path, content)
    episodes = episodes_in(content)
    if episodes:
        around = (
            {key: value for key, value in content.items() if value is not episodes} if content is not episodes else {}
        )
        arrays, numbers = joined(path, episodes, request.episodes)
        log = array_log(path, "JSON", dict(arrays_in(around)) | arrays, {})
        log.tables[path.name] = replace(log.tables[path.name], episodes=numbers)
        cause = f"Its {numbers[-1] + 1} episodes are read one after another, with a pause between them."
        findings.append(Finding("episodes", "note", cause, "Choose some with `episodes: [0, 2]` in the mapping."))
    else:
        log = array_log(path, "JSON", dict(arrays_in(content)), {})
    log.findings.extend(findings)
    return log


def json_documents(path: Path, findings: list[Finding]) -> list[Any]:
    """The file's one document, or that of each of its lines. A last line that was cut short is left out."""
    limit = number_budget() // _GROWTH
    check_size(path, "its size in bytes", path.stat().st_size, limit)
    try:
        return [json.loads(read_document(path, limit))]
    except json.JSONDecodeError as error:
        text = error.doc  # as the parser has decoded it
    except UnicodeDecodeError as error:
        if error.reason != "unexpected end of data":
            raise InputError(path, f"its encoding is not UTF-8 ({first_line(error)})", "Save it as UTF-8.") from None
        text = error.object[: error.start].decode()  # it was cut short inside a character
    return _documents(path, text.rstrip(), findings)


def _documents(path: Path, text: str, findings: list[Finding]) -> list[Any]:
    documents, place, decoder = list[Any](), 0, json.JSONDecoder()
    while place < len(text):
        if text[place].isspace():
            place += 1
            continue
        try:
            document, place = decoder.raw_decode(text, place)
        except json.JSONDecodeError as error:
            if not documents or "\n" in text[place:]:
                cause = f"it is not valid JSON: {error.msg} on line {error.lineno}"
                raise InputError(path, cause, "Correct that line, or export the log again.") from None
            findings.append(cut_short(path, error.lineno))
            break
        documents.append(document)
    return documents
