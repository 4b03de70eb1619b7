"""A closed period's reports and audit pack."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO, Annotated, Literal, TypeVar

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse

from board.access import Viewer
from board.context import TheBoard
from board.rendering import attachment
from ledger import answers, closes
from monitoring.files import chunks_of, render_json
from monitoring.pack.packing import write_pack
from monitoring.reports.files import render_html
from monitoring.reports.workbook import write_workbook
from schemas.errors import NotFound

router = APIRouter(prefix="/periods/{period}")

T = TypeVar("T")

_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@router.get("/report.{kind}")
def report(
    user: Viewer,
    board: TheBoard,
    period: str,
    kind: Literal["html", "xlsx", "json"],
    revision: Annotated[int | None, Query(ge=1, le=1_000_000)] = None,
) -> Response:
    if not (close := closes.get(board.ledger, period, revision)):
        raise NotFound("There is no such report. Close the period first.")
    headers = attachment(f"{period}-report-{close.closing.revision}.{kind}")
    revisions = answers.at_close(board.ledger, period, close.closing.sequence)
    if kind == "json":
        return Response(render_json(close.report), media_type="application/json", headers=headers)
    if kind == "html":
        return Response(render_html(close.report, revisions), media_type="text/html", headers=headers)
    file, _ = _written(lambda file: write_workbook(close.report, revisions, file))
    return StreamingResponse(_blocks(file), media_type=_WORKBOOK, headers=headers)


@router.get("/pack")
def pack(user: Viewer, board: TheBoard, period: str) -> Response:
    """The file's name holds its digest, which `chargewatch verify --expect` takes."""
    file, packed = _written(lambda file: write_pack(board.ledger, period, file))
    headers = attachment(f"{period}-pack-{packed.digest}.zip")
    return StreamingResponse(_blocks(file), media_type="application/zip", headers=headers)


def _written(write: Callable[[IO[bytes]], T]) -> tuple[IO[bytes], T]:
    """Whole before any of it is sent, so that a failure is a message and never half a file."""
    with ExitStack() as stack:
        file = stack.enter_context(TemporaryFile())
        result = write(file)
        stack.pop_all()
    return file, result


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from chunks_of(file)
