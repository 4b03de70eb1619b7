"""Which files in a folder are input."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from producers.headers.spellings import header_key
from schemas.errors import InputRefused
from schemas.tables import Table

OnIgnored = Callable[[Path, str], None]

REFERENCE_DATA = "reference data, which --reference reads"

_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".xls", ".json", ".jsonl", ".ndjson")
_UNFINISHED = re.compile(r"^[~#]|~$|\.(?:tmp|temp|part|partial|filepart|crdownload|swp|lock|bak)(?:\.|$)", re.I)
_TABLE_NAMES = {header_key(name): table for table in Table for name in (table, table.removesuffix("s"))} | {
    "rosters": Table.ROSTER,
    "chargenumbermaster": Table.CHARGE_NUMBERS,
}


def table_named(name: str) -> Table | None:
    """The table that a file's stem or a sheet's name stands for, as `Roster (2)` does."""
    return _TABLE_NAMES.get(header_key(re.sub(r"[\W\d_]+$", "", name)))


def find_inputs(paths: Iterable[Path], on_ignored: OnIgnored = lambda path, why: None) -> list[Path]:
    """The files of entries, each once. A file that is named outright is never ignored."""
    found: dict[str, Path] = {}
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
            raise InputRefused(f"{path}: there is no such file or folder. Check the path.")
        for file in _entry_files(path, on_ignored) if path.is_dir() else [path]:
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def listing(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError as error:
        raise InputRefused(f"{folder}: {error.strerror}. Check the path and its permissions.") from None


def why_not_data(path: Path) -> str | None:
    if path.name.startswith((".", "__MACOSX")):
        return "hidden"
    if _UNFINISHED.search(path.name):
        return "a temporary or lock file"
    if path.is_dir() and not os.access(path, os.R_OK | os.X_OK):
        return "a folder that you may not open"
    if path.is_dir():
        return "a link to a folder" if path.is_symlink() else None
    if path.suffix.lower() not in _SUFFIXES or path.stem.lower() == "readme" or not path.is_file():
        return "not a file of data"
    return None


def _entry_files(folder: Path, on_ignored: OnIgnored) -> Iterator[Path]:
    for path in listing(folder):
        is_reference = path.name.lower() == "reference" if path.is_dir() else table_named(path.stem)
        if why := why_not_data(path) or (is_reference and REFERENCE_DATA):
            on_ignored(path, why)
        elif path.is_dir():
            yield from _entry_files(path, on_ignored)
        else:
            yield path
