"""Reads reference tables whole, and refuses one that is partial or contradicts itself."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from producers.conventions import settle_table
from producers.filler import filler_reason, is_total
from producers.formats.grid import Unreadable
from producers.formats.opening import refusing
from producers.headers.columns import Column, Header, places_of
from producers.headers.spellings import TABLE_FIELDS
from producers.options import ReadOptions
from producers.pseudonyms import Pseudonyms
from producers.tables.finding import REQUIRED, FoundTable, find_tables, table_header
from producers.tables.rows import DATE_FIELDS, HOURS_FIELDS, TableRowReader
from producers.values.text import BadRow, one_line
from schemas.entries import Rejected
from schemas.policy import Policy
from schemas.tables import ChargeNumber, Person, Table, TableRow


@dataclass(frozen=True)
class TableFile:
    table: Table
    name: str
    sha256: str
    rows: tuple[TableRow, ...]
    skipped: int
    rejected: list[Rejected]
    warnings: tuple[str, ...] = ()


def read_tables(
    path: Path,
    options: ReadOptions,
    key: bytes,
    policy: Policy,
    people: Sequence[Person] = (),
    others: Sequence[Person] = (),
) -> list[TableFile]:
    """The tables in a folder, file or workbook. A people table comes first, and replaces `people` but not `others`."""
    found, unknown = find_tables(path, options)
    tables = []
    if people_table := found.pop(Table.PEOPLE, None):
        tables.append(_with_shared_aliases_noted(_read(people_table, options, Pseudonyms(key, policy))))
        people = [row for row in tables[0].rows if isinstance(row, Person)]
    pseudonyms = Pseudonyms(key, policy, [*people, *others])
    tables += [_read(found[table], options, pseudonyms) for table in Table if table in found]
    remedy = f"If it is a table, name it for one: {', '.join(Table)}."
    ignored = [f"{one_line(name)}, beside it, was not read. {remedy}" for name in unknown]
    return [replace(tables[0], warnings=(*tables[0].warnings, *ignored)), *tables[1:]]


def _read(found: FoundTable, options: ReadOptions, pseudonyms: Pseudonyms) -> TableFile:
    table, warnings = found.table, list(found.warnings)
    with refusing(found.name):
        header, columns = table_header(table, found.grid)
        lines = header.whole_body("Split it by --source.")
        rejected = [Rejected(number, cells) for number, cells in lines if isinstance(cells, str)]
        data = [
            (number, cells)
            for number, cells in lines
            if isinstance(cells, list) and not _is_filler(table, header, columns, number, cells)
        ]
        skipped = len(lines) - len(data) - len(rejected)
        dated, numbered = places_of(columns, DATE_FIELDS), places_of(columns, HOURS_FIELDS)
        order, mark = settle_table(data, dated, numbered, options, header.grid.usual_mark)
        reader = TableRowReader(columns, order, mark, pseudonyms)
        rows: dict[TableRow, int] = {}
        for number, cells in data:
            try:
                new = [row for row in reader.read(table, cells) if row not in rows]
                rows |= dict.fromkeys(new, number)
                skipped += not new
            except BadRow as fault:
                rejected.append(Rejected(number, str(fault)))
        _refuse_if_partial(table, sorted(rejected))
        _refuse_if_contradictory(rows)
    absent = [field for field in TABLE_FIELDS[table] if field not in columns]
    if absent and (unused := header.unused(columns.values())):
        warnings.append(f"Columns not read: {', '.join(unused[:10])}. It has none for {', '.join(absent)}.")
    return TableFile(table, found.name, found.sha256, tuple(rows), skipped, sorted(rejected), tuple(warnings))


def _is_filler(table: Table, header: Header, columns: dict[str, Column], row: int, cells: list[str]) -> bool:
    identifying = [columns[field].read(cells) for field in REQUIRED[table] if field in columns and field != "text"]
    return bool(filler_reason(header, row, cells)) or is_total(cells, identifying)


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
