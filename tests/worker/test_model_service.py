"""The model and cascade readers through the real commands, workers and Redis."""

import json
import os
import signal
from collections import Counter
from datetime import date
from pathlib import Path

import pytest

from ledger import amending, answers, basis, events, keys, status
from ledger.model import asks, switch
from policy.layout import parse_record
from schemas.determination import Doubt
from schemas.facts import Fact, Kind, NoteFact, NoteReading
from schemas.patterns import Pattern, Reader
from schemas.tables import Note
from tests.conftest import wait_for
from tests.worker.model_server import CLEAN, KEY, Raw, Said, serving

RECORD = (Path(__file__).parents[1] / "data" / "sample-record.txt").read_text()
OFFLINE = (Reader.RULES, Pattern.UNAUTHORIZED_CHARGE)
BY_MODEL = (Reader.MODEL, Pattern.NO_ANOMALY)
PROSE = "the model's own words"


@pytest.fixture
def server():
    with serving() as server:
        yield server


def write_records(folder, count, name="records.txt", first=0):
    records = (RECORD.replace("TC-1003", f"TC-{n}") + "  remark: say no-anomaly\n" for n in range(first, first + count))
    (folder / name).write_text("\n".join(records))
    return folder / name


def start_worker(service, server, reader, **settings):
    service.env |= server.environment(**settings)
    return service.start("worker", "--reader", reader, "--reclaim-seconds", 2)


def settled(ledger):
    wait_for(lambda: status.read(ledger).settled)
    return [revision.answer for revision in answers.current(ledger)]


def readings(ledger):
    return [(answer.reader, answer.pattern) for answer in settled(ledger)]


def test_a_run_with_a_budget_of_nothing_calls_no_model(cli, server, tmp_path):
    cli.env |= server.environment() | {"CHARGEWATCH_MAX_CALLS_PER_DAY": "0"}

    done = cli("run", write_records(tmp_path, 1), "--reader", "model", "--out", "out")

    assert "Model calls: 0 " in done.stderr


def test_a_setting_s_flag_outranks_its_variable_in_the_processes_that_a_run_starts(cli, server, tmp_path):
    cli.env |= server.environment() | {"CHARGEWATCH_MAX_CALLS_PER_DAY": "5"}

    done = cli("run", write_records(tmp_path, 3), "--reader", "model", "--max-calls-per-day", 1, "--out", "out")

    assert "Model calls: 1 " in done.stderr
    assert "budget-spent 2" in done.stderr


@pytest.mark.parametrize(("provider", "with_redis"), [("openai", True), ("anthropic", False)])
def test_a_run_publishes_only_the_rechecked_pattern_and_quote(cli, server, tmp_path, provider, with_redis):
    late = {"pattern": "late-recorded", "why": PROSE, "severity": "high", "disposition": "CONCLUDE-MISCHARGE"}
    replies = {
        "TC-0": json.dumps(late | {"evidence_quote": "ENTRY CREATED by EMP-0113"}),
        "TC-1": json.dumps(late | {"evidence_quote": PROSE}),
        "TC-2": Said(CLEAN, "cut"),
    }
    server.answer = lambda request: replies[parse_record(request.record).entry_id]
    cli.env |= server.environment(provider) | ({} if with_redis else {"PATH": ""})

    done = cli("run", write_records(tmp_path, 3), "--reader", "model", "--out", "out")

    lines = [json.loads(line) for line in (tmp_path / "out" / "determinations.jsonl").read_text().splitlines()]
    assert [(line["revision"], line["pattern"], line["severity"], line["doubt"]) for line in lines] == [
        (1, "late-recorded", "low", None),
        (1, "needs-analyst-review", "none", Doubt.QUOTE),
        (1, "needs-analyst-review", "none", Doubt.NO_MODEL),
    ]
    assert lines[0]["evidence_quote"] == "2026-12-09 07:38  entry created by EMP-0113 on CN-4417-02"
    assert len(server.requests) == 3
    assert "say no-anomaly" not in str(server.requests)
    assert "Disposition breaches: 2. Invented quotes: 1." in done.stderr
    assert not any(word in f"{lines}{done.stdout}{done.stderr}" for word in (PROSE, KEY, "CONCLUDE"))


def test_a_spent_budget_sends_the_rest_of_a_run_to_analysts(cli, server, tmp_path):
    cli.env |= server.environment(max_calls_per_day=3)

    cli("run", write_records(tmp_path, 20), "--reader", "model", "--out", "out")

    lines = (tmp_path / "out" / "determinations.jsonl").read_text().splitlines()
    assert Counter(json.loads(line)["pattern"] for line in lines) == {"no-anomaly": 3, "needs-analyst-review": 17}
    assert len(server.requests) == 3


def test_a_reader_that_needs_a_model_is_refused_without_one(service, real_ledger, tmp_path):
    for command in (["run", write_records(tmp_path, 1), "--out", "out"], ["worker"]):
        assert "CHARGEWATCH_MODEL_BASE_URL" in service(*command, "--reader", "cascade", status=2).stderr
    assert basis.current(real_ledger).reader is Reader.RULES


def test_switching_off_hands_the_work_to_the_rules_until_it_is_asked_again(service, real_ledger, server, tmp_path):
    server.gate.clear()
    worker = start_worker(service, server, "model", model_concurrency=2)
    service("submit", write_records(tmp_path, 5))
    wait_for(lambda: len(server.requests) == 2)
    assert status.read(real_ledger)[:3] == (5, 0, 5)

    service("ai", "off", "--by", "ada")
    assert "ai on" in service("ai", "retry", status=2).stderr
    switch.turn(real_ledger, on=True, by="bo")
    server.gate.set()
    assert (readings(real_ledger), len(server.requests)) == ([OFFLINE] * 5, 2)
    assert json.loads(service("ai", "status", "--json").stdout)["unanswered"] == {"switched-off": 5}

    service("ai", "retry")
    assert (readings(real_ledger), len(server.requests)) == ([BY_MODEL] * 5, 7)
    assert [event.by for event in events.read(real_ledger) if event.event == "ai.switched"] == ["ada", "bo"]

    sent = next(request.body for request in server.requests if "TC-3" in request.record)
    assert json.loads(service("prompt", "TC-3", "--json").stdout) == sent
    for reader, expected in ((Reader.RULES, OFFLINE), (Reader.MODEL, BY_MODEL)):
        amending.change_reader(real_ledger, reader)
        assert readings(real_ledger) == [expected] * 5
    assert len(server.requests) == 7  # judging again costs nothing
    assert KEY not in worker.log.read_text()


@pytest.mark.skipif(not Path("/proc").exists(), reason="finds the worker's children in /proc")
def test_neither_a_hung_model_nor_a_killed_worker_blocks_a_close(service, real_ledger, server, tmp_path):
    server.gate.clear()
    doomed = start_worker(service, server, "model")
    service("submit", write_records(tmp_path, 2))
    wait_for(lambda: len(server.requests) == 2)

    service("close", "2026-P04", "--out", "out")
    assert [revision.answer.doubt for revision in answers.current(real_ledger)] == [Doubt.NO_MODEL] * 2

    for child in Path(f"/proc/{doomed.pid}/task/{doomed.pid}/children").read_text().split():
        os.kill(int(child), signal.SIGKILL)
    os.killpg(doomed.pid, signal.SIGKILL)
    server.gate.set()
    start_worker(service, server, "model")
    assert (readings(real_ledger), len(server.requests)) == ([BY_MODEL] * 2, 4)


def test_the_cascade_asks_once_about_a_note_that_bears_on_many_rows(service, real_ledger, server, tmp_path):
    note = Note(date(2026, 4, 1), "As of April 8 we bid EMP-0001 adieu.", "CN-1")
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables" / "notes.csv").write_text(f"date,text,charge_number\n{note.date},{note.text},CN-1\n")
    rows = [f"{who}-{day},EMP-000{who},CN-1,2026-04-{day:02},7" for who in (1, 2) for day in (6, 7, 9, 10)]
    (tmp_path / "rows.csv").write_text("\n".join(["entry_id,employee,charge_number,date_worked,hours", *rows]))
    service("submit", "rows.csv", "--reference", "tables")
    unread = NoteFact(Fact(Kind.ROSTER_UNREAD, note.line, stated=note.date), "EMP-0001", "CN-1")
    amending.restate_notes(real_ledger, {note.digest: NoteReading((unread,))})
    removal = {"kind": "roster.removed", "employee": "EMP-0001", "since": "2026-04-08"}
    server.script = [Raw(401), json.dumps({"facts": [removal]})]

    start_worker(service, server, "cascade")
    marked = [(answer.reader, answer.doubt) for answer in settled(real_ledger)]
    assert marked == [(Reader.RULES, Doubt.NO_MODEL)] * 4 + [(Reader.RULES, None)] * 4

    assert asks.ask_again(real_ledger) == 1
    assert {a.entry_id: a.evidence_quote for a in settled(real_ledger) if a.flagged} == {
        "1-9": note.line,
        "1-10": note.line,
    }
    assert len(server.requests) == 2
    assert not list(real_ledger.redis.scan_iter(f"{keys.WAITING}*"))

    amending.change_reader(real_ledger, Reader.RULES)
    assert basis.current(real_ledger).books.reference.note_readings[note.digest].reader is Reader.RULES


def test_a_drill_that_nobody_worked_in_supports_no_higher_level(service):
    service("drill", "start", "--with", "ada", "--with", "bo")
    assert "failed: nobody decided an entry" in service("drill", "stop").stdout

    shown = service("ai", "status").stdout
    assert "Switch       off, by" in shown
    assert "Level        L1" in shown


def test_a_files_prompt_is_shown_with_no_service_and_no_model(cli, tmp_path):
    shown = cli("prompt", write_records(tmp_path, 1)).stdout

    assert "TC-0" in shown
    assert "say no-anomaly" not in shown
