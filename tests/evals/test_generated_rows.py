import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evals.generate.demo import write_demo
from evals.generate.procedure import CODE_OF
from evals.generate.quarter import Quarter, RowPlan
from evals.generate.rows import write_expected, write_rows
from schemas.patterns import ANOMALIES, Pattern


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.builds(RowPlan, st.integers(1, 1500), st.integers(0, 99), one_number=st.booleans(), elevated=st.booleans()))
def test_any_size_gives_exactly_that_many_rows(plan):
    assert len({row.entry_id for row in Quarter(plan).rows()}) == plan.rows


def test_a_seed_fixes_every_byte(tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        write_rows(tmp_path / name, RowPlan(700, seed, shuffled=True))

    assert contents(tmp_path / "a") == contents(tmp_path / "b") != contents(tmp_path / "c")


def test_shuffling_changes_only_the_order(tmp_path):
    write_rows(tmp_path / "dated", RowPlan(700))
    write_rows(tmp_path / "shuffled", RowPlan(700, shuffled=True))
    dated, shuffled = ((tmp_path / name / "entries.csv").read_text().splitlines() for name in ("dated", "shuffled"))

    assert dated != shuffled
    assert sorted(dated) == sorted(shuffled)
    assert contents(tmp_path / "dated" / "reference") == contents(tmp_path / "shuffled" / "reference")


@pytest.mark.parametrize("seed", range(3))
def test_a_small_quarter_has_every_anomaly_and_cell_status_and_codes_wrong_both_ways(tmp_path, seed):
    plan = RowPlan(1000, seed)
    rows = list(Quarter(plan).rows())
    write_expected(tmp_path, plan)
    cells = csv.DictReader((tmp_path / "concentration.csv").read_text().splitlines())

    assert {row.pattern for row in rows} >= ANOMALIES
    assert {cell["status"] for cell in cells} == {"raised", "held-back", "below"}
    assert {row.exception_code for row in rows if row.pattern is Pattern.NO_ANOMALY} == {
        "",
        *CODE_OF.values(),
    }
    assert any(row.pattern in CODE_OF and not row.exception_code for row in rows)


def test_one_number_holds_every_row_and_its_ceiling_is_crossed():
    rows = list(Quarter(RowPlan(1000, one_number=True)).rows())

    assert len({row.charge_number for row in rows}) == 1
    assert Pattern.CEILING_EXCEEDED in {row.pattern for row in rows}


@pytest.mark.parametrize(("elevated", "low", "high"), [(False, 0.01, 0.03), (True, 0.10, 0.15)])
def test_anomalies_come_at_the_stated_rate(elevated, low, high):
    flagged = sum(row.pattern in ANOMALIES for row in Quarter(RowPlan(20_000, elevated=elevated)).rows())

    assert low < flagged / 20_000 < high


def test_the_demo_holds_rows_tables_and_records_of_one_period(tmp_path):
    write_demo(tmp_path)
    records = (tmp_path / "records.txt").read_text()

    assert {path.name for path in tmp_path.iterdir()} == {"entries.csv", "records.txt", "reference"}
    assert records.count("LABOR TIMECARD ENTRY") == records.count("Monitoring period:    2026-P02") == 36
