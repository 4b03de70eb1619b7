"""Text that is safe to store and to show, and the fault that any cell can have."""

import re
import unicodedata
from collections.abc import Callable
from typing import TypeVar

from producers.limits import MAX_NAME_CHARS, MAX_PROSE_CHARS

_Value = TypeVar("_Value")

SEVERAL_VALUES = "[...]"  # the cell for a JSON list

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]{0,30}[A-Za-z]")
_UNSEEN = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\ufffe\uffff]"
)
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_KEPT_AS_TEXT = re.compile(r"=\"(.*)\"|'(\d+)")
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!|ERROR!|##+)")
_ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d\d")
_CODE = re.compile(r"[A-Za-z]{1,4}[-_.]\d[A-Za-z0-9._-]*")
_NOTHING = frozenset(["", "-", "--", "–", "—", "n/a", "na", "null", "none", "(none)", "nil", "nat", "\\n"])
_QUOTABLE = re.compile(
    r"nan|inf(?:inity)?|null|none|true|false|ref|value|div|error|tbd|about|approx|[ap]m|hours?|hrs?|mins?|[a-z]"
    r"|one|two|three|four|five|six|seven|eight|nine|ten|half|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
)


class BadValue(ValueError):
    """Finishes a sentence that starts with the column's name: the cause, then the remedy."""


class BadRow(Exception):
    """The message is the whole reason for a row's rejection."""

    @classmethod
    def at(cls, column: str, fault: BadValue | str) -> "BadRow":
        return cls(f"{column} {fault} and submit the file again.")


class Memo(dict[str, _Value]):
    """Remembers what each text parsed to. An export repeats its dates, hours and names endlessly."""

    _CAPACITY = 100_000

    def __init__(self, parse: Callable[[str], _Value]) -> None:
        self._parse = parse

    def __missing__(self, text: str) -> _Value:
        if len(self) >= self._CAPACITY:
            self.clear()
        value = self._parse(text)
        if len(text) <= MAX_NAME_CHARS:
            self[text] = value
        return value


def printable(text: str) -> str:
    """Without what a reader cannot see. Tabs and line ends stay."""
    if text.isascii() and text.isprintable():
        return text
    text = _UNSEEN.sub("", _COLOUR_CODE.sub("", text))
    return unicodedata.normalize("NFC", _SURROGATE.sub("\ufffd", text))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def bare(text: str) -> str:
    """A cell's content, without the ="007" or '007 that stops a spreadsheet from changing it."""
    text = one_line(text)
    if text.startswith(("=", "'")) and (kept := _KEPT_AS_TEXT.fullmatch(text)):
        return kept[1] or kept[2] or ""
    return text


def folded(text: str) -> str:
    """For numbers, dates and words of a fixed list: lower case, with plain digits and dashes."""
    if len(text) > MAX_NAME_CHARS and len(text := text.strip()) > MAX_NAME_CHARS:
        raise BadValue(f"is longer than {MAX_NAME_CHARS} characters. Check that it is in the right column")
    text = bare(text).lower()
    if not text.isascii():
        text = re.sub(r"(?<=\d)(?=[¼½¾])", " ", text)
        text = re.sub("[‐‑‒–—−]", "-", unicodedata.normalize("NFKC", text))
    return "" if text in _NOTHING else text


def quoted(text: str) -> str:
    """A value for a message. A row that has slipped can put a name in any column, so words are held back."""
    text = one_line(text[:MAX_NAME_CHARS])
    words = re.findall(r"[^\W\d_]+", text.lower())
    return f'"{text[:40]}"' if all(map(_QUOTABLE.fullmatch, words)) and "@" not in text else "text"


def parse_name(text: str) -> str | None:
    """An id, an employee or a code, as it is written."""
    name = bare(text)
    if len(name) > MAX_NAME_CHARS:
        raise BadValue(f"is longer than {MAX_NAME_CHARS} characters. Shorten it")
    if name.startswith(("#", "[")):
        _require_one_value(name)
    if "E+" in name and _ROUNDED_ID.fullmatch(name):
        raise BadValue("is a long number that a spreadsheet has rounded. Export the column as text")
    return None if name.lower() in _NOTHING else name


def parse_code(text: str) -> str | None:
    """A charge number. One like cn-3000-01 is put in capitals; a project's name stays as it is."""
    name = parse_name(text)
    return name.upper() if name and _CODE.fullmatch(name) else name


def parse_prose(text: str) -> str | None:
    if len(text) > MAX_PROSE_CHARS:
        raise BadValue(f"is longer than {MAX_PROSE_CHARS:,} characters. Shorten it")
    return one_line(text) or None


def parse_approval(text: str) -> str | None:
    """Its words decide a flag, so they are in plain letters, and what only stands in for a value is refused."""
    if not (approval := parse_prose(text)):
        return None
    _require_one_value(approval)
    return unicodedata.normalize("NFKC", approval)


def parse_yes_no(text: str) -> bool:
    word = folded(text).replace("-", " ").replace("_", " ")
    if word in ("yes", "y", "true", "t", "1", "1.0", "x", "✓", "ja", "wahr", "oui", "full time", "ft"):
        return True
    if word in ("", "no", "n", "false", "f", "0", "0.0", "nein", "falsch", "non", "part time", "pt"):
        return False
    raise BadValue(f"is {quoted(text)}, which is neither yes nor no. Write one of the two")


def _require_one_value(text: str) -> None:
    if _SPREADSHEET_ERROR.fullmatch(text):
        raise BadValue(f"is the spreadsheet error {text[:10]}. Put the value in its place")
    if text == SEVERAL_VALUES:
        raise BadValue("holds several values. Give one")
