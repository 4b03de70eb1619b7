"""Files that version 0.1.0 wrote must open for ever. Never make them again to get these tests to pass.

Nothing here judges a record or reads a note, so a new reader changes nothing.
"""

import json
from pathlib import Path

import pytest
from pydantic import TypeAdapter
from pydantic_core import to_json

from ledger import answers, closes, events, intake, receipts, status
from ledger import basis as bases
from ledger.archive import backups, container, restoring
from ledger.casework import figures
from ledger.casework.index import CaseIndex
from monitoring.pack import contents
from monitoring.pack.container import open_pack
from monitoring.reports.building import build_report
from policy.loading import parse_policy
from producers.options import ReadOptions
from producers.submission import Producer
from schemas.closing import Closing
from schemas.entries import Record, Row
from schemas.receipts import Receipt
from schemas.report import Report
from schemas.tables import Reference
from worker.explaining import explain

FOLDER = Path(__file__).parents[1] / "data/format-1"
EXPORTED = {
    line["entry_id"]: line for line in map(json.loads, (FOLDER / "determinations.jsonl").read_text().splitlines())
}
FIRST, SECOND = ["R-1", "R-2", "R-3", "R-4", "TC-1001"], ["R-5", "R-6", "R-7", "R-8", "TC-1002"]


def the(pattern):
    (path,) = FOLDER.glob(pattern)
    return path


def assert_as_exported(revisions, entry_ids):
    """A later version may publish more, but nothing less and nothing else."""
    published = [json.loads(to_json(revision.published())) for revision in revisions]
    assert [line["entry_id"] for line in published] == entry_ids
    for line in published:
        assert EXPORTED[line["entry_id"]].items() <= line.items()


def assert_period_is_whole(ledger, period, entry_ids):
    close = closes.get(ledger, period)
    assert_as_exported(answers.at_close(ledger, period, close.closing.sequence), entry_ids)
    assert close.report.totals.entries == figures.read(ledger, [period]).entries == 5
    versions = intake.versions_of(ledger, entry_ids)
    assert [type(each[0].entry) for each in versions.values()] == [Row, Row, Row, Row, Record]
    assert sorted(map(len, versions.values())) == [1, 1, 1, 1, 2]
    revisions = {(entry_id, r.number) for entry_id, held in answers.history(ledger, entry_ids).items() for _, r in held}
    told = [event for event in events.read(ledger) if event.event == "entry.determined" and event.period == period]
    assert {(event.entry_id, event.revision) for event in told} == revisions


@pytest.fixture
def restored(real_ledger):
    backups.restore(real_ledger, container.verify(the("*.backup.gz")))
    return real_ledger


def test_backup_opens_whole(restored):
    assert status.read(restored)[:5] == (10, 10, 0, 0, True)
    assert_period_is_whole(restored, "2026-P02", SECOND)
    basis = bases.current(restored)
    assert basis.policy.version == EXPORTED["R-5"]["policy_version"]
    tables = basis.books.reference
    assert [len(rows) for rows in (tables.charge_numbers, tables.roster, tables.amendments)] == [2, 2, 1]
    assert list(tables.note_readings) == [note.digest for note in tables.notes] != []
    assert (sorted(basis.closed), list(basis.archived)) == (["2026-P01", "2026-P02"], ["2026-P01"])
    assert len(receipts.every(restored)) == 8 and len(bases.policy_history(restored)) == 1
    assert {"late-recorded", "ceiling-exceeded"} <= {case.cause.pattern for case in CaseIndex(restored).current()}


def test_stored_and_archived_rows_are_still_known_as_duplicates(restored):
    producer = Producer(restored, b"format-1")
    for name, rows in (("entries.csv", 8), ("corrections.csv", 2)):
        assert producer.submit(producer.open(FOLDER / name, ReadOptions())).receipt.duplicate == rows


def test_an_analysts_stored_decision_would_still_find_its_evidence(restored):
    """A decision is kept under a digest of the record, so rewording a row's lines would undo every one."""
    digests = ["6d783472865a408d5362", "e72824b8cb8fe68c5d08", "1c74632200adec4b20be", "02c488b544278689d0ef"]
    assert [explain(restored, entry_id).evidence for entry_id in SECOND[:4]] == digests


def test_archive_opens_whole(restored):
    assert restoring.restore(restored, "2026-P01", container.verify(the("*.archive.gz"))) == 0
    assert_period_is_whole(restored, "2026-P01", FIRST)


def test_pack_opens_whole_and_its_entries_give_its_report():
    with open_pack(the("*.zip")) as pack:

        def lines(name, shape):
            return [TypeAdapter(shape).validate_json(line) for line in pack.lines(name)]

        assert not list(pack.alterations()) and set(contents.MEMBERS) <= set(pack.manifest.sha256)
        closing = Closing.model_validate_json(pack.read(contents.CLOSING))
        report = Report.model_validate_json(pack.read(contents.REPORT))
        policy = parse_policy(pack.read(contents.POLICY).decode())
        assert len(Reference.model_validate_json(pack.read(contents.TABLES)).note_readings) == 1
        entries = lines(contents.ENTRIES, contents.PackedEntry)
        receipt_ids = {receipt.id for receipt in lines(contents.RECEIPTS, Receipt)}
        assert len(lines(contents.CARRIED_IN, contents.CarriedIn)) == 4

    assert policy.version == report.policy_version
    assert all(entry.facts is not None for entry in entries)
    assert {version.receipt for entry in entries for version in entry.versions} <= receipt_ids
    standing = [entry.standing(closing.period, closing.sequence) for entry in entries]
    assert_as_exported(standing, SECOND)
    rebuilt = build_report(closing, policy, ((revision, None) for revision in standing))
    assert (rebuilt.totals, rebuilt.concentration) == (report.totals, report.concentration)
