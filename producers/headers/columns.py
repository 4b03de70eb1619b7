"""Finds a table's header, and which of its columns give which field."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from operator import itemgetter
from typing import NamedTuple

from producers.formats.grid import Grid, Line, Unreadable
from producers.headers.spellings import Spellings, header_key
from producers.limits import MAX_COLUMNS, MAX_TABLE_ROWS, MAX_TITLE_ROWS
from producers.values.text import one_line

_JOIN = re.compile(r" ([+/]) ")
_HINT = re.compile(r"\s*[(\[](?:[ymdh:/. -]+|hours|hrs|optional|required|date)[)\]]\s*$", re.I)
_ZEROS_OR_DASHES = " 0-"


class Column(NamedTuple):
    """One column, or several that are joined, as in `First Name + Last Name`."""

    label: str
    places: tuple[int, ...]
    joint: str = " "

    def read(self, cells: list[str]) -> str:
        return self.joint.join(filter(None, (cells[place].strip() for place in self.places)))


@dataclass(frozen=True)
class Header:
    grid: Grid
    row: int  # 0 for JSON
    names: list[str]
    keys: list[str]

    @classmethod
    def of(cls, grid: Grid, row: int, cells: list[str]) -> "Header":
        if len(cells) > MAX_COLUMNS:
            raise Unreadable(f"it has more than the limit of {MAX_COLUMNS:,} columns. Export fewer.", row)
        return cls(grid, row, [one_line(cell)[:80] for cell in cells], [header_key(cell) for cell in cells])

    def column(self, spelling: str) -> Column | None:
        if (place := self._place(spelling)) is not None:
            return Column(self.names[place], (place,))
        if not (join := _JOIN.search(spelling)):
            return None
        found = [self._place(part) for part in spelling.split(join[0])]
        places = tuple(place for place in found if place is not None)
        if not places or (join[1] == "+" and None in found):
            return None
        label = join[0].join(self.names[place] for place in places)
        return Column(label, places, " " if join[1] == "+" else join[0])

    def columns(self, spellings: Iterable[str]) -> list[Column]:
        return list(dict.fromkeys(filter(None, map(self.column, spellings))))

    def fields(self, spellings: Spellings) -> dict[str, Column]:
        """The best column for each field that has one."""
        return {field: found[0] for field, spelt in spellings.items() if (found := self.columns(spelt))}

    def _place(self, spelling: str) -> int | None:
        key = header_key(spelling)
        if key and key in self.keys:
            return self.keys.index(key)
        hinted = (place for place, name in enumerate(self.names) if name.endswith((")", "]")))
        return next((place for place in hinted if header_key(_HINT.sub("", self.names[place])) == key), None)

    def refuse_repeats(self, columns: Iterable[Column]) -> None:
        for place in (place for column in columns for place in column.places):
            twins = [other for other, key in enumerate(self.keys) if key == self.keys[place]]
            if len(twins) > 1 and any(
                isinstance(cells, list) and len({cells[twin].strip() for twin in twins}) > 1 for _, cells in self.body()
            ):
                raise Unreadable(f"two columns are named {self.names[place]}. Rename or remove one.", self.row)

    def unused(self, columns: Iterable[Column]) -> list[str]:
        used = {place for column in columns for place in column.places}
        return [name for place, name in enumerate(self.names) if name and place not in used]

    def body(self) -> Iterator[Line]:
        """The lines below the header, each with a cell for every column."""
        width = len(self.names)
        for line in self.grid.lines():
            number, cells = line
            if number <= self.row:
                continue
            if len(cells) == width or isinstance(cells, str):
                yield line
            elif "".join(cells[width:]).strip() or (len(cells) > width and _has_a_split_number(cells)):
                yield number, "it has more values than the header. Put quotes around any that hold a separator."
            else:
                yield number, (cells + [""] * width)[:width]

    def whole_body(self, remedy: str) -> list[Line]:
        """For a table, which is held in memory. `remedy` is for one that is too long."""
        lines = list(islice(self.body(), MAX_TABLE_ROWS + 1))
        if len(lines) > MAX_TABLE_ROWS:
            raise Unreadable(f"it has more than the limit of {MAX_TABLE_ROWS:,} rows. {remedy}")
        return lines

    def is_repeated_in(self, cells: list[str]) -> bool:
        return [header_key(cell) for cell in cells] == self.keys


def _has_a_split_number(cells: list[str]) -> bool:
    """An unquoted 7,5 pushes the rest of its row along, which goes unseen where the last cell is empty."""
    return any(whole.isdecimal() and part in ("5", "50", "25", "75") for whole, part in pairwise(cells))


def places_of(columns: dict[str, Column], fields: Iterable[str]) -> list[int]:
    return [place for field in fields if field in columns for place in columns[field].places]


def candidate_headers(grid: Grid) -> Iterator[Header]:
    """The rows that could be the header. Titles and export details may stand above it."""
    if grid.keys is not None:
        yield Header.of(grid, 0, grid.keys)
        return
    for number, cells in islice(grid.lines(), MAX_TITLE_ROWS + 1):
        if isinstance(cells, list) and any(cells):
            yield Header.of(grid, number, cells)


def reader_of(columns: list[Column]) -> Callable[[list[str]], str]:
    """Reads the first of the columns that has a value in a row. SAP fills an empty one with zeros."""
    if len(columns) == 1 and len(columns[0].places) == 1:
        return itemgetter(columns[0].places[0])

    def read(cells: list[str]) -> str:
        for column in columns:
            if (text := column.read(cells)).strip(_ZEROS_OR_DASHES):
                return text
        return ""

    return read
