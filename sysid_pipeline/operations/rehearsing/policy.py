"""What a rehearsal needs to know of a policy, and the process that runs it."""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

from pydantic import Field, model_validator

from sysid_pipeline.engines.closed_loop import State
from sysid_pipeline.support.arrays import Floats
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.settings import Settings

_TO_END = 2.0  # s that a host is given, once its input has ended
Ask = Callable[..., Any]  # a method of `host`'s classes, by name, with its arguments


class Declared(Settings):
    """What a policy says of itself. A gain is one number, or one for each joint."""

    period: Annotated[float, Field(gt=0)]  # s between calls
    joints: list[str]
    start: list[float]  # rad
    stiffness: float | list[float] | None = None
    damping: float | list[float] | None = None
    returns_pose: bool = False
    returns_torque: bool = False
    clip_targets: bool = False  # to the range that the model allows

    @model_validator(mode="after")
    def _one_for_each_joint(self) -> Self:
        for name in ("start", "stiffness", "damping"):
            given = getattr(self, name)
            if isinstance(given, list) and len(given) != len(self.joints):
                raise ValueError(f"`{name}` has {len(given)} numbers, for {len(self.joints)} joints. Give one for each")
        return self


class Policy(NamedTuple):
    """`started` begins a rollout, and returns the function from each state to its commands."""

    declared: Declared
    started: Callable[[], Callable[[State], Floats]]
    assumed: tuple[str, ...] = ()  # sentences, for what its file does not say


@contextmanager
def hosted(file: Path, python: Path | None) -> Iterator[Ask]:
    """Run a policy's file in a process of its own. Whatever goes wrong there is reported as that file's."""
    if not file.is_file():
        raise InputError(file, "the policy does not exist", "Check the path.")
    command = [str(python or sys.executable), "-B", str(Path(__file__).with_name("host.py")), str(file.resolve())]
    try:
        child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
    except OSError as error:
        raise InputError(python, f"it cannot be run ({error.strerror})", "Give --python a Python program.") from None

    def ask(*request: Any) -> Any:
        assert child.stdin and child.stdout
        with suppress(OSError):  # it has ended, which the next line shows
            print(json.dumps(request, default=lambda array: array.tolist()), file=child.stdin, flush=True)
        line = child.stdout.readline()
        if not line:
            cause = f"the Python that ran it ended with status {child.wait()}"
            raise InputError(file, cause, "See its own message above. It needs NumPy.")
        answer = json.loads(line)
        if "error" not in answer:
            return answer["result"]
        fix = "See docs/walking.md for what a policy must be."
        if answer["error"] == "ModuleNotFoundError":
            fix = "Name the Python that you trained it in, with --python."
        raise InputError(file, f"it raised {answer['error']}: {answer['message']}", fix)

    try:
        yield ask
    finally:
        with suppress(OSError, subprocess.TimeoutExpired):
            child.communicate(timeout=_TO_END)
        child.kill()
        child.wait()


def python_policy(file: Path, ask: Ask) -> Policy:
    """A class of the user's."""

    def started() -> Callable[[State], Floats]:
        ask("start")
        return lambda state: ask("act", state._asdict())

    return Policy(Declared.parse(ask("describe"), file), started)
