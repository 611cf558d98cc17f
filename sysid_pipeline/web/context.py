"""What every route is given, and how a function becomes a route."""

import asyncio
import json
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, get_type_hints

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from sysid_pipeline.api import Workspace
from sysid_pipeline.campaign.config.schema import Config
from sysid_pipeline.campaign.freshness import content_digest
from sysid_pipeline.campaign.processes import is_held_elsewhere
from sysid_pipeline.operations.guide.outcomes import drift_stamp, rehearsal_stamp
from sysid_pipeline.operations.guide.plan import plan_of
from sysid_pipeline.operations.guide.project import Project
from sysid_pipeline.operations.guide.survey import Survey, Surveyor
from sysid_pipeline.operations.guide.undo import Undo
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, SysidError, VerdictError, first_line, from_os_error
from sysid_pipeline.support.events import Event, Message, listening
from sysid_pipeline.support.settings import MAX_SETTINGS_BYTES, Settings
from sysid_pipeline.support.storage import dump_json
from sysid_pipeline.web.folders import Forbidden, OpenedFolders
from sysid_pipeline.web.jobs import Conflict, Jobs

_STATUSES: dict[type, int] = {Forbidden: 403, Conflict: 409, VerdictError: 409}


class Edit(Settings):
    """The body of a request that changes the config. `revision` is that of the state on which it is based."""

    revision: str


class Context:
    """One folder's server."""

    def __init__(self, root: Path, folders: Iterable[Path] = (), policy: Path | None = None) -> None:
        self.project, self.jobs, self.policy = Project(root), Jobs(), policy
        self.folders = OpenedFolders(self.project, folders)
        self.surveyor, self.undo = Surveyor(self.project), Undo(self.project)
        self.downloads = tempfile.TemporaryDirectory(prefix="sysid-downloads-")
        self._changing, self._notice = threading.Lock(), ""
        self.compared: Path | None = None  # the log that was last compared with the fit
        self._planned: tuple[Config, Survey, Json] | None = None

    @property
    def workspace(self) -> Workspace:
        """The library's view of the folder."""
        return Workspace(self.project.root)

    def survey(self) -> Survey:
        """Of the logs as they are now. This waits while any are read."""
        return self.surveyor.made(self.project.config)

    def plan(self, *, waits: bool) -> Json | None:
        """What will be fitted. Unless it `waits`, None while a log would have to be read for that."""
        config = self.project.config
        if (survey := (self.surveyor.made if waits else self.surveyor.at_hand)(config)) is None:
            return None
        planned = self._planned
        if planned is None or planned[0] is not config or planned[1] is not survey:
            self._planned = planned = config, survey, plan_of(config, survey)
        return planned[2]

    def state(self) -> Json:
        """The project's, with the latest job, and the plan if it is at hand."""
        state, job = self.project.state(), self.jobs.all[-1].to_json() if self.jobs.all else None
        with suppress(SysidError):
            state["plan"] = state["config"] and self.plan(waits=False)
            state["rehearsal_stamp"] = state["results"] and rehearsal_stamp(self.project, self.policy)
        state["drift_stamp"] = self.compared and drift_stamp(state["results"], self.compared)
        state["sweep_stamp"] = content_digest(self.project.root / "runs" / "sweep.csv")
        return (
            state
            | self.undo.offers()
            | {
                "job": job,
                "elsewhere": not (job and job["status"] == "running") and is_held_elsewhere(self.project.root),
                "folders": list(map(str, self.folders.folders)),
                "notice": self._notice,
                "policy": self.policy and str(self.policy),
            }
        )

    @contextmanager
    def changing(self, edit: Edit | None = None) -> Iterator[None]:
        """One change at a time, none during a job, and none over a config that the caller has not seen."""
        with self._changing:
            self.jobs.require_idle()
            if edit and edit.revision != self.project.revision:
                cause = "the config was changed on disk meanwhile, so this edit was not saved"
                raise Conflict(
                    self.project.root / "conf", cause, "Look at its present values, then make the edit again."
                )
            yield

    @contextmanager
    def editing(self, edit: Edit | None = None) -> Iterator[None]:
        """A change that can be undone. What it reports is the state's `notice` until the next."""
        said: list[Event] = []
        with self.changing(edit), self.undo.recording(), listening(said.append):
            yield
            self._notice = " ".join(
                each.text for each in said if isinstance(each, Message) and not each.stage and "\n" not in each.text
            )

    def take_back(self) -> Json:
        """Undo the last edit, and give the new state."""
        return self._stepped(self.undo.undo)

    def make_again(self) -> Json:
        """Redo the edit that was last undone, and give the new state."""
        return self._stepped(self.undo.redo)

    def _stepped(self, step: Callable[[], None]) -> Json:
        with self.changing():
            self._notice = ""
            step()
        return self.state()


def json_response(content: Json, status: int = 200) -> Response:
    """With the format's version, as every file has."""
    return Response(dump_json(content, compact=True), status, media_type="application/json")


async def _given(request: Request) -> Json:
    """The path's parameters, with the query's or those of a JSON body."""
    body = b""
    async for part in request.stream():
        if len(body := body + part) > MAX_SETTINGS_BYTES:
            raise InputError("the request", f"it is larger than {MAX_SETTINGS_BYTES >> 20} MiB", "Send less.")
    try:
        content = json.loads(body or "{}")
    except (ValueError, RecursionError) as error:
        raise InputError(
            "the request", f"its body is not JSON ({first_line(error)})", "Send one JSON object."
        ) from None
    if not isinstance(content, dict):
        raise InputError("the request", "its body is not a JSON object", "Send one.")
    return {key: each for key, each in request.query_params.items() if key != "token"} | content | request.path_params


def route(method: str, path: str, handle: Callable[..., Json | Response]) -> Route:
    """`handle` takes the `Context` and, if it has an argument `given`, the request parsed as that argument's type."""
    kind = get_type_hints(handle).get("given")

    def answer(context: Context, given: Json) -> Any:
        with listening(lambda _: None):
            result = handle(context, *([kind.parse(given, "the request")] if kind else []))
        return result if isinstance(result, Response) else json_response(result)

    async def endpoint(request: Request) -> Response:
        try:
            return await run_in_threadpool(answer, request.app.state.context, await _given(request))
        except asyncio.CancelledError:  # the server is stopping, which is no fault to print
            return Response(status_code=503)
        except (SysidError, OSError) as caught:
            error = from_os_error(caught) if isinstance(caught, OSError) else caught
            # A browser logs every status of 400 or more as a fault of the page.
            status = 200 if "x-errors-in-body" in request.headers else _STATUSES.get(type(error), 400)
            return json_response({"refused": error.to_json()}, status)

    return Route(f"/api/{path}", endpoint, methods=[method])
