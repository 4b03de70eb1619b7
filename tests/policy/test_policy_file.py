from datetime import date

import pytest

from policy.loading import builtin_policy, load_policy, parse_policy
from schemas.errors import PolicyInvalid

TEXT = builtin_policy().text


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("min_employees = 2", "min_employees = 1", "floor is fixed at 2"),
        ('"FLAG-FOR-COMPLIANCE-REVIEW"', '"CONCLUDE-MISCHARGE"', "fixed by LC-5"),
        ('"medium", "high"]', '"medium", "severe"]', "severity 'high'; add it"),
        ("\nretro-transfer = {", "\n# {", "no line for retro-transfer"),
        ('EX-04 = "closed-charge-number"', 'EX-04 = "no-anomaly"', "one of the seven"),
        ("max_days = 3", "max_dys = 3", "lateness.max_dys: is not a setting"),
        ("to = 2026-03-27", "to = 2026-04-02", "starts before the one above it ends"),
        ('"2026-P01"', '"../P01"', "calendar.periods.1.name"),
        ('from = "date-worked"', 'from = "timesheet-end"', "set timesheet_ends"),
        ("[codes]", "[codes", "not valid TOML"),
    ],
)
def test_a_half_done_edit_fails_at_load_and_says_why(old, new, told):
    with pytest.raises(PolicyInvalid, match=told):
        parse_policy(TEXT.replace(old, new, 1))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_version_follows_the_values_not_how_the_file_was_saved(tmp_path, encoding):
    path = tmp_path / "policy.toml"
    path.write_bytes(f"# révisé\n{TEXT}".replace("\n", "\r\n").replace(" = ", "\xa0= ").encode(encoding))
    assert load_policy(path).version == builtin_policy().version
    assert parse_policy(TEXT.replace("max_days = 3", "max_days = 4")).version != builtin_policy().version


@pytest.mark.parametrize(
    ("old", "one", "other"),
    [
        ("max_day_hours = 16.0", "max_day_hours = 16", 'max_day_hours = "16.00"'),
        ("max_day_hours = 16.0", "max_day_hours = 20.0", "max_day_hours = 2e1"),
        ("max_days = 3", "max_days = 3.0", 'max_days = "3"'),
        ("[concentration]", "[concentration]", "timesheet_days = 7\n[concentration]"),
        ("holidays = []", "holidays = [2026-05-25, 2026-07-03]", 'holidays = [2026-07-03, "2026-05-25"]'),
        ('"pending"', '"refus\xe9"', '"refuse\u0301"'),
    ],
)
def test_respelling_a_value_changes_neither_the_version_nor_the_meaning(old, one, other):
    assert old in TEXT
    first, second = (parse_policy(TEXT.replace(old, new, 1)).model_dump(exclude={"text"}) for new in (one, other))
    assert first == second


def test_a_name_that_looks_like_a_number_is_not_respelt():
    one, other = (parse_policy(TEXT.replace('"TK-4-2026"', name)) for name in ('"4.1"', '"4.10"'))
    assert one.version != other.version


@pytest.mark.parametrize(
    ("day", "period"),
    [("2026-03-29", "2026-P01"), ("2026-03-30", "2026-P02"), ("2026-12-14", "2026-Q4"), ("2024-03-31", "2024-Q1")],
)
def test_a_weekend_belongs_to_the_earlier_period_and_other_dates_to_quarters(day, period):
    assert builtin_policy().calendar.period_name(date.fromisoformat(day)) == period


def test_the_commented_examples_load_and_mean_what_they_say():
    head, marker, examples = TEXT.partition("# [[calendar.distributions]]")
    lines = [line[2:] for line in (marker + examples).splitlines() if line.startswith("# [[") or " = " in line]
    policy = parse_policy(head + "\n".join(lines))
    assert policy.calendar.distribution_close(date(2026, 1, 11), "2026-P01") == date(2026, 1, 14)
    assert policy.calendar.distribution_close(date(2026, 1, 12), "2026-P01") == date(2026, 1, 21)
    assert [policy.calendar.is_working_day(date(2026, 1, 16), who) for who in ("EMP-1", "EMP-2")] == [True, False]
    assert policy.class_of("pto-1").kind == "leave"
