import json
from datetime import UTC, datetime, timedelta

import pytest

from ledger import amending, answers, events, opinions, pilots
from monitoring.files import render_json
from monitoring.pilot import adjudication, running
from monitoring.pilot.files import render_page
from monitoring.pilot.periods import study_of
from policy.loading import builtin_policy, parse_policy
from schemas.determination import Opinion
from schemas.errors import ChargewatchError
from schemas.figures import wilson
from schemas.patterns import Pattern, Reader
from tests.monitoring.feeding import feed, rows, store
from tests.monitoring.piloting import day, start, stop
from worker.explaining import explain

LATE = Pattern.LATE_RECORDED


def sizes(study):
    return [{stratum.pattern: stratum.entries for stratum in period.strata} for period in study.periods]


def score(scores):
    return next(each for each in scores if each.pattern is LATE).model_dump(exclude={"pattern", "true_share"})


def test_the_aggregate_gives_every_count_with_its_denominator_and_names_nobody(ledger):
    feed(ledger, rows("before", 3, late=True))
    start(ledger)
    feed(ledger, rows("late", 9, late=True) + rows("coded", 2, code="EX-23") + rows("clean", 20))
    study = stop(ledger)
    to_give = {
        "late": [("true", [LATE]), ("true", [Pattern.FLAT_LINE]), ("unclear", []), None],
        "coded": [("true", [LATE]), ("false", [])],
        "clean": [("false", [])] * 4,
    }
    for position, item in enumerate(study.items, 1):
        if verdict := to_give[item.entry_id.partition("-")[0]].pop():
            adjudication.give_verdict(ledger, 1, position, *verdict, by="Bo Doe")
    with pytest.raises(ChargewatchError, match="1 of 10 sampled records"):
        running.publish(ledger)

    aggregate = running.publish(ledger, unfinished=True)

    (period,) = aggregate.periods
    fields = ("fires", "sampled", "true", "false", "unclear", "unanswered", "missed")
    assert score(period.product) == dict(zip(fields, (9, 4, 1, 1, 1, 1, 1), strict=True))
    assert score(period.exception_report) == dict(zip(fields, (2, 2, 1, 1, 0, 0, 1), strict=True))
    assert [(each.entries, each.sampled, each.anomaly) for each in period.unflagged] == [
        (20, 4, 0),
        (2, 2, 1),
        (0, 0, 0),
    ]
    assert (period.entries, period.latency_ms.samples) == (31, 31)
    assert "1 entry in the sample got no verdict." in period.missing
    for text in (render_json(aggregate).decode(), page := render_page(aggregate).decode()):
        assert "not proof of intent" in text
        assert not any(private in text for private in ("Roe", "Doe", "EMP-", "late-0", "clean-0", "CN-1"))
    assert "<b>written" not in page


def test_a_change_of_terms_policy_version_or_reader_splits_the_pilot(real_ledger):
    ledger, lenient = real_ledger, parse_policy(builtin_policy().text.replace("max_days = 3", "max_days = 30"))
    pilots.note_version(ledger, "1.0")
    start(ledger)
    changes = [
        lambda: pilots.note_version(ledger, "1.0"),
        lambda: start(ledger, rule="Stricter."),
        lambda: pilots.note_version(ledger, "1.1"),
        lambda: amending.apply_policy(ledger, lenient, "ops"),
        lambda: amending.change_reader(ledger, Reader.EXCEPTION),
    ]
    for number, change in enumerate(changes, 1):
        change()
        feed(ledger, rows(f"batch{number}", number, late=True))

    study = stop(ledger)

    assert sizes(study) == [{LATE: 1}, {LATE: 2}, {LATE: 3}, {Pattern.NO_ANOMALY: 4}, {Pattern.NO_ANOMALY: 5}]
    assert [each.cause.split()[1] for each in study.periods] == ["pilot", "terms", "version", "policy", "reader"]
    assert study.periods[-1].setup.model_dump() == {
        "version": "1.1",
        "policy_version": lenient.version,
        "reader": "exception",
    }
    assert all(item.judged_again for item in study.items if item.pattern is LATE)


def test_an_analyst_s_decision_is_counted_and_is_no_credit_to_the_product(real_ledger):
    start(real_ledger)
    feed(real_ledger, rows("odd", 2, code="EX-11"))
    evidence = explain(real_ledger, "odd-0000").evidence
    opinions.add(
        real_ledger, "odd-0000", Opinion(Reader.ANALYST, evidence, Pattern.NO_ANOMALY, None, "bo", datetime.now(UTC))
    )
    feed(real_ledger)
    assert next(answers.current(real_ledger)).answer.reader is Reader.ANALYST

    study = stop(real_ledger)

    assert (sizes(study), study.periods[0].analyst_decided) == ([{Pattern.NEEDS_REVIEW: 2}], 1)


def test_only_entries_within_the_dates_count(real_ledger):
    pilot = start(real_ledger, first_day=day(1), last_day=day(2))
    feed(real_ledger, rows("A", 4))
    started, *answered = events.read(real_ledger, after=pilot.after)
    daily = [each.model_copy(update={"time": each.time + timedelta(days=n)}) for n, each in enumerate(answered)]

    study = study_of(pilot, [started, *daily])

    assert {item.entry_id for item in study.items} == {each.entry_id for each in answered[1:3]}


def test_the_seed_fixes_the_sample_and_the_order_mixes_the_answers(real_ledger):
    pilot = start(real_ledger, sample=10)
    feed(real_ledger, rows("late", 30, late=True) + rows("clean", 300))
    started, *answered = events.read(real_ledger, after=pilot.after)
    reseeded = pilot.model_validate_json(pilot.model_dump_json().replace('"seed":1', '"seed":2'))

    items = study_of(pilot, [started, *answered]).items

    assert items == study_of(pilot, [started, *answered[::-1]]).items
    assert set(items) != set(study_of(reseeded, [started, *answered]).items)
    assert 3 <= sum(item.pattern is LATE for item in items[:10]) <= 7


def test_records_come_only_after_the_end_and_they_and_their_verdicts_are_frozen(ledger):
    pilot = start(ledger)
    feed(ledger, late := rows("late", 1, late=True))
    assert adjudication.next_question(ledger, pilot) is None
    study = stop(ledger)
    question = adjudication.next_question(ledger, pilot)
    feed(ledger, [late[0]._replace(recorded=late[0].date_worked)])

    assert stop(ledger) == study and adjudication.next_question(ledger, pilot) == question
    assert "2026-04-20" in question.record and "late-0000" not in question.record
    for answer, patterns in [("true", []), ("false", [LATE]), ("true", [Pattern.NO_ANOMALY]), ("yes", [])]:
        with pytest.raises(ChargewatchError, match="Nothing was saved"):
            adjudication.give_verdict(ledger, 1, 1, answer, patterns, "bo")
    adjudication.give_verdict(ledger, 1, 1, "false", [], "bo")
    with pytest.raises(ChargewatchError, match="never changes"):
        adjudication.give_verdict(ledger, 1, 1, "true", [LATE], "bo")
    assert running.publish(ledger) == running.publish(ledger)
    assert score(running.publish(ledger).periods[0].product)["false"] == 1


def test_a_row_shows_its_ceiling_and_hours_and_not_which_side_the_product_put_it_on(service, real_ledger, tmp_path):
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables" / "charge_numbers.csv").write_text("charge_number,ceiling_hours\nCN-1,5\n")
    service("submit", "--reference", "tables")
    pilot = start(real_ledger)
    feed(real_ledger, rows("over", 1))
    quote = next(answers.current(real_ledger)).answer.evidence_quote
    stop(real_ledger)

    record = adjudication.next_question(real_ledger, pilot).record

    assert quote in explain(real_ledger, "over-0000").record and quote not in record
    assert "5.0 on CN-1" in record and "Hours charged to date:  8.0" in record


def test_the_terms_come_before_the_data_and_no_result_is_dropped(ledger):
    with pytest.raises(ChargewatchError, match="No pilot"):
        stop(ledger)
    with pytest.raises(ChargewatchError, match="cannot start"):
        start(ledger, first_day=day(-1))
    with pytest.raises(ChargewatchError, match="cannot end"):
        start(ledger, last_day=day(-1))
    store(ledger, rows("A", 1))
    with pytest.raises(ChargewatchError, match="none pending"):
        start(ledger)
    feed(ledger)
    start(ledger)
    with pytest.raises(ChargewatchError, match="pilot stop"):
        running.publish(ledger)
    stop(ledger)
    with pytest.raises(ChargewatchError, match="not published"):
        start(ledger)
    assert running.publish(ledger).periods[0].latency_ms is None
    assert start(ledger).number == 2


def test_the_interval_is_wilson_s():
    assert [wilson(30, 30, 3), wilson(0, 30, 3), wilson(81, 263, 3)] == [(0.886, 1), (0, 0.114), (0.255, 0.366)]
    assert wilson(0, 0, 3) is None


def test_the_commands_run_a_pilot_from_start_to_files(service, real_ledger, tmp_path):
    terms = ("--owner", "CFO", "--consent", "Memo 7", "--until", day(9))
    assert "--rule" in service("pilot", "start", *terms, "--rule", " ", status=2).stderr
    service("pilot", "start", *terms, "--rule", "As written.")
    feed(real_ledger, rows("late", 2, late=True))

    assert "2 entries in 1 period, 2 sampled" in service("pilot", "stop").stdout
    service("pilot", "publish", "--out", "results", "--unfinished")

    assert json.loads((tmp_path / "results" / "pilot.json").read_text())["periods"][0]["entries"] == 2
    assert "Results of pilot 1" in (tmp_path / "results" / "pilot.html").read_text()
