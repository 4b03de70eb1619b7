"""Picks each field's text out of a row, as its binding and mapping direct."""

import fnmatch
import re
from collections.abc import Callable
from operator import itemgetter
from typing import NamedTuple

from producers.headers.binding import Binding
from producers.headers.columns import Header, reader_of
from producers.headers.mapping import Condition
from producers.values.text import Memo, bare


class Texts(NamedTuple):
    """A row's cells by field, empty where the file has no such column."""

    entry_id: str
    employee: str
    charge_number: str
    date_worked: str
    hours: str
    duration: str
    period: str
    recorded: str
    modified: str
    start: str
    end: str
    end_date: str
    zone: str
    exception_code: str
    transferred_from: str
    transferred_on: str
    transfer_approval: str
    posted: str
    remarks: str
    record: str


class Picker:
    """For speed, one `itemgetter` picks every field. What must be worked out is first added to the row's end."""

    def __init__(self, binding: Binding) -> None:
        header, mapping = binding.header, binding.mapping
        places = []
        self._derived: list[Callable[[list[str]], str]] = []
        for field in Texts._fields:
            columns = binding.fields.get(field, [])
            if len(columns) == 1 and len(columns[0].places) == 1:
                places.append(columns[0].places[0])
            elif columns:
                places.append(len(header.names) + len(self._derived))
                self._derived.append(reader_of(columns))
            else:
                places.append(-1)
        self._pick = itemgetter(*places)
        self._names = [reader_of([column]) for column in binding.fields.get("names", [])]
        self._padded = [
            (column.places[0], digits) for name, digits in mapping.digits.items() if (column := header.column(name))
        ]
        self._skips = [(_test(skip, header), skip.reason) for skip in mapping.skip]
        self._reverses = _test(mapping.reversal, header) if mapping.reversal else None

    def texts(self, cells: list[str]) -> Texts:
        for place, digits in self._padded:
            if (text := bare(cells[place])).isdecimal():
                cells[place] = text.zfill(digits)
        derived = [read(cells) for read in self._derived] if self._derived else ()
        return Texts._make(self._pick([*cells, *derived, ""]))

    def names(self, cells: list[str]) -> list[str]:
        return [read(cells) for read in self._names]

    def reason_to_skip(self, cells: list[str]) -> str | None:
        return next((reason for holds, reason in self._skips if holds(cells)), None)

    def is_reversal(self, cells: list[str]) -> bool:
        return bool(self._reverses and self._reverses(cells))


def _test(condition: Condition, header: Header) -> Callable[[list[str]], bool]:
    read = reader_of(header.columns([condition.column]))
    pattern = re.compile("|".join(map(fnmatch.translate, condition.values)), re.I)
    matches = Memo(lambda text: bool(pattern.match(bare(text))))
    return lambda cells: matches[read(cells)]
