"""The rows that reports and spreadsheets put among the data: blank rows, totals, headers and units."""

import re

from producers.headers.columns import Header
from producers.values.text import one_line

_TOTAL = r"(?:(?:grand|sub|report|daily|weekly|employee|project)[ -]?)?(?:totals?|sum|summe|gesamt|gesamtsumme)"
BARE_TOTAL = re.compile(rf"\W*{_TOTAL}(?: hours)?(?: for .*|:.*|\W*)", re.I)
_ANY_TOTAL = re.compile(rf"^\W*{_TOTAL}\b|\b{_TOTAL}\W*$|^\*+$", re.I)
_UNIT = re.compile(
    r"[(\[].*[)\]]|[ymdh:/. -]+|[-=_:]+|hours?|hrs?|date|time|text|id|code|number|units?|days?|yes/no", re.I
)


def filler_reason(header: Header, row: int, cells: list[str]) -> str | None:
    """Why a row is no data at all, if it is not."""
    values = [value for cell in cells if (value := one_line(cell))]
    if header.grid.keys is not None:
        return None  # a JSON object is always meant as data
    if not values:
        return "blank"
    if header.is_repeated_in(cells):
        return "repeated header"
    if row == header.row + 1 and all(_UNIT.fullmatch(value[:80]) for value in values):
        return "units"
    return None


def is_total(cells: list[str], identifying: list[str]) -> bool:
    """`identifying` holds the cells that no real row lacks. A project may be named Total Rewards."""
    given = [text for cell in identifying if (text := one_line(cell))]
    if any(BARE_TOTAL.fullmatch(text) for text in given):
        return True
    values = [value for cell in cells if (value := one_line(cell))]
    if len(given) < len(identifying) and any(BARE_TOTAL.fullmatch(value) for value in values[:2]):
        return True
    return len(given) <= 1 < len(identifying) and any(_ANY_TOTAL.search(value) for value in values[:3])
