"""report.xlsx. Flags are streamed to disk, so a large period costs no more memory than a small one."""

from collections.abc import Iterable
from tempfile import TemporaryDirectory
from typing import IO

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from monitoring.reports.sheets import Sheet, Value
from monitoring.reports.wording import share_needed, shortfalls
from monitoring.wording import CAUTION, NAMES, moment
from schemas.determination import Determination, Revision
from schemas.hours import as_hours
from schemas.report import Report

_ENTRY = {"Entry": 22, "Charge number": 20, "Date worked": 14, "Hours": 9, "Exception report": 22}
_FLAGS = _ENTRY | {"Pattern": 22, "Severity": 11, "Queue": 19, "Line of the record": 90, "Why": 70}
_UNDECIDED = _ENTRY | {"Doubt": 34, "Candidates": 40, "Why": 70, "Lines of the record": 90}


def write_workbook(report: Report, revisions: Iterable[Revision], file: IO[bytes]) -> None:
    with TemporaryDirectory(prefix="chargewatch-") as scratch:
        book = Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        book.set_properties({"title": f"Labor charging report, {report.period}", "created": report.closed_at})
        _summary(book, report)
        _concentration(book, report)
        _entries(book, revisions)
        _completeness(book, report)
        _withdrawn(book, report)
        _changes(book, report)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError that it wraps


def _summary(book: Workbook, report: Report) -> None:
    sheet = Sheet(book, "Summary", {"Labor charging report": 34, "": 20})
    totals = report.totals
    sheet.add("Period", report.period)
    sheet.add("From", report.first_day)
    sheet.add("To", report.last_day)
    sheet.add("Report revision", str(report.revision))
    sheet.add("Closed", moment(report.closed_at))
    sheet.add("Procedure", f"{report.procedure}, policy {report.policy_version}")
    sheet.add("Complete", "Yes" if report.complete else " ".join(["NO.", *shortfalls(report)]))
    sheet.add(CAUTION)
    sheet.add_table(
        ["Totals", ""],
        [
            ("Entries", totals.entries),
            ("Flagged", totals.flagged),
            ("Undecided", totals.undecided),
            ("No anomaly", totals.clean),
            ("Reversed", totals.reversed),
            ("Outside CR-1", totals.outside_concentration),
            ("Hours", totals.hours),
            ("Hours on flagged entries", totals.flagged_hours),
            ("Employees", totals.employees),
            ("Charge numbers", totals.charge_numbers),
        ],
    )
    sheet.add_table(
        ["Pattern, and the exception report", "Flagged", "Agreed", "Missed", "Misnamed", "False alarms"],
        [(row.pattern, row.flagged, *dict(row.exception_report).values()) for row in report.anomalies],
    )
    sheet.add_table(
        ["Check", "Checked", "Not checked"],
        [(NAMES[row.topic], row.checked, row.not_checked) for row in report.coverage],
    )
    if report.case_outcomes:
        sheet.add_table(["Case outcome", "Cases"], report.case_outcomes.items())


def _concentration(book: Workbook, report: Report) -> None:
    rule = report.concentration_rule
    widths = {"Charge number": 22, "Status": 12, "Entries": 11, "Flagged": 11, "Share": 11, "Employees": 13}
    widths |= {
        f"(a) {rule.min_flagged} or more flagged": 23,
        f"(b) {share_needed(report)} or more": 19,
        f"(c) {rule.min_employees} or more employees": 26,
    }
    widths |= {"Undecided": 13, "With two anomalies": 21, "Elevated (advisory)": 21}
    sheet = Sheet(book, "Concentration", widths, filtered=True)
    for cell in report.concentration:
        counts = (cell.entries, cell.flagged, cell.share, cell.distinct_employees)
        tests = ("met" if passed else "not met" for _, passed in cell.passes)
        beside = (cell.undecided, cell.two_anomalies, "elevated" if cell.elevated else None)
        sheet.add(cell.charge_number, cell.status, *counts, *tests, *beside)
    sheet.finish()
    sheet.add_left_out(report.concentration_left_out)


def _entries(book: Workbook, revisions: Iterable[Revision]) -> None:
    flags = Sheet(book, "Flags", _FLAGS, filtered=True)
    undecided = Sheet(book, "Undecided", _UNDECIDED, filtered=True)
    for answer in (revision.answer for revision in revisions if not revision.removed):
        if answer.flagged:
            routing = (answer.pattern, answer.severity, answer.review_queue)
            flags.add(*_entry(answer), *routing, answer.evidence_quote, answer.why)
        elif answer.doubt:
            patterns = ", ".join(candidate.pattern for candidate in answer.candidates)
            lines = "\n".join(c.evidence_quote for c in answer.candidates if c.evidence_quote)
            undecided.add(*_entry(answer), NAMES[answer.doubt], patterns, answer.why, lines or None)
    flags.finish()
    undecided.finish()


def _entry(answer: Determination) -> tuple[Value, ...]:
    hours = None if answer.hours is None else as_hours(answer.hours)
    return answer.entry_id, answer.charge_number, answer.date_worked, hours, answer.surface_pattern


def _completeness(book: Workbook, report: Report) -> None:
    found = report.completeness
    sheet = Sheet(book, "Completeness", {"Completeness": 34, "": 22, " ": 22, "  ": 16, "   ": 16})
    sheet.add("Complete", "Yes" if report.complete else "NO")
    sheet.add("Entries still waiting", found.pending)
    sheet.add("Entries that could not be judged", found.dead)
    sheet.add("Working days", "not in the calendar" if found.working_days is None else found.working_days)
    sheet.add("Control totals compared", found.control.compared if found.control else "none were given")
    if found.control and found.control.differences:
        sheet.add_table(
            ["Charge number", "Week ending", "Labor distribution", "Entries", "Difference"],
            (list(dict(difference).values()) for difference in found.control.differences),
            found.control.differences_left_out,
        )
    if found.unresolved:
        sheet.add_table(
            ["Unresolved submission", "Receipt", "Submitted", "Rejected rows", "Sent whole"],
            (
                (sent.file, sent.receipt, moment(sent.at), sent.rejected, "yes" if sent.finished else "no")
                for sent in found.unresolved
            ),
            found.unresolved_left_out,
        )
    if found.days_without_entries:
        sheet.add_table(["Working days with no entries"], ([day] for day in found.days_without_entries))


def _withdrawn(book: Workbook, report: Report) -> None:
    widths = {"Entry": 22, "Charge number": 20, "Date worked": 14, "Was": 22, "Now": 22}
    sheet = Sheet(book, "Withdrawn flags", widths | {"Cause": 70, "Effective": 13, "Arrived": 22})
    for flag in report.withdrawn:
        entry = (flag.entry_id, flag.charge_number, flag.date_worked)
        sheet.add(*entry, flag.pattern, flag.now, flag.cause, flag.effective, moment(flag.arrived))
    sheet.add_left_out(report.withdrawn_left_out)


def _changes(book: Workbook, report: Report) -> None:
    if not (changes := report.changes):
        return
    sheet = Sheet(book, "Changes", {"Since the last close": 34, "Entries": 22, "": 22, " ": 22})
    sheet.add("Added", changes.added)
    sheet.add("Removed", changes.removed)
    sheet.add("Changed pattern", changes.changed_pattern)
    sheet.add("Revised, with the same pattern", changes.revised)
    sheet.add_table(
        ["Entry", "Charge number", "Was", "Now"],
        ((c.entry_id, c.charge_number, c.before or "absent", c.now or "removed") for c in changes.entries),
        changes.entries_left_out,
    )
