"""Hours in their usual spellings: 12.5, 12,5, 12:30, 12h 30m, PT12H30M, (4.0)."""

import re
from decimal import ROUND_HALF_UP, Decimal

from producers.options import DecimalMark, DurationUnit
from producers.values.text import BadValue, folded, quoted
from schemas.hours import HOUR, SECOND, Millis

MINUTE: Millis = 60 * SECOND
UNITS: dict[DurationUnit, Millis] = {"hours": HOUR, "minutes": MINUTE, "seconds": SECOND}

_NEGATIVE = re.compile(r"- ?(.+)|(.+?) ?-|\((.+)\)")
_PLAIN = re.compile(r"(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d\d?)?")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,' ’])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_EITHER_MARK = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_FRACTION = re.compile(r"(?:(\d+) )?([13])[/⁄]([24])")
_HOURS = r"(?:hours?|hrs?|h|std)\.?"
_MINUTES = r"(?:minutes?|mins?|m)\.?"
_CLOCK = re.compile(
    r"(?:(?P<days>\d+) days?,? )?(?P<h>\d+):(?P<m>[0-5]\d)(?::(?P<s>[0-5]\d(?:[.,]\d+)?))?"
    rf" ?(?:(?P<half>[ap])\.?m\.?|(?P<minutes>{_MINUTES})|{_HOURS})?"
)
_AMOUNT = r"(\d[\d.,]*|[.,]\d+)"
_WORDED = re.compile(
    rf"(?:pt|p0dt)?(?:{_AMOUNT} ?{_HOURS},? ?(?:and )?)?(?:{_AMOUNT} ?{_MINUTES},? ?)?"
    rf"(?:{_AMOUNT} ?(?:seconds?|secs?|s)\.?)?"
)
_HOURS_THEN_MINUTES = re.compile(r"(\d+) ?h ?([0-5]\d)")


def parse_duration(text: str, unit: DurationUnit, mark: DecimalMark | None, most_hours: int) -> Millis | None:
    """`unit` is what a bare number counts. With no `mark`, the only mark in 1,234 is a decimal mark."""
    if not (spelling := folded(text)):
        return None
    negative = _NEGATIVE.fullmatch(spelling)
    size = negative[negative.lastindex or 0] if negative else spelling.removeprefix("+")
    try:
        millis = _millis(size, UNITS[unit], mark)
    except ValueError:
        raise BadValue(f"is {quoted(text)}, which is not a number of hours. Write it as 7.5 or 7:30") from None
    if millis > most_hours * HOUR:
        raise BadValue(f"is {quoted(text)}, which is more than {most_hours:,} hours. Correct it")
    whole = int(millis.to_integral_value(ROUND_HALF_UP))
    return -whole if negative else whole


def bare_number(text: str) -> Decimal | None:
    """The size of a number that is written with no unit."""
    try:
        return _number(_unsigned(text), None)
    except ValueError:
        return None


def possible_marks(text: str) -> tuple[DecimalMark, ...]:
    """The decimal marks with which `text` is a number; none where it has no mark."""
    if bare_number(text) is None:
        return ()
    number = _unsigned(text)
    if _EITHER_MARK.fullmatch(number):
        return ("point", "comma")
    marks = re.findall("[.,]", number)
    if not marks:
        return ()
    ends_in_decimals = marks.count(marks[-1]) == 1
    return ("point",) if (marks[-1] == ".") == ends_in_decimals else ("comma",)


def _unsigned(text: str) -> str:
    return folded(text).strip("+-() ")


def _millis(text: str, unit: Millis, mark: DecimalMark | None) -> Decimal:
    if match := _CLOCK.fullmatch(text):
        return _clock_millis(match)
    if match := _HOURS_THEN_MINUTES.fullmatch(text):
        return Decimal(int(match[1]) * HOUR + int(match[2]) * MINUTE)
    if match := _FRACTION.fullmatch(text):
        return (int(match[1] or 0) + Decimal(match[2]) / int(match[3])) * unit
    if (match := _WORDED.fullmatch(text)) and match.lastindex:
        amounts = zip(match.groups(), UNITS.values(), strict=True)
        return sum((_number(amount, mark) * size for amount, size in amounts if amount), Decimal())
    return _number(text, mark) * unit


def _clock_millis(match: re.Match[str]) -> Decimal:
    hours = int(match["h"])
    if match["minutes"] and not match["s"]:
        return Decimal(hours * MINUTE + int(match["m"]) * SECOND)
    if match["half"]:  # a spreadsheet shows 20 minutes as 12:20:00 AM
        hours = hours % 12 + (12 if match["half"] == "p" else 0)
    hours += 24 * int(match["days"] or 0)
    return hours * HOUR + int(match["m"]) * MINUTE + Decimal((match["s"] or "0").replace(",", ".")) * SECOND


def _number(text: str, mark: DecimalMark | None) -> Decimal:
    if grouped := _GROUPED.fullmatch(text):
        is_decimal = mark is None or grouped[1] == ("." if mark == "point" else ",")
        if not (is_decimal and _EITHER_MARK.fullmatch(text)):
            text = text.replace(grouped[1], "")
    if not _PLAIN.fullmatch(text):
        raise ValueError(text)
    return Decimal(text.replace(",", "."))
