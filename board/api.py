"""The HTTP API, for programs."""

import asyncio
from datetime import date
from hashlib import sha256
from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import JSONResponse
from pydantic import Field

from board.access import Poster, Viewer
from board.context import TheBoard
from board.rendering import link
from board.uploads import known_mapping
from ledger import answers, receipts
from ledger.connection import OUTAGES
from monitoring import metrics
from producers.files import spooled
from producers.options import DateOrder, ReadOptions
from schemas.base import Strict
from schemas.determination import Doubt
from schemas.patterns import Pattern, Reader, Topic
from schemas.receipts import Receipt, Rejection

_READY_SECONDS = 2
_MOST_REJECTIONS = 10_000
_EXAMPLE = {"employee": "EMP-0042", "charge_number": "CN-1200-01", "date_worked": "2026-03-02", "hours": 8}
_ENTRIES = {
    "required": True,
    "description": "Rows, or objects whose `record` holds a record's text: one, a list, or one a line.",
    "content": {
        "application/json": {"schema": {"type": ["array", "object"]}, "example": [_EXAMPLE]},
        "application/x-ndjson": {"schema": {"type": "string"}},
    },
}


class Refusal(Strict):
    error: str = Field(description="The cause and the remedy.")


class Stored(Strict):
    accepted: int
    rejected: list[Rejection] = Field(description=f"The first {_MOST_REJECTIONS:,}; the receipt counts them all.")
    receipt: Receipt


class CandidateLine(Strict):
    pattern: Pattern
    evidence_quote: str | None
    reason: str


class DeterminationLine(Strict):
    """A line of determinations.jsonl."""

    entry_id: str
    revision: int
    period: str
    charge_number: str
    employee_ref: str
    date_worked: date | None
    hours: float | None
    pattern: Pattern
    surface_pattern: Pattern
    severity: str
    review_queue: str
    disposition: str
    evidence_quote: str | None
    candidates: list[CandidateLine]
    not_checked: list[Topic]
    confidence: float | None
    why: str
    reader: Reader
    policy_version: str
    doubt: Doubt | None
    reversed: bool


class Determinations(Strict):
    items: list[DeterminationLine]
    next: str | None = Field(description="The next page's path; null on the last. A page before it may be short.")
    cursor: str = Field(description="Send it later as `after`, for what has been determined since.")


router = APIRouter(responses={"4XX": {"model": Refusal}, 503: {"model": Refusal}})


@router.get("/healthz")
async def healthz() -> dict[str, str]:
    """The process is up."""
    return {"status": "ok"}


@router.get("/readyz")
async def readyz(board: TheBoard) -> Response:
    """The ledger answers."""
    try:
        await asyncio.wait_for(asyncio.to_thread(board.ledger.now), _READY_SECONDS)
    except (TimeoutError, *OUTAGES):  # this route is open to all, so it does not say where Redis is
        return JSONResponse({"error": "The ledger does not answer. Check that Redis is running."}, 503)
    return JSONResponse({"status": "ok"})


async def _body(request: Request, user: Poster) -> bytes:
    """Depends on the user, so that nothing is read from someone who may not post."""
    return await request.body()


@router.post("/api/v1/entries", status_code=202, openapi_extra={"requestBody": _ENTRIES})
def post_entries(
    board: TheBoard,
    body: Annotated[bytes, Depends(_body)],
    name: Annotated[str | None, Query(max_length=200, description="The receipt's name for this batch.")] = None,
    source: str | None = None,
    mapping: str | None = None,
    date_order: DateOrder | None = None,
) -> Stored:
    """Stores rows or records. Once this answers 202, every entry that it does not list as rejected is safe."""
    options = ReadOptions(mapping=known_mapping(mapping), date_order=date_order)
    with spooled(body) as path:
        file = board.producer.open(path, options, name or f"post {sha256(body).hexdigest()[:12]}")
        receipt = board.producer.submit(file, source=source).receipt
    return Stored(
        accepted=receipt.new + receipt.duplicate + receipt.corrected,
        rejected=list(islice(receipts.rejections(board.ledger, receipt.id), _MOST_REJECTIONS)),
        receipt=receipt,
    )


@router.get("/api/v1/determinations")
def determinations(
    user: Viewer,
    board: TheBoard,
    limit: Annotated[int, Query(ge=1, le=1_000)] = 100,
    after: Annotated[str, Query(pattern=r"^[0-9]{1,18}-[0-9]{1,18}$")] = "0-0",
    period: str | None = None,
    charge_number: str | None = None,
    pattern: Pattern | None = None,
) -> Determinations:
    """Each entry's current determination, in the order that they were made."""
    filters = {"period": period, "charge_number": charge_number, "pattern": pattern}
    wanted = {name: value for name, value in filters.items() if value}
    found, cursor, more = answers.page(board.ledger, after, limit, wanted)
    return Determinations(
        items=[DeterminationLine.model_validate(revision.published()) for revision in found],
        next=link("/api/v1/determinations", after=cursor, limit=limit, **wanted) if more else None,
        cursor=cursor,
    )


@router.get("/metrics", response_class=Response)
def prometheus_metrics(user: Viewer, board: TheBoard) -> Response:
    """In Prometheus's text format."""
    return Response(metrics.render_metrics(board.ledger), media_type=metrics.CONTENT_TYPE)


@router.get("/openapi.json")
def openapi(request: Request, user: Viewer) -> Response:
    """This description."""
    return JSONResponse(request.app.openapi())
