"""Periods: CR-1 as it stands, and the close."""

from collections import Counter
from datetime import date
from typing import NamedTuple
from uuid import UUID

from celery import states
from fastapi import APIRouter, Request, Response, UploadFile
from kombu.exceptions import OperationalError

from board.access import Analyst, Viewer
from board.context import Board, TheBoard
from board.rendering import back, link, render
from board.views.paging import PageNumber, page_of
from ledger import actions, answers, basis, closes, status
from ledger.archive.catalog import refuse_if_archived
from ledger.casework import figures
from ledger.casework.figures import CellCount, Figures
from ledger.connection import unavailable
from monitoring.reports.wording import shortfalls
from policy.concentration import status_of, tests_passed
from producers.control import read_control
from producers.files import spooled
from producers.options import ReadOptions
from producers.values.text import one_line
from schemas.casework import Act, Action, State
from schemas.closing import ControlTotal
from schemas.errors import InputRefused, NotFound
from schemas.policy import Concentration
from schemas.report import CellStatus, Tests
from worker.closing import start_close

router = APIRouter(prefix="/periods")


class _Summary(NamedTuple):
    name: str
    days: list[date]
    figures: Figures
    revisions: int
    changed: bool


class _Cell(NamedTuple):
    counts: CellCount
    passes: Tests
    status: CellStatus


@router.get("")
def periods(request: Request, user: Viewer, board: TheBoard, page: PageNumber = 1) -> Response:
    listed = page_of(answers.periods(board.ledger)[::-1], page)
    return render(
        request,
        "periods.html",
        page=listed,
        summaries=[_summary(board, name) for name in listed.items],
        open_cases=Counter(case.cause.period for case in board.cases.current() if case.state is State.OPEN),
    )


@router.get("/{period}")
def one_period(
    request: Request, user: Viewer, board: TheBoard, period: str, page: PageNumber = 1, closing: UUID | None = None
) -> Response:
    _require(board, period)
    state_of_close = _progress_of(board, closing) if closing else None  # first, so that a finished one has its report
    current = basis.current(board.ledger)
    rule = current.policy_for(period).concentration
    cells = _cells(figures.flagged_cells(board.ledger, period), rule)
    close = closes.get(board.ledger, period)
    return render(
        request,
        "period.html",
        period=_summary(board, period),
        rule=rule,
        archived=period in current.archived,
        page=page_of(cells, page),
        statuses=Counter(cell.status for cell in cells),
        cases=Counter(case.outcome or case.state for case in board.cases.current() if case.cause.period == period),
        report=close.report if close else None,
        shortfalls=shortfalls(close.report) if close else [],
        progress=status.read(board.ledger),
        closing=state_of_close,
    )


@router.post("/{period}/close")
def close_period(user: Analyst, board: TheBoard, period: str, control: UploadFile | None = None) -> Response:
    """The workers close it, and the period's page follows their progress."""
    _require(board, period)
    refuse_if_archived(board.ledger, period)
    totals = _control_totals(control) if control and control.filename else None
    actions.record(board.ledger, Action(act=Act.CLOSE_PERIOD, by=user.name, period=period))
    try:
        result_id = start_close(board.tasks, period, totals)
    except (OperationalError, RuntimeError) as error:
        raise unavailable(error) from None
    return back(link(f"/periods/{period}", closing=result_id))


def _control_totals(upload: UploadFile) -> tuple[ControlTotal, ...]:
    with spooled(upload.file) as path:
        try:
            return read_control(path, ReadOptions())
        except InputRefused as refusal:
            raise InputRefused(str(refusal).replace(path.name, one_line(upload.filename or ""))) from None


def _progress_of(board: Board, result_id: UUID) -> str:
    state = board.tasks.backend.get_task_meta(str(result_id))["status"]
    if state not in states.READY_STATES:
        return "running"
    return "done" if state == states.SUCCESS else "failed"


def _require(board: Board, period: str) -> None:
    if period not in answers.periods(board.ledger):
        raise NotFound("No entry has been judged in that period. Choose one under Periods.")


def _summary(board: Board, period: str) -> _Summary:
    days = basis.current(board.ledger).policy_for(period).calendar.days_of(period)
    return _Summary(period, days, figures.read(board.ledger, [period]), *closes.standing(board.ledger, period))


def _cells(counts: list[CellCount], rule: Concentration) -> list[_Cell]:
    """Raised, then held back, each with the most flags first."""
    tested = [(cell, tests_passed(cell.entries, cell.flagged, cell.employees, rule)) for cell in counts]
    cells = [_Cell(cell, passes, status_of(passes)) for cell, passes in tested]
    order = list(CellStatus)
    return sorted(cells, key=lambda cell: (order.index(cell.status), -cell.counts.flagged, cell.counts.charge_number))
