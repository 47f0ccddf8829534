"""Who may reach the server: this machine alone, or, when it is shared, those who have the link."""

import os
from hmac import compare_digest
from ipaddress import ip_address

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose


def shared() -> str:
    """The secret in the link of a shared server, which is read-only. Empty on any other."""
    return os.environ.get("VIBCORE_SHARE", "")


def admits(request: HTTPConnection) -> bool:
    host = request.headers.get("host", "")
    if request.headers.get("origin", f"//{host}").partition("//")[2] != host:
        return False  # Another web site is asking. Streamlit would go online to look up its own address.
    if secret := shared():
        has_link = compare_digest(request.scope["path"].encode()[1:].partition(b"/")[0], secret.encode())
        return has_link and request.scope.get("method", "GET") in ("GET", "HEAD")
    local_client = request.client is not None and ip_address(request.client.host).is_loopback
    return local_client and request.url.hostname in ("localhost", "127.0.0.1", "::1")


class Gate:
    """Stands before every page, file and websocket."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self.app
        if scope["type"] != "lifespan" and not admits(HTTPConnection(scope)):
            refusal = PlainTextResponse("Open Vibcore by the link that it printed when it started.", 403)
            answer = refusal if scope["type"] == "http" else WebSocketClose()
        await answer(scope, receive, send)
