"""Reads all that some entries are judged on.

No lock is needed: a worker reads the entries' stamps first, and any later change that bears on them moves those.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from ledger import codec, indexes, keys, sweeps
from ledger.answers import decode_answer
from ledger.basis import Basis
from ledger.connection import Ledger
from policy.periods import period_of
from policy.rows.books import Ceiling
from policy.rows.day import Day, may_reach_another_day, work_out_day
from policy.rows.facts import Surroundings
from policy.rows.running_totals import Crossings, total_with
from schemas.determination import Opinion, Revision
from schemas.entries import Row
from schemas.hours import Millis
from schemas.receipts import Version


class Dossier(NamedTuple):
    version: Version
    previous: Revision | None
    opinions: list[Opinion]
    around: Surroundings | None  # for a row that is not removed


def read(
    ledger: Ledger, basis: Basis, entry_ids: Sequence[str], crossings_of: Callable[[Ceiling], Crossings] | None = None
) -> list[Dossier]:
    """The entries must be stored. `crossings_of` replaces the stored crossings, to try tables that are not in force."""
    if not entry_ids:
        return []
    with ledger.redis.pipeline(transaction=False) as pipeline:
        for key in (keys.ENTRIES, keys.ANSWERS, keys.OPINIONS):
            pipeline.hmget(key, entry_ids)
        stored, answers, opinions = pipeline.execute()
    versions = [codec.VERSION.decode(value) for value in stored]
    previous = [decode_answer(value) if value else None for value in answers]
    rows = {
        version.entry: _period(version.entry, version.number, revision, basis)
        for version, revision in zip(versions, previous, strict=True)
        if isinstance(version.entry, Row) and not version.removed
    }
    around = _surroundings(ledger, basis, rows, crossings_of) if rows else {}
    return [
        Dossier(version, revision, codec.OPINIONS.decode(held) if held else [], around.get(version.entry.entry_id))
        for version, revision, held in zip(versions, previous, opinions, strict=True)
    ]


def hours_to_date(ledger: Ledger, basis: Basis, row: Row) -> Millis | None:
    """The running total under the row's nearest ceiling, this entry included."""
    for ceiling in basis.books.ceilings_over(row.charge_number):
        as_of = ceiling.members.get(row.charge_number)
        if as_of is None or row.date_worked > as_of:
            return total_with(row, ceiling, indexes.day_totals(ledger, ceiling), partial(indexes.entries_on, ledger))
    return None


def _period(row: Row, version: int, previous: Revision | None, basis: Basis) -> str:
    """A new calendar never moves an entry out of a closed period."""
    if previous and previous.version == version and previous.answer.period in basis.closed:
        return previous.answer.period
    return period_of(row, basis.policy)


def _surroundings(
    ledger: Ledger, basis: Basis, periods: dict[Row, str], crossings_of: Callable[[Ceiling], Crossings] | None
) -> dict[str, Surroundings]:
    numbers = {row.charge_number for row in periods}
    ceilings = {each.charge_number: each for number in numbers for each in basis.books.ceilings_over(number)}
    closed = {(period, row.employee) for row, period in periods.items() if period in basis.closed}
    subjects = [*map(keys.ceiling_subject, ceilings), *(keys.flat_line_subject(*pair) for pair in closed)]
    derived = ledger.values(keys.DERIVED, subjects)
    crossings = {
        number: crossings_of(ceiling) if crossings_of else sweeps.decode_crossings(value)
        for (number, ceiling), value in zip(ceilings.items(), derived, strict=False)
    }
    flat_lines = dict(zip(closed, map(sweeps.decode_flat_line, derived[len(ceilings) :]), strict=True))
    checkable = {period for period, _ in closed if basis.policy_for(period).calendar.knows(period)}

    neighbours = _rows_by_day(ledger, list(periods))
    days: dict[tuple[str, int, str], Day] = {}
    around = {}
    for row, period in periods.items():
        employee, ordinal = row.employee, row.date_worked.toordinal()
        if (day := days.get((employee, ordinal, period))) is None:
            near = _bearing_on(neighbours, employee, ordinal)
            day = work_out_day(row.date_worked, near, basis.policy_for(period))
            days[employee, ordinal, period] = day
        flat_line = flat_lines.get((period, employee))
        around[row.entry_id] = Surroundings(period, day, crossings, period in checkable, flat_line)
    return around


def _bearing_on(by_day: dict[tuple[str, int], list[Row]], employee: str, ordinal: int) -> list[Row]:
    """The day's rows, and those of the days beside it only where some window may reach across."""
    today = by_day[employee, ordinal]
    beside = [*by_day.get((employee, ordinal - 1), ()), *by_day.get((employee, ordinal + 1), ())]
    return [*today, *beside] if beside and any(map(may_reach_another_day, (*today, *beside))) else today


def _rows_by_day(ledger: Ledger, rows: list[Row]) -> dict[tuple[str, int], list[Row]]:
    found = ledger.script("neighbours", {"days": indexes.day_queries(rows)})
    others = set(found.split("\t")) - {row.entry_id for row in rows} - {""}
    by_day: dict[tuple[str, int], list[Row]] = {}
    for row in (*rows, *indexes.rows_by_id(ledger, list(others))):
        by_day.setdefault((row.employee, row.date_worked.toordinal()), []).append(row)
    return by_day
