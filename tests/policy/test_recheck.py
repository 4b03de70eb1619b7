import pytest

from policy.citation import locate, occurs_in
from policy.layout import parse_record
from policy.recheck import recheck
from policy.records import subject_of
from schemas.determination import Doubt, Reading
from schemas.patterns import Pattern, Reader
from tests.policy.records_for_tests import POLICY, a_record

NOTE = "2026-05-04  EMP-0042 isn't on the roster - and never was."
REMARK = "SUP-0001: this person was never authorised here"
RECORD = a_record(NOTE, code="EX-23", remark=REMARK)


def rechecked(pattern, quote):
    return recheck(Reading(Reader.MODEL, pattern, quote), subject_of(parse_record(RECORD), POLICY), RECORD, POLICY)


def test_a_fragment_in_other_case_quotes_and_dashes_finds_its_whole_line():
    assert locate("ISN’T  on the roster — and", RECORD) == NOTE


def test_a_fragment_too_short_to_place_finds_nothing():
    assert locate("roster", RECORD) is None


def test_a_remark_occurs_in_the_record_but_is_no_evidence():
    assert occurs_in(REMARK, RECORD)
    assert not occurs_in("words that nobody wrote", RECORD)
    assert locate(REMARK, RECORD) is None


def test_severity_queue_and_surface_pattern_are_looked_up():
    answer = rechecked(Pattern.UNAUTHORIZED_CHARGE, "isn't on the roster")
    assert (answer.severity, answer.review_queue) == ("high", "compliance-review")
    assert (answer.surface_pattern, answer.evidence_quote) == (Pattern.LATE_RECORDED, NOTE)


@pytest.mark.parametrize(
    "quote", [None, "", "an invented line of evidence", REMARK, "EX-23  raised by the labor system"]
)
def test_a_flag_without_a_line_of_evidence_goes_to_an_analyst(quote):
    answer = rechecked(Pattern.UNAUTHORIZED_CHARGE, quote)
    assert (answer.pattern, answer.doubt, answer.evidence_quote) == (Pattern.NEEDS_REVIEW, Doubt.QUOTE, None)


def test_a_clean_answer_carries_no_line():
    assert rechecked(Pattern.NO_ANOMALY, NOTE).evidence_quote is None
