import csv
import json
import random
import threading
from pathlib import Path

import pytest

from ledger import status
from tests.conftest import free_port, program, wait_for
from tests.workbench import DATA, Workbench, as_csv, row

DEV = Path(__file__).parents[2] / "corpus" / "dev.jsonl"
ROWS, REFERENCE = DATA / "rows" / "entries.csv", DATA / "rows" / "reference"


def lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def table(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def assert_rows_are_as_expected(out):
    found = {line["entry_id"]: line["pattern"] for line in lines(out / "determinations.jsonl")}
    assert found == {each["entry_id"]: each["pattern"] for each in table(DATA / "rows-expected" / "patterns.csv")}
    cells = json.loads((out / "2026-P02" / "report.json").read_text())["concentration"]
    expected = table(DATA / "rows-expected" / "concentration.csv")
    assert {c["charge_number"]: c["status"] for c in cells} == {c["charge_number"]: c["status"] for c in expected}


@pytest.mark.parametrize("server", ["redis", "none"])
def test_run_gives_every_rows_expected_answer(cli, tmp_path, server):
    if server == "redis":
        program("redis-server", "valkey-server")
    else:
        cli.env["PATH"] = ""
    cli("run", ROWS, "--reference", REFERENCE, "--out", "out")
    assert_rows_are_as_expected(tmp_path / "out")


def test_rows_shuffled_and_fed_in_pieces_to_two_workers_give_the_same_answers(service, tmp_path):
    service.start("worker"), service.start("worker")
    rows = table(ROWS)
    random.Random(1).shuffle(rows)
    for piece in range(3):
        service("submit", "-", stdin=as_csv(rows[piece::3]))
    service("submit", "--reference", REFERENCE, "--wait")
    service("close", "2026-P02", "--out", "out")
    assert_rows_are_as_expected(tmp_path / "out")
    assert ">>   Day total for EMP-1002" in service("show", "R-0000003").stdout


def test_records_get_the_same_answers_from_run_and_from_a_service(service, tmp_path):
    service("run", DEV, "--out", "run")
    assert json.loads(service("status", "--json").stdout)["accepted"] == 0
    service("submit", DEV)
    service.start("worker")
    service("submit", DEV, "--wait")
    service("export", "--out", "service")

    answers, cases = lines(tmp_path / "run" / "determinations.jsonl"), {case["id"]: case for case in lines(DEV)}
    assert answers == lines(tmp_path / "service" / "determinations.jsonl")
    assert sum(answer["pattern"] == cases[answer["entry_id"]]["pattern"] for answer in answers) >= 0.8 * len(cases)
    assert all((answer["evidence_quote"] or "") in cases[answer["entry_id"]]["record"] for answer in answers)
    assert len(list((tmp_path / "run").glob("*/report.html"))) == 4
    events = service("events").stdout
    assert (events.count('"entry.determined"'), "EMP-" in events) == (len(cases), False)


def test_a_close_finishes_on_one_slot_while_entries_keep_arriving(service, real_ledger, tmp_path):
    bench, closed = Workbench(real_ledger), threading.Event()
    bench.store(*(row(f"A{n}", employee=f"EMP-{n}") for n in range(500)))

    def keep_sending():
        for n in range(20_000):
            if not closed.wait(0.005):
                bench.store(row(f"B{n}", employee=f"EMP-{n}"))

    service.start("worker", "--concurrency", "1")
    sender = threading.Thread(target=keep_sending)
    sender.start()
    try:
        service("close", "2026-P02", "--out", "out")
        assert sender.is_alive()
    finally:
        closed.set()
        sender.join()
    report = json.loads((tmp_path / "out" / "2026-P02" / "report.json").read_text())
    assert report["totals"]["entries"] == len(lines(tmp_path / "out" / "determinations.jsonl")) >= 500


def test_a_mistyped_period_is_refused_and_the_real_ones_are_named(service, real_ledger):
    Workbench(real_ledger).store(row("A"))
    service.start("worker")
    assert "2026-P02" in service("close", "2026-P2", "--out", "out", status=2).stderr


def test_a_malformed_record_costs_only_itself(cli, tmp_path):
    record = (DATA / "sample-record.txt").read_text()
    (tmp_path / "in.txt").write_text(record + record.replace("TC-1003", "TC-1004").replace("2026-12-08", "2026-04-31"))
    cli("run", "in.txt", "--out", "out", status=1)
    (rejected,) = lines(tmp_path / "out" / "rejected.jsonl")
    assert (rejected["source"], "2026-04-31" in rejected["reason"]) == ("in.txt", True)
    assert [line["entry_id"] for line in lines(tmp_path / "out" / "determinations.jsonl")] == ["TC-1003"]


def test_a_refused_file_stores_nothing_not_even_its_tables(service, real_ledger, tmp_path):
    (tmp_path / "in.csv").write_text(as_csv([row("A", date_worked="03/04/2026")]))
    assert "--date-order" in service("submit", "in.csv", "--reference", REFERENCE, status=2).stderr
    assert service("receipts").stdout == ""


def test_policy_try_stores_nothing_and_apply_puts_it_in_force(service, real_ledger, tmp_path):
    bench = Workbench(real_ledger)
    bench.submit(row("A", hours=13))
    service("policy", "init")
    file = tmp_path / "policy.toml"
    file.write_text(file.read_text().replace("max_day_hours = 16.0", "max_day_hours = 12.0"))
    assert "1  no-anomaly -> implausible-hours" in service("policy", "try", file).stdout
    assert (status.read(real_ledger).settled, bench.patterns()) == (True, {"A": "no-anomaly"})
    service("policy", "apply", file)
    bench.drain()
    assert bench.patterns() == {"A": "implausible-hours"}


@pytest.mark.parametrize("command", ["show --in-force", "check one.toml"])
def test_naming_two_policies_is_refused(cli, command):
    assert "Leave one out" in cli("policy", *command.split(), "--policy", "other.toml", status=2).stderr


def test_up_keeps_its_own_ledger_across_a_restart(cli, tmp_path):
    program("redis-server", "valkey-server")
    for submits in (True, False):
        up = cli.start("up", "--port", free_port())
        wait_for(lambda up=up: "worker.started" in up.log.read_text())
        if submits:
            cli("submit", DATA / "sample-record.txt", "--wait")
        assert json.loads(cli("status", "--json").stdout)["determined"] == 1
        up.terminate()
        assert up.wait(90) == 0


def test_up_says_how_to_install_redis(cli):
    cli.env["PATH"] = ""
    assert "apt install redis-server" in cli("up", status=2).stderr


def test_status_says_when_pending_entries_have_no_worker(service):
    assert service("status").stderr == ""
    service("submit", DATA / "sample-record.txt")
    assert "chargewatch worker" in service("status").stderr
