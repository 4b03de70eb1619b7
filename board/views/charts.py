"""The geometry of the flags-over-time chart."""

from collections import Counter
from datetime import date, timedelta
from typing import NamedTuple

_MOST_DAYS = 120
_MOST_WEEKS = 104
_LABELS = 4


class Column(NamedTuple):
    first_day: date
    flags: int
    labelled: bool


class Timeline(NamedTuple):
    unit: str
    columns: list[Column]
    top: int  # of the scale; even, so that its middle is whole
    earlier: int  # flags before the first column


def timeline(flags_by_day: Counter[date]) -> Timeline | None:
    """By day for a quarter, and by week for more, up to two years."""
    if not flags_by_day:
        return None
    first, last = min(flags_by_day), max(flags_by_day)
    step = 1 if (last - first).days < _MOST_DAYS else 7
    if step == 7:
        first = date.fromordinal(max(first.toordinal(), last.toordinal() - 7 * (_MOST_WEEKS - 1)))
        first -= timedelta(days=first.weekday())
    flags: Counter[int] = Counter()
    for day, count in flags_by_day.items():
        flags[(day - first).days // step] += count
    length = (last - first).days // step + 1
    spacing = -(-length // _LABELS)
    columns = [Column(first + timedelta(days=n * step), flags[n], n % spacing == 0) for n in range(length)]
    tallest = max(column.flags for column in columns)
    earlier = sum(count for n, count in flags.items() if n < 0)
    return Timeline("day" if step == 1 else "week", columns, tallest + tallest % 2, earlier)
