"""Whether the period is whole: outstanding entries, empty working days and control totals."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import date, timedelta

from schemas.calendar import Calendar
from schemas.closing import Closing, ControlTotal
from schemas.determination import Determination
from schemas.hours import Millis, as_hours, to_millis
from schemas.report import Completeness, Difference, Reconciliation, Submission

MAX_LISTED = 1_000
ROUNDING = to_millis("0.005")  # a labor distribution gives hours to two decimals

_Key = tuple[str, date | None]  # a charge number, and a day or a week's last day


class Gaps:
    def __init__(self, closing: Closing) -> None:
        self._closing = closing
        self._control = closing.control
        self._days: set[date | None] = set()
        self._hours: dict[_Key, Millis] = defaultdict(int)

    def add(self, answer: Determination) -> None:
        self._days.add(answer.date_worked)
        if self._control is not None:
            self._hours[answer.charge_number, answer.date_worked] += answer.hours or 0

    def completeness(self, calendar: Calendar, employees: Collection[str]) -> Completeness:
        closing = self._closing
        days = calendar.days_of(closing.period)
        # Where everybody has a 9/80 Friday off, nobody's entries are missing.
        staff: Collection[str | None] = employees if employees and calendar.schedules else [None]
        working = [day for day in days if any(calendar.is_working_day(day, person) for person in staff)]
        return Completeness(
            pending=closing.pending,
            dead=closing.dead,
            unresolved=tuple(
                Submission(receipt=r.id, file=r.file, at=r.at, rejected=r.rejected, finished=r.finished)
                for r in closing.unresolved[:MAX_LISTED]
            ),
            unresolved_left_out=len(closing.unresolved[MAX_LISTED:]),
            control=None if self._control is None else _reconcile(self._control, self._hours, days),
            working_days=len(working) if days else None,
            days_without_entries=tuple(day for day in working if day not in self._days),
        )


def is_complete(found: Completeness) -> bool:
    differences = found.control and found.control.differences
    return not (found.pending or found.dead or found.unresolved or found.days_without_entries or differences)


def _reconcile(control: Sequence[ControlTotal], by_day: Mapping[_Key, Millis], days: Sequence[date]) -> Reconciliation:
    expected: dict[_Key, Millis] = defaultdict(int)
    for number, hours, week in control:
        if week is None or not days or days[0] <= week <= days[-1] + timedelta(days=6):
            expected[number, week] += hours
    entered = _grouped_like(expected, by_day)
    gaps = {key: entered.get(key, 0) - expected.get(key, 0) for key in expected.keys() | entered.keys()}
    differing = sorted(
        (key for key, gap in gaps.items() if abs(gap) > ROUNDING),
        key=lambda key: (-abs(gaps[key]), key[0], key[1] or date.min),
    )
    differences = tuple(
        Difference(
            charge_number=key[0],
            week_ending=key[1],
            control_hours=as_hours(expected.get(key, 0)),
            entry_hours=as_hours(entered.get(key, 0)),
            difference=as_hours(gaps[key]),
        )
        for key in differing[:MAX_LISTED]
    )
    return Reconciliation(compared=len(gaps), differences=differences, differences_left_out=len(differing[MAX_LISTED:]))


def _grouped_like(control: Collection[_Key], by_day: Mapping[_Key, Millis]) -> dict[_Key, Millis]:
    """The entries' hours by week, for the whole period, or both, as the control gives each charge number."""
    weeks = {key for key in control if key[1]}
    weekly = {number for number, _ in weeks}
    a_week_end = min((week for _, week in weeks if week), default=date.min)
    grouped: dict[_Key, Millis] = defaultdict(int)
    for (number, day), hours in by_day.items():
        if day and number in weekly:
            ends = [day + timedelta(days=ahead) for ahead in range(7)]
            listed = (end for end in ends if (number, end) in weeks)
            grouped[number, next(listed, ends[(a_week_end - day).days % 7])] += hours
        if not day or number not in weekly or (number, None) in control:
            grouped[number, None] += hours
    return grouped
