from datetime import date, datetime, timedelta

import pytest

from schemas.errors import InputRefused
from schemas.hours import HOUR, SECOND

HEADER = "employee,charge_number,date_worked,hours"
TIMES = "employee,charge_number,start,end"


def dated(*days):
    return "\n".join([HEADER, *(f"EMP-1,CN-1,{day},8" for day in days)])


@pytest.mark.parametrize("name", ["Work Date", "work_date", " DATE WORKED ", "workDate", "Date (YYYY-MM-DD)"])
def test_ordinary_header_spellings_need_no_mapping(read, name):
    assert read(dated("2026-03-31").replace("date_worked", name)).only.date_worked == date(2026, 3, 31)


def test_the_last_date_of_a_long_file_settles_the_order_of_the_first(read):
    assert read(dated(*["03/04/2026"] * 500, "13/04/2026")).entries[0].date_worked == date(2026, 4, 3)


@pytest.mark.parametrize("days", [["03/04/2026"], ["13/04/2026", "04/13/2026"], ["03/04/2026", "13/15/2026"]])
def test_an_unsettled_date_order_refuses_the_file_and_names_the_flag(read, days):
    with pytest.raises(InputRefused, match="--date-order"):
        read(dated(*days))
    assert read(dated(*days), date_order="mdy").entries


def test_an_impossible_value_rejects_its_row_only(read):
    reading = read(dated("2026-04-30", "2026-04-31", "2026-05-01"))

    assert reading.numbers == [2, 4]
    assert reading.rejected[0].row == 3
    assert 'date_worked is "2026-04-31"' in reading.rejected[0].reason


def test_a_rejection_never_repeats_a_name_that_slipped_into_another_column(read):
    (rejected,) = read(f"{HEADER}\nRoe,CN-1,2026-03-31,Ada Roe").rejected
    assert "Roe" not in rejected.reason


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("charge_number,date,hours\nCN-1,2026-03-31,8", "--employee"),
        ("employee,date,hours\nEMP-1,2026-03-31,8", "no column for charge_number"),
        (f"{TIMES}\nEMP-1,CN-1,08:00,16:00", "no column for date_worked"),
        (f"{HEADER},Hours\nEMP-1,CN-1,2026-03-31,8,9", "two columns are named"),
        ("employee,project,date,duration\nEMP-1,CN-1,2026-03-31,480", "--duration-unit"),
    ],
)
def test_a_missing_or_ambiguous_column_refuses_the_file(read, content, message):
    with pytest.raises(InputRefused, match=message):
        read(content)


def test_a_file_with_no_header_is_refused_without_repeating_its_first_row(read):
    with pytest.raises(InputRefused) as refusal:
        read("Ada Roe,CN-1,2026-03-31,8")
    assert "Roe" not in str(refusal.value)


def test_hours_come_from_timestamps_across_a_clock_change(read):
    row = read(f"{TIMES}\nEMP-1,CN-1,2026-03-08T00:00-05:00,2026-03-08T08:00-04:00").only
    assert (row.date_worked, row.hours) == (date(2026, 3, 8), 7 * HOUR)


def test_a_named_zone_knows_its_clock_change(read):
    row = read(f"{TIMES},date,time zone\nEMP-1,CN-1,22:00,06:00,2026-03-07,America/New_York").only
    assert (row.hours, row.end - row.start) == (7 * HOUR, timedelta(hours=7))


@pytest.mark.parametrize(("end", "expected"), [("06:00", datetime(2026, 4, 1, 6)), ("24:00", datetime(2026, 4, 1))])
def test_a_shift_runs_over_midnight(read, end, expected):
    assert read(f"{HEADER},start,end\nEMP-1,CN-1,2026-03-31,8,22:00,{end}").only.end == expected


@pytest.mark.parametrize("times", ["08:00,", "00:00,00:00"])
def test_half_a_window_or_a_placeholder_is_no_window(read, times):
    row = read(f"{HEADER},start,end\nEMP-1,CN-1,2026-03-31,8,{times}").only
    assert (row.start, row.end) == (None, None)


@pytest.mark.parametrize(("decimal", "duration", "seconds"), [("0.64", "0:38:20", 2300), ("7.5", "8:00:00", 27000)])
def test_an_exact_duration_beats_a_rounded_decimal_but_not_other_hours(read, decimal, duration, seconds):
    assert read(f"{HEADER},duration\nEMP-1,CN-1,2026-03-31,{decimal},{duration}").only.hours == seconds * SECOND


def test_a_row_that_spans_a_week_is_not_a_day_of_forty_hours(read):
    assert not read("employee,project,start date,end date,hours\nEMP-1,CN-1,2026-03-02,2026-03-06,40").only.daily


def test_totals_and_blank_rows_are_skipped_but_a_project_named_total_is_not(read):
    lines = ["EMP-1,Total Rewards,2026-03-31,0", "EMP-1,Subtotal,2026-03-31,8", ",,,", "Ada Roe Total,,,8", ",,,8"]
    reading = read("\n".join([HEADER, *lines, HEADER, "EMP-1,Total Rewards,,8"]))

    assert [row.charge_number for row in reading.entries] == ["Total Rewards"]
    assert reading.skipped == ["subtotal", "blank", "subtotal", "subtotal", "repeated header"]
    assert [each.row for each in reading.rejected] == [8]


def test_identical_rows_get_distinct_ids_that_survive_saving_another_way(read):
    plain = read(f"{HEADER}\n" + "Ada Roe,CN-1,2026-03-31,7.5\n" * 2).entries
    resaved = read("Hours;Date;Project;Name\n" + "7:30;31.03.2026;cn-1;ROE, Ada\n" * 2).entries

    assert plain == resaved
    assert plain[0].entry_id != plain[1].entry_id


def test_an_id_column_that_numbers_people_is_not_the_entry_id(read):
    reading = read(f"ID,{HEADER}\n" + "".join(f"7,Ada Roe,CN-1,2026-03-0{day},8\n" for day in (2, 3, 4)))
    assert len({row.entry_id for row in reading.entries}) == 3
    assert "not taken as the entry id" in reading.source.warnings[0]


def test_modified_is_kept_in_utc(read):
    row = read(f"{HEADER},modified\nEMP-1,CN-1,2026-03-31,8,2026-04-01T09:00-04:00").only
    assert row.modified == datetime(2026, 4, 1, 13)


@pytest.mark.parametrize(("column", "value"), [("period", "../up"), ("entry_id", "x" * 201), ("entry_id", "1.2E+15")])
def test_text_that_cannot_be_stored_safely_rejects_its_row(read, column, value):
    (rejected,) = read(f"{HEADER},{column}\nEMP-1,CN-1,2026-03-31,8,{value}").rejected
    assert rejected.reason.startswith(column)


def test_remarks_lose_every_name_that_the_row_gives_its_employee(read):
    row = read(f"{HEADER},Full Name,notes\n004512,CN-1,2026-03-31,8,Ada Roe,Ada asked bo@corp.test").only
    assert row.remarks == f"{row.employee} asked [address]"


@pytest.mark.parametrize(("column", "value"), [("duration", "480"), ("hours", "8"), ("Duration (seconds)", "28800")])
def test_the_duration_unit_flag_settles_only_a_column_that_names_no_unit(read, column, value):
    export = f"employee,project,date,{column}\nEMP-1,CN-1,2026-03-31,{value}"
    assert read(export, duration_unit="minutes").only.hours == 8 * HOUR
