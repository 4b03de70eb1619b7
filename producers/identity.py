"""Ids for rows that come without one."""

from collections import Counter

from producers.headers.binding import Binding
from producers.headers.columns import Column
from producers.names import name_key
from producers.pseudonyms import Pseudonyms
from schemas.entries import Row

# Fixed for ever: with another list, every stored row would arrive again as new.
_CONTENT = (
    "employee", "charge_number", "date_worked", "hours", "period", "recorded", "modified", "start", "end",
    "exception_code", "transferred_from", "transferred_on", "transfer_approval", "posted", "remarks",
)  # fmt: skip


class RowIds:
    """Made from parsed values, so that an id is the same however the file was saved."""

    def __init__(self, binding: Binding, pseudonyms: Pseudonyms) -> None:
        self._digest = pseudonyms.content_digest
        self._seen: Counter[bytes] = Counter()
        self._fields: list[int] = []
        self._columns: list[Column] = []
        for name in binding.mapping.key or _CONTENT:
            column = binding.header.column(name)
            bound = (field for field in _CONTENT if column and column in binding.fields.get(field, ()))
            if field := name if name in _CONTENT else next(bound, None):
                self._fields.append(Row._fields.index(field))
            elif column:
                self._columns.append(column)

    def next_for(self, row: Row, cells: list[str]) -> str:
        parts = ["" if (value := row[place]) is None else str(value) for place in self._fields]
        parts += [name_key(column.read(cells)) for column in self._columns]
        digest = self._digest("\x1f".join(parts))
        self._seen[digest] = count = self._seen.get(digest, 0) + 1
        return f"ROW-{digest.hex()}-{count}"
