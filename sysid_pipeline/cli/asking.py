"""Ask a stopped run's questions in the terminal."""

import argparse
import sys
from collections.abc import Callable
from contextlib import suppress

from sysid_pipeline.cli.arguments import Options, open_workspace, positive
from sysid_pipeline.cli.display import say, show_edits
from sysid_pipeline.support.errors import SysidError
from sysid_pipeline.support.questions import QuestionRecord, as_lines


def was_answered(options: Options, work: Callable[[], object]) -> bool:
    """Do the work. If it stops on questions and a person is there, ask them all, and save the answers."""
    try:
        work()
    except SysidError as error:
        is_attended = sys.stdin.isatty() and sys.stdout.isatty() and not getattr(options, "events", False)
        # Only a workspace's own questions have edits.
        answerable = all("edits" in (asked["options"] or [asked["blank"]])[0] for asked in error.questions)
        if not (error.questions and answerable and is_attended):
            raise
        try:
            answers = [_ask(question) for question in error.questions]
        except EOFError:
            raise error from None
        show_edits(open_workspace(options).fix(answers)["edits"])
        return True
    return False


def _ask(question: QuestionRecord) -> float:
    say("\n".join(["", *as_lines(question)]))
    count = len(question["options"])
    while True:
        typed = input("Answer [1]: " if count else "Answer: ").strip() or ("1" if count else "")
        with suppress(ValueError, argparse.ArgumentTypeError):
            if not count or int(typed) in range(1, count + 1):
                return positive(typed)
        say(f"Type a number from 1 to {count}." if count else "Type a number above zero.")
