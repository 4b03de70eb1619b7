"""Files of reference tables."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from producers.conventions import Rows, date_evidence, mark_evidence, settle_mark, settle_order
from producers.files import sha256_of
from producers.filler import filler_reason, is_total
from producers.folders import listing, table_named, why_not_data
from producers.formats.grid import Grid, Unreadable
from producers.formats.opening import open_file, refusing
from producers.headers.columns import Column, Header, candidate_headers
from producers.headers.spellings import TABLE_FIELDS, header_key
from producers.limits import MAX_TABLE_ROWS
from producers.options import ReadOptions
from producers.pseudonyms import Pseudonyms
from producers.tables.rows import DATE_FIELDS, HOURS_FIELDS, BadTableRow, TableRowReader
from producers.values.text import one_line
from schemas.entries import Rejected
from schemas.errors import InputRefused
from schemas.policy import Policy
from schemas.tables import ChargeNumber, Person, Table, TableRow

_REQUIRED = {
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
    Table.CHARGE_NUMBERS: {"ceilinghours", "openinghours", "parent"},
    Table.NOTES: {"text"},
}
_TABLE_LIST = ", ".join(Table)


@dataclass(frozen=True)
class TableFile:
    table: Table
    name: str
    sha256: str
    rows: tuple[TableRow, ...]
    skipped: int
    rejected: list[Rejected]
    warnings: tuple[str, ...] = ()


class _Found(NamedTuple):
    table: Table
    name: str
    sha256: str
    grid: Grid
    warnings: list[str]


def read_tables(
    path: Path,
    options: ReadOptions,
    key: bytes,
    policy: Policy,
    people: Sequence[Person] = (),
    others: Sequence[Person] = (),
) -> list[TableFile]:
    """The tables in a folder, file or workbook. A people table comes first, and replaces `people` but not `others`."""
    files = [file for file in listing(path) if not why_not_data(file) and file.is_file()] if path.is_dir() else [path]
    found: dict[Table, _Found] = {}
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
        raise InputRefused(f"{path}: it holds no reference table. Name each file for its table: {_TABLE_LIST}.")
    tables = []
    if people_table := found.pop(Table.PEOPLE, None):
        tables.append(_with_shared_aliases_noted(_read(people_table, options, Pseudonyms(key, policy))))
        people = [row for row in tables[0].rows if isinstance(row, Person)]
    pseudonyms = Pseudonyms(key, policy, [*people, *others])
    tables += [_read(found[table], options, pseudonyms) for table in Table if table in found]
    ignored = [f"{one_line(name)}, beside it, is not named for a table and was not read." for name in unknown]
    return [replace(tables[0], warnings=(*tables[0].warnings, *ignored)), *tables[1:]]


def _tables_in(path: Path, options: ReadOptions) -> list[_Found]:
    name = one_line(path.name)
    with refusing(name):
        opened = open_file(path, options.encoding)
        by_file = table_named(path.stem) if len(opened.grids) == 1 else None
        return [
            _Found(table, label, sha256_of(path), grid, opened.warnings)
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
            if is_hinted and not _missing(table, _columns(table, header)):
                return table
    return None


def _columns(table: Table, header: Header) -> dict[str, Column]:
    found = {field: header.columns(spellings) for field, spellings in TABLE_FIELDS[table].items()}
    return {field: columns[0] for field, columns in found.items() if columns}


def _missing(table: Table, columns: dict[str, Column]) -> list[str]:
    missing = [field for field in _REQUIRED[table] if field not in columns]
    if table is Table.AMENDMENTS and not columns.keys() & {"new_end", "new_ceiling"}:
        missing.append("new_end or new_ceiling")
    return missing


def _header(table: Table, grid: Grid) -> tuple[Header, dict[str, Column]]:
    candidates = [(header, _columns(table, header)) for header in candidate_headers(grid)]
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


def _read(found: _Found, options: ReadOptions, pseudonyms: Pseudonyms) -> TableFile:
    table, warnings = found.table, list(found.warnings)
    with refusing(found.name):
        header, columns = _header(table, found.grid)
        lines = list(islice(header.body(), MAX_TABLE_ROWS + 1))
        if len(lines) > MAX_TABLE_ROWS:
            raise Unreadable(f"it has more than the limit of {MAX_TABLE_ROWS:,} rows. Split it by --source.")
        rejected = [Rejected(number, cells) for number, cells in lines if isinstance(cells, str)]
        data = [
            (number, cells)
            for number, cells in lines
            if isinstance(cells, list) and not _is_filler(table, header, columns, number, cells)
        ]
        skipped = len(lines) - len(data) - len(rejected)
        reader = _reader(data, header, columns, options, pseudonyms, warnings)
        rows: dict[TableRow, int] = {}
        for number, cells in data:
            try:
                new = [row for row in reader.read(table, cells) if row not in rows]
                rows |= dict.fromkeys(new, number)
                skipped += not new
            except BadTableRow as fault:
                rejected.append(Rejected(number, str(fault)))
        _refuse_if_partial(table, sorted(rejected))
        _refuse_if_contradictory(rows)
    absent = [field for field in TABLE_FIELDS[table] if field not in columns]
    if absent and (unused := header.unused(columns.values())):
        warnings.append(f"Columns not read: {', '.join(unused[:10])}. It has none for {', '.join(absent)}.")
    return TableFile(table, found.name, found.sha256, tuple(rows), skipped, sorted(rejected), tuple(warnings))


def _is_filler(table: Table, header: Header, columns: dict[str, Column], row: int, cells: list[str]) -> bool:
    identifying = [columns[field].read(cells) for field in _REQUIRED[table] if field in columns and field != "text"]
    return bool(filler_reason(header, row, cells)) or is_total(cells, identifying)


def _reader(
    data: Rows,
    header: Header,
    columns: dict[str, Column],
    options: ReadOptions,
    pseudonyms: Pseudonyms,
    warnings: list[str],
) -> TableRowReader:
    dates, marks = date_evidence(), mark_evidence()
    dates.take(data, [columns[field].places[0] for field in DATE_FIELDS if field in columns])
    marks.take(data, [columns[field].places[0] for field in HOURS_FIELDS if field in columns])
    # The flag may be meant for the entries beside this table, so what the table itself shows comes first.
    order = settle_order(dates, None if len(dates.shown) == 1 else options.date_order, warnings)
    mark = options.decimal_mark or settle_mark(marks, header.grid.usual_mark)
    return TableRowReader(columns, order, mark, pseudonyms)


def _refuse_if_partial(table: Table, rejected: list[Rejected]) -> None:
    """A lost master row only leaves checks unmade. Any other lost row could be the one that clears someone."""
    if rejected and table is not Table.CHARGE_NUMBERS:
        others = ", ".join(str(each.row) for each in rejected[1:11])
        raise Unreadable(
            f"{rejected[0].reason}{f' Other rows to mend: {others}.' if others else ''} "
            f"None of the {table} table was taken, since part of it could flag people wrongly.",
            rejected[0].row,
        )


def _refuse_if_contradictory(rows: dict[TableRow, int]) -> None:
    master: dict[str, ChargeNumber] = {}
    for row, number in rows.items():
        if isinstance(row, ChargeNumber) and (first := master.setdefault(row.charge_number, row)) != row:
            raise Unreadable(f"row {rows[first]} has this charge number with other values. Keep one.", number)
    rooted: set[str] = set()
    for row in master.values():
        line: set[str] = set()
        ancestor: ChargeNumber | None = row
        while ancestor and ancestor.charge_number not in rooted:
            if ancestor.charge_number in line:
                raise Unreadable("this charge number is its own ancestor. Correct its parent.", rows[ancestor])
            line.add(ancestor.charge_number)
            ancestor = master.get(ancestor.parent or "")
        rooted |= line


def _with_shared_aliases_noted(file: TableFile) -> TableFile:
    owners = Counter(row.alias for row in file.rows if isinstance(row, Person))
    if not (shared := sum(count > 1 for count in owners.values())):
        return file
    warning = f"Aliases that stand for more than one employee, and so join nobody: {shared}."
    return replace(file, warnings=(*file.warnings, warning))
