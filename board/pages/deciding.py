"""An analyst's reading of one entry, or of a note that bears on many."""

import time
from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Form, Response
from pydantic import BaseModel

from board.access import Analyst
from board.context import Board, TheBoard
from board.forms import Comment, Number, Text
from board.rendering import back, link
from board.selection import Selected
from board.views import statements
from board.views.records import judged_record
from ledger import basis, queue, readings, status
from ledger.casework import cases, projection
from monitoring import wording
from policy.citation import locate
from schemas.casework import Act, Action
from schemas.determination import Opinion
from schemas.errors import Conflict, InputRefused
from schemas.facts import NoteReading
from schemas.patterns import ANOMALIES, Pattern, Reader
from worker.explaining import explain

router = APIRouter()


_PATIENCE_SECONDS = 2.0


class _NoteForm(BaseModel):
    """Each list has an item for each statement."""

    note: str
    seen: str
    kind: list[str] = []
    employee: list[str] = []
    number: list[str] = []
    since: list[str] = []
    until: list[str] = []
    hours: list[str] = []
    nothing: bool = False


@router.post("/entry/decide")
def decide(
    user: Analyst,
    board: TheBoard,
    selection: Selected,
    entry_id: Text,
    evidence: Text,
    seen: Number,
    pattern: Annotated[Pattern, Form()],
    line: Text = "",
    text: Comment = "",
    case_id: Text = "",
) -> Response:
    entry = explain(board.ledger, entry_id)
    if not entry.current or entry.evidence != evidence:
        raise Conflict("This entry's record changed while you were reading it. Look at it again.")
    answer, record = entry.current.answer, judged_record(entry)
    if answer.pattern is not Pattern.NEEDS_REVIEW and not readings.decisions_on(board.ledger, entry_id):
        raise Conflict("The record decides this entry. If its flag is wrong, close the case as a false flag.")
    quote = locate(line, record) if pattern in ANOMALIES else None
    if pattern in ANOMALIES and not quote:
        raise InputRefused("A flag needs the line that establishes it. Go back and choose one in the record.")
    action = Action(
        act=Act.DECIDE,
        by=user.name,
        period=answer.period,
        entry_id=entry_id,
        text=text.strip() or None,
        pattern=pattern,
        surface_pattern=answer.surface_pattern,
        quote=quote,
        record=record,
    )
    opinion = Opinion(Reader.ANALYST, evidence, pattern, quote, user.name, action.at)
    readings.decide(board.ledger, entry_id, opinion, seen, action)
    waits = _let_it_show(board, lambda: not queue.state_of(board.ledger, entry_id))
    done = f"Decided {entry_id}: {wording.name(pattern).lower()}.{waits}"
    if not case_id:
        return back(link("/entry", id=entry_id), done)
    if (case := cases.get(board.ledger, case_id)).entries:
        return back(selection.address_of(case.id), done)
    return back(selection.address_after(board, case, user.name), done)


@router.post("/cases/{case_id}/note")
def state_note(
    user: Analyst, board: TheBoard, case_id: str, selection: Selected, form: Annotated[_NoteForm, Form()]
) -> Response:
    case = cases.get(board.ledger, case_id)
    notes = statements.notes_with_line(basis.current(board.ledger).books, case.cause.note)
    if not (note := next((each for each in notes if each.digest == form.note), None)):
        raise Conflict("That note is no longer in the notes table. Look at the case again.")
    typed = map(statements.Statement, form.kind, form.employee, form.number, form.since, form.until, form.hours)
    facts = () if form.nothing else tuple(statements.as_fact(each, note) for each in typed if each.kind)
    if not facts and not form.nothing:
        raise InputRefused("Nothing is stated. Go back and choose what the note says, or that it changes nothing.")
    said = " ".join(map(statements.in_words, facts)) or "It changes nothing."
    action = Action(
        act=Act.STATE_NOTE, by=user.name, period=case.cause.period, case=case.id, text=said, quote=note.line
    )
    readings.state_note(board.ledger, note, NoteReading(facts, Reader.ANALYST, user.name), form.seen, action)
    waits = _let_it_show(board, lambda: status.read(board.ledger).settled)
    return back(selection.address_of(case.id), f"Every entry that the note bears on is judged again.{waits}")


def _let_it_show(board: Board, is_judged: Callable[[], bool]) -> str:
    """Waits a moment, so that the next page shows the result. Returns a caveat if it will not."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not is_judged():
        if time.monotonic() > deadline:
            return " It is stored, and shows once a worker gets to it."
        time.sleep(0.03)
    projection.advance(board.ledger)
    return ""
