"""Which reference table a file or a sheet holds, and where its columns are."""

from pathlib import Path
from typing import NamedTuple

from producers.files import sha256_of
from producers.folders import listing, table_named, why_not_data
from producers.formats.grid import Grid, Unreadable
from producers.formats.opening import open_file, refusing
from producers.headers.columns import Column, Header, candidate_headers
from producers.headers.spellings import TABLE_FIELDS, header_key
from producers.options import ReadOptions
from producers.values.text import one_line
from schemas.errors import InputRefused
from schemas.tables import Table

REQUIRED = {
    Table.CHARGE_NUMBERS: ("charge_number",),
    Table.ROSTER: ("employee", "charge_number"),
    Table.AMENDMENTS: ("charge_number", "effective"),
    Table.NOTES: ("date", "text"),
    Table.PEOPLE: ("employee", "alias"),
}
# Any of these columns gives away the table in a file that is not named for it.
_TELLING = {
    Table.AMENDMENTS: {"amendment", "newend", "newceiling"},
    Table.PEOPLE: {"alias"},
    Table.ROSTER: {"effectivefrom", "effectiveto", "fulltime"},
    Table.CHARGE_NUMBERS: {"ceilinghours", "openinghours", "parent", "popstart", "periodofperformancestart"},
    Table.NOTES: {"text"},
}


class FoundTable(NamedTuple):
    table: Table
    name: str
    sha256: str
    grid: Grid
    warnings: list[str]


def find_tables(path: Path, options: ReadOptions) -> tuple[dict[Table, FoundTable], list[str]]:
    """The tables in a folder, file or workbook, and the names of the files that hold none."""
    files = [file for file in listing(path) if not why_not_data(file) and file.is_file()] if path.is_dir() else [path]
    found: dict[Table, FoundTable] = {}
    unknown = []
    for file in files:
        tables_here = _tables_in(file, options)
        unknown += [] if tables_here else [file.name]
        for each in tables_here:
            if (first := found.setdefault(each.table, each)) is not each:
                raise InputRefused(
                    f"{first.name} and {each.name} both hold the {each.table} table. "
                    "Remove one, or submit each with its own --source."
                )
    if not found:
        raise InputRefused(f"{path}: it holds no reference table. Name each file for its table: {', '.join(Table)}.")
    return found, unknown


def _tables_in(path: Path, options: ReadOptions) -> list[FoundTable]:
    name = one_line(path.name)
    with refusing(name):
        opened = open_file(path, options.encoding)
        by_file = table_named(path.stem) if len(opened.grids) == 1 else None
        return [
            FoundTable(table, label, sha256_of(path), grid, opened.warnings)
            for grid in opened.grids
            for label in [f"{name} ({one_line(grid.sheet)})" if grid.sheet and len(opened.grids) > 1 else name]
            if (table := by_file or table_named(grid.sheet or "") or _table_shown(grid, path.stem))
        ]


def _table_shown(grid: Grid, stem: str) -> Table | None:
    for header in candidate_headers(grid):
        if "hours" in header.keys:
            return None
        for table, telling in _TELLING.items():
            is_hinted = header_key(table) in header_key(stem) or telling.intersection(header.keys)
            if is_hinted and not _missing(table, header.fields(TABLE_FIELDS[table])):
                return table
    return None


def _missing(table: Table, columns: dict[str, Column]) -> list[str]:
    missing = [field for field in REQUIRED[table] if field not in columns]
    if table is Table.AMENDMENTS and not columns.keys() & {"new_end", "new_ceiling"}:
        missing.append("new_end or new_ceiling")
    return missing


def table_header(table: Table, grid: Grid) -> tuple[Header, dict[str, Column]]:
    candidates = [(header, header.fields(TABLE_FIELDS[table])) for header in candidate_headers(grid)]
    if not candidates:
        raise Unreadable(f"it has no header row. Give it the columns {', '.join(TABLE_FIELDS[table])}.")
    header, columns = max(candidates, key=lambda candidate: len(candidate[1]))
    if (missing := _missing(table, columns)) and grid.keys != []:
        raise Unreadable(
            f"it has no column for {', '.join(missing)}. "
            f"Name the columns of the {table} table {', '.join(TABLE_FIELDS[table])}."
        )
    header.refuse_repeats(columns.values())
    return header, columns
