"""Signing in and out, the first account, and one's own password."""

import re
from threading import BoundedSemaphore

from fastapi import APIRouter, HTTPException, Request, Response

from board.access import SESSION_COOKIE, AnyPerson
from board.context import TheBoard
from board.forms import Text
from board.rendering import back, render
from ledger import accounts, sessions
from ledger.connection import Ledger
from schemas.access import Account, Role, checked_name
from schemas.errors import InputRefused

router = APIRouter()


_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")
_hashing = BoundedSemaphore(4)  # each password hash takes 64 MB


@router.get("/sign-in")
def sign_in_form(request: Request, board: TheBoard, to: str = "/") -> Response:
    return render(request, "sign_in.html", to=to, name="", error=None, first_start=not accounts.every(board.ledger))


@router.post("/sign-in")
def sign_in(request: Request, board: TheBoard, name: Text = "", password: Text = "", to: Text = "/") -> Response:
    try:
        account = _verified(request, board.ledger, checked_name(name), password)
    except InputRefused:
        status, error = 401, "The name or the password is wrong."
    except HTTPException as refusal:
        status, error = refusal.status_code, refusal.detail
    else:
        page = to if _OWN_PATH.fullmatch(to) and to != "/" else _home(account)
        return _signed_in(request, board.ledger, account, back(page))
    return render(request, "sign_in.html", status, to=to, name=name, error=error, first_start=False)


@router.post("/sign-out")
def sign_out(request: Request, user: AnyPerson, board: TheBoard) -> Response:
    sessions.end(board.ledger, request.cookies.get(SESSION_COOKIE, ""))
    response = back("/sign-in", "You are signed out.")
    response.delete_cookie(SESSION_COOKIE)
    return response


@router.get("/setup")
def setup_form(request: Request, board: TheBoard, code: str = "") -> Response:
    _require_invitation(board.ledger, code)
    return render(request, "setup.html", code=code, name="", error=None)


@router.post("/setup")
def set_up(
    request: Request, board: TheBoard, code: Text = "", name: Text = "", password: Text = "", again: Text = ""
) -> Response:
    _require_invitation(board.ledger, code)
    try:
        account = accounts.add_first(board.ledger, code, name, _typed_twice(password, again))
    except InputRefused as error:
        return render(request, "setup.html", 400, code=code, name=name, error=str(error))
    return _signed_in(request, board.ledger, account, back("/", "You are the operator. Add others under Operations."))


@router.get("/account")
def account_form(request: Request, user: AnyPerson) -> Response:
    return render(request, "account.html")


@router.post("/account")
def change_password(
    request: Request, user: AnyPerson, board: TheBoard, current: Text = "", password: Text = "", again: Text = ""
) -> Response:
    _verified(request, board.ledger, user.name, current)
    account = accounts.set_password(board.ledger, user.name, _typed_twice(password, again), by=user.name)
    return _signed_in(request, board.ledger, account, back(_home(account), "Your password is changed."))


def _home(account: Account) -> str:
    return "/pilot" if account.role is Role.ADJUDICATOR else "/"


def _verified(request: Request, ledger: Ledger, name: str, password: str) -> Account:
    if not sessions.may_attempt(ledger, name, request.client.host if request.client else ""):
        raise HTTPException(429, f"Too many attempts. Try again in {sessions.ATTEMPT_WINDOW_SECONDS // 60} minutes.")
    with _hashing:
        account = accounts.verified(ledger, name, password)
    if not account:
        raise InputRefused("The password is wrong. Type it again.")
    sessions.forget_attempts(ledger, name)
    return account


def _signed_in(request: Request, ledger: Ledger, account: Account, response: Response) -> Response:
    secure = request.url.scheme == "https"
    response.set_cookie(SESSION_COOKIE, sessions.start(ledger, account), httponly=True, samesite="lax", secure=secure)
    return response


def _require_invitation(ledger: Ledger, code: str) -> None:
    if not accounts.is_invited(ledger, code):
        raise HTTPException(403, "This link is used or has expired. Sign in, or start the board again for a new one.")


def _typed_twice(password: str, again: str) -> str:
    if password != again:
        raise InputRefused("The two passwords differ. Type them again.")
    return password
