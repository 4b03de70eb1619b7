"""The files under --out."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

import msgspec

from ledger import answers, receipts
from ledger.closes import StoredClose
from ledger.connection import Ledger
from monitoring.files import whole_file
from monitoring.reports.files import write_reports
from schemas.determination import Revision
from schemas.errors import ChargewatchError
from schemas.patterns import Pattern
from schemas.receipts import Receipt, Rejection


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ChargewatchError(f"Cannot write to {folder}: {error.strerror}. Choose another --out.") from None


def prepare(folder: Path) -> None:
    """Fails before the work, not after it."""
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()


def write_determinations(revisions: Iterable[Revision], folder: Path) -> int:
    with writing_to(folder), whole_file(folder / "determinations.jsonl") as file:
        return sum(1 for _ in _written(revisions, file))


def write_rejections(rejections: Iterable[Rejection], folder: Path) -> None:
    with writing_to(folder), whole_file(folder / "rejected.jsonl") as file:
        file.writelines(rejection.model_dump_json().encode() + b"\n" for rejection in rejections)


def rejections_of(ledger: Ledger, submissions: Iterable[Receipt]) -> Iterator[Rejection]:
    return (each for receipt in submissions if receipt.rejected for each in receipts.rejections(ledger, receipt.id))


def write_close(ledger: Ledger, close: StoredClose, folder: Path, *, with_determinations: bool) -> None:
    closing = close.closing
    revisions = answers.at_close(ledger, closing.period, closing.sequence)
    with writing_to(folder), ExitStack() as stack:
        (folder / closing.period).mkdir(exist_ok=True)
        if with_determinations:
            revisions = _written(revisions, stack.enter_context(whole_file(folder / "determinations.jsonl")))
        listed = (revision for revision in revisions if revision.answer.pattern is not Pattern.NO_ANOMALY)
        write_reports(close.report, listed, folder / closing.period)


def _written(revisions: Iterable[Revision], file: IO[bytes]) -> Iterator[Revision]:
    for revision in revisions:
        file.write(msgspec.json.encode(revision.published()) + b"\n")
        yield revision
