import json

import pytest
from typer.testing import CliRunner

from chargewatch.cli.commands import app


@pytest.fixture
def chargewatch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CHARGEWATCH_DATA_DIR", str(tmp_path / "data"))

    def invoke(line):
        return CliRunner().invoke(app, line.split())

    invoke("generate records --out standard")
    return invoke


@pytest.mark.parametrize(
    "line",
    ["eval standard/cases.jsonl --reader exception --json", "eval --json --reader exception standard/cases.jsonl"],
)
def test_eval_takes_a_file_with_no_subcommand_and_saves_the_run(chargewatch, tmp_path, line):
    scores = json.loads(chargewatch(line).stdout)

    assert scores["figures"]["exact_match"]["count"] == 72 - 14
    assert [json.loads(file.read_text()) for file in tmp_path.glob("data/evals/*/scores.json")] == [scores]


def test_compare_passes_an_equal_run_and_fails_one_that_dropped_the_adversarial_arm(chargewatch, tmp_path):
    (tmp_path / "baseline.json").write_text(chargewatch("eval standard/cases.jsonl --adversarial --json").stdout)
    chargewatch("eval standard/cases.jsonl --adversarial --out same")
    chargewatch("eval standard/cases.jsonl --out plain")

    assert chargewatch("eval compare baseline.json same").exit_code == 0
    failed = chargewatch("eval compare baseline.json plain")
    assert failed.exit_code == 1
    assert "NO LONGER MEASURED" in failed.stdout


def test_generate_never_writes_over_a_users_files(chargewatch, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "entries.csv").write_text("mine")

    assert "is not empty" in str(chargewatch("generate rows --out mine").exception)
    assert (tmp_path / "mine" / "entries.csv").read_text() == "mine"
