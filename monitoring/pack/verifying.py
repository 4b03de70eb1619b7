"""Verifies a pack with no ledger: its hashes, each entry's answer, and the report that they add up to."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from monitoring.pack import contents
from monitoring.pack.container import Damaged, Manifest, PackReader, open_pack
from monitoring.pack.contents import PackedEntry
from monitoring.pack.replay import Mismatch, follows_from_facts, replay
from monitoring.reports.building import build_report
from monitoring.reports.page import Listing, render_page
from monitoring.wording import counted
from policy.loading import parse_policy
from policy.rows.books import Books
from schemas.closing import Closing
from schemas.determination import Revision
from schemas.errors import PolicyInvalid
from schemas.receipts import Receipt
from schemas.report import Report
from schemas.tables import Reference

MAX_FAULTS = 100

_Value = TypeVar("_Value")


@dataclass
class Verification:
    digest: str
    manifest: Manifest
    faults: list[str] = field(default_factory=list)  # sentences, which may hold the pack's own text
    faults_left_out: int = 0
    replayed: int = 0  # entries taken from their facts through the checks and the recheck
    rechecked: int = 0  # entries whose stored reading was taken through the recheck alone
    without_facts: int = 0
    complete: bool | None = None  # the report's own word, once it has been read

    def add(self, fault: str) -> None:
        if len(self.faults) < MAX_FAULTS:
            self.faults.append(fault)
        else:
            self.faults_left_out += 1


def verify_pack(
    path: Path, expected: str | None = None, on_progress: Callable[[int, int], None] | None = None
) -> Verification:
    """Raises `InputRefused` only for a file that is no pack at all."""
    with open_pack(path) as pack:
        result = Verification(pack.digest, pack.manifest)
        if expected is not None and expected != pack.digest:
            result.add(f"The pack's digest is {pack.digest}, not the one expected.")
        for fault in pack.alterations():
            result.add(fault)
        for name in contents.MEMBERS:
            if name not in pack.manifest.sha256:
                result.add(f"{name} is not in the manifest.")
        try:
            _Replay(pack, result, on_progress).run()
        except (Damaged, PolicyInvalid) as damage:
            result.add(f"The replay stopped: {str(damage).splitlines()[0]}")
    return result


class _Replay:
    def __init__(self, pack: PackReader, result: Verification, on_progress: Callable[[int, int], None] | None) -> None:
        self._pack, self._result, self._on_progress = pack, result, on_progress
        self._closing = _document(pack, contents.CLOSING, Closing)
        self._report = _document(pack, contents.REPORT, Report)
        self._policy = parse_policy(pack.read(contents.POLICY).decode(errors="replace"), contents.POLICY)
        self._books = Books(_document(pack, contents.TABLES, Reference))
        self._receipts = {receipt.id for receipt in _lines(pack, contents.RECEIPTS, Receipt)}
        self._listing = Listing()

    def run(self) -> None:
        result, closing, manifest = self._result, self._closing, self._pack.manifest
        result.complete = self._report.complete
        if (manifest.period, manifest.revision) != (closing.period, closing.revision):
            result.add(f"The manifest and {contents.CLOSING} are about different closes.")
        if self._policy.version != self._report.policy_version:
            result.add(f"{contents.POLICY} is not the policy that the report was made under.")
        for fault in _differences(self._report, build_report(closing, self._policy, self._answers())):
            result.add(fault)
        if result.without_facts > closing.pending + closing.dead:
            result.add(f"{counted(result.without_facts, 'entry has', 'entries have')} no facts to replay.")
        # Another version may lay the page out differently.
        same_software = manifest.software == contents.software()
        if same_software and render_page(self._report, self._listing) != self._pack.read(contents.PAGE):
            result.add(f"{contents.PAGE} is not what {contents.REPORT} and the entries give.")

    def _answers(self) -> Iterator[tuple[Revision, Revision | None]]:
        closing, last_id = self._closing, ""
        for number, packed in enumerate(_lines(self._pack, contents.ENTRIES, PackedEntry), start=1):
            revision = packed.standing(closing.period, closing.sequence)
            try:
                self._check_history(packed, last_id)
                if revision and not revision.removed:
                    self._check_answer(packed, revision)
            except Mismatch as mismatch:
                self._result.add(f"Entry {packed.entry_id} ({contents.ENTRIES}, line {number}) {mismatch}.")
            last_id = packed.entry_id
            if revision:
                self._listing.add(revision)
                yield revision, packed.standing(closing.period, closing.previous_sequence)
            if self._on_progress and number % 1_000 == 0:
                self._on_progress(number, self._report.totals.entries)

    def _check_history(self, packed: PackedEntry, last_id: str) -> None:
        if packed.entry_id <= last_id:
            raise Mismatch("is repeated or out of order")
        numbers = [stored.revision.number for stored in packed.revisions]
        if not numbers or numbers != list(range(1, len(numbers) + 1)):
            raise Mismatch("lacks a revision")
        if any(stored.revision.answer.entry_id != packed.entry_id for stored in packed.revisions):
            raise Mismatch("holds another entry's answer")
        if any(version.receipt not in self._receipts for version in packed.versions):
            raise Mismatch("came with a receipt that the pack lacks")

    def _check_answer(self, packed: PackedEntry, revision: Revision) -> None:
        if packed.facts is None:
            self._result.without_facts += 1
            return
        try:
            replay(packed, revision, self._books, self._policy)
        except OverflowError:
            raise Mismatch("has a date or hours that no entry could") from None
        if follows_from_facts(revision):
            self._result.replayed += 1
        else:
            self._result.rechecked += 1


def _differences(stored: Report, rebuilt: Report) -> Iterator[str]:
    for name, value in stored:
        if name != "concentration" and value != getattr(rebuilt, name):
            yield f"{contents.REPORT}: `{name}` is not what the entries give."
    for number in sorted({cell.charge_number for cell in set(stored.concentration) ^ set(rebuilt.concentration)}):
        yield f"{contents.REPORT}: CR-1 for {number} is not what the entries give."


def _document(pack: PackReader, name: str, shape: type[_Value]) -> _Value:
    return _parsed(TypeAdapter(shape), pack.read(name), name)


def _lines(pack: PackReader, name: str, shape: type[_Value]) -> Iterator[_Value]:
    adapter = TypeAdapter(shape)
    for number, line in enumerate(pack.lines(name), start=1):
        yield _parsed(adapter, line, f"{name}, line {number},")


def _parsed(adapter: TypeAdapter[_Value], text: bytes, place: str) -> _Value:
    try:
        return adapter.validate_json(text)
    except ValidationError:
        raise Damaged(f"{place} is not in the pack's format.") from None
