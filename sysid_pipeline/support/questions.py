"""What a run must be told before it can go on. The terminal, the page and `sysid fix` all work from this."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, NotRequired

from typing_extensions import TypedDict

from sysid_pipeline.support.changes import Change, Edit

BLANK = "?"  # the value of a change, in place of the number that a question asks for


class OptionRecord(TypedDict):
    """Stages pass on its `changes`, and users get those as `edits`."""

    label: str
    changes: NotRequired[list[dict[str, Any]]]
    edits: NotRequired[list[Edit]]


class QuestionRecord(TypedDict):
    """A `Question` as JSON holds it."""

    question: str
    options: list[OptionRecord]
    blank: NotRequired[OptionRecord]


class Option(NamedTuple):
    """An answer, and the changes that give it."""

    label: str
    changes: tuple[Change, ...]

    def to_json(self) -> OptionRecord:
        """As JSON holds it."""
        return {"label": self.label, "changes": [change.to_json() for change in self.changes]}

    @classmethod
    def from_json(cls, record: OptionRecord) -> "Option":
        """The inverse of `to_json`."""
        return cls(record["label"], tuple(Change(**change) for change in record.get("changes", ())))


@dataclass(frozen=True)
class Question:
    """The first option is the likeliest. With none, the answer is a number, which `blank` has a place for."""

    text: str
    options: tuple[Option, ...]
    blank: Option | None = None

    def with_changes(self, alter: Callable[[Change], Change]) -> "Question":
        """With every change altered alike."""

        def altered(option: Option) -> Option:
            return Option(option.label, tuple(map(alter, option.changes)))

        return replace(self, options=tuple(map(altered, self.options)), blank=self.blank and altered(self.blank))

    def to_json(self) -> QuestionRecord:
        """As JSON holds it."""
        record = QuestionRecord(question=self.text, options=[option.to_json() for option in self.options])
        if self.blank:
            record["blank"] = self.blank.to_json()
        return record

    @classmethod
    def from_json(cls, record: QuestionRecord) -> "Question":
        """The inverse of `to_json`."""
        blank = Option.from_json(record["blank"]) if "blank" in record else None
        return cls(record["question"], tuple(map(Option.from_json, record["options"])), blank)


def asked_once(questions: Iterable[Question]) -> tuple[Question, ...]:
    """Those that several logs raise alike become one, whose answer changes them all."""
    found: dict[tuple[str, ...], Question] = {}
    for question in questions:
        key = (question.text, *(option.label for option in question.options))
        earlier = found.setdefault(key, question)
        options = tuple(map(_together, earlier.options, question.options))
        blank = earlier.blank and question.blank and _together(earlier.blank, question.blank)
        found[key] = Question(question.text, options, blank)
    return tuple(found.values())


def _together(first: Option, second: Option) -> Option:
    return Option(first.label, tuple(dict.fromkeys((*first.changes, *second.changes))))


def likeliest_changes(questions: Iterable[Question]) -> tuple[Change, ...]:
    """Those of every first option."""
    return tuple(change for question in questions for option in question.options[:1] for change in option.changes)


def as_lines(question: QuestionRecord) -> list[str]:
    """The question, and below it its options, numbered from 1."""
    options = [f"  {number}. {option['label']}" for number, option in enumerate(question["options"], 1)]
    return [question["question"], *options]
