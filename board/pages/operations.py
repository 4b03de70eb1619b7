"""Running the service: dead letters, the AI switch, accounts and tokens."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from board.access import Operator
from board.context import TheBoard
from board.forms import Text
from board.rendering import back, render
from board.views.paging import PageNumber, page_of
from ledger import accounts, actions, basis, queue, status, tokens
from ledger.model import calls, switch
from monitoring.wording import counted
from schemas.access import Role, checked_name
from schemas.casework import Act, Action
from schemas.errors import InputRefused

router = APIRouter(prefix="/operations")


_ACTIONS_SHOWN = 12


@router.get("")
def operations(request: Request, user: Operator, board: TheBoard, page: PageNumber = 1) -> Response:
    ledger = board.ledger
    return render(
        request,
        "operations.html",
        progress=status.read(ledger),
        warnings=status.durability_warnings(ledger),
        dead=page_of(list(queue.dead_letters(ledger).items()), page),
        reader=basis.current(ledger).reader,
        switch=switch.read(ledger),
        supplier=switch.supplier(ledger),
        calls=calls.totals(ledger),
        accounts=accounts.every(ledger),
        tokens=tokens.every(ledger),
        roles=list(Role),
        actions=actions.on_the_service(ledger, _ACTIONS_SHOWN),
    )


@router.post("/retry")
def retry(user: Operator, board: TheBoard) -> Response:
    dead = list(queue.dead_letters(board.ledger))
    queue.judge_again(board.ledger, dead)
    entries = counted(len(dead), "entry", "entries")
    actions.record(board.ledger, Action(act=Act.RETRY, by=user.name, text=entries))
    return back("/operations", f"{entries} will be judged again.")


@router.post("/ai")
def switch_ai(
    user: Operator, board: TheBoard, on: Annotated[bool, Form()], reason: Annotated[str, Form(max_length=500)] = ""
) -> Response:
    position = "on" if on else "off"
    switch.turn(board.ledger, on=on, by=user.name, reason=reason or None)
    actions.record(board.ledger, Action(act=Act.SWITCH_AI, by=user.name, text=f"{position} {reason}".strip()))
    return back("/operations", f"The AI is {position}.")


@router.post("/accounts")
def add_account(user: Operator, board: TheBoard, name: Text, role: Annotated[Role, Form()], password: Text) -> Response:
    account = accounts.add(board.ledger, name, role, password, by=user.name)
    return back("/operations", f"{account.name} can now sign in, and should then choose a new password.")


@router.post("/accounts/remove")
def remove_account(user: Operator, board: TheBoard, name: Text) -> Response:
    if checked_name(name) == user.name:
        raise InputRefused("You cannot remove your own account. Ask another operator to.")
    accounts.remove(board.ledger, name, by=user.name)
    return back("/operations", "The account is removed. Its actions stay on record.")


@router.post("/tokens")
def add_token(request: Request, user: Operator, board: TheBoard, name: Text, role: Annotated[Role, Form()]) -> Response:
    return render(request, "token.html", secret=tokens.add(board.ledger, name, role, by=user.name))


@router.post("/tokens/revoke")
def revoke_token(user: Operator, board: TheBoard, name: Text) -> Response:
    tokens.revoke(board.ledger, name, by=user.name)
    return back("/operations", "The token is revoked.")
