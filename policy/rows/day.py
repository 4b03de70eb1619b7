"""One employee's day: its total, its reversals and its overlapping windows."""

from datetime import date, datetime, timedelta
from typing import NamedTuple

from schemas.entries import Row
from schemas.hours import Millis
from schemas.policy import Policy


class Day(NamedTuple):
    total: Millis
    entries: int
    reversed: set[str]  # ids of fully reversed entries and of their reversals
    replaces: dict[str, Row]  # the reversed entry that each replacement stands in for
    overlaps: dict[str, Row]  # for each entry that overlaps, an entry that it overlaps


def may_reach_another_day(row: Row) -> bool:
    """Whether a row's window can overlap one that is dated a day earlier or later."""
    if row.start is None or row.end is None:
        return False
    return row.start.tzinfo is not None or not row.start.date() == row.date_worked == row.end.date()


def is_time(row: Row, policy: Policy) -> bool:
    charge_class = policy.class_of(row.charge_number)
    return row.daily and (charge_class is None or charge_class.kind != "not-time")


def work_out_day(day: date, rows: list[Row], policy: Policy) -> Day:
    """`rows` are the employee's on that day, and any on the days beside it whose windows may reach it."""
    if len(rows) == 1 and rows[0].date_worked == day and is_time(rows[0], policy):
        return Day(rows[0].hours, 1, set(), {}, {})  # as most days are
    pairs = reversals(rows)
    gone = {row.entry_id for pair in pairs for row in pair}
    standing = [row for row in rows if row.entry_id not in gone]
    timed = [row for row in standing if is_time(row, policy)]
    counted = [row.hours for row in timed if row.date_worked == day]
    own = [pair for pair in pairs if pair[0].date_worked == day]
    replaces = _replacements(own, [row for row in standing if row.date_worked == day]) if own else {}
    return Day(sum(counted), len(counted), gone, replaces, _overlaps(timed, policy) if len(timed) > 1 else {})


def reversals(rows: list[Row]) -> list[tuple[Row, Row]]:
    """Each fully reversed entry, with its reversal."""
    negatives = [row for row in rows if row.hours < 0]
    if not negatives:
        return []
    originals: dict[tuple[date, str, Millis], list[Row]] = {}
    for row in sorted(rows, key=_posting_order):
        originals.setdefault((row.date_worked, row.charge_number, row.hours), []).append(row)
    pairs = []
    for reversal in sorted(negatives, key=_posting_order):
        if alike := originals.get((reversal.date_worked, reversal.charge_number, -reversal.hours)):
            original = next((row for row in alike if row.start == reversal.start), alike[0])
            alike.remove(original)
            pairs.append((original, reversal))
    return pairs


def _posted(row: Row) -> date | None:
    return max(filter(None, (row.posted, row.recorded)), default=None)


def _posting_order(row: Row) -> tuple[date, str]:
    return _posted(row) or date.min, row.entry_id


def _replacements(pairs: list[tuple[Row, Row]], standing: list[Row]) -> dict[str, Row]:
    """A replacement is posted with or after the reversal. One that was itself reversed passes its original on."""
    replaces: dict[str, Row] = {}
    later_originals = [original for original, _ in pairs]
    for original, reversal in pairs:
        later_originals.remove(original)
        candidates = [
            row
            for row in (*later_originals, *standing)
            if row.hours > 0 and row.entry_id not in replaces and _may_replace(row, original, reversal)
        ]
        candidates.sort(key=lambda row: _distance(row, original, reversal))
        for row in _reposted_together(candidates, original):
            replaces[row.entry_id] = replaces.get(original.entry_id, original)
    return replaces


def _reposted_together(candidates: list[Row], original: Row) -> list[Row]:
    """The likeliest replacement and, where the hours were split, the rest that were posted with it."""
    parts = candidates[:1]
    for row in candidates[1:]:
        if sum(part.hours for part in parts) < original.hours and _posted(row) == _posted(parts[0]) != _posted(
            original
        ):
            parts.append(row)
    return parts


def _may_replace(row: Row, original: Row, reversal: Row) -> bool:
    posted, first, reversed_on = _posted(row), _posted(original), _posted(reversal)
    if posted and first and posted > first:
        return reversed_on is None or posted >= reversed_on or row.hours == original.hours
    # Nothing dates it after the original, so it may be a line of its own.
    return reversed_on in (None, posted) and (
        row.charge_number == original.charge_number or row.hours == original.hours
    )


def _distance(row: Row, original: Row, reversal: Row) -> tuple[bool, date, bool, bool, str]:
    posted, entry_id = _posting_order(row)
    early = posted < _posting_order(reversal)[0]
    return early, posted, row.charge_number != original.charge_number, row.hours != original.hours, entry_id


def _overlaps(rows: list[Row], policy: Policy) -> dict[str, Row]:
    tolerance = timedelta(seconds=policy.thresholds.overlap_tolerance_seconds)
    windows = [(row.start, row.end, row) for row in rows if row.start and row.end and row.hours > 0]
    if len({start.tzinfo is None for start, _, _ in windows}) > 1:
        windows = [(start.replace(tzinfo=None), end.replace(tzinfo=None), row) for start, end, row in windows]
    windows.sort(key=lambda window: (window[0], window[2].entry_id))
    overlaps: dict[str, Row] = {}
    running: list[tuple[datetime, Row]] = []
    for start, end, row in windows:
        running = [(other_end, other) for other_end, other in running if other_end - start > tolerance]
        if end - start > tolerance:
            for _, other in running:
                if other.charge_number != row.charge_number:
                    overlaps.setdefault(row.entry_id, other)
                    overlaps.setdefault(other.entry_id, row)
            running.append((end, row))
    return overlaps
