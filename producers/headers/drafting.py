"""Writes a mapping for a user to edit, also for a file that cannot be read without one."""

import json
from pathlib import Path

from producers.formats.grid import Unreadable
from producers.formats.opening import open_file, refusing
from producers.headers.binding import Binding, best_binding
from producers.headers.mapping import Condition
from producers.headers.spellings import ENTRY_FIELDS
from producers.options import ReadOptions

_SETTINGS = {
    "date_order": ("mdy", "or dmy"),
    "decimal_mark": ("point", "or comma"),
    "duration_unit": ("hours", "or minutes or seconds: what a bare number counts"),
    "key": (["employee", "date_worked", "charge_number"], "what tells rows apart, where they have no id"),
}


def draft_mapping(path: Path, options: ReadOptions) -> str:
    with refusing(path.name):
        if not (grids := open_file(path, options.encoding).grids):
            raise Unreadable("it holds records, which need no mapping. Submit it as it is.")
        binding = best_binding(grids, options)
    mapping = binding.mapping
    lines = [
        "# A chargewatch mapping. Try it with: chargewatch inspect FILE --mapping THIS_FILE",
        f"# The file's columns: {', '.join(filter(None, binding.header.names))}",
        "",
        f"daily = {as_toml(mapping.daily)} # false where a row sums several days",
    ]
    for name, (example, hint) in _SETTINGS.items():
        value = getattr(options, name, None) or getattr(mapping, name)
        lines.append(f"{'' if value else '# '}{name} = {as_toml(value or example)} # {hint}")
    lines += [f"original = {as_toml(mapping.original)}"] if mapping.original else []
    lines += ["", '# Of a list, the first with a value is used. "A + B" joins two columns. [] reads none.', "[columns]"]
    lines += [_column_line(binding, field, options) for field in ENTRY_FIELDS if field != "record"]
    if mapping.digits:
        lines += ["", "[digits]", *(f"{as_toml(name)} = {digits}" for name, digits in mapping.digits.items())]
    for skip in mapping.skip:
        lines += _condition("[[skip]]", skip)
    lines += _condition("[reversal]", mapping.reversal) if mapping.reversal else []
    return "\n".join(lines) + "\n"


def _column_line(binding: Binding, field: str, options: ReadOptions) -> str:
    labels = [column.label for column in binding.fields.get(field, [])]
    if labels or binding.mapping.columns.get(field) == ():
        return f"{field} = {as_toml(labels[0] if len(labels) == 1 else labels)}"
    return f'# {field} = ""' + (" # required" if field in binding.missing(options.employee) else "")


def _condition(heading: str, condition: Condition) -> list[str]:
    return ["", heading, *(f"{name} = {as_toml(value)}" for name, value in condition.model_dump().items())]


def as_toml(value: object) -> str:
    """JSON spells strings, lists and truth values as TOML does."""
    return json.dumps(value, ensure_ascii=False)
