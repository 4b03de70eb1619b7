"""What the ledger keeps beside each entry so that it can be found: index members, day totals and neighbours."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta

from ledger import codec, keys
from ledger.connection import Ledger
from policy.rows.books import Ceiling
from policy.rows.day import may_reach_another_day
from policy.rows.running_totals import DayTotal
from schemas.calendar import iso
from schemas.entries import Row
from schemas.hours import Millis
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


def day_totals(ledger: Ledger, ceiling: Ceiling) -> dict[str, dict[date, DayTotal]]:
    with ledger.redis.pipeline(transaction=False) as pipeline:
        for number in ceiling.members:
            pipeline.hgetall(keys.totals(number))
        replies = pipeline.execute()
    return {
        number: {
            date.fromisoformat(day): DayTotal(int(fields.get(f"{day}+", 0)), int(fields.get(f"{day}-", 0)))
            for day in {field[:-1] for field in fields}
        }
        for number, fields in zip(ceiling.members, replies, strict=True)
    }


def entries_on(ledger: Ledger, numbers: list[str], day: date) -> list[tuple[str, Millis]]:
    bounds = keys.days(day, day)
    members = (member for number in numbers for member in scan(ledger, keys.by_number(number), bounds))
    return [(entry_id, int(hours)) for _, entry_id, hours in members]


def rows_by_id(ledger: Ledger, entry_ids: Sequence[str]) -> list[Row]:
    stored = (codec.VERSION.decode(value) for value in ledger.values(keys.ENTRIES, entry_ids) if value)
    return [version.entry for version in stored if isinstance(version.entry, Row) and not version.removed]
