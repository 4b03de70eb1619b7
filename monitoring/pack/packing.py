"""Writes a closed period's pack from the ledger, a batch of entries at a time."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple
from zipfile import ZipFile

from ledger import actions, answers, closes, dossiers, indexes, intake, receipts, status, table_store
from ledger import basis as bases
from ledger.archive.catalog import refuse_if_archived
from ledger.closes import StoredClose
from ledger.connection import Ledger, chunks
from ledger.dossiers import Dossier
from monitoring.files import chunks_of
from monitoring.pack import contents
from monitoring.pack.container import PackWriter
from monitoring.pack.contents import CarriedIn, PackedEntry, Stored, json_document, json_line
from monitoring.pack.replay import Mismatch, replay
from monitoring.reports.files import write_reports
from policy.records import review_record
from policy.rows.books import Books
from policy.rows.day import Day
from policy.rows.facts import Surroundings
from policy.rows.review import review_row
from schemas.entries import Record, Row
from schemas.errors import ChargewatchError, NotFound
from schemas.patterns import Pattern

_BATCH = 1_000


class Packed(NamedTuple):
    digest: str
    revision: int
    without_facts: int  # entries whose answer could not be worked out again


def close_to_pack(ledger: Ledger, period: str) -> StoredClose:
    """The latest close, if it still stands: facts can be worked out only from the ledger as it is now."""
    refuse_if_archived(ledger, period)
    close = closes.get(ledger, period)
    if close is None:
        raise NotFound(f"Period {period!r} has not been closed. Close it with `chargewatch close`, then pack it.")
    _refuse_if_changed(ledger, close)
    return close


def write_pack(
    ledger: Ledger, period: str, file: IO[bytes], on_progress: Callable[[int, int], None] | None = None
) -> Packed:
    """Discard `file` if this raises. Progress is in entries: done, and all."""
    close = close_to_pack(ledger, period)
    source = _Period(ledger, close)
    with ZipFile(file, "w") as archive:
        pack = PackWriter(archive)
        pack.add(contents.CLOSING, [json_document(close.closing)])
        pack.add(contents.POLICY, [source.policy.text.encode()])
        pack.add(contents.TABLES, [json_document(source.basis.books.reference, without="people")])
        pack.add(contents.ENTRIES, map(json_line, source.entries(on_progress)))
        if source.without_facts > close.closing.pending + close.closing.dead:
            _refuse_if_changing(ledger, close)
        pack.add(contents.CARRIED_IN, map(json_line, source.carried_in()))
        pack.add(contents.RECEIPTS, (json_line(r) for r in receipts.every(ledger) if r.id in source.receipts))
        pack.add(contents.ACTIONS, map(json_line, actions.of_period(ledger, period)))
        _add_reports(pack, ledger, close)
        digest = pack.seal(contents.software(), period, close.closing.revision)
    return Packed(digest, close.closing.revision, source.without_facts)


class _Period:
    """Reads the entries, and notes on the way which receipts and hours they account for."""

    def __init__(self, ledger: Ledger, close: StoredClose) -> None:
        self._ledger, self._closing = ledger, close.closing
        tables = table_store.load_state(ledger, close.reference)
        self.basis = replace(bases.current(ledger), reference=tables, books=Books(table_store.merged(ledger, tables)))
        self.policy = self.basis.policy_for(close.closing.period)
        self.receipts = {table.receipt for table in tables.tables} | {each.id for each in close.closing.unresolved}
        self.without_facts = 0
        self._hours: Counter[tuple[str, date]] = Counter()

    def entries(self, on_progress: Callable[[int, int], None] | None) -> Iterator[PackedEntry]:
        entry_ids = answers.period_entry_ids(self._ledger, self._closing.period)
        for number, batch in enumerate(chunks(entry_ids, _BATCH)):
            versions, history = intake.versions_of(self._ledger, batch), answers.history(self._ledger, batch)
            for entry_id, dossier in zip(batch, dossiers.read(self._ledger, self.basis, batch), strict=True):
                if revisions := [Stored(*each) for each in history[entry_id] if each[0] <= self._closing.sequence]:
                    self.receipts.update(version.receipt for version in versions[entry_id])
                    packed = PackedEntry(entry_id, versions[entry_id], revisions, dossier.opinions)
                    yield self._with_facts(packed, dossier)
            if on_progress:
                on_progress(number * _BATCH + len(batch), len(entry_ids))

    def carried_in(self) -> Iterator[CarriedIn]:
        """Call it after `entries`."""
        books, last_day = self.basis.books, max((day for _, day in self._hours), default=date.min)
        numbers = {number for number, _ in self._hours}
        ceilings = {ceiling.charge_number: ceiling for number in numbers for ceiling in books.ceilings_over(number)}
        totals = {n: days for each in ceilings.values() for n, days in indexes.day_totals(self._ledger, each).items()}
        for number, days in sorted(totals.items()):
            for day, total in sorted(days.items()):
                if day <= last_day and (hours := sum(total) - self._hours[number, day]):
                    yield CarriedIn(number, day, hours)

    def _with_facts(self, packed: PackedEntry, dossier: Dossier) -> PackedEntry:
        """The ledger stores no facts, so they are worked out again, and kept only if they give the answer."""
        revision = packed.standing(self._closing.period, self._closing.sequence)
        if revision is None or revision.removed:
            return packed
        entry, books = dossier.version.entry, self.basis.books
        with_facts = packed
        if isinstance(entry, Record):
            with_facts = packed._replace(facts=review_record(entry.text, self.policy).facts)
        elif dossier.around:
            self._hours[entry.charge_number, entry.date_worked] += entry.hours
            around = _bearing_on(entry, dossier.around, books)
            with_facts = packed._replace(facts=review_row(entry, around, books, self.policy).facts, around=around)
        try:
            replay(with_facts, revision, books, self.policy)
        except Mismatch:
            self.without_facts += 1
            return packed
        return with_facts


def _bearing_on(row: Row, around: Surroundings, books: Books) -> Surroundings:
    """Without what is about other entries, days and charge numbers."""
    day, own, worked = around.day, row.entry_id, row.date_worked
    replaces, overlaps = ({own: rows[own]} if own in rows else {} for rows in (day.replaces, day.overlaps))
    ceilings = (ceiling.charge_number for ceiling in books.ceilings_over(row.charge_number))
    return around._replace(
        day=Day(day.total, day.entries, day.reversed & {own}, replaces, overlaps),
        crossings={n: {worked: around.crossings[n][worked]} for n in ceilings if worked in around.crossings[n]},
    )


def _add_reports(pack: PackWriter, ledger: Ledger, close: StoredClose) -> None:
    stood = answers.at_close(ledger, close.closing.period, close.closing.sequence)
    with TemporaryDirectory(prefix="chargewatch-") as scratch:
        write_reports(close.report, (r for r in stood if r.answer.pattern is not Pattern.NO_ANOMALY), Path(scratch))
        for name in (contents.REPORT, contents.PAGE, contents.WORKBOOK):
            with Path(scratch, name).open("rb") as file:
                pack.add(name, chunks_of(file))


def _refuse_if_changed(ledger: Ledger, close: StoredClose) -> None:
    closing = close.closing
    if closes.changed_since(ledger, closing.period, closing.sequence):
        raise ChargewatchError(
            f"{closing.period} has changed since revision {closing.revision} of its report. "
            "Close it again, then pack it."
        )


def _refuse_if_changing(ledger: Ledger, close: StoredClose) -> None:
    _refuse_if_changed(ledger, close)
    if not status.read(ledger).settled:
        raise ChargewatchError(
            f"New data that bears on {close.closing.period} is still being judged. Close it again, then pack it."
        )
