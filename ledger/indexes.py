"""What the ledger keeps beside each entry so that it can be found: index members, day totals and neighbours."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, timedelta

from ledger import keys
from ledger.connection import Ledger
from policy.rows.day import may_reach_another_day
from schemas.calendar import iso
from schemas.entries import Row
from schemas.receipts import Version

_DAY = timedelta(days=1)
_PAGE = 5_000


def members(version: Version) -> list[tuple[str, str]]:
    """Each index that holds a winning version, with its member there."""
    entry = version.entry
    if not isinstance(entry, Row):
        return [(keys.RECORDS, f"{date.min}\t{entry.entry_id}")]
    head = f"{iso(entry.date_worked)}\t{entry.entry_id}"
    reach = "\t+" if may_reach_another_day(entry) else ""
    found = [
        (keys.by_employee(entry.employee), f"{head}\t{entry.charge_number}{reach}"),
        (keys.by_number(entry.charge_number), f"{head}\t{entry.hours}"),
    ]
    if version.source:
        found.append((keys.by_source(version.source), head))
    return found


def total_field(day: date, negative: bool) -> str:
    return day.isoformat() + ("-" if negative else "+")


def day_queries(rows: Iterable[Row]) -> list[dict[str, object]]:
    """The arguments of `add_neighbours` in shared.lua."""
    days: dict[date, dict[str, bool]] = defaultdict(dict)
    for row in rows:
        reaches = days[row.date_worked]
        reaches[row.employee] = reaches.get(row.employee) or may_reach_another_day(row)
    return [_day_query(day, reaches) for day, reaches in days.items()]


def _day_query(day: date, reaches: dict[str, bool]) -> dict[str, object]:
    first, last = keys.days(day - _DAY, day + _DAY)
    indexes = list(map(keys.by_employee, reaches))
    return {"today": day, "first": first, "last": last, "indexes": indexes, "reaches": list(reaches.values())}


def scan(ledger: Ledger, index: str, bounds: tuple[str, str]) -> Iterator[list[str]]:
    """The parts of each member in a range."""
    first, last = bounds
    while page := ledger.redis.zrangebylex(index, first, last, 0, _PAGE):
        yield from (member.split("\t") for member in page)
        if len(page) < _PAGE:
            return
        first = f"({page[-1]}"
