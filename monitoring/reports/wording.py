"""The sentences about a report that the page, the workbook, the board and the terminal share."""

from monitoring.wording import counted
from schemas.report import Report


def share_needed(report: Report) -> str:
    return f"{(report.concentration_rule.min_share * 100).normalize():f}%"


def shortfalls(report: Report) -> list[str]:
    """Each reason why the report is incomplete, as a sentence."""
    found = report.completeness
    submissions = len(found.unresolved) + found.unresolved_left_out
    differences = len(found.control.differences) + found.control.differences_left_out if found.control else 0
    reasons = [
        (found.pending, "entry was", "entries were", "still waiting to be judged"),
        (found.dead, "entry", "entries", "could not be judged"),
        (submissions, "submission has", "submissions have", "rejected or unsent rows"),
        (differences, "total differs", "totals differ", "from the labor distribution"),
        (len(found.days_without_entries), "working day has", "working days have", "no entries"),
    ]
    return [f"{counted(count, one, many)} {rest}." for count, one, many, rest in reasons if count]
