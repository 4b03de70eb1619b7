"""Marks the archived periods whose answers a change may alter. Only a restore can tell whether it does."""

from collections.abc import Iterable, Iterator
from datetime import date

from ledger import indexes, keys, sweeps
from ledger.archive.catalog import ArchivedPeriod
from ledger.basis import Basis
from ledger.connection import Ledger
from ledger.writes import Writes
from policy.rows.books import Books
from policy.rows.changes import touched_ceilings, touched_rows
from schemas.events import PeriodChanged


def touched_by_tables(ledger: Ledger, basis: Basis, new: Books) -> list[str]:
    if not basis.archived:
        return []
    changes = [*touched_rows(basis.books, new), *_days_over_a_ceiling(ledger, basis.books, new)]
    return [period for period, each in basis.archived.items() if any(_has_rows(ledger, each, *c) for c in changes)]


def mark_changed(ledger: Ledger, periods: Iterable[str], writes: Writes) -> list[PeriodChanged]:
    """Adds the marks to a switch of the basis. Returns an event for each period that had none."""
    marked = []
    for period in periods:
        reported, changed = (int(ledger.redis.hget(key, period) or 0) for key in (keys.REPORTED, keys.CHANGED))
        if changed <= reported:
            writes.add("HSET", keys.CHANGED, period, str(reported + 1))
            marked.append(PeriodChanged(period=period))
    return marked


def _days_over_a_ceiling(ledger: Ledger, old: Books, new: Books) -> Iterator[tuple[None, None, date, date]]:
    for number in touched_ceilings(old, new):
        for ceiling in filter(None, (old.ceiling(number), new.ceiling(number))):
            for day in sweeps.crossings_now(ledger, ceiling):
                yield None, None, day, day


def _has_rows(
    ledger: Ledger, archived: ArchivedPeriod, employee: str | None, number: str | None, first: date, last: date
) -> bool:
    days = [day for day in archived.days if first <= day <= last]
    if not days or (employee and not ledger.redis.sismember(keys.period_employees(archived.period), employee)):
        return False
    fields = [indexes.total_field(day, negative) for day in days for negative in (False, True)]
    return not number or any(ledger.values(keys.totals(number), fields))
