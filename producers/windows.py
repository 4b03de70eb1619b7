"""A row's clock window, from its start and end."""

from datetime import date, datetime, timedelta, timezone, tzinfo
from functools import lru_cache

from producers.values.dates import Moment
from producers.values.text import BadValue

_DAY = timedelta(days=1)


@lru_cache(maxsize=4_096)  # most people keep the same few hours
def clock_window(
    day: date, start: Moment, end: Moment, end_day: date | None, zone: tzinfo | None
) -> tuple[datetime, datetime] | tuple[None, None]:
    """An end before its start is on the next day. Many systems write 00:00 to 00:00 for no times at all."""
    if start.clock is None or end.clock is None:
        return None, None
    opens = start.on(day)
    closes = end.on(end_day or start.day or day)
    if zone := zone or start.zone or end.zone:
        opens, closes = (each if each.tzinfo else each.replace(tzinfo=zone) for each in (opens, closes))
    if opens == closes and not start.clock:
        return None, None
    if closes < opens and closes.date() == opens.date():
        closes += _DAY
    if closes < opens:
        raise BadValue("is on a day before the start. Correct one of them")
    return (_with_offset(opens), _with_offset(closes)) if zone else (opens, closes)


def _with_offset(moment: datetime) -> datetime:
    """Two times in one named zone subtract as if the clocks never changed. With offsets they do not."""
    return moment.replace(tzinfo=timezone(moment.utcoffset() or timedelta()))
