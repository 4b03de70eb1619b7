"""Stores a file of entries and gives its receipt. Every producer ends here."""

import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from itertools import islice
from pathlib import Path
from secrets import token_hex
from typing import NamedTuple

from ledger import basis, events, intake, receipts, status
from ledger.archive.catalog import refuse_to_replace
from ledger.connection import Ledger, chunks
from ledger.versions import StoreOutcome
from producers.matching import MatchReport
from producers.options import ReadOptions
from producers.pseudonym_key import fingerprint
from producers.pseudonyms import Pseudonyms
from producers.sources import Source, open_source
from producers.tally import EntryTally
from schemas.entries import Arrival, Entry, ReadOutcome, Rejected, Row
from schemas.errors import InputRefused, LedgerUnavailable
from schemas.events import SubmissionStored
from schemas.policy import Policy
from schemas.receipts import Receipt, Rejection, Version
from schemas.tables import Person

_MEMORY_LIMIT = 0.9  # the rest is the workers' and Celery's
_BACKLOG_PATIENCE_SECONDS = 10

Span = tuple[date, date]


class Submitted(NamedTuple):
    receipt: Receipt
    match: MatchReport


class Producer:
    """Refused with the remedy if its key or policy is not the ledger's."""

    def __init__(
        self, ledger: Ledger, key: bytes, policy: Policy | None = None, max_backlog: int | None = None
    ) -> None:
        basis.join(ledger, policy=policy, key=fingerprint(key))
        self.ledger = ledger
        self.key = key
        self._max_backlog = max_backlog

    def open(
        self, path: Path, options: ReadOptions, name: str | None = None, people: Sequence[Person] | None = None
    ) -> Source:
        """Raises `InputRefused` for a file that cannot be read as a whole. Stores nothing.

        `people` stand in for the stored ones, where a people table is about to be stored beside it.
        """
        current = basis.current(self.ledger)
        stored = current.books.reference.people or ()
        pseudonyms = Pseudonyms(self.key, current.policy, stored if people is None else people)
        return open_source(path, options, pseudonyms, name)

    def submit(
        self,
        file: Source,
        *,
        source: str | None = None,
        replaces: Span | None = None,
        on_rows: Callable[[int], None] = lambda rows: None,
    ) -> Submitted:
        """Returns once every entry is stored, which needs no worker."""
        if replaces and not source:
            raise InputRefused("--replaces needs --source, to say whose rows it replaces.")
        if replaces:
            refuse_to_replace(self.ledger, *replaces)
        self._wait_for_room()
        receipt = new_receipt(file.name, file.sha256, source).model_copy(update={"replaces": replaces})
        receipts.save(self.ledger, receipt)
        progress = _Progress(warnings=list(file.warnings))
        if source and replaces:
            self._supersede(file, source, replaces, receipt.id, progress)
        parts = (_part_of(receipt, outcomes) for outcomes in chunks(file, intake.BATCH))
        ready = deque(islice(parts, 1))  # each part is read while Redis stores the one before
        while ready:
            self._wait_for_room()
            part = ready.popleft()
            stored = part.batch.store(self.ledger, meanwhile=lambda: ready.extend(islice(parts, 1)))
            receipts.add_rejections(self.ledger, receipt.id, part.rejections)
            progress.add(part, stored)
            on_rows(part.rows)
        return self._finish(receipt, progress)

    def _supersede(self, file: Source, source: str, span: Span, receipt_id: str, progress: "_Progress") -> None:
        """Before the file is stored, so that an edited line and its old form are never counted together."""
        kept = set()
        for outcome in file:
            if isinstance(outcome, Rejected):
                progress.warnings.append(
                    "No stored row was superseded, since a rejected row may be one of them. "
                    "Correct the file and submit it again."
                )
                return
            if isinstance(outcome, Arrival):
                kept.add(outcome.entry.entry_id)
        progress.counts["superseded"] = intake.supersede(self.ledger, source, span, kept, receipt_id)

    def _finish(self, receipt: Receipt, progress: "_Progress") -> Submitted:
        current = basis.current(self.ledger)
        match, misfits = progress.entries.fit(current.books.reference, current.policy)
        receipt = receipt.model_copy(
            update={
                **progress.counts,
                **progress.entries.totals(),
                "warnings": (*progress.warnings, *misfits),
                "finished": True,
            }
        )
        receipts.save(self.ledger, receipt)
        counts = receipt.model_dump(include=set(SubmissionStored.model_fields) - {"id"})
        events.publish(self.ledger, SubmissionStored(receipt=receipt.id, **counts))
        return Submitted(receipt, match)

    def _wait_for_room(self) -> None:
        """Producers give way first, so that workers always have the memory to drain."""
        if self._max_backlog is None:
            return
        deadline = time.monotonic() + _BACKLOG_PATIENCE_SECONDS
        while (pending := status.read(self.ledger).pending) >= self._max_backlog:
            if time.monotonic() > deadline:
                raise LedgerUnavailable(
                    f"{pending:,} entries are waiting to be judged, which is the limit (CHARGEWATCH_MAX_BACKLOG). "
                    "Start more workers, then send the file again; rows already stored count as duplicates."
                )
            time.sleep(0.1)
        if (status.memory_used(self.ledger, pending) or 0) > _MEMORY_LIMIT:
            raise LedgerUnavailable(
                "Redis is nearly full, and its remaining memory is kept for the workers. Raise its maxmemory or "
                "archive a closed period, then send the file again; rows already stored count as duplicates."
            )


def new_receipt(file: str, sha256: str, source: str | None) -> Receipt:
    if source is not None and not (source.isprintable() and 0 < len(source.strip()) <= 100):
        raise InputRefused("--source must be a name of 1 to 100 characters, such as payroll.")
    return Receipt(id=f"r{token_hex(5)}", at=datetime.now(UTC), file=file, sha256=sha256, source=source)


class _Part(NamedTuple):
    """Some rows of a file, ready to be stored."""

    rows: int
    entries: list[Entry]
    batch: intake.Batch
    rejections: list[Rejection]


def _part_of(receipt: Receipt, outcomes: list[ReadOutcome]) -> _Part:
    versions, rejections = [], []
    receipt_id, source, span = receipt.id, receipt.source, receipt.replaces
    for outcome in outcomes:
        if isinstance(outcome, Arrival):
            entry = outcome.entry
            overrides = bool(span and isinstance(entry, Row) and span[0] <= entry.date_worked <= span[1])
            versions.append(Version(entry, receipt_id, outcome.row, 1, source, overrides))
        elif isinstance(outcome, Rejected):
            rejections.append(Rejection(source=receipt.file, row=outcome.row, reason=outcome.reason))
    return _Part(len(outcomes), [version.entry for version in versions], intake.Batch(versions, receipt_id), rejections)


@dataclass
class _Progress:
    warnings: list[str]
    counts: Counter[str] = field(default_factory=Counter)
    entries: EntryTally = field(default_factory=EntryTally)

    def add(self, part: _Part, stored: Counter[StoreOutcome]) -> None:
        entries, rejected = part.entries, len(part.rejections)
        self.counts.update({str(outcome): count for outcome, count in stored.items()})
        self.counts.update(rows_read=part.rows, rejected=rejected, skipped=part.rows - len(entries) - rejected)
        self.entries.add(entries)
