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
MONTHS = _numbered(_DATA["calendar"]["months"], 1)
WEEKDAYS = _numbered(_DATA["calendar"]["weekdays"], 0)
RELATIVE_DAYS: dict[str, int] = _DATA["calendar"]["relative"]
CARDINALS = _numbered(_DATA["numbers"]["units"].split(), 0) | _numbered(_DATA["numbers"]["tens"].split(), 20, 10)
ORDINALS = _numbered(_DATA["numbers"]["ordinals"].split(), 1) | {"thirtieth": 30}
ORDINALS |= {
    f"{tens}{joint}{unit}": CARDINALS[tens] + day
    for tens in ("twenty", "thirty")
    for joint in "- "
    for unit, day in ORDINALS.items()
    if day < 10 and CARDINALS[tens] + day <= 31
}
_SENSES = {sense: re.compile(words.replace("*", ".*").replace(" ", "|")) for sense, words in _DATA["senses"].items()}


def senses_of(word: str) -> list[str]:
    return [sense for sense, words in _SENSES.items() if words.fullmatch(word)]


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest of these that fits. Sharing first letters keeps it quick."""
    endings: dict[str, list[str]] = {}
    for word in sorted(words, key=len, reverse=True):
        endings.setdefault(word[0], []).append(re.escape(word[1:]))
    return "(?:" + "|".join(f"{re.escape(first)}(?:{'|'.join(e)})" for first, e in endings.items()) + ")"
