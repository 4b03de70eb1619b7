import io
import json
from hashlib import sha256
from pathlib import Path
from zipfile import ZipFile

import pytest
from pydantic import TypeAdapter

from chargewatch.cli.shared.submitter import Submitter
from evals.generate.records import generate_records
from ledger import answers, dossiers, opinions
from ledger import basis as bases
from ledger.connection import connect
from monitoring.pack.contents import PackedEntry
from monitoring.pack.packing import write_pack
from monitoring.pack.replay import Mismatch, replay
from monitoring.pack.verifying import verify_pack
from policy.determining import evidence_digest
from policy.rows.books import Books
from producers.options import ReadOptions
from producers.submission import Producer
from schemas.determination import Opinion
from schemas.errors import ChargewatchError, InputRefused, NotFound
from schemas.patterns import Pattern, Reader
from schemas.tables import Reference
from tests.monitoring.answers import CLOSED_AT, POLICY
from worker.draining import settle
from worker.judging import review_of
from worker.reporting import report_period, settle_shard

PERIOD = "2026-P02"
HEADER = "entry_id,employee,charge_number,date_worked,hours,recorded\n"
ROWS = """\
EARLIER,EMP-1,CN-1,2026-03-20,8,2026-03-20
CLEAN,EMP-1,CN-1,2026-04-01,8,2026-04-01
OVER,EMP-2,CN-1,2026-04-02,8,2026-04-02
LATE,EMP-3,CN-2,2026-04-02,8,2026-04-20
UNDONE,EMP-4,CN-2,2026-04-03,8,2026-04-03
UNDOING,EMP-4,CN-2,2026-04-03,-8,2026-04-04
"""


def submit(ledger, folder, rows=ROWS, records=()):
    (folder / "tables").mkdir(exist_ok=True)
    (folder / "tables" / "charge_numbers.csv").write_text("charge_number,ceiling_hours\nCN-1,20\nCN-2,900\n")
    paths = [folder / "entries.csv", *(folder / f"record-{n}.txt" for n in range(len(records)))]
    for path, text in zip(paths, [HEADER + rows, *records], strict=True):
        path.write_text(text)
    Submitter(Producer(ledger, b"k" * 32, None, 10_000), ReadOptions(), None).add(paths, folder / "tables")
    settle(ledger, 30)


def close(ledger):
    settle_shard(ledger, PERIOD, 0, 1, 30)
    report_period(ledger, PERIOD, None, 30)


def pack(ledger, path):
    with path.open("wb") as file:
        return write_pack(ledger, PERIOD, file)


@pytest.fixture(scope="module")
def members(shared_redis, tmp_path_factory):
    """Of a pack of rows and records."""
    ledger, folder = connect(shared_redis.url), tmp_path_factory.mktemp("pack")
    ledger.redis.flushall()
    submit(ledger, folder, records=[case.record for case in generate_records(size=40)])
    close(ledger)
    pack(ledger, folder / "pack.zip")
    with ZipFile(folder / "pack.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def saved(members, folder, *, rehash=False):
    if rehash:
        manifest = json.loads(members["manifest.json"])
        manifest["sha256"] = {name: sha256(members[name]).hexdigest() for name in manifest["sha256"]}
        members = members | {"manifest.json": json.dumps(manifest).encode()}
    with ZipFile(folder / "pack.zip", "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return folder / "pack.zip"


def lines(members, name):
    return [json.loads(line) for line in members[name].splitlines()]


def with_entries(members, entries):
    return members | {"entries.jsonl": "".join(json.dumps(entry) + "\n" for entry in entries).encode()}


def test_pack_verifies_and_ties_each_entry_to_its_file_and_row(members, tmp_path):
    result = verify_pack(saved(members, tmp_path), sha256(members["manifest.json"]).hexdigest())

    entries = {entry["entry_id"]: entry for entry in lines(members, "entries.jsonl")}
    (version,) = entries["LATE"]["versions"]
    receipts = {receipt["id"]: receipt for receipt in lines(members, "receipts.jsonl")}
    assert result.faults == []
    assert result.replayed + result.rechecked == len(entries) > 5
    assert (version["row"], receipts[version["receipt"]]["file"]) == (5, "entries.csv")
    assert lines(members, "carried-in.jsonl") == [
        {"charge_number": "CN-1", "date_worked": "2026-03-20", "hours": 8 * 3_600_000}
    ]


def test_altering_or_removing_any_member_is_named(members, tmp_path):
    for name in members.keys() - {"manifest.json"}:
        altered = verify_pack(saved(members | {name: members[name] + b" "}, tmp_path))
        removed = verify_pack(saved({key: value for key, value in members.items() if key != name}, tmp_path))

        assert altered.faults[0].startswith(f"{name} was altered")
        assert removed.faults[0] == f"{name} is missing."
    assert "extra.txt was added" in verify_pack(saved(members | {"extra.txt": b""}, tmp_path)).faults[0]


@pytest.mark.parametrize(
    ("name", "old", "new", "fault"),
    [
        ("entries.jsonl", '"recorded":"2026-04-20"', '"recorded":"2026-04-02"', "Entry LATE"),
        ("entries.jsonl", '"pattern":"ceiling-exceeded"', '"pattern":"no-anomaly"', "Entry OVER"),
        ("entries.jsonl", '"kind":"hours.claimed","line":"', '"kind":"hours.claimed","line":"x', "its record"),
        ("entries.jsonl", '"number":1,"at"', '"number":2,"at"', "lacks a revision"),
        ("entries.jsonl", '"entry_id"', '"id"', "line 1, is not in the pack's format"),
        ("tables.json", "72000000", "720000000", "Entry OVER"),
        ("policy.toml", "max_days = 3", "max_days = 30", "Entry LATE"),
        ("policy.toml", "[lateness]", "[lateness", "not valid TOML"),
        ("report.json", '"status": "below"', '"status": "raised"', "CR-1 for CN-1"),
        ("report.json", '"complete": false', '"complete": true', "`complete`"),
        ("report.html", "incomplete", "complete", "report.html is not"),
        ("receipts.jsonl", '"id":"', '"id":"x', "receipt that the pack lacks"),
    ],
)
def test_alteration_is_named_even_when_the_manifest_is_made_to_match(members, tmp_path, name, old, new, fault):
    altered = members | {name: members[name].replace(old.encode(), new.encode())}

    assert fault in "\n".join(verify_pack(saved(altered, tmp_path, rehash=True)).faults)


def test_dropping_an_entry_or_its_facts_is_noticed(members, tmp_path):
    entries = lines(members, "entries.jsonl")
    without_entry = with_entries(members, [entry for entry in entries if entry["entry_id"] != "LATE"])
    without_facts = with_entries(members, [entries[0] | {"facts": None}, *entries[1:]])

    assert "CR-1 for CN-2" in "\n".join(verify_pack(saved(without_entry, tmp_path, rehash=True)).faults)
    assert verify_pack(saved(without_facts, tmp_path, rehash=True)).faults == ["1 entry has no facts to replay."]


def test_only_the_digest_shows_an_alteration_that_no_replay_can(members, tmp_path):
    path = saved(members | {"actions.jsonl": b"{}\n"}, tmp_path, rehash=True)

    assert verify_pack(path).faults == []
    assert "not the one expected" in verify_pack(path, sha256(members["manifest.json"]).hexdigest()).faults[0]


def test_file_that_is_no_pack_or_of_a_newer_format_is_refused(members, tmp_path):
    with pytest.raises(InputRefused, match="pack format 2"):
        verify_pack(saved(members | {"manifest.json": b'{"format": 2}'}, tmp_path))
    path = saved(members, tmp_path)
    path.write_bytes(path.read_bytes()[:5_000])
    with pytest.raises(InputRefused, match="not a whole audit pack"):
        verify_pack(path)


def test_changed_period_is_packed_only_once_closed_again_and_keeps_its_history(ledger, tmp_path):
    submit(ledger, tmp_path)
    with pytest.raises(NotFound, match="has not been closed"):
        write_pack(ledger, PERIOD, io.BytesIO())
    close(ledger)
    submit(ledger, tmp_path, "LATE,EMP-3,CN-2,2026-04-02,8,2026-04-03\nCLEAN,EMP-1,CN-1,2026-07-01,8,2026-07-01\n")
    with pytest.raises(ChargewatchError, match="Close it again"):
        write_pack(ledger, PERIOD, io.BytesIO())
    close(ledger)

    packed = pack(ledger, tmp_path / "a.zip")
    pack(ledger, tmp_path / "b.zip")

    assert (packed.revision, verify_pack(tmp_path / "a.zip", packed.digest).faults) == (2, [])
    assert (tmp_path / "a.zip").read_bytes() == (tmp_path / "b.zip").read_bytes()
    entries = map(json.loads, ZipFile(tmp_path / "a.zip").read("entries.jsonl").splitlines())
    late = next(entry for entry in entries if entry["entry_id"] == "LATE")
    assert [each["revision"]["answer"]["pattern"] for each in late["revisions"]] == ["late-recorded", "no-anomaly"]


def test_analysts_answer_is_rechecked_against_their_stored_reading(real_ledger, tmp_path):
    submit(real_ledger, tmp_path)
    close(real_ledger)
    basis = bases.current(real_ledger)
    (dossier,) = dossiers.read(real_ledger, basis, ["LATE"])
    evidence = evidence_digest(dossier.version.entry, *review_of(dossier, basis))
    opinions.add(real_ledger, "LATE", Opinion(Reader.ANALYST, evidence, Pattern.NO_ANOMALY, None, "ana", CLOSED_AT))
    close(real_ledger)
    pack(real_ledger, tmp_path / "a.zip")

    result = verify_pack(tmp_path / "a.zip")
    with ZipFile(tmp_path / "a.zip") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    unread = with_entries(members, [entry | {"opinions": []} for entry in lines(members, "entries.jsonl")])

    assert next(answers.current(real_ledger, ["LATE"])).answer.reader == "analyst"
    assert (result.faults, result.rechecked) == ([], 1)
    assert "no such reading" in verify_pack(saved(unread, tmp_path, rehash=True)).faults[0]


def test_commands_pack_a_period_and_verify_it_without_redis(service, real_ledger, tmp_path):
    submit(real_ledger, tmp_path)
    close(real_ledger)
    digest = service("pack", PERIOD, "--out", "audit").stdout.split()[-1]
    del service.env["CHARGEWATCH_REDIS_URL"]
    path = Path("audit", f"{PERIOD}-r1.zip")

    assert "Replayed from their facts: 5" in service("verify", path, "--expect", digest.upper()).stdout
    assert "NOT VERIFIED" in service("verify", path, "--expect", "0" * 64, status=1).stdout
    assert "is not a digest" in service("verify", path, "--expect", "", status=2).stderr


def test_models_flag_on_a_record_is_rechecked_against_its_stored_reading(members):
    entries = map(TypeAdapter(PackedEntry).validate_json, members["entries.jsonl"].splitlines())
    packed = next(e for e in entries if e.around is None and e.revisions[-1].revision.answer.flagged)
    revision = packed.revisions[-1].revision
    answer = revision.answer._replace(reader=Reader.MODEL)
    opinion = Opinion(Reader.MODEL, "a question", answer.pattern, answer.evidence_quote.upper(), "a model", CLOSED_AT)
    judged = (revision._replace(answer=answer), Books(Reference()), POLICY)

    replay(packed._replace(opinions=[opinion]), *judged)
    with pytest.raises(Mismatch, match="no such reading"):
        replay(packed._replace(opinions=[opinion._replace(quote="a line that the record lacks")]), *judged)
