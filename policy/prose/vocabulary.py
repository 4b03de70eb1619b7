"""The word lists of vocabulary.toml, as look-ups."""

import re
import tomllib
from collections.abc import Iterable
from importlib.resources import files

_DATA = tomllib.loads(files("policy.prose").joinpath("vocabulary.toml").read_text("utf-8"))


def _numbered(groups: Iterable[str], start: int, step: int = 1) -> dict[str, int]:
    return {word: start + step * index for index, group in enumerate(groups) for word in group.split()}


PLAIN_WORDS: dict[str, list[str]] = {
    short: plain.split() for plain, shorts in _DATA["abbreviations"].items() for short in shorts.split()
}
NAMING_WORDS: list[str] = _DATA["numbers"]["naming"].split()
MONTHS = _numbered(_DATA["calendar"]["months"], 1)
WEEKDAYS = _numbered(_DATA["calendar"]["weekdays"], 0)
RELATIVE_DAYS: dict[str, int] = _DATA["calendar"]["relative"]
SHIFTS: dict[str, int] = _DATA["calendar"]["shifts"]
CARDINALS = _numbered(_DATA["numbers"]["units"].split(), 0) | _numbered(_DATA["numbers"]["tens"].split(), 20, 10)
ORDINALS = _numbered(_DATA["numbers"]["ordinals"].split(), 1) | {"thirtieth": 30}
ORDINALS |= {
    f"{tens}{joint}{unit}": CARDINALS[tens] + day
    for tens in ("twenty", "thirty")
    for joint in "- "
    for unit, day in ORDINALS.items()
    if day < 10 and CARDINALS[tens] + day <= 31
}
_SENSES: dict[str, list[str]] = {}
for _sense, _words in _DATA["senses"].items():
    for _word in _words.split():
        _SENSES.setdefault(_word, []).append(_sense)
_REFERRING_WORDS = frozenset(_DATA["referring"]["words"].split())
_REFERRING_SENSES = frozenset(_DATA["referring"]["senses"].split())
_LONGEST_STEM = max(map(len, _SENSES))


def senses_of(word: str) -> list[str]:
    stems = (f"{word[:length]}*" for length in range(3, min(len(word), _LONGEST_STEM) + 1))
    return [sense for form in (word, *stems) if form in _SENSES for sense in _SENSES[form]]


def refers_to_something(word: str) -> bool:
    return word in _REFERRING_WORDS or not _REFERRING_SENSES.isdisjoint(senses_of(word))


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest of these that fits. Sharing first letters keeps it quick."""
    endings: dict[str, list[str]] = {}
    for word in sorted(words, key=len, reverse=True):
        endings.setdefault(word[0], []).append(re.escape(word[1:]))
    return "(?:" + "|".join(f"{re.escape(first)}(?:{'|'.join(e)})" for first, e in endings.items()) + ")"
