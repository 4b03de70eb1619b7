"""CSV and TSV, with whichever separator the file uses."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from producers.formats.decoding import TextFile
from producers.formats.grid import Grid, Line
from producers.headers.spellings import KNOWN_HEADERS, header_key
from producers.limits import MAX_ROW_CHARS, MAX_TITLE_ROWS

_SEPARATORS = {",": "CSV", ";": "CSV with semicolons", "\t": "TSV", "|": "CSV with bars"}
_MOST_LINES_IN_A_ROW = 250
_OPEN_QUOTE = 'a quotation mark opens a value and none closes it. Close it, or write it twice ("").'
_CUT_SHORT = "the file ends in the middle of this row. Export it again."

csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARS))


def delimited_grid(file: TextFile) -> Grid:
    separator = _separator(file.head())
    return Grid(
        _SEPARATORS[separator],
        partial(_lines, file, separator),
        usual_mark="point" if separator == "," else None,
    )


def _separator(head: str) -> str:
    if (stated := re.match(r'"?sep=(.)', head, re.I)) and stated[1] in _SEPARATORS:
        return stated[1]
    lines = re.sub(r'"[^"]*"', "", head).split("\n")[: 2 * MAX_TITLE_ROWS]

    def fit(separator: str) -> tuple[int, int]:
        """Whether it splits a line into column names, and then how evenly it splits them all."""
        counts = Counter(line.count(separator) for line in lines)
        return _column_names(lines, separator), max(count * times * times for count, times in counts.items())

    return max(_SEPARATORS, key=fit)


def has_a_header(text: str) -> bool:
    lines = text.split("\n")[: MAX_TITLE_ROWS + 1]
    return any(_column_names(lines, separator) for separator in _SEPARATORS)


def _column_names(lines: list[str], separator: str) -> int:
    """The most that any line has. One or two may be chance, and count as none."""
    names = max(len(KNOWN_HEADERS.intersection(map(header_key, line.split(separator)))) for line in lines)
    return names if names > 2 else 0


def _lines(file: TextFile, separator: str) -> Iterator[Line]:
    """Rows are numbered as a spreadsheet shows them, so a quoted line break starts no new one."""
    unread = file.lines()
    again: deque[str] = deque()
    number = 0
    widths = deque([0, 0], maxlen=2)
    while line := again.popleft() if again else next(unread, ""):
        number += 1
        cells = _quoted_cells(line, separator, again, unread) if '"' in line else line.rstrip("\n").split(separator)
        if line.startswith("```"):
            cells = []
        elif line[-1] != "\n" and 1 < len(cells) < widths[0] == widths[1] and "total" not in line.lower():
            cells = _CUT_SHORT
        widths.append(len(cells))
        yield number, cells


def _quoted_cells(first: str, separator: str, again: deque[str], unread: Iterator[str]) -> list[str] | str:
    """The lines that an unclosed quote would swallow are put back, so that it costs only its own row."""
    taken: list[str] = []

    def following() -> Iterator[str]:
        yield first
        size = len(first)
        while len(taken) < _MOST_LINES_IN_A_ROW and size < MAX_ROW_CHARS:
            if not (line := again.popleft() if again else next(unread, "")):
                return
            taken.append(line)
            size += len(line)
            yield line

    with suppress(csv.Error):
        return next(csv.reader(following(), delimiter=separator, skipinitialspace=True, strict=True))
    again.extendleft(reversed(taken))
    if first.count('"') % 2:
        return _OPEN_QUOTE
    return next(csv.reader([first.rstrip("\n")], delimiter=separator, skipinitialspace=True))
