"""Clock windows, such as 0800-1300 or "six till noon"."""

import re
from itertools import combinations
from typing import NamedTuple

from policy.prose.vocabulary import CARDINALS, any_of

_NOON = 12 * 60
_HOURS = {word: hour for word, hour in CARDINALS.items() if 1 <= hour <= 12}
_HOURS |= {"noon": 12, "midday": 12, "midnight": 24}
_CLOCK = rf"(\d\d(?=\d\d)|\d\d?|{any_of(_HOURS)})(?:[:.h]?([0-5]\d))? ?([ap](?=\.?m\b|\b))?(?:\.?m\b\.?)?"
_UNTIL = (
    r"->?|~|to|till?|until|(?:right |straight )?(?:thru|through)(?: to)?|,? ?(?:and )?(?:out|off|left|finish)(?: at)?"
)
_WINDOW = re.compile(rf"(?<![\w.,:]){_CLOCK}(?: ?hrs| o'clock|[lz])? ?(?:{_UNTIL}) ?{_CLOCK}(?![a-gi-km-y\d]|[.,]\d)")
_CLEARLY_A_CLOCK = re.compile(r":|\b0\d|[ap]\.?m\b|noon|mid")
_ALSO_OF_FIGURES = re.compile("->|out|off|left|finish")
_MAX_WINDOWS = 8


class Window(NamedTuple):
    """Minutes from midnight. An end on the next day is past 24 hours."""

    start: int
    end: int


def take_windows(text: str, mark: str) -> tuple[str, list[Window]]:
    """Lower-case text whose dates have been taken out, with `mark` in place of each window; and the windows."""
    matches = (m for m in _WINDOW.finditer(text) if _CLEARLY_A_CLOCK.search(m[0]) or not _ALSO_OF_FIGURES.search(m[0]))
    found = [(match, window) for match in matches if (window := _window(*match.groups()))]
    # Alone, "5 to 9" and "2000 to 2400" are as likely to be figures.
    if len(found) > _MAX_WINDOWS or (len(found) == 1 and not _CLEARLY_A_CLOCK.search(found[0][0][0])):
        return text, []
    for match, _ in reversed(found):
        text = f"{text[: match.start()]} {mark} {text[match.end() :]}"
    return text, [window for _, window in found]


def overlap(windows: list[Window]) -> bool:
    return any(one.start < two.end and two.start < one.end for one, two in combinations(windows, 2))


def _window(hour: str, minute: str, half: str, end_hour: str, end_minute: str, end_half: str) -> Window | None:
    start, end = _minutes(hour, minute, half), _minutes(end_hour, end_minute, end_half)
    if max(start, end) > 2 * _NOON:
        return None
    twelve_hour = not (hour.startswith("0") or end_hour.startswith("0") or (start >= 13 * 60 and not half))
    if twelve_hour and not half and (start < 5 * 60 or end - start > _NOON) and (end_half != "a"):
        start += _NOON  # "1 to 5" is an afternoon
    start %= 2 * _NOON
    while end <= start:
        end += _NOON if twelve_hour and not end_half else 2 * _NOON
    return Window(start, end)


def _minutes(hour: str, minute: str | None, half: str | None) -> int:
    hours = _HOURS.get(hour) or int(hour)
    if half:
        hours = hours % 12 + (12 if half == "p" else 0)
    return hours * 60 + int(minute or 0)
