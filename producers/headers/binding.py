"""Binds a file's columns to the fields of an entry, by a mapping and the ordinary spellings."""

from dataclasses import dataclass

from producers.formats.grid import Grid, Unreadable, chosen_sheets
from producers.headers.columns import Column, Header, candidate_headers
from producers.headers.mapping import Mapping, builtin_mappings, load_mapping, recognised
from producers.headers.spellings import ENTRY_FIELDS, PROJECT_NAMES
from producers.options import ReadOptions

_REQUIRED = ("employee", "charge_number", "date_worked", "hours")
_UNJUDGED = ("names", "remarks")  # no answer depends on which of two such columns is read


@dataclass(frozen=True)
class Binding:
    header: Header
    mapping: Mapping
    fields: dict[str, list[Column]]  # only those that the file has

    def label(self, field: str) -> str:
        return self.fields[field][0].label if field in self.fields else field

    def missing(self, employee: str | None) -> list[str]:
        """The required fields that nothing gives."""
        given = set(self.fields)
        if employee:
            given.add("employee")
        if "start" in given:
            given.add("date_worked")
        if "duration" in given or {"start", "end"} <= given:
            given.add("hours")
        return [field for field in _REQUIRED if field not in given]

    def is_readable(self, employee: str | None) -> bool:
        has_no_objects = self.header.grid.keys == []
        return has_no_objects or "record" in self.fields or not self.missing(employee)


def best_binding(grids: list[Grid], options: ReadOptions) -> Binding:
    """The sheet and header that come nearest to giving entries."""
    chosen = load_mapping(options.mapping) if options.mapping else None
    bindings = [binding for grid in chosen_sheets(grids, options.sheet) if (binding := _best_of(grid, chosen))]
    if not bindings:
        raise Unreadable("it has no header row. Put the column names above the entries.")
    readable = [binding for binding in bindings if binding.is_readable(options.employee)]
    # A roster's start and end can pass for a clock window.
    readable = [each for each in readable if each.fields.keys() & {"hours", "duration"}] or readable
    if len(readable) > 1:
        sheets = ", ".join(str(binding.header.grid.sheet) for binding in readable)
        raise Unreadable(f"several sheets hold entries: {sheets}. Choose one with --sheet.")
    return max(readable or bindings, key=_fit)


def require_columns(binding: Binding, employee: str | None) -> None:
    header, mapping = binding.header, binding.mapping
    if header.grid.keys == []:
        return
    if not binding.is_readable(employee):
        raise _lacking(binding, binding.missing(employee))
    header.refuse_repeats(
        column for field, columns in binding.fields.items() if field not in _UNJUDGED for column in columns
    )
    absent = [name for name in mapping.key if name not in binding.fields and not header.column(name)]
    # A built-in mapping names all that its system may export. In a user's own, a column not found is a slip.
    if mapping not in builtin_mappings().values():
        absent += [named[0] for field, named in mapping.columns.items() if named and field not in binding.fields]
    if absent:
        raise Unreadable(f"it has no column {absent[0]}, which the mapping names. Correct one of them.")


def _lacking(binding: Binding, missing: list[str]) -> Unreadable:
    if missing == ["employee"]:
        return Unreadable(
            "it has no employee column. If the hours are one person's, say whose with --employee; "
            "otherwise name the column with --mapping."
        )
    # With so little recognised, this row may be somebody's entry and no header.
    seen = f" Its columns are {', '.join(binding.header.names[:30])}." if len(binding.fields) > 1 else ""
    return Unreadable(
        f"it has no column for {', '.join(missing)}.{seen} Rename the columns, or name them with --mapping: "
        "`chargewatch inspect FILE --write-mapping my.toml` writes one to edit."
        + (" If it is a reference table, give it with --reference." if "hours" in missing else "")
    )


def _best_of(grid: Grid, mapping: Mapping | None) -> Binding | None:
    best = None
    for header in candidate_headers(grid):
        binding = _bind(header, mapping or recognised(header.keys))
        if not binding.missing(None):
            return binding
        if best is None or _fit(binding) > _fit(best):
            best = binding
    return best


def _fit(binding: Binding) -> tuple[int, int, int]:
    return -len(binding.missing(None)), len(binding.fields), sum(map(bool, binding.header.names))


def _bind(header: Header, mapping: Mapping) -> Binding:
    fields = {field: header.columns(named) for field, named in mapping.columns.items()}
    taken = {column for columns in fields.values() for column in columns}
    for field, spellings in ENTRY_FIELDS.items():
        if field == "names":
            fields.setdefault(field, header.columns(spellings))
        elif field not in fields:
            fields[field] = [column for column in header.columns(spellings) if column not in taken][:1]
    if "charge_number" not in mapping.columns:
        names = [column for column in header.columns(PROJECT_NAMES) if column not in taken]
        fields["charge_number"] = list(dict.fromkeys(fields["charge_number"] + names))
    return Binding(header, mapping, {field: fields[field] for field in ENTRY_FIELDS if fields[field]})
