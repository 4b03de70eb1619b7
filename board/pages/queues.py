"""The queues and the undecided list."""

from collections import Counter

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from board.access import Viewer
from board.context import TheBoard
from board.rendering import attachment, render
from board.selection import Selected, queues_of
from board.views import exports
from board.views.paging import PageNumber, page_of
from ledger import answers, basis
from schemas.patterns import ANOMALY_OF

router = APIRouter()


@router.get("/queues")
def queues(request: Request, user: Viewer, board: TheBoard, selection: Selected, page: PageNumber = 1) -> Response:
    found = selection.in_any_queue(board, user.name)
    counts = Counter(case.queue for case in found)
    search = selection.search.strip()
    return render(
        request,
        "queues.html",
        selection=selection,
        counts={queue: counts[queue] for queue in queues_of(basis.current(board.ledger).policy, *counts)},
        page=page_of(selection.in_its_queue(found), page),
        periods=answers.periods(board.ledger),
        patterns=ANOMALY_OF.values(),
        named_entry=next(answers.current(board.ledger, [search]), None) if search else None,
    )


@router.get("/queues/export.csv")
def export(user: Viewer, board: TheBoard, selection: Selected) -> Response:
    lines = exports.queue_csv(board.ledger, selection.cases(board, user.name))
    return StreamingResponse(lines, media_type="text/csv", headers=attachment("cases.csv"))


@router.get("/queues/decisions.jsonl")
def decisions(user: Viewer, board: TheBoard) -> Response:
    lines = exports.labelled_cases(board.ledger)
    return StreamingResponse(lines, media_type="application/x-ndjson", headers=attachment("decisions.jsonl"))
