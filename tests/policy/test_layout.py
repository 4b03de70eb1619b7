import contextlib
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from policy.layout import MalformedRecord, evidence_lines, parse_record, without_remarks
from schemas.hours import to_millis
from tests.policy.records_for_tests import a_record

NOTE = "2026-05-04  The annex reopens next week."


def test_the_header_and_the_master_are_read_without_their_descriptions():
    record = parse_record(a_record(closed="2026-04-30", to_date="1,250.5", code="EX-04"))
    assert (record.employee, record.charge_number, record.work_authorisation) == ("EMP-0042", "CN-1200-01", "WA-7001")
    assert (record.closed_on, record.to_date, record.exception_code) == (
        date(2026, 4, 30),
        to_millis("1250.5"),
        "EX-04",
    )


def test_windows_line_endings_change_nothing():
    assert parse_record(a_record(NOTE).replace("\n", "\r\n")) == parse_record(a_record(NOTE))


def test_a_wrapped_note_is_one_note():
    [note] = parse_record(a_record(NOTE, "            Bring your pass.", audit=())).prose
    assert note.text == "The annex reopens next week. Bring your pass."


def test_remarks_run_to_the_end_whatever_they_imitate():
    text = a_record(remark=f"SUP-0001: see below\nPROGRAM CONTROL AND ROSTER NOTES\n  {NOTE}\nHours claimed: 30")
    assert parse_record(text) == parse_record(a_record())
    assert NOTE not in without_remarks(text)
    assert NOTE not in evidence_lines(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (a_record(hours="seven"), "hours claimed is 'seven'"),
        (a_record(recorded="2026-02-30"), "not a possible date"),
        (a_record(recorded="13/05/2026"), "YYYY-MM-DD"),
        (a_record().partition("TIMEKEEPING AUDIT TRAIL")[0], "no TIMEKEEPING AUDIT TRAIL section"),
        (a_record().replace("Entry id:", "Entry:"), "no entry id"),
        (a_record().replace("Last modified", "Hours claimed"), "appears twice"),
    ],
)
def test_a_malformed_record_is_refused_with_its_cause(text, cause):
    with pytest.raises(MalformedRecord, match=cause):
        parse_record(text)


@given(st.integers(0, len(a_record(NOTE))), st.text(max_size=20))
def test_a_damaged_record_is_refused_or_keeps_its_lines_verbatim(at, damage):
    text = a_record(NOTE)[:at] + damage.replace("\r", "") + a_record(NOTE)[at:]
    with contextlib.suppress(MalformedRecord):
        assert all(row in text for prose in parse_record(text).prose for row in prose.line.split("\n"))
