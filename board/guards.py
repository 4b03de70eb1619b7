"""What holds for every request: its size, where it came from, and the answer's security headers."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_MEGABYTE = 1_000_000
MAX_FORM_BYTES = _MEGABYTE
MAX_POST_BYTES = 32 * _MEGABYTE
MAX_UPLOAD_BYTES = 256 * _MEGABYTE
_LIMITS = {"/api/v1/entries": MAX_POST_BYTES, "/import": MAX_UPLOAD_BYTES, "/import/preview": MAX_UPLOAD_BYTES}

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Guards:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers["Cache-Control"] = "no-cache" if scope["path"].startswith("/static/") else "no-store"
            await send(message)

        headers = Headers(scope=scope)
        app = self._app
        if scope["method"] not in ("GET", "HEAD") and _is_from_another_site(headers):
            app = JSONResponse({"error": "This request came from another site. Use the board's own pages."}, 403)
        await app(scope, _limited(receive, headers, _LIMITS.get(scope["path"], MAX_FORM_BYTES)), send_guarded)


def _is_from_another_site(headers: Headers) -> bool:
    """Also covers signing in, which has no session to hold a CSRF token yet."""
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    try:
        return "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host")
    except ValueError:
        return True


def _limited(receive: Receive, headers: Headers, limit: int) -> Receive:
    """Refuses a declared length before reading any of it, and an undeclared one as it passes the limit."""
    declared, received = int(headers.get("content-length", 0)), 0
    refusal = HTTPException(
        413, f"The request is over {limit // _MEGABYTE} MB. Send it in parts, or use `chargewatch submit`."
    )

    async def receive_limited() -> Message:
        nonlocal received
        if declared > limit and not received:
            received = declared
            raise refusal
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit and message["type"] == "http.request":
            raise refusal
        return message

    return receive_limited
