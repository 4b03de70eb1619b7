"""Figures, in digits or in words."""

import re
from decimal import Decimal
from functools import lru_cache

from policy.prose.vocabulary import CARDINALS, any_of
from schemas.hours import Millis, to_millis

_SCALES = {"hundred": 100, "thousand": 1000}
_FRACTIONS = {"half": Decimal("0.5"), "quarter": Decimal("0.25")}
_WORD = any_of(CARDINALS)
_SCALE = any_of(_SCALES)
_FRACTION = r"(?: and (?:a|one)[ -](?:half|quarter))"

_GROUPED = r"\d{1,3}(?:,\d{3}){1,2}(?!\d)(?:\.\d{1,4})?|[1-9]\d?\.\d\d0(?![\d:])|[1-9] \d{3}(?= ?h)|[1-9] \d[05]0(?!\d)"
_DIGITS = rf"{_GROUPED}|\d{{1,9}}(?:[.,]\d\d?(?!\d))?"
_WORDS = rf"(?:{_WORD}|a {_SCALE})\b(?:[ -]{_SCALE}\b(?:(?: and)? {_WORD}\b)?|(?<=ty)[ -]{_WORD}\b){{0,6}}"
FIGURE = rf"(?:{_DIGITS})(?:k\b)?{_FRACTION}?|{_WORDS}(?: point {_WORD}\b|{_FRACTION})?"

_THOUSANDS_MARK = re.compile(r"[,. ](?=\d{3}(?!\d))")


@lru_cache(maxsize=4096)
def hours_in(figure: str) -> Millis:
    """The value of text that fits FIGURE."""
    whole, *fraction = re.split(r" and (?:a|one)[ -](?=half|quarter)", figure)
    value = _from_digits(whole) if whole[0].isdigit() else _from_words(whole)
    return to_millis(value + (_FRACTIONS[fraction[0]] if fraction else 0))


def _from_digits(text: str) -> Decimal:
    value = Decimal(_THOUSANDS_MARK.sub("", text.removesuffix("k")).replace(",", "."))
    return value * 1000 if text.endswith("k") else value


def _from_words(text: str) -> Decimal:
    whole, _, tenths = text.partition(" point ")
    thousands = rest = 0
    for word in re.split("[ -]", whole):
        if word == "thousand":
            thousands, rest = (rest or 1) * 1000, 0
        elif word == "hundred":
            rest = (rest or 1) % 100 * 100
        else:
            rest += CARDINALS.get(word, 0)
    return Decimal(f"{thousands + rest}.{CARDINALS.get(tenths, 0)}")
