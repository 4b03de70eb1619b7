"""A folder into which exports are dropped. Its files are read, and never moved or changed."""

import os
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from ledger import cursors
from ledger.connection import Ledger
from producers.files import file_version
from producers.folders import REFERENCE_DATA, find_inputs, listing, table_named, why_not_data
from schemas.errors import InputRefused
from schemas.tables import Table

Store = Callable[[Path], None]


class Watcher:
    """Stores each file once it is whole, and again whenever it changes."""

    def __init__(
        self,
        ledger: Ledger,
        folder: Path,
        store_entries: Store,
        store_table: Store,
        on_refusal: Callable[[InputRefused], None],
        quiet_seconds: float,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._ledger, self._folder = ledger, folder
        self._store_entries, self._store_table, self._on_refusal = store_entries, store_table, on_refusal
        self._quiet_seconds, self._clock = quiet_seconds, clock
        self._first_seen: dict[tuple[Path, str], float] = {}
        self._dealt_with: set[tuple[Path, str]] = set()

    def look(self) -> None:
        """One pass. If the ledger fails part of the way, the next pass takes up what is left."""
        tables, entries = self._files()
        present = [(path, version) for path in (*tables, *entries) if (version := _version(path))]
        now = self._clock()
        self._first_seen = {file: self._first_seen.get(file, now) for file in present}
        self._dealt_with.intersection_update(present)
        waiting = [file for file in present if file not in self._dealt_with]
        being_written = _open_for_writing() if waiting else set()
        for path, version in waiting:
            is_quiet = now - self._first_seen[path, version] >= self._quiet_seconds
            if is_quiet and os.path.realpath(path) not in being_written and _version(path) == version:
                self._take(path, version, self._store_table if path in tables else self._store_entries)
            elif table_named(path.stem) is Table.PEOPLE:
                return  # it decides the pseudonyms of everything after it

    def _files(self) -> tuple[list[Path], list[Path]]:
        tables: list[Path] = []

        def collect(path: Path, why: str) -> None:
            if why == REFERENCE_DATA:
                files = listing(path) if path.is_dir() else [path]
                tables.extend(file for file in files if file.is_file() and not why_not_data(file))

        entries = find_inputs([self._folder], collect)
        return sorted(tables, key=lambda path: table_named(path.stem) is not Table.PEOPLE), entries

    def _take(self, path: Path, version: str, store: Store) -> None:
        """A refusal is not kept in the ledger, so that a restart with the right flag tries the file again."""
        cursor = f"watch:{sha256(os.fsencode(path.absolute())).hexdigest()[:32]}"
        if cursors.get(self._ledger, cursor) != version:
            try:
                store(path)
            except InputRefused as refusal:
                self._on_refusal(refusal)
            else:
                cursors.move(self._ledger, cursor, version)
        self._dealt_with.add((path, version))


def _version(path: Path) -> str | None:
    try:
        return "{}:{}".format(*file_version(path))
    except OSError:
        return None  # it has just been moved away


def _open_for_writing() -> set[str]:
    """Catches a writer that has stalled, where the system shows us its processes."""
    paths = set()
    with suppress(OSError):
        for process in Path("/proc").iterdir():
            with suppress(OSError):
                for descriptor in (process / "fd").iterdir():
                    with suppress(OSError):
                        if descriptor.lstat().st_mode & stat.S_IWUSR:
                            paths.add(str(descriptor.readlink()))
    return paths
