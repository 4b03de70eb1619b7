"""Every refusal as a sentence: JSON for programs, a page for people."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from board.rendering import back, link, render
from ledger.connection import OUTAGES, unavailable
from schemas.errors import ChargewatchError, Conflict, LedgerDisagrees, LedgerUnavailable, NotFound

_FOR_PROGRAMS = ("/api/", "/metrics", "/openapi.json", "/readyz")
_STATUS: dict[type[Exception], int] = {NotFound: 404, Conflict: 409, LedgerDisagrees: 409, LedgerUnavailable: 503}
# The router's own refusals only repeat the status.
_PLAINLY = {
    HTTPStatus.NOT_FOUND.phrase: "There is nothing at this address. Check its spelling.",
    HTTPStatus.METHOD_NOT_ALLOWED.phrase: "This address does not take that kind of request.",
}


def install(app: FastAPI) -> None:
    for kind in (ChargewatchError, HTTPException, RequestValidationError, ClientDisconnect, *OUTAGES):
        app.add_exception_handler(kind, _answer)


def _answer(request: Request, error: Exception) -> Response:
    status, message, headers = _describe(error)
    if request.url.path.startswith(_FOR_PROGRAMS) or "authorization" in request.headers:
        return JSONResponse({"error": message}, status, headers)
    if status == 401:
        wanted = f"{request.url.path}?{request.url.query}".rstrip("?") if request.method == "GET" else "/"
        return back(link("/sign-in", to=None if wanted == "/" else wanted))
    return render(request, "failure.html", status, heading=HTTPStatus(status).phrase, message=message)


def _describe(error: Exception) -> tuple[int, str, Mapping[str, str] | None]:
    if isinstance(error, OUTAGES):
        error = unavailable(error)
    if isinstance(error, HTTPException):
        return error.status_code, _PLAINLY.get(error.detail, error.detail), error.headers
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        return 400, f"{fault['loc'][-1]}: {fault['msg']}. Change it and try again.", None
    status = next((code for kind, code in _STATUS.items() if isinstance(error, kind)), 400)
    return status, str(error), {"Retry-After": "5"} if status == 503 else None
