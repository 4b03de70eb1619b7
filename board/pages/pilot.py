"""The pilot: its state, the blind adjudication, and the published results."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from board.access import Adjudicator, AnyPerson
from board.context import TheBoard
from board.forms import Number, Text
from board.rendering import attachment, back, render
from ledger import pilots
from monitoring.files import render_json
from monitoring.pilot import adjudication
from monitoring.pilot.files import render_page
from schemas.access import Role
from schemas.errors import NotFound
from schemas.pilot import Aggregate

router = APIRouter()


@router.get("/pilot")
def pilot_page(request: Request, user: AnyPerson, board: TheBoard) -> Response:
    pilot = pilots.latest(board.ledger)
    question = adjudication.next_question(board.ledger, pilot) if pilot else None
    if pilot and question and user.role is Role.ADJUDICATOR:
        return render(request, "pilot_record.html", pilot=pilot, question=question)
    published = bool(pilot and pilots.published(board.ledger, pilot.number))
    return render(request, "pilot.html", pilot=pilot, question=question, published=published)


@router.post("/pilot/verdict")
def give_verdict(
    user: Adjudicator,
    board: TheBoard,
    pilot: Number,
    position: Number,
    answer: Text,
    pattern: Annotated[list[str] | None, Form()] = None,
) -> Response:
    adjudication.give_verdict(board.ledger, pilot, position, answer, pattern or (), user.name)
    return back("/pilot", f"Record {position} has its verdict.")


@router.get("/pilot/{number}/pilot.html")
def results_page(number: int, user: AnyPerson, board: TheBoard) -> Response:
    return Response(render_page(_published(board, number)), headers=attachment("pilot.html"), media_type="text/html")


@router.get("/pilot/{number}/pilot.json")
def results_data(number: int, user: AnyPerson, board: TheBoard) -> Response:
    data = render_json(_published(board, number))
    return Response(data, headers=attachment("pilot.json"), media_type="application/json")


def _published(board: TheBoard, number: int) -> Aggregate:
    if aggregate := pilots.published(board.ledger, number):
        return aggregate
    raise NotFound(f"Pilot {number} has no published results. The Pilot page says how far it has got.")
