from contextlib import suppress
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from producers.values.dates import parse_moment, parse_stamp, possible_orders
from producers.values.durations import parse_duration
from producers.values.text import BadValue
from schemas.hours import SECOND, to_millis

quickly = settings(derandomize=True, deadline=None, max_examples=200)


def hours(text, mark=None):
    return parse_duration(text, "hours", mark, 10_000)


@pytest.mark.parametrize(
    "text",
    [
        "12.5", "12,5", "12:30", "12h 30m", "12h30", "12:30:00", "12.500", "+12.5", "12.5 hrs", "750 min", "PT12H30M",
        "1.25E+01", "１２.５", "12½", "12 1/2", "12 hours, 30 minutes", "12:30:00 PM", "0 days 12:30:00", '="12.5"',
    ],
)  # fmt: skip
def test_every_usual_spelling_of_hours_has_one_value(text):
    assert hours(text) == to_millis("12.5")


@pytest.mark.parametrize("text", ["-4", "−4.0", "(4.00)", "4,00-", "-4:00"])
def test_negative_hours_are_read_as_ledgers_write_them(text):
    assert hours(text) == to_millis(-4)


@pytest.mark.parametrize(("text", "seconds"), [("18:25 min", 1105), ("12:20:00 AM", 1200), ("0:38:20", 2300)])
def test_durations_keep_their_seconds(text, seconds):
    assert hours(text) == seconds * SECOND


@pytest.mark.parametrize(
    ("text", "mark", "value"),
    [("9,600", "point", "9600"), ("9.600", "comma", "9600"), ("9.600", "point", "9.6"), ("2.036,5", None, "2036.5")],
)
def test_the_decimal_mark_tells_thousands_from_decimals(text, mark, value):
    assert hours(text, mark) == to_millis(value)


@pytest.mark.parametrize("text", ["NaN", "inf", "seven", "7:75", "1e99", "1.2.3", "8-4", "--4", "1_0", "9" * 5000])
def test_impossible_hours_are_refused(text):
    with pytest.raises(BadValue):
        hours(text)


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-31", "2026/3/31", "20260331", "20260331.0", "31/03/2026", "31.3.26", "31-Mar-26", "31MAR2026",
        "March 31st, 2026", "Tue, 31 Mar 2026", "31. März 2026", "46112", "46112.75", "2026-03-31T23:30:00-08:00",
        "31/Mar/26 2:15 PM", "2026-03-31 00:00:00.000", "2026年3月31日", "1774915200000", "2026-03-31 12:00 UTC",
    ],
)  # fmt: skip
def test_every_usual_spelling_of_a_date_has_one_value(text):
    assert parse_stamp(text, "dmy").day == date(2026, 3, 31)


@pytest.mark.parametrize("text", ["2026-04-31", "31/04/2026", "0026-03-31", "9999-12-31", "2026", "31/03", "8"])
def test_impossible_dates_are_refused(text):
    with pytest.raises(BadValue):
        parse_stamp(text, "dmy")


@pytest.mark.parametrize(
    "text", ["18:00", "6pm", "6:00 P.M.", "6:00\u202fPM", "1800", "180000", "18.00", "0.75", "1899-12-30 18:00"]
)
def test_every_usual_spelling_of_a_time_has_one_value(text):
    assert parse_moment(text, None).clock == timedelta(hours=18)


@quickly
@given(st.dates(date(1980, 1, 1), date(2079, 12, 31)), st.sampled_from(["%d/%m/%Y", "%d.%m.%y", "%d %b %Y"]))
def test_a_date_written_day_first_is_never_evidence_for_month_first(day, layout):
    assert parse_stamp(day.strftime(layout), "dmy").day == day
    assert possible_orders(day.strftime(layout)) != ("mdy",)


@quickly
@given(st.text("0123456789:.,-+/ ehmsTZap()½٣²", max_size=24) | st.text(max_size=8))
def test_any_text_gives_a_value_in_range_or_a_reason(text):
    with suppress(BadValue):
        assert abs(hours(text) or 0) <= to_millis(10_000)
    with suppress(BadValue):
        assert 1900 <= (parse_moment(text, "mdy").day or date(2000, 1, 1)).year <= 2200


@pytest.mark.parametrize(("text", "minutes"), [("0.30", 30), ("0.45", 45), ("0.5", 720), ("0.25", 360), ("0.3", 432)])
def test_a_quarter_hour_past_midnight_is_not_a_fraction_of_the_day(text, minutes):
    assert parse_moment(text, None).clock == timedelta(minutes=minutes)
