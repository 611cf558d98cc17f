"""A mapping's open questions, and the mapping that their likeliest answers give."""

from sysid_pipeline.support.changes import Change, set_mapping
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.findings import Finding
from sysid_pipeline.support.questions import BLANK, Option, Question, as_lines, likeliest_changes
from sysid_pipeline.telemetry.mapping import Mapping

CODE = "needs_mapping"


def questions_in(mapping: Mapping) -> tuple[Question, ...]:
    """Each answer also takes its question out of the mapping."""
    questions = []
    for key, asked in mapping.open_questions.items():
        closing = set_mapping(f"questions.{key}", None)
        options = tuple(
            Option(option.label, (*(set_mapping(name, value) for name, value in option.set.items()), closing))
            for option in asked.options
        )
        blank = Option(asked.asks_for, (set_mapping(asked.asks_for, BLANK), closing)) if asked.asks_for else None
        questions.append(Question(asked.question, options, blank))
    return tuple(questions)


def as_drafted(mapping: Mapping) -> Mapping:
    """Without its questions, and so with the likeliest answer to each."""
    return mapping.model_copy(update={"questions": {}})


def open_questions_finding(mapping: Mapping) -> Finding:
    """For a mapping that a workspace holds."""
    questions = questions_in(mapping)
    cause = "What the log holds must be confirmed before it is fitted."
    fix = "Answer with `sysid fix`, or correct the mapping under data/ and delete its `questions`."
    return Finding(CODE, "error", cause, fix, changes=likeliest_changes(questions), questions=questions)


def open_questions_error(where: object, mapping: Mapping, *, is_saved: bool) -> InputError:
    """Unless the mapping `is_saved`, the error shows the draft, and its changes write all of it."""
    finding, draft = open_questions_finding(mapping), as_drafted(mapping).to_json()
    lines = [line for question in finding.questions for line in as_lines(question.to_json())]
    changes: tuple[Change, ...] = finding.changes
    fix = finding.fix
    if not is_saved:
        import yaml

        changes = tuple(set_mapping(key, value) for key, value in draft.items())
        text = yaml.safe_dump(draft, default_flow_style=None, sort_keys=False, allow_unicode=True, width=116)
        fix = "The likeliest mapping takes each first answer. Correct it if need be, and give it as the mapping:\n"
        fix += "\n".join(f"  {line}" for line in text.splitlines())
    error = InputError(
        where, "what it holds must be confirmed before it is used", "\n".join(["", *lines, fix]), changes=changes
    )
    error.questions, error.draft = [question.to_json() for question in finding.questions], draft
    return error
