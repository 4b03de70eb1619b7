"""A case or a single entry, and an analyst's work on a case."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Query, Request, Response

from board.access import Analyst, Viewer
from board.context import Board, TheBoard
from board.forms import Comment, Number
from board.rendering import back, render
from board.selection import Selected
from board.views import records, statements
from board.views.wording import title_of
from ledger import actions, answers, basis, readings
from ledger.archive.catalog import Archived
from ledger.casework import cases
from monitoring import wording
from schemas.casework import Act, Action, Outcome
from schemas.errors import InputRefused
from schemas.patterns import Pattern
from worker.explaining import explain

router = APIRouter()


_ENTRIES_LISTED = 10
_ACTIONS_SHOWN = 100


@router.get("/entry")
def one_entry(request: Request, user: Viewer, board: TheBoard, entry_id: Annotated[str, Query(alias="id")]) -> Response:
    return render(request, "entry.html", **_about_entry(board, entry_id))


@router.get("/cases/{case_id}")
def one_case(
    request: Request,
    user: Viewer,
    board: TheBoard,
    case_id: str,
    selection: Selected,
    at: Annotated[int, Query(ge=1)] = 1,
) -> Response:
    case = cases.get(board.ledger, case_id)
    at = max(1, min(at, case.entries))
    first = (at - 1) // _ENTRIES_LISTED * _ENTRIES_LISTED
    (entry_ids,) = cases.entry_ids(board.ledger, [case.id], first, first + _ENTRIES_LISTED - 1)
    shown = entry_ids[at - 1 - first :][:1]
    listed = {revision.answer.entry_id: revision.answer for revision in answers.current(board.ledger, entry_ids)}
    notes = statements.notes_with_line(basis.current(board.ledger).books, case.cause.note)
    return render(
        request,
        "case.html",
        case=case,
        query=selection.query,
        at=at,
        listed={first + n: listed[each] for n, each in enumerate(entry_ids, 1) if each in listed},
        around=selection.around(board, case, user.name),
        actions=actions.of_case(board.ledger, case.id, _ACTIONS_SHOWN),
        outcomes=list(Outcome),
        notes=[statements.form_for(note, readings.of_note(board.ledger, note)) for note in notes],
        meanings=statements.MEANINGS,
        **_about_member(board, shown),
    )


@router.post("/cases/{case_id}/take")
def take(user: Analyst, board: TheBoard, case_id: str, selection: Selected, version: Number) -> Response:
    cases.act(board.ledger, case_id, version, Action(act=Act.TAKE, by=user.name))
    return back(selection.address_of(case_id))


@router.post("/cases/{case_id}/release")
def release(user: Analyst, board: TheBoard, case_id: str, selection: Selected, version: Number) -> Response:
    cases.act(board.ledger, case_id, version, Action(act=Act.RELEASE, by=user.name))
    return back(selection.address_of(case_id))


@router.post("/cases/{case_id}/comment")
def comment(
    user: Analyst, board: TheBoard, case_id: str, selection: Selected, version: Number, text: Comment = ""
) -> Response:
    if not text.strip():
        raise InputRefused("The comment is empty. Go back and write one.")
    cases.act(board.ledger, case_id, version, Action(act=Act.COMMENT, by=user.name, text=text.strip()))
    return back(selection.address_of(case_id))


@router.post("/cases/{case_id}/close")
def close(
    user: Analyst,
    board: TheBoard,
    case_id: str,
    selection: Selected,
    version: Number,
    outcome: Annotated[Outcome, Form()],
    text: Comment = "",
) -> Response:
    action = Action(act=Act.CLOSE_CASE, by=user.name, outcome=outcome, text=text.strip() or None)
    case = cases.act(board.ledger, case_id, version, action)
    done = f"Closed as {wording.name(outcome).lower()}: {title_of(case.cause)[:200]}."
    return back(selection.address_after(board, case, user.name), done)


def _about_member(board: Board, shown: list[str]) -> dict[str, Any]:
    """A case and its history outlast its entries, which may have left it or been archived."""
    try:
        return _about_entry(board, shown[0]) if shown else {"entry": None, "absence": None}
    except Archived as absence:
        return {"entry": None, "absence": str(absence)}


def _about_entry(board: Board, entry_id: str) -> dict[str, Any]:
    entry = explain(board.ledger, entry_id)
    return {
        "entry": entry,
        "parts": records.parts_of(entry),
        "checks": records.checks_of(entry),
        "rules": wording.rules(entry.policy),
        "decisions": readings.decisions_on(board.ledger, entry_id),
        "patterns": [pattern for pattern in Pattern if pattern is not Pattern.NEEDS_REVIEW],
        "in_cases": cases.of_entry(board.ledger, entry_id),
    }
