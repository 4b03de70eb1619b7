"""Import: upload, preview, confirm, receipt."""

from itertools import islice
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Query, Request, Response

from board.access import Analyst
from board.columns import ColumnChoice, choice_for
from board.context import Board, TheBoard
from board.rendering import back, render
from board.uploads import Upload, UploadForm, received
from ledger import actions, basis, receipts, status
from ledger.casework import projection
from producers.headers.mapping import builtin_mappings
from producers.inspection import Inspection, inspect_source
from producers.pseudonyms import Pseudonyms
from producers.tables.floods import NeedsConfirming
from producers.tables.reading import TableFile
from producers.tables.replacing import people_after, read_for, replace_tables
from schemas.casework import Act, Action
from schemas.errors import Conflict

router = APIRouter()

_REJECTIONS_SHOWN = 200


@router.get("/import")
def import_form(request: Request, user: Analyst, board: TheBoard) -> Response:
    return _page(request, board)


@router.post("/import/preview")
def preview(request: Request, user: Analyst, board: TheBoard, form: UploadForm) -> Response:
    with received(form) as upload:
        choice = _column_choice(upload)
        if choice and choice.missing:
            return _page(request, board, choice=choice)
        tables = _tables(board, upload)
        files = _inspected(board, upload, tables)
        return _page(request, board, digest=upload.digest, choice=choice, tables=tables, files=files)


@router.post("/import")
def confirm(request: Request, user: Analyst, board: TheBoard, form: UploadForm) -> Response:
    """Every file is checked before anything is stored."""
    producer = board.producer
    with received(form) as upload:
        if form.get("digest") != upload.digest:
            raise Conflict("These are not the files and options that were previewed. Preview them again.")
        tables = _tables(board, upload)
        people = people_after(board.ledger, tables, upload.source)
        files = [producer.open(path, upload.options, name, people) for path, name in upload.entries]
        stored = []
        try:
            if tables:
                stored += replace_tables(
                    board.ledger, tables, source=upload.source, snapshot=upload.snapshot, confirmed="yes" in form
                )
        except NeedsConfirming as flood:
            return _page(request, board, digest=upload.digest, flood=str(flood), choice=_column_choice(upload))
        stored += [producer.submit(file, source=upload.source).receipt for file in files]
    named = ", ".join(f"{receipt.file} ({receipt.id})" for receipt in stored)
    actions.record(board.ledger, Action(act=Act.IMPORT, by=user.name, text=named))
    return back(f"/receipts?{urlencode([('id', receipt.id) for receipt in stored])}")


@router.get("/receipts")
def show_receipts(
    request: Request, user: Analyst, board: TheBoard, ids: Annotated[list[str], Query(alias="id", max_length=200)]
) -> Response:
    ledger = board.ledger
    shown = [
        (receipts.get(ledger, each), list(islice(receipts.rejections(ledger, each), _REJECTIONS_SHOWN))) for each in ids
    ]
    return render(request, "receipts.html", receipts=shown, progress=status.read(ledger))


def _page(request: Request, board: Board, **result: Any) -> Response:
    recent = projection.recent_receipts(board.ledger)
    blank: dict[str, Any] = {"digest": None, "flood": None, "choice": None, "tables": [], "files": []}
    return render(request, "import.html", mappings=sorted(builtin_mappings()), recent=recent, **blank | result)


def _column_choice(upload: Upload) -> ColumnChoice | None:
    """For the first file that needs one. As with any mapping, it then holds for them all."""
    if upload.has_mapping:
        return None
    return next(filter(None, (choice_for(path, name, upload.options) for path, name in upload.entries)), None)


def _tables(board: Board, upload: Upload) -> list[TableFile]:
    return read_for(board.producer, upload.tables, upload.options, upload.source) if upload.tables else []


def _inspected(board: Board, upload: Upload, tables: list[TableFile]) -> list[Inspection]:
    """Against the tables as they will be."""
    current = basis.current(board.ledger)
    reference = current.books.reference.model_copy(update={file.table.value: file.rows for file in tables})
    pseudonyms = Pseudonyms(board.producer.key, current.policy, reference.people or ())
    return [
        inspect_source(path, upload.options, pseudonyms, current.policy, reference, name)
        for path, name in upload.entries
    ]
