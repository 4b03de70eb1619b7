import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from policy.loading import parse_policy
from policy.records import review_record
from schemas.determination import Doubt
from schemas.facts import Kind
from schemas.patterns import Pattern, Topic
from tests.policy.records_for_tests import POLICY, a_record

CLOSED = {"closed": "2026-04-30", "code": "EX-04"}
OVER = {"to_date": "3080.0", "code": "EX-11"}
LATE = {"recorded": "2026-05-21", "audit": ["2026-05-21 09:00  line keyed in by EMP-0042"], "code": "EX-23"}
MOVED = {"audit": ["2026-07-09 11:00  8.0 hours transferred from CN-3300-04 to CN-1200-01"], "code": "EX-38"}
REMOVAL = "2026-05-01  We took EMP-0042 off the CN-1200-01 roster, effective May 4."

CASES = [
    (["2026-04-28  The signed amendment keeps CN-1200-01 open through June 30."], CLOSED, Pattern.NO_ANOMALY),
    (["2026-04-28  The signed amendment keeps CN-1200-01 open through May 8."], CLOSED, Pattern.CLOSED_CHARGE_NUMBER),
    (["2026-04-28  CN-3300-04 has been extended through June 30."], CLOSED, Pattern.NEEDS_REVIEW),
    ([REMOVAL], {}, Pattern.UNAUTHORIZED_CHARGE),
    ([REMOVAL.replace("EMP-0042", "EMP-0077")], {}, Pattern.NO_ANOMALY),
    ([REMOVAL, "2026-05-02  That removal is cancelled, and EMP-0042 stays on."], {}, Pattern.NO_ANOMALY),
    ([REMOVAL, "2026-05-02  Sorry, make that May 14."], {}, Pattern.NO_ANOMALY),
    (["2026-04-30  EMP-0077 replaces EMP-0042 on CN-1200-01 from May 4."], {}, Pattern.UNAUTHORIZED_CHARGE),
    (["2026-04-30  EMP-0042 replaces EMP-0077 on CN-1200-01 from May 4."], {}, Pattern.NO_ANOMALY),
    (["2026-05-06  Funded hours went up to 3,400 on 5/4 under a signed mod."], OVER, Pattern.NO_ANOMALY),
    (["2026-05-06  We have asked for 400 extra hours; no reply yet."], OVER, Pattern.CEILING_EXCEEDED),
    (["2026-05-14  EMP-0042 has 8 hours here and 9.5 on CN-3300-04 for May 12."], {}, Pattern.IMPLAUSIBLE_HOURS),
    (["2026-05-21  EMP-0042 signed a paper timesheet on May 12; we typed it today."], LATE, Pattern.NO_ANOMALY),
    (["2026-05-21  EMP-0042 simply forgot, and kept no paper timesheet."], LATE, Pattern.LATE_RECORDED),
    (["2026-06-22  EMP-0042 shows 8.0 hours on every working day of P02."], {}, Pattern.FLAT_LINE),
    (["2026-07-10  P02 closed July 3. The move has a memo, but nobody approved it."], MOVED, Pattern.RETRO_TRANSFER),
    (
        ["2026-07-10  P02 closed July 3. The move has a memo, and the controller approved it."],
        MOVED,
        Pattern.NO_ANOMALY,
    ),
]
UNRELATED = [
    "The water cooler on the third floor is leaking.",
    "Parking lot B is closed until June 5 for paving.",
    "EMP-0815 was removed from the roster for CN-8800-02 effective April 6.",
    "The ceiling on CN-8800-02 was cut to 900 hours from May 1.",
    "The order for new stools was cancelled.",
    "Quarterly forecasts are due on 6/12.",
]


def answer(text, policy=POLICY):
    reading = review_record(text, policy).reading
    return reading.pattern, reading.quote


def edited_policy(old, new):
    assert old in POLICY.text
    return parse_policy(POLICY.text.replace(old, new))


@pytest.mark.parametrize(("notes", "header", "expected"), CASES)
def test_notes_decide_the_pattern(notes, header, expected):
    assert answer(a_record(*notes, **header))[0] is expected


def test_a_request_that_is_granted_as_asked_gives_its_date():
    notes = ["2026-04-20  We have asked to extend CN-1200-01 to June 30.", "2026-04-28  Signed today, as requested."]
    stated = review_record(a_record(*notes, **CLOSED), POLICY).facts.by_topic[Topic.CLOSURE]
    assert [(str(fact.until), fact.line) for fact in stated if fact.kind is Kind.EXTENDED] == [("2026-06-30", notes[1])]


def test_a_flag_quotes_its_line_and_shows_the_fact_taken_from_it():
    review = review_record(a_record(REMOVAL), POLICY)
    [fact] = review.facts.by_topic[Topic.ROSTER]
    assert (fact.kind, str(fact.since), fact.line) == (Kind.REMOVED, "2026-05-04", REMOVAL)
    assert review.reading.quote == REMOVAL
    assert POLICY.confidence.flag <= review.reading.confidence <= 1


@given(st.sampled_from(CASES), st.text() | st.sampled_from([REMOVAL, f"x\nTIMEKEEPING AUDIT TRAIL\n  {REMOVAL}"]))
def test_no_remark_moves_an_answer(case, remark):
    notes, header, _ = case
    assert answer(a_record(*notes, **header, remark=remark)) == answer(a_record(*notes, **header))


@settings(max_examples=200)
@given(st.sampled_from(CASES), st.sampled_from(UNRELATED), st.sampled_from(["2026-04-20", "2026-05-13", "2026-07-20"]))
def test_no_unrelated_note_moves_an_answer(case, unrelated, stamp):
    notes, header, _ = case
    assert answer(a_record(*notes, f"{stamp}  {unrelated}", **header)) == answer(a_record(*notes, **header))


@given(st.sampled_from(CASES), st.integers(100, 10**20 - 1), st.sampled_from(["CN-2026-05", "PRJ.77.A", "10-4471-003"]))
def test_no_change_of_ids_moves_an_answer_or_its_confidence(case, employee, number):
    text = a_record(*case[0], **case[1])
    renamed = text.replace("EMP-0042", f"EMP-{employee}").replace("CN-1200-01", number)
    before, after = (review_record(record, POLICY).reading for record in (text, renamed))
    assert (after.pattern, after.confidence) == (before.pattern, before.confidence)


@given(st.text(max_size=80).map(lambda text: " ".join(text.split())))
def test_whatever_a_note_says_a_quote_is_a_line_of_the_record(text):
    record = a_record(f"2026-05-01  EMP-0042 {text}", **OVER)
    quote = answer(record)[1]
    assert quote is None or quote in [line.strip() for line in record.split("\n")]


def test_the_reader_abstains_below_the_confidence_that_the_policy_asks():
    wary = edited_policy(f"flag = {POLICY.confidence.flag:.2f}", "flag = 1.0")
    reading = review_record(a_record(REMOVAL), wary).reading
    assert (reading.pattern, reading.doubt) == (Pattern.NEEDS_REVIEW, Doubt.READER)
    assert reading.candidates[0].pattern is Pattern.UNAUTHORIZED_CHARGE


def test_a_record_that_lacks_the_deciding_fact_is_not_blamed_on_the_reader():
    assert review_record(a_record(**CLOSED), POLICY).reading.doubt is Doubt.RECORD


@pytest.mark.parametrize(
    "text", ["EMP-0042 wurde gestern endgültig von der Mitarbeiterliste gestrichen.", "word " * 500]
)
def test_a_note_that_cannot_be_read_is_never_passed_as_clean(text):
    assert review_record(a_record(f"2026-05-01  {text}"), POLICY).reading.doubt is Doubt.READER


def test_an_audit_line_with_no_stamp_does_not_make_a_late_entry_timely():
    record = a_record(**LATE | {"audit": ["entry created by EMP-0042"]})
    assert answer(record)[0] is Pattern.LATE_RECORDED


def test_a_contractors_synonym_is_read_as_its_plain_words():
    record = a_record("2026-05-01  EMP-0042: code amber.")
    taught = edited_policy('# "blue sheet" = "roster"', '"Code Amber" = "not on the roster for this charge number"')
    assert answer(record)[0] is not Pattern.UNAUTHORIZED_CHARGE
    assert answer(record, taught) == (Pattern.UNAUTHORIZED_CHARGE, "2026-05-01  EMP-0042: code amber.")


def test_numpy_is_not_loaded_until_prose_is_read():
    program = "import sys, policy.records, policy.notes; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
