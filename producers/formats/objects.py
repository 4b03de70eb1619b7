"""JSON objects as rows, with a column for each of their members."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any

from producers.formats.decoding import TextFile
from producers.formats.grid import Grid, Line, Unreadable
from producers.formats.json_text import TOO_DEEP, Fault, Items, has_an_object_a_line, json_items
from producers.headers.spellings import header_key
from producers.limits import MAX_COLUMNS, MAX_NESTING
from producers.values.text import SEVERAL_VALUES

_column_of = lru_cache(maxsize=2 * MAX_COLUMNS)(header_key)


def json_grid(file: TextFile) -> Grid:
    items = partial(json_items, file)
    keys: dict[str, str] = {}
    previous: list[str] = []
    for number, item in items():
        if isinstance(item, dict) and (names := list(_flattened(item, number))) != previous:
            previous = names
            for name in names:
                keys.setdefault(_column_of(name), name)
        if len(keys) > MAX_COLUMNS:
            raise Unreadable(f"it has more than the limit of {MAX_COLUMNS:,} fields. Send fewer.", number)
    name = "JSON Lines" if has_an_object_a_line(file.head()) else "JSON"
    return Grid(name, partial(_lines, items, list(keys)), list(keys.values()))


def _lines(items: Callable[[], Items], columns: list[str]) -> Iterator[Line]:
    for number, item in items():
        if isinstance(item, dict):
            cells: dict[str, str] = {}
            for key, value in _flattened(item, number).items():
                if value and cells.setdefault(_column_of(key), value) != value:
                    cells[_column_of(key)] = SEVERAL_VALUES  # as under both `hours` and `Hours`
            yield number, [cells.get(column, "") for column in columns]
        elif isinstance(item, Fault):
            yield number, item
        else:
            yield number, "it is not a JSON object. Write each entry as {...}, with named fields."


def _flattened(item: dict[str, Any], number: int, depth: int = 1) -> dict[str, str]:
    """{"project": {"code": 7}} has the column `project code`."""
    if depth > MAX_NESTING:
        raise Unreadable(TOO_DEEP, number)
    if set(map(type, item.values())) == {str}:
        return item
    flat: dict[str, str] = {}
    for key, value in item.items():
        if isinstance(value, Fault):
            flat[key] = SEVERAL_VALUES
        elif isinstance(value, str):
            flat[key] = value
        elif isinstance(value, dict):
            flat |= {f"{key} {inner}": text for inner, text in _flattened(value, number, depth + 1).items()}
        elif isinstance(value, list):
            _flattened({str(place): each for place, each in enumerate(value)}, number, depth + 1)  # for its depth
            flat[key] = SEVERAL_VALUES if value else ""
        else:
            flat[key] = "" if value is None else str(value).lower()
    return flat
