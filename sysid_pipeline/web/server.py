"""Serve the guided page to this machine's own user alone."""

import secrets
import socket
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sysid_pipeline.operations.guide.robots import read_robot, settings_of
from sysid_pipeline.report.bundle import bundled
from sysid_pipeline.support.errors import InputError, SysidError
from sysid_pipeline.web import result_routes, run_routes, setup_routes
from sysid_pipeline.web.context import Context, json_response

_HOST = "127.0.0.1"
_FRONTEND = Path(__file__).parent / "frontend"
_HEADERS = {
    "cache-control": "no-store",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
}


class Guard:
    """Any web page can send requests to a loopback port, or have its own name resolve to one."""

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app, self._token = app, token.encode()
        self._hosts = [f"{name}:{port}" for name in (_HOST, "localhost")]

    def _refusal(self, request: Request) -> Response | None:
        host = request.headers.get("host", "")
        given = request.query_params.get("token") or request.headers.get("authorization", "").removeprefix("Bearer ")
        if host not in self._hosts or request.headers.get("origin", f"http://{host}") != f"http://{host}":
            status, cause = 403, "it comes from another site, or names another host"
        elif not secrets.compare_digest(given.encode(), self._token):
            status, cause = 401, "it lacks this server's token"
        else:
            return None
        error = InputError("the request", cause, "Use the whole address that `sysid ui` printed.")
        return json_response({"refused": error.to_json()}, status)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Answer one request."""

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._refusal(Request(scope)) or self._app)(scope, receive, send_with_headers)


def _page(request: Request) -> Response:
    return HTMLResponse(bundled("System identification", _FRONTEND / "app.js", [_FRONTEND / "app.css"]))


def _get_ready(context: Context) -> None:
    """Compose the config and import the robot's reader, so that the page opens at once. It shows any error itself."""
    with suppress(SysidError, OSError):
        read_robot(context.project, settings_of(context.project))


def serve(
    root: Path, port: int, folders: Iterable[Path], on_ready: Callable[[str], object], policy: Path | None
) -> None:
    """Serve until interrupted, then cancel any run. `on_ready` gets the page's address. Port 0 takes a free one."""
    if root.is_file():
        raise InputError(root, "it is a file", "Name a workspace, or a new folder.")
    app = Starlette(routes=[Route("/", _page), *setup_routes.ROUTES, *run_routes.ROUTES, *result_routes.ROUTES])
    app.state.context = context = Context(root, folders, policy and policy.resolve())
    try:
        listener = socket.create_server((_HOST, port))
    except (OSError, OverflowError) as error:
        raise InputError(
            f"port {port}", f"it cannot be used ({error})", "Choose another, or --port 0 for any."
        ) from None
    root.mkdir(parents=True, exist_ok=True)
    port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
    settings = uvicorn.Config(
        Guard(app, port, token),
        lifespan="off",
        ws="none",
        log_level="error",
        proxy_headers=False,
        timeout_graceful_shutdown=1,
    )
    _get_ready(context)
    on_ready(f"http://{_HOST}:{port}/?token={token}")
    try:
        uvicorn.Server(settings).run([listener])
    finally:
        context.jobs.stop()
