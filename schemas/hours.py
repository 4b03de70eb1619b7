"""Hours are exact: whole milliseconds, which hold both 0:38:20 and 0.6389 without loss."""

from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from typing import TypeAlias

Millis: TypeAlias = int

SECOND: Millis = 1_000
HOUR: Millis = 3_600_000


def to_millis(hours: Decimal | int | str) -> Millis:
    return int((Decimal(hours) * HOUR).to_integral_value(ROUND_HALF_UP))


@lru_cache(maxsize=4_096)
def as_hours(millis: Millis) -> float:
    """For output only; never compute with the result."""
    return round(millis / HOUR, 6)


@lru_cache(maxsize=4_096)
def format_hours(millis: Millis) -> str:
    """8.0, 7.25 or 0.6389."""
    text = f"{millis / HOUR:.4f}".rstrip("0")
    return text + "0" if text.endswith(".") else text
