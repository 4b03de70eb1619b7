"""Who is asking, and whether they may. A route states its role by the type of a parameter."""

from collections.abc import Awaitable, Callable
from secrets import compare_digest
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from board.context import TheBoard
from ledger import sessions, tokens
from ledger.connection import Ledger
from schemas.access import Principal, Role

SESSION_COOKIE = "chargewatch_session"

_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def _requiring(*roles: Role) -> Callable[..., Awaitable[Principal]]:
    async def check(request: Request, board: TheBoard, bearer: _Bearer) -> Principal:
        user = await run_in_threadpool(_identify, request, board.ledger, bearer)
        request.state.user = user
        if user.role not in roles:
            raise HTTPException(403, f"This needs the role {' or '.join(roles)}, and yours is {user.role}.")
        if not bearer and request.method not in ("GET", "HEAD"):
            await _check_csrf(request)
        return user

    return check


def _identify(request: Request, ledger: Ledger, bearer: HTTPAuthorizationCredentials | None) -> Principal:
    if bearer:
        if token := tokens.holder(ledger, bearer.credentials):
            return Principal(name=f"token:{token.name}", role=token.role)
    elif resumed := sessions.resume(ledger, request.cookies.get(SESSION_COOKIE, "")):
        account, session = resumed
        request.state.csrf = session.csrf
        return Principal(name=account.name, role=account.role)
    raise HTTPException(
        401,
        "Sign in, or send `Authorization: Bearer TOKEN` with a token from `chargewatch token add`.",
        {"WWW-Authenticate": "Bearer"},
    )


async def _check_csrf(request: Request) -> None:
    given = request.headers.get("x-csrf-token") or (await request.form()).get("csrf")
    if not isinstance(given, str) or not compare_digest(given.encode(), request.state.csrf.encode()):
        raise HTTPException(403, "This form is from an earlier session. Load the page again, and repeat the step.")


Poster = Annotated[Principal, Depends(_requiring(Role.PRODUCER, Role.ANALYST, Role.OPERATOR))]
Viewer = Annotated[Principal, Depends(_requiring(Role.VIEWER, Role.ANALYST, Role.OPERATOR))]
Analyst = Annotated[Principal, Depends(_requiring(Role.ANALYST, Role.OPERATOR))]
Operator = Annotated[Principal, Depends(_requiring(Role.OPERATOR))]
Adjudicator = Annotated[Principal, Depends(_requiring(Role.ADJUDICATOR))]
AnyPerson = Annotated[Principal, Depends(_requiring(Role.VIEWER, Role.ANALYST, Role.OPERATOR, Role.ADJUDICATOR))]
