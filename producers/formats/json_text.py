"""JSON and JSON Lines, a value at a time."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO, TypeAlias

from producers.formats.decoding import TextFile, too_long
from producers.formats.grid import Unreadable
from producers.headers.spellings import header_key
from producers.limits import MAX_COLUMNS, MAX_NESTING, MAX_ROW_CHARS
from schemas.tables import Table

Items: TypeAlias = Iterator[tuple[int, Any]]

# The member under which a document may hold its list.
_LIST_NAMES = {"entries", "timeentries", "timesheets", "rows", "records", "data", "items", "results", "value"}
_LIST_NAMES |= {header_key(table) for table in Table}
# An object with either set of members is an entry, whatever lists it has beside them.
_ENTRY_MEMBERS = ({"record"}, {"employee", "chargenumber", "dateworked"}, {"employee", "chargenumber", "start", "end"})
TOO_DEEP = f"it is nested deeper than the limit of {MAX_NESTING} levels. Send flat objects."
_NOT_DATA = ("```", "//")  # a code fence or a comment
_SPACE = re.compile(r"(?:\s|```[a-z]*|//[^\n]*\n)*+")


class Fault(str):
    """Stands in the place of a value that could not be read, and says why."""


def _members(pairs: list[tuple[str, Any]]) -> dict[str, Any] | Fault:
    members = dict(pairs)
    if len(members) < len(pairs) and any(members[key] != value for key, value in pairs):
        return Fault("a field is given twice, with different values. Keep the right one.")
    return members


# Numbers keep their text, so hours stay exact.
_DECODER = json.JSONDecoder(
    parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=_members, strict=False
)


def looks_like_json(head: str) -> bool:
    start = head[_skip_space(head, 0) :]
    return bool(re.match(r'\{|\[\s*(?:[\[\]{"\d]|null|$)', start)) or has_an_object_a_line(head)


def json_items(file: TextFile) -> Items:
    """Each value with its number, which is its line in JSON Lines. A `Fault` stands for one that is unreadable."""
    return _line_items(file) if has_an_object_a_line(file.head()) else _document_items(file)


def has_an_object_a_line(head: str) -> bool:
    lines = [line.strip() for line in head.split("\n") if line.strip() and not line.startswith(_NOT_DATA)]
    if len(lines) < 2 or lines[0].startswith("[") or lines[0].endswith(("[", "{")):
        return False
    return any(line.startswith("{") and line.endswith("}") for line in lines[:3]) and (
        sum(line.startswith("{") for line in lines) * 2 >= len(lines)
    )


def _line_items(file: TextFile) -> Items:
    for number, line in enumerate(file.lines(), 1):
        line = line.strip().lstrip("\ufeff\x1e").removesuffix(",")
        if not line or line.startswith(_NOT_DATA):
            continue
        try:
            yield number, _DECODER.decode(line)
        except json.JSONDecodeError as error:
            yield number, Fault(f"it is not valid JSON at character {error.pos + 1}. Mend the line.")
        except RecursionError:
            raise Unreadable(TOO_DEEP, number) from None


def _document_items(file: TextFile) -> Items:
    with file.open() as stream:
        yield from enumerate(_Document(stream).items(), 1)


def _skip_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


class _Document:
    """Walks the outer lists and objects itself, so that only one entry is in memory at a time."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._text = ""
        self._at = 0
        self._lines_passed = 0

    def items(self) -> Iterator[Any]:
        while self._peek():
            yield from self._list() if self._peek() == "[" else self._object(1)

    def _list(self) -> Iterator[Any]:
        self._expect("[")
        while self._peek() != "]":
            yield self._value()
            if self._peek() != "]":
                self._expect(",")
        self._expect("]")

    def _object(self, depth: int) -> Iterator[Any]:
        """The entries that an object wraps, or else the object itself."""
        if depth > MAX_NESTING:
            raise Unreadable(TOO_DEEP)
        if self._is_an_entry():
            yield self._value()
            return
        pairs, wraps = [], False
        self._expect("{")
        while self._peek() != "}":
            key = str(self._value())
            self._expect(":")
            if header_key(key) in _LIST_NAMES and self._holds_objects():
                wraps = True
                yield from self._list() if self._peek() == "[" else self._object(depth + 1)
            else:
                pairs.append((key, self._value()))
            if len(pairs) > MAX_COLUMNS:
                raise Unreadable(f"it has more than the limit of {MAX_COLUMNS:,} fields. Send a list.")
            if self._peek() != "}":
                self._expect(",")
        self._expect("}")
        if not wraps:
            yield _members(pairs)

    def _is_an_entry(self) -> bool:
        try:
            members, _ = _DECODER.raw_decode(self._text, self._at)
        except (json.JSONDecodeError, RecursionError):
            return False  # it is longer than any entry, or walking it will find the fault
        if isinstance(members, Fault):
            return False
        given = {header_key(key) for key, value in members.items() if isinstance(value, str)}
        return any(telling <= given for telling in _ENTRY_MEMBERS)

    def _holds_objects(self) -> bool:
        opening = self._peek()
        inside = _skip_space(self._text, self._at + 1)
        return opening == "{" or (opening == "[" and self._text[inside : inside + 1] in ("{", "]"))

    def _peek(self) -> str:
        """The next character that is not space, with a whole row's worth of text in hand behind it."""
        while True:
            self._at = _skip_space(self._text, self._at)
            if len(self._text) - self._at > MAX_ROW_CHARS or not (more := self._stream.read(MAX_ROW_CHARS)):
                return self._text[self._at : self._at + 1]
            self._lines_passed += self._text.count("\n", 0, self._at)
            self._text, self._at = self._text[self._at :] + more, 0

    def _expect(self, mark: str) -> None:
        if self._peek() != mark:
            raise self._invalid(self._at)
        self._at += 1

    def _value(self) -> Any:
        self._peek()
        try:
            value, end = _DECODER.raw_decode(self._text, self._at)
        except RecursionError:
            raise Unreadable(TOO_DEEP) from None
        except json.JSONDecodeError as error:
            reached = len(self._text) if error.msg.startswith("Unterminated") else error.pos
            if reached - self._at < MAX_ROW_CHARS:
                raise self._invalid(error.pos) from None
            raise too_long(self._line(self._at)) from None
        if end - self._at > MAX_ROW_CHARS:
            raise too_long(self._line(self._at))
        self._at = end
        return value

    def _line(self, position: int) -> int:
        return self._lines_passed + self._text.count("\n", 0, position) + 1

    def _invalid(self, position: int) -> Unreadable:
        return Unreadable(
            f"it is not valid JSON at line {self._line(position)}, or is cut short. Mend it or export it again."
        )
