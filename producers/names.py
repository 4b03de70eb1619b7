"""How people are written: one key for every spelling of a name, and where names stand in prose."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from producers.values.text import bare

ADDRESS = re.compile(r"(?<![\w.%+-])\w[\w.%+'-]{0,99}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}")
SOMEBODY = "[name]"

# Not \w, which leaves out the vowel signs of many scripts.
_WORD = re.compile(r"[^\s!-/:-@\[-`{-~«»\u2010-\u205e\u3001-\u303f\uff01-\uff0f\uff1a-\uff1f]+")
_WITHIN_A_NAME = re.compile(r"[.,]?\s*|[-'’_\\]")
_STAFF_NUMBER = re.compile(r"0*(\d+)(?:\.0+)?")
_STAFF_CUE = re.compile(r"\b(?:employee|emp|staff|badge|personnel|user|by)\W*(?:no|number|id)?\W*$", re.I)
_JOINED_BEFORE = re.compile(r"\w[-./:,]$")
_QUANTITY_AFTER = re.compile(r"[-./:,]\d|-\w|\s*(?:h|hrs?|hours?)\b", re.I)
_MONTHS = frozenset(["jan", "mar", "april", "may", "jun", "june", "august"])
_DIGIT_NEARBY = re.compile(r"\d(?:st|nd|rd|th)?(?: of)?[-/ ]?\0|\0\.?[-/ ]?\d")
_EVERYDAY_WORDS = _MONTHS | frozenset(
    "an and are art at best bill case chase close day days de do field for frank grant he in is la lead long "  # noqa: SIM905
    "love low mark max more new no not of off on or over page park post price read short so the to van von "
    "week weeks will work".split()
)
_LONGEST_NAME_WORDS = 5


def name_key(name: str) -> str:
    """The same for 'Roe, Ada' and 'ADA  ROE', and for 004512 and 4512."""
    name = unicodedata.normalize("NFKC", bare(name)).casefold()
    if "@" in name and (address := ADDRESS.search(name)):
        return address[0]
    if number := _STAFF_NUMBER.fullmatch(name):
        return number[1]
    surname, _, given = name.partition(",")
    return " ".join(_WORD.findall(f"{given} {surname}"))


class OwnNames(NamedTuple):
    """The names of the one person whom a text is about."""

    keys: frozenset[str]
    words: frozenset[str]  # without accents

    def may_be_in(self, text: str) -> bool:
        plain = _without_accents(text)
        return any(word in plain for word in self.words)


@lru_cache(maxsize=20_000)
def own_names(names: tuple[str, ...]) -> OwnNames:
    keys = frozenset(filter(None, map(name_key, names)))
    words = (word for key in keys for word in _WORD.findall(key.partition("@")[0]))
    return OwnNames(keys, frozenset(map(_without_accents, words)))


class Mention(NamedTuple):
    start: int
    end: int
    reference: str


def mentions(
    text: str, own: OwnNames, reference: str, look_up: Callable[[str], str | None] | None
) -> Iterator[Mention]:
    """Each name in `text`, from left to right. `look_up` knows other people by their keys."""
    words = list(_WORD.finditer(text))
    index = 0
    while index < len(words):
        run = _run_from(text, words, index)
        for length in range(len(run), 0, -1):
            if found := _whose(text, run[:length], own, reference, look_up):
                shares_a_name = found == reference and length == 1 and _in_another_name(text, words, index)
                yield Mention(run[0].start(), run[length - 1].end(), SOMEBODY if shares_a_name else found)
                index += length - 1
                break
        index += 1


def _run_from(text: str, words: list[re.Match[str]], index: int) -> list[re.Match[str]]:
    run = [words[index]]
    for word in words[index + 1 : index + _LONGEST_NAME_WORDS]:
        if not _WITHIN_A_NAME.fullmatch(text, run[-1].end(), word.start()):
            break
        run.append(word)
    return run


def _whose(
    text: str,
    run: list[re.Match[str]],
    own: OwnNames,
    reference: str,
    look_up: Callable[[str], str | None] | None,
) -> str | None:
    start, end = run[0].start(), run[-1].end()
    written, before, after = text[start:end], text[max(0, start - 24) : start], text[end : end + 12]
    if written.isdecimal():
        if len(written) < 3 or _JOINED_BEFORE.search(before) or _QUANTITY_AFTER.match(after):
            return None
        if not (written.startswith("0") or len(written) > 5 or _STAFF_CUE.search(before)):
            return None  # it may as well be a ceiling or a year
    elif len(run) == 1 and _is_an_ordinary_word(written, before, after):
        return None
    key = name_key(written)
    if key in own.keys:
        return reference
    if look_up and (found := look_up(key)):
        return found
    return reference if _is_made_of([word[0] for word in run], own) else None


def _is_made_of(words: list[str], own: OwnNames) -> bool:
    """Whether these are some of the person's names, in any order, perhaps with initials."""
    spelt_out = [word for word in words if len(word) > 1 or not word.isupper()]
    initials = {word.casefold() for word in (words[0], words[-1]) if word not in spelt_out}
    return (
        any(len(word) > 1 and not word.isdecimal() for word in spelt_out)
        and all(_without_accents(word) in own.words for word in spelt_out)
        and initials <= {word[0] for word in own.words} - {word[0].casefold() for word in spelt_out}
    )


def _is_an_ordinary_word(word: str, before: str, after: str) -> bool:
    if word.lower() in _MONTHS and _DIGIT_NEARBY.search(f"{before}\0{after}"):
        return True
    return len(word) == 1 or (word.lower() in _EVERYDAY_WORDS and not word.istitle())


def _in_another_name(text: str, words: list[re.Match[str]], index: int) -> bool:
    """In a note on Ada Roe, 'Ada Smith' and 'with Bob Roe' are other people."""
    word = words[index]
    if not word[0].istitle():
        return False
    after = re.match(r" [A-Z][a-z]", text[word.end() : word.end() + 3])
    before = re.search(r"[a-z,] (?!M[rs]|Dr)[A-Z][a-z]+ $", text[max(0, word.start() - 24) : word.start()])
    return bool(after or before)


def _without_accents(text: str) -> str:
    if text.isascii():
        return text.lower()
    return re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
