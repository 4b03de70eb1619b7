"""Lets an analyst say which column of an export is which, where its header does not."""

from dataclasses import dataclass, replace
from pathlib import Path

from producers.formats.opening import open_file, refusing
from producers.headers.binding import best_binding
from producers.headers.drafting import as_toml
from producers.headers.mapping import PLAIN
from producers.options import ReadOptions

FIELDS = (
    "employee",
    "charge_number",
    "date_worked",
    "hours",
    "entry_id",
    "recorded",
    "start",
    "end",
    "exception_code",
    "transferred_from",
    "transferred_on",
    "transfer_approval",
    "remarks",
)
_FEWEST_COLUMNS = 3  # a charge number, a date and hours, since the employee may be an option


@dataclass(frozen=True)
class ColumnChoice:
    file: str
    columns: list[str]
    read_as: dict[str, str | None]  # for each of FIELDS
    missing: list[str]

    @property
    def mapping(self) -> str:
        return mapping_of(self.read_as)


def mapping_of(chosen: dict[str, str | None]) -> str:
    """The mapping file for the columns chosen, by field. A field with no column is never read."""
    lines = [f"{field} = {as_toml(column or [])}\n" for field, column in chosen.items()]
    return "".join(["[columns]\n", *lines]) if lines else ""


def choice_for(path: Path, name: str, options: ReadOptions) -> ColumnChoice | None:
    """`None` where the file's own header is enough, or where no choice of columns would help."""
    with refusing(name):
        if not (grids := open_file(path, options.encoding).grids):
            return None
        unaided = best_binding(grids, replace(options, mapping=None))
        columns = [column for column in unaided.header.names if column]
        if unaided.is_readable(options.employee) or unaided.mapping != PLAIN or len(columns) < _FEWEST_COLUMNS:
            return None
        aided = best_binding(grids, options)
    read_as = {field: aided.label(field) if field in aided.fields else None for field in FIELDS}
    joined = [each for each in read_as.values() if each and each not in columns]  # such as First Name + Last Name
    return ColumnChoice(name, columns + joined, read_as, aided.missing(options.employee))
