import csv
import io
import re
from collections import Counter
from datetime import date

import pytest

from board.views.charts import timeline
from board.views.statements import Statement, as_fact
from evals.case import Case
from ledger import amending, answers, basis, queue, status
from ledger.archive.archiving import archive
from policy.loading import builtin_policy, parse_policy
from schemas.facts import Fact, Kind, NoteFact, NoteReading
from schemas.patterns import Reader
from tests.board.conftest import HEADER, Office, hidden_fields

TWO_ANOMALIES = "A,EMP-1,CN-1,2026-04-07,19,2026-04-20,it was approved by everyone"
LATE_LINE = "Entry recorded: 2026-04-20"
PAGES = ("/", "/queues", "/periods", "/policy", "/import", "/operations", "/account")


def pattern_of(site, entry_id):
    site.settle()
    return next(answers.current(site.ledger, [entry_id])).answer.pattern


def titles(page):
    return re.findall(r'<a data-row href="/cases/[^>]*>([^<]*)', page.text)


@pytest.fixture(autouse=True)
def no_waiting_for_a_worker(monkeypatch):
    monkeypatch.setattr("board.pages.deciding._PATIENCE_SECONDS", 0)


def test_every_page_opens_on_an_empty_ledger(site):
    client = site.client("operator")

    assert [client.get(page).status_code for page in PAGES] == [200] * len(PAGES)
    assert "No entries yet" in client.get("/").text


def test_markup_and_formulas_stay_text_in_pages_and_exports(site):
    site.submit('<i>/../1,EMP-1,"=1+<b>2</b>",2026-04-07,19,,<script>alert(1)</script>')
    client, (case,) = site.client("operator"), site.cases()
    client.post(f"/cases/{case.id}/comment", data={"version": 0, "text": "<b>mine</b>"})

    for page in ("/queues?search=<b>2", f"/cases/{case.id}", "/entry?id=<i>/../1", "/periods/2026-P02"):
        text = client.get(page).raise_for_status().text
        assert "&lt;b&gt;2" in text
        assert not re.search("<b>2</b>|<b>mine|<script>alert|<i>/", text)
    (line,) = csv.DictReader(io.StringIO(client.get("/queues/export.csv").text))
    assert line["charge_number"] == "'=1+<b>2</b>"


def test_an_entry_shows_its_line_marked_and_its_remarks_as_not_evidence(site):
    site.submit("A,EMP-1,CN-1,2026-04-07,8,2026-04-20,Entry recorded: 2026-04-20")

    page = site.client("viewer").get("/entry?id=A").text

    (marked,) = re.findall("<mark>.*?</span>(.*?)</mark>", page)
    assert " ".join(marked.split()) == LATE_LINE
    assert re.search("REMARKS <span[^>]*>not evidence", page)
    assert "more than 3 calendar days" in page


def test_queues_filter_search_and_page(site):
    site.submit(*(f"H{n},EMP-{n},CN-1,2026-04-07,17,," for n in range(60)), "L,EMP-99,CN-2,2026-03-02,8,2026-03-20,")
    client = site.client("analyst")
    late = ["Time of EMP-99 recorded late, on 2026-03-20"]
    client.post(f"/cases/{site.cases()[-1].id}/take", data={"version": site.cases()[-1].version})

    first, second = (titles(client.get(f"/queues?page={n}")) for n in (1, 2))
    assert (len(first), len({*first, *second}), second[-1:]) == (50, 61, late)
    for query in ("pattern=late-recorded", "period=2026-P01", "search=cn-2", "search=EMP-99", "owner=me"):
        assert titles(client.get(f"/queues?{query}")) == late, query
    assert titles(client.get("/queues?search=H7")) == ["Hours of EMP-7 on 2026-04-07"]
    assert titles(client.get("/queues?queue=program-control")) == []


def test_a_decision_goes_through_the_recheck_and_stands_until_its_evidence_changes(site):
    site.submit(TWO_ANOMALIES)
    client = site.client("analyst")
    form = {**hidden_fields(client.get("/entry?id=A")), "pattern": "late-recorded"}

    for line in ("", "it was approved by everyone", "a line that the record does not have"):
        assert client.post("/entry/decide", data={**form, "line": line}).status_code == 400
    assert client.post("/entry/decide", data={**form, "line": LATE_LINE}).status_code == 303
    assert pattern_of(site, "A") == "late-recorded"

    exported = Case.model_validate_json(client.get("/queues/decisions.jsonl").text)
    assert (exported.pattern, exported.evidence[0] in exported.record) == ("late-recorded", True)

    site.submit(TWO_ANOMALIES.replace("everyone", "nobody"))
    assert pattern_of(site, "A") == "late-recorded"
    site.submit(TWO_ANOMALIES.replace(",19,", ",20,"))
    assert pattern_of(site, "A") == "needs-analyst-review"


def test_a_decision_never_overwrites_one_that_was_not_seen_or_meets_a_changed_record(site):
    site.submit(TWO_ANOMALIES)
    ada, bo = site.client("analyst", "ada"), site.client("analyst", "bo")
    form = hidden_fields(ada.get("/entry?id=A"))

    assert bo.post("/entry/decide", data={**form, "evidence": "older", "pattern": "no-anomaly"}).status_code == 409
    ada.post("/entry/decide", data={**form, "pattern": "late-recorded", "line": LATE_LINE})
    refused = bo.post("/entry/decide", data={**form, "pattern": "no-anomaly"})

    assert (refused.status_code, "ada decided" in refused.text) == (409, True)
    assert pattern_of(site, "A") == "late-recorded"


def add_unread_note(site):
    site.table("notes", "date,text,charge_number\n2026-04-01,The shutters come down after Tuesday.,CN-1\n")
    (note,) = basis.current(site.ledger).books.reference.notes
    unread = NoteFact(Fact(Kind.CLOSURE_UNREAD, note.line, stated=note.date), None, "CN-1")
    amending.restate_notes(site.ledger, {note.digest: NoteReading((unread,))})
    return note


def test_stating_an_unread_note_once_judges_all_its_entries_again(site):
    add_unread_note(site)
    site.submit("A,EMP-1,CN-1,2026-04-07,8,,", "B,EMP-2,CN-1,2026-04-08,8,,")
    client, (case,) = site.client("analyst"), site.cases()
    page = client.get(f"/cases/{case.id}").text
    note_form = dict(re.findall(r'name="(note|seen)" value="(\w{16,})"', page))
    form = {**note_form, "kind": "closure.closed", "number": "CN-1", "employee": "", "since": "", "hours": ""}

    assert "needs Until" in client.post(f"/cases/{case.id}/note", data={**form, "until": ""}).text
    assert client.post(f"/cases/{case.id}/note", data={**form, "until": "2026-04-07"}).status_code == 303

    assert [pattern_of(site, each) for each in "AB"] == ["no-anomaly", "closed-charge-number"]
    assert client.post(f"/cases/{case.id}/note", data={**form, "nothing": "true"}).status_code == 409
    assert "stated what the note says" in client.get(f"/cases/{case.id}").text


@pytest.mark.parametrize(
    ("line", "kind", "values", "pattern"),
    [
        ("8,", Kind.REMOVED, {"until": "2026-04-06"}, "unauthorized-charge"),
        ("8,", Kind.ADDED, {"since": "2026-04-08"}, "unauthorized-charge"),
        ("8,", Kind.OFF_ROSTER, {}, "unauthorized-charge"),
        ("8,", Kind.CEILING_SET, {"since": "2026-04-01", "hours": "7.5"}, "ceiling-exceeded"),
        ("8,", Kind.CEILING_CHANGED_BY, {"since": "2026-04-01", "hours": "-93"}, "ceiling-exceeded"),
        ("17,", Kind.DAY_EXCUSED, {"since": "2026-04-07", "until": "2026-04-07"}, "no-anomaly"),
        ("8,2026-04-14", Kind.OUTAGE, {"since": "2026-04-06", "until": "2026-04-13"}, "no-anomaly"),
        ("8,2026-04-14", Kind.CAPTURED, {"since": "2026-04-08", "until": "2026-04-07"}, "no-anomaly"),
    ],
)
def test_a_statement_has_the_effect_that_its_words_promise(real_ledger, line, kind, values, pattern):
    office = Office(real_ledger)
    office.table("charge_numbers", "charge_number,ceiling_hours\nCN-1,100\n")
    note = add_unread_note(office)
    office.submit(f"A,EMP-1,CN-1,2026-04-07,{line},")

    fact = as_fact(Statement(kind, "EMP-1", "CN-1", **values), note)
    amending.restate_notes(real_ledger, {note.digest: NoteReading((fact,), Reader.ANALYST)})

    assert pattern_of(office, "A") == pattern


def test_an_import_stores_nothing_until_the_previewed_files_are_confirmed(site):
    client = site.client("analyst")
    files = {"entries": ("../week.csv", HEADER + "A,Ada Roe,CN-1,2026-04-07,8,,\nB,Ada Roe,CN-1,2026-04-08,seven,,")}

    preview = client.post("/import/preview", files=files)
    assert "1 row is rejected" in preview.text
    form = {"digest": hidden_fields(preview)["digest"]}
    assert client.post("/import", data=form, files={"entries": ("week.csv", HEADER)}).status_code == 409
    assert status.read(site.ledger).accepted == 0

    receipt = client.post("/import", data=form, files=files, follow_redirects=True)
    assert "Row 3: " in receipt.text
    assert status.read(site.ledger).accepted == 1


def test_an_export_with_its_own_column_names_is_imported_by_choosing_them(site):
    client = site.client("analyst")
    files = {"entries": ("week.csv", 'Who,"Job ""<b>""",Day of Work,Hours\nAda Roe,CN-1,2026-04-07,18\n')}
    chosen = {"column_employee": "Who", "column_charge_number": 'Job "<b>"'}

    unfinished = client.post("/import/preview", data=chosen, files=files)
    assert "No column is known for: date worked." in unfinished.text
    assert '<option value="Who" selected>' in unfinished.text
    assert '<option value="Job &#34;&lt;b&gt;&#34;" selected>' in unfinished.text
    assert "digest" not in hidden_fields(unfinished)

    chosen["column_date_worked"] = "Day of Work"
    form = {**chosen, "digest": hidden_fields(client.post("/import/preview", data=chosen, files=files))["digest"]}
    assert client.post("/import", data={**form, "column_remarks": "Who"}, files=files).status_code == 409
    assert client.post("/import", data=form, files=files).status_code == 303
    site.settle()
    (case,) = site.cases()
    assert "18.0 hours" in case.summary


def test_an_unknown_address_is_refused_in_a_sentence(site):
    assert "nothing at this address" in site.client("viewer").get("/api/v1/entry").json()["error"]


def test_a_file_that_cannot_be_read_is_refused_under_its_own_name(site):
    client = site.client("analyst")

    for field, name in (("entries", "week.csv"), ("tables", "roster.csv"), ("tables", "other.csv")):
        error = client.post("/import/preview", files={field: (name, "a,b\n1,2\n")}).json()["error"]
        assert error.startswith((name, "The upload")), error
        assert "--reference" not in error


def test_an_operator_sees_dead_letters_and_has_them_judged_again(site):
    site.submit(TWO_ANOMALIES)
    queue.judge_again(site.ledger, ["A"])
    queue.bury(site.ledger, "A", "judging it raised ValueError")
    client = site.client("operator")
    assert all("raised ValueError" in client.get(page).text for page in ("/operations", "/entry?id=A"))

    client.post("/operations/retry")

    assert status.read(site.ledger)[2:4] == (1, 0)


def test_a_case_and_its_period_still_open_once_their_entries_are_archived(site, tmp_path):
    site.submit(TWO_ANOMALIES)
    site.bench.close()
    archive(site.ledger, "2026-P02", tmp_path)
    client = site.client("analyst")

    for page in (f"/cases/{site.cases()[0].id}", "/periods/2026-P02"):
        assert "chargewatch restore" in client.get(page).raise_for_status().text


def test_the_policy_page_shows_the_rules_in_force_and_what_changed(site):
    first = builtin_policy()
    amending.apply_policy(site.ledger, parse_policy(first.text.replace("max_days = 3", "max_days = 5")), "ada")
    client = site.client("viewer")

    assert all(words in client.get("/policy").text for words in ("5 calendar days", "+max_days = 5", "by ada"))
    assert "3 calendar days" in client.get(f"/policy?version={first.version}").text


@pytest.mark.parametrize("first", [date(2026, 4, 7), date(2026, 3, 1), date(2025, 1, 1), date(1, 1, 1)])
def test_the_timeline_accounts_for_every_flag_in_a_bounded_number_of_columns(first):
    drawn = timeline(Counter([first, date(2026, 4, 7), date(2026, 4, 7)]))

    assert sum(column.flags for column in drawn.columns) + drawn.earlier == 3
    assert len(drawn.columns) <= 120
