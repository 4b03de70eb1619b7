"""A generated contractor, fed in night by night through the real commands."""

import csv
import json
import shlex
import subprocess
import sys
from collections import Counter

import pytest
from typer.testing import CliRunner

from chargewatch.cli.commands import app
from evals.generate.contractor import company
from evals.generate.contractor.books import write_contractor


def chargewatch(line):
    result = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == 0, f"{line}\n{result.output}"


def answers_in(folder):
    lines = map(json.loads, (folder / "determinations.jsonl").read_text().splitlines())
    return [{field: value for field, value in line.items() if field != "revision"} for line in lines]


def outcomes(lines):
    fields = ("employee_ref", "charge_number", "date_worked", "pattern", "reversed")
    return Counter((float(line["hours"]), *(str(line[field]) for field in fields)) for line in lines)


@pytest.fixture
def books(tmp_path, monkeypatch, redis_url):
    """The contractor's folder, with a worker on its policy."""
    write_contractor(tmp_path, company.TEAM)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CHARGEWATCH_REDIS_URL", redis_url)
    monkeypatch.setenv("CHARGEWATCH_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("CHARGEWATCH_PSEUDONYM_KEY", "one key for both loads")
    command = "from chargewatch.cli.main import main; main()"
    with subprocess.Popen([sys.executable, "-c", command, "worker", "--policy", "policy.toml"]) as worker:
        yield tmp_path
        worker.terminate()


def test_night_by_night_finds_what_was_planted_and_nothing_else_and_ends_as_one_load_does(books):
    for line in (books / "feed.sh").read_text().splitlines():
        if line.startswith("chargewatch "):
            chargewatch(f"{line.removeprefix('chargewatch ')} --wait")
    chargewatch(f"close {company.PERIOD} --out nightly-out")
    chargewatch(
        "run final/labor.csv --mapping mapping.toml --reference final/reference --policy policy.toml --out once"
    )
    nightly = answers_in(books / "nightly-out")

    assert outcomes(nightly) == outcomes(csv.DictReader((books / "expected.csv").read_text().splitlines()))
    assert nightly == answers_in(books / "once")
    report = json.loads((books / "nightly-out" / company.PERIOD / "report.json").read_text())
    assert any("Mod 4" in flag["cause"] for flag in report["withdrawn"])
