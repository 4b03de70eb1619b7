import re
from zipfile import ZipFile

import pytest
from python_calamine import CalamineWorkbook

from monitoring.reports import sheets
from monitoring.reports.files import render_html, write_reports
from schemas.closing import ControlTotal
from schemas.determination import Candidate
from schemas.errors import ChargewatchError
from tests.monitoring.answers import LATE, UNDECIDED, a_report, a_revision, an_answer, every_working_day


def write(folder, answers, **closing):
    write_reports(a_report(answers, **closing), map(a_revision, answers), folder)
    return (folder / "report.html").read_text("utf-8")


def rows(folder, sheet):
    return CalamineWorkbook.from_path(folder / "report.xlsx").get_sheet_by_name(sheet).to_python()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_page_and_workbook_show_each_flag_and_candidate_with_its_line(tmp_path):
    candidates = (Candidate(LATE, "the candidate's line", "It was late."),)

    page = write(tmp_path, [an_answer(LATE), an_answer(UNDECIDED, candidates=candidates)])

    assert "Entry recorded : 2026-02-09" in page and "the candidate&#39;s line" in page
    assert "Entry recorded : 2026-02-09" in rows(tmp_path, "Flags")[1]
    assert "the candidate's line" in rows(tmp_path, "Undecided")[1]
    assert "EMP-1" not in page
    assert not re.search(r'<script|<link|src=|url\(|href="[^#]', page)


def test_same_report_gives_the_same_bytes(tmp_path):
    answers = [an_answer(LATE)]
    write(tmp_path / "a", answers)
    write(tmp_path / "b", answers)

    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    assert contents(tmp_path / "a")["report.html"] == render_html(a_report(answers), map(a_revision, answers))
    assert b"2026-04-13T09:30" in ZipFile(tmp_path / "a" / "report.xlsx").read("docProps/core.xml")


@pytest.mark.parametrize(
    "text",
    ["<script>alert(1)</script>", "=1+1", "{=A1}", "<r><t>a & b</r>", "mailto:a", "007", "{{ 7 * 7 }}"],
)
def test_markup_and_formulas_stay_text(tmp_path, text):
    fields = dict.fromkeys(["entry_id", "charge_number", "evidence_quote", "why"], text)
    answers = [an_answer(LATE, employee_ref=f"EMP-{n}", **fields) for n in range(3)]

    page = write(tmp_path, answers, control=[ControlTotal(text, 0)], case_outcomes={text: 1})

    assert "<script" not in page.lower() and "<r>" not in page
    assert rows(tmp_path, "Flags")[1].count(text) == 4
    assert rows(tmp_path, "Concentration")[1][0] == text


def test_partial_period_is_never_presented_as_whole(tmp_path):
    assert "incomplete" not in write(tmp_path, every_working_day())
    assert "This report is incomplete.</strong> 2 entries could not" in write(tmp_path, [], dead=2)
    assert any(row[0] == "Complete" and row[1].startswith("NO.") for row in rows(tmp_path, "Summary"))


def test_share_just_under_the_threshold_is_not_shown_as_reaching_it(tmp_path):
    assert "999/2,499 = 39.9%" in write(tmp_path, [an_answer(LATE)] * 999 + [an_answer()] * 1_500)


def test_page_cuts_a_long_list_and_the_workbook_goes_on_in_another_sheet(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_ROWS", 151)

    page = write(tmp_path, [an_answer(LATE, entry_id=f"TC-{n}") for n in range(205)])

    assert page.count("<article>") == 200 and "5 more are not listed here" in page
    listed = rows(tmp_path, "Flags")[1:] + rows(tmp_path, "Flags 2")[1:]
    assert [row[0] for row in listed] == [f"TC-{n}" for n in range(205)]


def test_line_too_long_for_a_cell_is_cut_and_says_so(tmp_path):
    write(tmp_path, [an_answer(LATE, evidence_quote="x" * 40_000)])

    line = rows(tmp_path, "Flags")[1][8]
    assert len(line) == 32_767 and line.endswith("too long for a cell]")


def test_failure_while_writing_leaves_the_earlier_files_and_nothing_else(tmp_path):
    def cut_off():
        yield a_revision(an_answer(LATE))
        raise KeyboardInterrupt

    write(tmp_path, [])
    before = contents(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        write_reports(a_report([an_answer(LATE)]), cut_off(), tmp_path)

    assert contents(tmp_path) == before


def test_folder_that_cannot_be_written_gives_a_remedy(tmp_path):
    (tmp_path / "taken").touch()

    with pytest.raises(ChargewatchError, match=r"report\.json cannot be written.*Check the folder"):
        write(tmp_path / "taken", [])
