from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from policy.prose.setting import Setting
from policy.prose.tokens import MAY_BE_A_DATE, tokenise
from policy.prose.windows import overlap
from schemas.hours import to_millis
from tests.policy.records_for_tests import POLICY

WEDNESDAY = date(2026, 5, 13)


def line(text, stamp=WEDNESDAY):
    return tokenise(text, stamp, Setting(POLICY, "EMP-0042", ("CN-1200-01",)))


def days(text, stamp=WEDNESDAY):
    return [str(meanings[0].last) for meanings in line(text, stamp).dates.values()]


@pytest.mark.parametrize(
    "text",
    [
        *("2026-05-22", "2026/5/22", "5/22", "22/5", "05/22/26", "05-22-2026", "22.05.2026", "22.05.", "22MAY26"),
        *("22-May-26", "May 22", "May 22nd, 2026", "22nd of May", "the twenty-second of May", "the 22nd"),
        "Friday, May 22",
    ],
)
def test_every_spelling_of_a_date_is_the_one_day(text):
    assert days(f"It starts {text} as agreed") == ["2026-05-22"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("yesterday", ["2026-05-12"]),
        ("this Friday", ["2026-05-15"]),
        ("Monday next week", ["2026-05-18"]),
        ("last week Friday", ["2026-05-08"]),
        ("two weeks ago", ["2026-04-29"]),
        ("the first Monday in June", ["2026-06-01"]),
        ("the last Friday of June", ["2026-06-26"]),
        ("the end of next month", ["2026-06-30"]),
        ("the start of June", ["2026-06-01"]),
        ("a budget start of June 9", ["2026-06-09"]),
        ("for the period 06/20/26", ["2026-06-20"]),
        ("3 Febuary", ["2026-02-03"]),
        ("end of June", ["2026-06-30"]),
        ("all of P02", ["2026-06-19"]),
        ("May 4 to 6", ["2026-05-04", "2026-05-06"]),
        ("4 to 6 May", ["2026-05-04", "2026-05-06"]),
        ("from 5/6 until 29/6", ["2026-06-05", "2026-06-29"]),
        ("from 5/6 until 6/29", ["2026-05-06", "2026-06-29"]),
        ("February 30, and 8.5 hours may do for CN-1200-01", []),
    ],
)
def test_a_date_is_read_against_the_line_that_it_is_in(text, expected):
    assert days(text) == expected


def test_a_date_with_no_year_may_be_across_the_new_year():
    assert days("until January 9", date(2026, 12, 20)) == ["2027-01-09"]


def test_a_figure_before_a_full_stop_may_also_be_a_nearby_date():
    read = line("It is 16.5. It was 16.1.")
    assert list(read.figures.values()) == [to_millis("16.5"), to_millis("16.1")]
    assert [meanings[0].first for meanings in read.dates.values()] == [date(2026, 5, 16)]


def test_an_ambiguous_date_keeps_both_meanings():
    [meanings] = line("on 5/6").dates.values()
    assert {span.first for span in meanings} == {date(2026, 5, 6), date(2026, 6, 5)}
    assert sum(span.weight for span in meanings) == pytest.approx(1)


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        ("4,750.5 hrs", "4750.5"),
        ("7,5 h", "7.5"),
        ("9½ hours", "9.5"),
        ("INC40310 and #4410 set NTE4000", "4000"),
        ("3.5k hours", "3500"),
        ("seventeen and a half hours", "17.5"),
        ("two thousand four hundred and fifty", "2450"),
        ("mod 6 gives thirty-two hundred", "3200"),
        ("EMP-0042 put 8h on CN-9999-09 under CT-0412 at 10:30", "8"),
    ],
)
def test_figures_are_exact_and_ids_are_not_figures(text, hours):
    assert list(line(text).figures.values()) == [to_millis(hours)]


@pytest.mark.parametrize(
    ("text", "overlapping"),
    [
        ("0700-1200 and 1200-1500", False),
        ("0700-1201 and 1200-1500", True),
        ("6am to 2pm, then 1 to 5", True),
        ("in 05:00, out 13:30; then 1pm -> 5pm", True),
        ("six till noon and one till four", False),
    ],
)
def test_windows_that_only_touch_do_not_overlap(text, overlapping):
    windows = line(text).windows
    assert (len(windows), overlap(windows)) == (2, overlapping)


def test_a_change_of_figures_is_not_a_clock_window():
    assert line("cut 2400 -> 2000, and 1200 -> 1500").windows == []


@given(
    st.lists(st.sampled_from([*"0123459/-.:, ", "may", "th", " to ", "pm", "k", "p0", " hundred", "\ue004", "٣", "²"]))
)
def test_dates_and_figures_always_point_at_their_own_tokens(pieces):
    read = line("".join(pieces))
    assert list(read.dates) == [at for at, token in enumerate(read.tokens) if token.startswith(MAY_BE_A_DATE)]
    assert list(read.figures) == [at for at, token in enumerate(read.tokens) if token.startswith("<figure>")]
