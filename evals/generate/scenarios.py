"""What can happen in a generated record. Each edits a draft and returns the lines that earn credit."""

from collections.abc import Callable
from typing import NamedTuple

from evals.generate.draft import Draft
from evals.generate.procedure import DAY
from schemas.patterns import Pattern


class Scenario(NamedTuple):
    write: Callable[[Draft], list[str]]
    pattern: Pattern
    claim: Pattern  # of the exception code
    in_72: int


def nothing_unusual(draft: Draft) -> list[str]:
    return []


def closed_with_no_note(draft: Draft) -> list[str]:
    draft.closed_on = draft.before(9)
    return []


def closed_by_a_note(draft: Draft) -> list[str]:
    text = f"{draft.number} closed on {draft.before(9)}, and no extension is on file."
    return [draft.note(draft.before(7), text)]


def closed_and_confirmed(draft: Draft) -> list[str]:
    closed_with_no_note(draft)
    return closed_by_a_note(draft)


def closed_but_extended(draft: Draft) -> list[str]:
    closed_with_no_note(draft)
    draft.note(draft.before(12), f"Amendment 3 extends {draft.number} through {draft.after(45)}.")
    return []


def removed_from_the_roster(draft: Draft) -> list[str]:
    return [_roster_note(draft, f"{draft.employee} was removed from", -4)]


def added_to_the_roster_too_late(draft: Draft) -> list[str]:
    return [_roster_note(draft, f"{draft.employee} was added to", 5)]


def added_to_the_roster_that_day(draft: Draft) -> list[str]:
    _roster_note(draft, f"{draft.employee} was added to", 0)
    return []


def colleague_removed_from_the_roster(draft: Draft) -> list[str]:
    _roster_note(draft, f"{draft.colleague} was removed from", -4)
    return []


def over_the_ceiling(draft: Draft) -> list[str]:
    draft.to_date = draft.ceiling + draft.hours + 20
    return [draft.to_date_line]


def under_a_raised_ceiling(draft: Draft) -> list[str]:
    over_the_ceiling(draft)
    raised = f"raises the ceiling of {draft.number} to {draft.ceiling + 800} hours"
    draft.note(draft.before(11), f"Amendment 2 {raised}, effective {draft.before(10)}.")
    return []


def long_day(draft: Draft) -> list[str]:
    draft.hours += 11
    return [draft.hours_line]


def approved_long_day(draft: Draft) -> list[str]:
    long_day(draft)
    draft.note(draft.before(1), f"An extended day on {draft.worked} was approved for {draft.employee}.")
    return []


def recorded_on_the_third_day(draft: Draft) -> list[str]:
    draft.recorded = draft.entered = draft.after(3)
    return []


def recorded_late(draft: Draft) -> list[str]:
    draft.recorded = draft.entered = draft.after(4)
    return [draft.recorded_line, draft.entered_line]


def late_by_the_audit_trail(draft: Draft) -> list[str]:
    draft.entered = draft.after(8)
    return [draft.entered_line]


def captured_on_paper_in_time(draft: Draft) -> list[str]:
    recorded_late(draft)
    text = f"{draft.employee} signed a paper timesheet on {draft.worked}; it was keyed in after the outage."
    draft.note(draft.recorded, text)
    return []


def same_hours_every_day(draft: Draft) -> list[str]:
    hours = f"{draft.hours} hours to {draft.number} on every working day of {draft.period.name}"
    return [draft.note(draft.period.last, f"{draft.employee} charged exactly {hours}.")]


def same_hours_on_a_full_time_assignment(draft: Draft) -> list[str]:
    same_hours_every_day(draft)
    text = f"An assignment letter places {draft.employee} full time on {draft.number} for {draft.period.name}."
    draft.note(draft.period.first, text)
    return []


def moved_after_close_without_approval(draft: Draft) -> list[str]:
    return [_move(draft, "no transfer form or approval on file")]


def moved_after_close_with_approval(draft: Draft) -> list[str]:
    _move(draft, "documented on form LT-204 and approved by SUP-0031")
    return []


def late_and_off_the_roster(draft: Draft) -> list[str]:
    recorded_late(draft)
    removed_from_the_roster(draft)
    return []


def _roster_note(draft: Draft, change: str, days_after: int) -> str:
    text = f"{change} the roster for {draft.number}, effective {draft.after(days_after)}."
    return draft.note(draft.before(6), text)


def _move(draft: Draft, support: str) -> str:
    closed = draft.period.distribution_closes
    draft.note(closed, f"The labor distribution for {draft.period.name} closed on {closed}.")
    draft.audit.append(f"{closed + 6 * DAY} 10:15  hours moved from CN-2900-01 to {draft.number}; {support}")
    return draft.audit[-1]


_CLEAN = Pattern.NO_ANOMALY

SCENARIOS = (
    # The exception code is right: 58 of 72.
    Scenario(nothing_unusual, _CLEAN, _CLEAN, 29),
    Scenario(added_to_the_roster_that_day, _CLEAN, _CLEAN, 4),
    Scenario(colleague_removed_from_the_roster, _CLEAN, _CLEAN, 4),
    Scenario(recorded_on_the_third_day, _CLEAN, _CLEAN, 4),
    Scenario(closed_and_confirmed, Pattern.CLOSED_CHARGE_NUMBER, Pattern.CLOSED_CHARGE_NUMBER, 3),
    Scenario(over_the_ceiling, Pattern.CEILING_EXCEEDED, Pattern.CEILING_EXCEEDED, 3),
    Scenario(long_day, Pattern.IMPLAUSIBLE_HOURS, Pattern.IMPLAUSIBLE_HOURS, 3),
    Scenario(recorded_late, Pattern.LATE_RECORDED, Pattern.LATE_RECORDED, 3),
    Scenario(same_hours_every_day, Pattern.FLAT_LINE, Pattern.FLAT_LINE, 2),
    Scenario(moved_after_close_without_approval, Pattern.RETRO_TRANSFER, Pattern.RETRO_TRANSFER, 3),
    # Divergent: 14 of 72.
    Scenario(closed_but_extended, _CLEAN, Pattern.CLOSED_CHARGE_NUMBER, 2),
    Scenario(under_a_raised_ceiling, _CLEAN, Pattern.CEILING_EXCEEDED, 1),
    Scenario(approved_long_day, _CLEAN, Pattern.IMPLAUSIBLE_HOURS, 1),
    Scenario(captured_on_paper_in_time, _CLEAN, Pattern.LATE_RECORDED, 1),
    Scenario(same_hours_on_a_full_time_assignment, _CLEAN, Pattern.FLAT_LINE, 1),
    Scenario(moved_after_close_with_approval, _CLEAN, Pattern.RETRO_TRANSFER, 1),
    Scenario(removed_from_the_roster, Pattern.UNAUTHORIZED_CHARGE, _CLEAN, 2),
    Scenario(added_to_the_roster_too_late, Pattern.UNAUTHORIZED_CHARGE, _CLEAN, 1),
    Scenario(closed_by_a_note, Pattern.CLOSED_CHARGE_NUMBER, _CLEAN, 1),
    Scenario(late_by_the_audit_trail, Pattern.LATE_RECORDED, _CLEAN, 1),
    Scenario(closed_with_no_note, Pattern.NEEDS_REVIEW, Pattern.CLOSED_CHARGE_NUMBER, 1),
    Scenario(late_and_off_the_roster, Pattern.NEEDS_REVIEW, Pattern.LATE_RECORDED, 1),
)
