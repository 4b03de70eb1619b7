"""Dates, clock times and timestamps in their usual spellings."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from producers.options import DateOrder
from producers.values.text import BadValue, bare, folded, quoted

_YEARS = range(1900, 2201)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_DAY_SECONDS = 86_400

# English, German, French and Spanish.
_MONTH_NAMES = (
    "january januar jänner janvier enero", "february februar février fevrier febrero",
    "march märz mrz maerz mars marzo", "april avril abril", "may mai mayo", "june juni juin junio",
    "july juli juillet julio", "august août aout agosto", "september septembre septiembre",
    "october oktober octobre octubre", "november novembre noviembre",
    "december dezember décembre decembre diciembre",
)  # fmt: skip
_MONTHS = {
    spelling: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for spelling in (name, name[:3], name[:4])
    if spelling != "jui"  # juin or juillet
}
_ZONE_HOURS = {
    "z": 0,
    "utc": 0,
    "gmt": 0,
    "bst": 1,
    "cet": 1,
    "cest": 2,
    "est": -5,
    "edt": -4,
    "cst": -6,
    "cdt": -5,
    "mst": -7,
    "mdt": -6,
    "pst": -8,
    "pdt": -7,
    "akst": -9,
    "akdt": -8,
    "hst": -10,
}

_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ?")
_TAIL = r"\.?(?:(?:t|,? (?:at |- )?)(?P<clock>.+)|z|[+-]\d\d:\d\d)?"
_EITHER_ORDER = re.compile(r"(?P<a>\d\d?)[-/. ] ?(?P<b>\d\d?)[-/. ] ?(?P<y>\d{4}|\d\d)" + _TAIL)
_ONE_ORDER = [
    re.compile(pattern + _TAIL)
    for pattern in (
        r"(?P<y>\d{4})[-/. 年] ?(?P<m>\d\d?|[^\W\d]{3,10})[-/. 月] ?(?P<d>\d\d?)日?",
        r"(?P<y>\d{4})(?P<m>\d\d)(?P<d>\d\d)(?:\.0)?",
        r"(?P<d>\d\d?)(?:st|nd|rd|th|er|\.)?[-/ ]?(?:of |de )?(?P<m>[^\W\d]{3,10})\.?,?[-/ ]?(?:de )?"
        r"(?P<y>\d{4}|\d\d)",
        r"(?P<m>[^\W\d]{3,10})\.?[-/ ]?(?P<d>\d\d?)(?:st|nd|rd|th)?(?:, ?|[-/ ])(?P<y>\d{4}|\d\d)",
    )
]
_SERIAL = re.compile(r"(?:[2-7]\d{4}|2958465)(?:[.,]\d+)?")
_UNIX_TIME = re.compile(r"([12]\d{9})(?:\d{3}|\.\d+)?")
_DAY_ZERO = re.compile(r"^(?:1899-12-3[01]|12/30/1899|1900-01-01|1970-01-01)[t ]")  # stands before a bare time
_DAY_FRACTION = re.compile(r"(?!0\.(?:15|30|45)$)0[.,]\d+")  # 0.30 is half past midnight, as 8.30 is past eight
_CLOCK = re.compile(
    r"(?:(?P<h>\d\d?)(?:[:.h](?P<m>\d\d)(?:[:.](?P<s>\d\d)(?:[.,]\d+)?)?)?|(?P<packed>\d{3,4}|\d{6}))"
    r" ?(?:(?P<half>[ap])\.? ?(?:m\.?)?|h|hrs|uhr)? ?(?P<zone>[a-z]{1,4}|(?:utc|gmt)?[+-][\d:]{1,5})?"
    r"(?:\[[\w/+-]+\])?"
)
_OFFSET = re.compile(r"(?:utc|gmt)?([+-]?)([01]?\d)(?::?([0-5]\d))?")


class Moment(NamedTuple):
    """A date, a time of day, or both."""

    day: date | None = None
    clock: timedelta | None = None  # since midnight, so that 24:00 has a value
    zone: tzinfo | None = None

    def on(self, day: date) -> datetime:
        return datetime.combine(self.day or day, time(), self.zone) + (self.clock or timedelta())


NO_MOMENT = Moment()


def possible_orders(text: str) -> tuple[DateOrder, ...]:
    """The orders in which `text` is a date; none where the order makes no difference."""
    try:
        match = _EITHER_ORDER.fullmatch(_WEEKDAY.sub("", folded(text)))
    except BadValue:
        return ()
    if not match or int(match["a"]) == int(match["b"]):
        return ()
    orders: list[DateOrder] = []
    with suppress(ValueError):
        _date(match["y"], match["b"], match["a"])
        orders.append("dmy")
    with suppress(ValueError):
        _date(match["y"], match["a"], match["b"])
        orders.append("mdy")
    return tuple(orders)


def parse_stamp(text: str, order: DateOrder | None, *, open_ended: bool = False) -> Moment:
    """A date, perhaps with a time. With `open_ended`, one as far off as 9999-12-31 is no date at all."""
    spelling = folded(text)
    if not spelling.strip("0-./: "):  # how SAP and MySQL write "no date"
        return NO_MOMENT
    try:
        moment = _stamp(_WEEKDAY.sub("", spelling), order)
    except (ValueError, KeyError):
        raise BadValue(f"is {quoted(text)}, which is not a date. Write it like 2026-03-31") from None
    if moment.day and moment.day.year not in _YEARS:
        if open_ended and moment.day.year > _YEARS[-1]:
            return NO_MOMENT
        raise BadValue(f"is {quoted(text)}, outside the years {_YEARS[0]} to {_YEARS[-1]}. Correct it")
    return moment


def parse_moment(text: str, order: DateOrder | None) -> Moment:
    """A time of day, or a whole timestamp."""
    spelling = _DAY_ZERO.sub("", folded(text))
    with suppress(ValueError):
        if _DAY_FRACTION.fullmatch(spelling):
            return Moment(clock=timedelta(seconds=round(float(spelling.replace(",", ".")) * _DAY_SECONDS)))
        return Moment(None, *_clock(spelling))
    try:
        return parse_stamp(text, order)
    except BadValue:
        raise BadValue(f"is {quoted(text)}, which is not a time. Write it like 08:30 or 2026-03-31T08:30") from None


def parse_zone(text: str) -> tzinfo | None:
    if not (spelling := folded(text)):
        return None
    with suppress(ValueError):
        return _zone(spelling)
    try:
        return ZoneInfo(bare(text))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise BadValue(
            f"is {quoted(text)}, which is not a time zone. Write it like America/New_York or -05:00"
        ) from None


def _stamp(text: str, order: DateOrder | None) -> Moment:
    for pattern in _ONE_ORDER:
        if match := pattern.fullmatch(text):
            return _with_clock(_date(match["y"], match["m"], match["d"]), match["clock"])
    if match := _EITHER_ORDER.fullmatch(text):
        day, month = (match["a"], match["b"]) if order == "dmy" else (match["b"], match["a"])
        return _with_clock(_date(match["y"], month, day), match["clock"])
    if _SERIAL.fullmatch(text):
        days, seconds = divmod(round(float(text.replace(",", ".")) * _DAY_SECONDS), _DAY_SECONDS)
        day_of_serial = date.fromordinal(_SPREADSHEET_EPOCH.toordinal() + days)
        return Moment(day_of_serial, timedelta(seconds=seconds) if seconds else None)
    if match := _UNIX_TIME.fullmatch(text):
        seconds = int(match[1])
        return Moment(datetime.fromtimestamp(seconds, UTC).date(), timedelta(0, seconds % _DAY_SECONDS), UTC)
    raise ValueError(text)


def _date(year: str, month: str, day: str) -> date:
    century = 0 if len(year) == 4 else 2000 if int(year) < 80 else 1900
    return date(century + int(year), int(month) if month.isdecimal() else _MONTHS[month], int(day))


def _with_clock(day: date, clock: str | None) -> Moment:
    return Moment(day, *_clock(clock)) if clock else Moment(day)


def _clock(text: str) -> tuple[timedelta, tzinfo | None]:
    if not (match := _CLOCK.fullmatch({"noon": "12:00", "midnight": "00:00"}.get(text, text))):
        raise ValueError(text)
    packed = (match["packed"] or "").zfill(4)
    parts = (packed[:2], packed[2:4], packed[4:]) if match["packed"] else match.group("h", "m", "s")
    hour, minute, second = (int(part or 0) for part in parts)
    if match["half"] and hour <= 12:
        hour = hour % 12 + (12 if match["half"] == "p" else 0)
    elif match["half"] == "a":
        raise ValueError(text)
    if minute > 59 or second > 59 or (hour, minute, second) > (24, 0, 0):
        raise ValueError(text)
    return timedelta(0, hour * 3600 + minute * 60 + second), _zone(match["zone"]) if match["zone"] else None


def _zone(text: str) -> tzinfo:
    if text in _ZONE_HOURS:
        return timezone(timedelta(hours=_ZONE_HOURS[text]))
    if not (match := _OFFSET.fullmatch(text)):
        raise ValueError(text)
    offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
    return timezone(-offset if match[1] == "-" else offset)
