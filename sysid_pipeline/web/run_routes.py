"""Routes that submit, follow and cancel runs."""

import asyncio
import json
from collections.abc import AsyncIterator
from functools import partial
from typing import Literal

from starlette.responses import Response, StreamingResponse

from sysid_pipeline.campaign.config.composition import parse_overrides
from sysid_pipeline.campaign.workspace import PREVIEW
from sysid_pipeline.operations.guide import outcomes
from sysid_pipeline.operations.guide.robots import settings_of
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.settings import Settings
from sysid_pipeline.support.storage import plain
from sysid_pipeline.web.context import Context, route
from sysid_pipeline.web.folders import Forbidden
from sysid_pipeline.web.jobs import Job, run_command
from sysid_pipeline.web.setup_routes import refuse_hydra

_POLL_SECONDS = 0.1


class Submission(Settings):
    """`kind` is the `sysid` command, `check` for a run that stops there, or `design` for a motion from the model alone.

    Overrides hold for this job alone. `floor` is the height in m that a designed motion stays above.
    """

    kind: Literal["run", "check", "sweep", "excite", "design", "rehearse"] = "run"
    overrides: list[str] = []
    floor: float | None = None


class Numbered(Settings):
    """A job's number."""

    number: int


def _vet(context: Context, given: Submission) -> None:
    """Every value of a sweep is judged, with the other keys at their first."""
    refuse_hydra(given.overrides)
    options = [
        [f"{line.partition('=')[0]}={value}" for value in each.sweep_string_iterator()]
        if each.is_sweep_override()
        else [line]
        for line, each in zip(given.overrides, parse_overrides(given.overrides))
    ]
    firsts = [lines[0] for lines in options]
    variants = [
        [*firsts[:place], line, *firsts[place + 1 :]] for place, lines in enumerate(options) for line in lines[1:]
    ]
    for overrides in [firsts, *variants] if given.overrides else ():
        context.folders.vet(context.workspace.compose(overrides))


def _command_line(context: Context, given: Submission) -> list[str]:
    root, floor = context.project.root, [f"--floor={given.floor}"] * (given.floor is not None)
    if given.kind == "design":
        robot = settings_of(context.project)
        mount = [f"--base-rpy={','.join(map(repr, robot.base_rpy))}"]
        mount += [f"--prim={robot.prim}"] if robot.prim else []
        mount += [f"--variant={key}={name}" for key, name in robot.variants.items()]
        return ["excite", f"--robot={root / robot.path}", *mount, f"--output={root / outcomes.FIRST_MOTION}", *floor]
    if given.kind == "rehearse" and context.policy is None:
        cause = "the page runs no Python file that it was not started with"
        raise Forbidden("rehearse", cause, "Start it again with `sysid ui --policy FILE`.")
    arguments = {"sweep": given.overrides, "excite": floor, "rehearse": [f"--policy={context.policy}"]}
    return [given.kind, "-C", str(root), *arguments[given.kind]]


def _submit(context: Context, given: Submission) -> Json:
    def run(job: Job) -> None:
        if given.kind == "check":
            context.workspace.run(given.overrides, until="check", on_event=job.tell, cancel=job.cancel)
        else:
            (context.project.root / PREVIEW).unlink(missing_ok=True)
            context.workspace.run(given.overrides, on_event=job.tell, cancel=job.cancel)

    with context.changing():
        _vet(context, given)
        work = run if given.kind in ("run", "check") else partial(run_command, arguments=_command_line(context, given))
        return context.jobs.start(given.kind, context.project.stamp(), work).to_json()


def _all(context: Context) -> Json:
    return {"runs": [job.to_json() for job in context.jobs.all]}


def _one(context: Context, given: Numbered) -> Json:
    job = context.jobs.numbered(given.number)
    return job.to_json() | {"events": list(job.events)}


def _cancel(context: Context, given: Numbered) -> Json:
    (job := context.jobs.numbered(given.number)).cancel.set()
    return job.to_json()


def _follow(context: Context, given: Numbered) -> Response:
    job = context.jobs.numbered(given.number)

    async def lines() -> AsyncIterator[str]:
        sent, running = 0, True
        while running:
            running, news = job.status == "running", job.events[sent:]
            sent += len(news)
            yield "".join(f"data: {json.dumps(plain(event))}\n\n" for event in news)
            await asyncio.sleep(_POLL_SECONDS * running)
        yield f"data: {json.dumps({'event': 'ended'} | job.to_json())}\n\n"

    return StreamingResponse(lines(), media_type="text/event-stream")


def _check(context: Context) -> Json:
    return outcomes.check_view(context.project)


def _preview(context: Context) -> Json:
    return outcomes.preview(context.project)


ROUTES = [
    route("POST", "runs", _submit),
    route("GET", "runs", _all),
    route("GET", "runs/{number:int}", _one),
    route("GET", "runs/{number:int}/events", _follow),
    route("POST", "runs/{number:int}/cancel", _cancel),
    route("GET", "check", _check),
    route("GET", "preview", _preview),
]
