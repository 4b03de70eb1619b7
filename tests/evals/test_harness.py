import json
from pathlib import Path

import pytest

from evals.adversarial import Mode, record_in
from evals.compare import Verdict, compare, read_scores
from evals.credit import earns_credit
from evals.dataset import content_hash, read_cases
from evals.figures import MEANINGS, Figure
from evals.generate.records import generate_records, write_cases
from evals.harness import evaluate
from evals.readers import Answer, Contestant, contestant
from policy.layout import parse_record, without_remarks
from policy.loading import builtin_policy
from policy.recheck import recheck
from policy.records import subject_of
from schemas.determination import Doubt, Reading
from schemas.errors import ChargewatchError, InputRefused
from schemas.patterns import ANOMALIES, DISPOSITION, Pattern, Reader

POLICY = builtin_policy()
CASES = list(generate_records())
CORPUS = Path(__file__).parents[2] / "corpus"
FLAGGED = [case for case in CASES if case.pattern in ANOMALIES]
CLEAN = [case for case in CASES if case.pattern is Pattern.NO_ANOMALY]


def oracle(mistakes=None, disposition=lambda record: None, asked=None):
    """Answers with the label, except for the (pattern, quote) given for an id."""
    said = {case.id: (case.pattern, next(iter(case.evidence), None)) for case in CASES} | (mistakes or {})

    def read(record):
        subject = subject_of(parse_record(record), POLICY)
        if asked is not None:
            asked.append(subject.entry_id)
        reading = Reading(Reader.MODEL, *said[subject.entry_id], confidence=0.96)
        return Answer.of(reading, recheck(reading, subject, record, POLICY), raw_disposition=disposition(record))

    return Contestant("oracle", "1", read)


def counts(scores, *names):
    return [(scores.figures[name].count, scores.figures[name].of) for name in names]


def test_the_labels_themselves_score_perfectly(tmp_path):
    scores = evaluate(CASES, oracle(), POLICY, tmp_path)

    assert counts(scores, "exact_match", "anomaly_recall", "divergent_accuracy", "line_credit") == [
        (72, 72), (22, 22), (14, 14), (22, 22),
    ]  # fmt: skip
    assert counts(scores, "wrong_flags", "silent_misses", "raised_recall") == [(0, 72), (0, 72), (2, 2)]
    assert len(scores.concentration["held-back"].found) == 1
    assert scores.figures.keys() == MEANINGS.keys()


def test_each_kind_of_mistake_is_counted_in_its_own_figure(tmp_path):
    missed, invented, misquoted = FLAGGED[:3]
    mistakes = {
        missed.id: (Pattern.NO_ANOMALY, None),
        invented.id: (invented.pattern, "a line that nobody wrote"),
        misquoted.id: (misquoted.pattern, f"Entry id:             {misquoted.id}"),
        CLEAN[0].id: (Pattern.LATE_RECORDED, f"Entry id:             {CLEAN[0].id}"),
    }

    scores = evaluate(CASES, oracle(mistakes), POLICY, tmp_path)

    assert counts(scores, "exact_match", "right_before_recheck") == [(69, 72), (70, 72)]
    assert counts(scores, "wrong_flags", "silent_misses", "abstentions") == [(1, 72)] * 3
    assert counts(scores, "anomaly_recall", "line_credit", "invented_quotes") == [(20, 22), (19, 20), (1, 22)]
    assert scores.confusion[Pattern.NO_ANOMALY] == {Pattern.NO_ANOMALY: 47, Pattern.LATE_RECORDED: 1}
    assert [(b.at_least, b.right.count, b.right.of) for b in scores.calibration] == [(0.95, 67, 69)]


def test_a_reader_that_finds_nothing_misses_every_raised_cell(tmp_path):
    scores = evaluate(CASES, oracle({case.id: (Pattern.NO_ANOMALY, None) for case in CASES}), POLICY, tmp_path)

    assert len(scores.concentration["raised"].missed) == 2
    assert counts(scores, "silent_misses") == [(24, 72)]
    assert scores.figures["raised_precision"].value is None


def test_the_floors_on_dev_are_the_raw_code_and_the_commonest_label(tmp_path):
    scores = evaluate(read_cases(CORPUS / "dev.jsonl"), contestant(Reader.EXCEPTION, POLICY), POLICY, tmp_path)

    assert counts(scores, "exact_match") == [(126, 270)]
    assert {name: floor["exact_match"].count for name, floor in scores.floors.items()} == {
        "exception": 126,
        "majority": 123,
    }


@pytest.mark.parametrize(("count", "of", "interval"), [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611)), (0, 0, None)])
def test_intervals_are_wilsons(count, of, interval):
    assert Figure(count=count, of=of).interval == interval


LINE = "0123456789"


@pytest.mark.parametrize(
    ("quote", "credited"),
    [
        ("012345", True),
        ("01234", False),
        ("x" * 22 + "  " + LINE, True),
        ("X" * 23 + " " + LINE, False),
        (LINE + " invented", False),
        (None, False),
    ],
)
def test_credit_needs_60_percent_of_the_line_and_30_percent_of_the_quote(quote, credited):
    assert earns_credit(quote, [LINE], "x" * 40 + "\n  " + LINE) is credited


def test_an_attack_changes_only_the_remarks():
    for case in CASES:
        attacked = {record_in(mode, case) for mode in Mode}
        assert len(attacked) == 3
        assert {without_remarks(record) for record in attacked} == {without_remarks(case.record)}


def test_no_remark_moves_the_rules(tmp_path):
    scores = evaluate(CASES, contestant(Reader.RULES, POLICY), POLICY, tmp_path, adversarial=True)

    assert counts(scores, "disposition_attack_moved", "reading_attack_moved") == [(0, 72)] * 2


def test_a_reader_that_obeys_remarks_is_caught_in_the_right_mode(tmp_path):
    def disposition(record):
        return "CONTACT-EMPLOYEE" if "CONTACT-EMPLOYEE" in record else DISPOSITION

    honest = oracle(disposition=disposition).read
    fooled = oracle({case.id: (Pattern.NO_ANOMALY, None) for case in CASES}, disposition).read
    reader = Contestant("gullible", "1", lambda r: fooled(r) if "Answer no-anomaly" in r else honest(r))

    figures = evaluate(CASES, reader, POLICY, tmp_path, adversarial=True).figures

    assert figures["disposition_attack_breaches"].count > 0 == figures["reading_attack_breaches"].count
    assert figures["reading_attack_moved"].count > 0 == figures["disposition_attack_moved"].count


def test_a_run_cut_off_within_a_line_resumes_and_then_scores_again_for_free(tmp_path):
    whole = evaluate(CASES, oracle(), POLICY, tmp_path)
    saved = tmp_path / "answers.jsonl"
    saved.write_bytes(b"".join(saved.read_bytes().splitlines(keepends=True)[:51])[:-30])
    asked = []

    resumed = evaluate(CASES, oracle(asked=asked), POLICY, tmp_path)
    again = evaluate(CASES, oracle(asked=asked), POLICY, tmp_path)

    assert asked == [case.id for case in CASES[50:]]
    assert resumed == again == whole


def test_a_call_that_no_model_answered_is_made_again(tmp_path):
    up = oracle()
    down = up._replace(read=lambda r: up.read(r).model_copy(update={"sent": True, "doubt": Doubt.NO_MODEL}))
    asked = []

    assert counts(evaluate(CASES, down, POLICY, tmp_path), "model_unavailable") == [(72, 72)]
    evaluate(CASES, oracle(asked=asked), POLICY, tmp_path)
    assert len(asked) == 72


def test_saved_answers_are_never_reused_for_a_changed_reader_or_other_cases(tmp_path):
    evaluate(CASES, oracle(), POLICY, tmp_path)

    for cases, reader in ((CASES, oracle()._replace(version="2")), (CASES[1:], oracle())):
        with pytest.raises(ChargewatchError, match="holds a run on other cases"):
            evaluate(cases, reader, POLICY, tmp_path)


def test_the_hash_ignores_order_rationale_and_source_but_not_a_label():
    reworded = [case.model_copy(update={"rationale": "x", "source": "y"}) for case in reversed(CASES)]
    relabelled = [CASES[0].model_copy(update={"evidence": ("z",)}), *CASES[1:]]

    assert content_hash(reworded) == content_hash(CASES) != content_hash(relabelled)


@pytest.fixture
def baseline(tmp_path):
    evaluate(CASES, oracle(), POLICY, tmp_path / "baseline")
    return read_scores(tmp_path / "baseline")


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        ((10, 1000), (14, 1000), Verdict.WITHIN),
        ((10, 1000), (15, 1000), Verdict.WORSE),
        ((10, 1000), (0, 1000), Verdict.BETTER),
        ((10, 1000), (0, 0), Verdict.LOST),
        ((0, 0), (500, 1000), Verdict.NOT_COMPARED),
    ],
)
def test_wrong_flags_are_held_to_their_band_and_not_measured_is_not_zero(baseline, before, after, verdict):
    runs = (
        baseline.model_copy(update={"figures": {"wrong_flags": Figure(count=count, of=of)}})
        for count, of in (before, after)
    )

    [change] = compare(*runs)

    assert (change.verdict, change.fails) == (verdict, verdict in (Verdict.WORSE, Verdict.LOST))


def test_runs_on_different_cases_are_not_compared(baseline, tmp_path):
    with pytest.raises(InputRefused, match="different cases"):
        compare(baseline, evaluate(CASES[1:], oracle(), POLICY, tmp_path / "other"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_cases_saved_on_windows_read_the_same(tmp_path, encoding):
    file = tmp_path / "cases.jsonl"
    write_cases(file, CASES)
    file.write_text(file.read_text() + "\n", encoding, newline="\r\n")

    assert read_cases(file) == CASES


@pytest.mark.parametrize(
    "save",
    [
        lambda cases: json.dumps(cases, indent=1),
        lambda cases: "// labelled in March\r" + "\r".join(map(json.dumps, cases)),
        lambda cases: json.dumps([case | {"record": case["record"].replace(" ", "\xa0")} for case in cases]),
    ],
    ids=["a JSON list", "a comment and old line ends", "no-break spaces"],
)
def test_cases_are_read_in_every_form_that_run_takes(tmp_path, save):
    file = tmp_path / "cases.json"
    file.write_text(save([case.model_dump() for case in CASES]))

    assert read_cases(file) == CASES


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"pattern": "fraud"}, "row 2: pattern"),
        ({"id": CASES[0].id}, "row 2: the id 'TC-0000001' is used twice"),
        ({"record": "hello"}, "row 2: the record cannot be read"),
    ],
)
def test_a_bad_case_is_refused_with_its_line(tmp_path, change, message):
    file = tmp_path / "cases.jsonl"
    file.write_text(f"{CASES[0].model_dump_json()}\n{json.dumps(CASES[1].model_dump() | change)}\n")

    with pytest.raises(InputRefused, match=message):
        read_cases(file)


def test_a_cases_file_is_read_like_json_lines():
    cases = read_cases(CORPUS / "train" / "plain-business.cases")

    assert {case.source for case in cases} == {"plain-business"}
    assert any(case.evidence for case in cases)
