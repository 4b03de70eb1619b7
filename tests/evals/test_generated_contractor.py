import csv
from datetime import date

import pytest

from evals.generate.contractor import company
from evals.generate.contractor.books import write_contractor
from evals.generate.contractor.timesheets import all_lines
from policy.loading import load_policy
from schemas.patterns import Pattern


def rows_of(file):
    return list(csv.DictReader(file.read_text().splitlines()))


@pytest.mark.parametrize("seed", range(3))
def test_the_smallest_contractor_has_every_pattern_and_edits_and_reversals(seed):
    lines = list(all_lines(company.staff(company.TEAM), seed))

    assert {line.pattern for line in lines} == set(Pattern)
    assert {line.kind for line in lines} == {"Original", "Reversal", "Repost"}
    assert sum(line.gone < date.max for line in lines) > sum(bool(line.edited) for line in lines) > 0
    assert {line.number for line in lines} > {company.OVERHEAD, company.LEAVE, company.PAYOUT}


def test_three_thousand_people_have_different_names():
    assert len({person.name for person in company.staff(3000)}) == 3000


def test_the_nightly_files_add_up_to_the_final_one(tmp_path):
    write_contractor(tmp_path, company.TEAM)
    held = []
    for file in sorted(tmp_path.glob("nightly/*/labor.csv")):
        window_opens = str(date.fromordinal(date.fromisoformat(file.parent.name).toordinal() - 20))
        held = [row for row in held if row["Work Date"] < window_opens] + rows_of(file)

    assert sorted(map(str, held)) == sorted(map(str, rows_of(tmp_path / "final" / "labor.csv")))


def test_the_policy_file_has_the_companys_calendar(tmp_path):
    write_contractor(tmp_path, company.TEAM)
    calendar = load_policy(tmp_path / "policy.toml").calendar

    assert calendar.days_of(company.PERIOD) == company.DAYS
    for person in company.staff(2):
        working = [day for day in company.DAYS if calendar.is_working_day(day, person.reference)]
        assert working == [day for day in company.DAYS if not person.is_off(day) and day != company.HOLIDAY]
