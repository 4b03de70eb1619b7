"""The feed: a quarter's rows out of order, some of them wrong at first, and amendments that come last."""

import csv
import random
import shutil
from pathlib import Path
from typing import NamedTuple

from evals.generate.files import write_csv
from evals.generate.quarter import RowPlan
from evals.generate.rows import write_expected, write_rows

_MIN_FILES = 6
_ROWS_A_FILE = 5_000
_WRONG_SHARE = 0.01
_WRONG_HOURS = "17.0"  # flags the whole day, and moves a ceiling's crossing
_FIRST_TABLES = ("charge_numbers.csv", "roster.csv")


class File(NamedTuple):
    path: Path
    rows: int


class Feed(NamedTuple):
    first_tables: Path
    files: list[File]  # the last one holds the corrections
    amended_tables: Path
    expected: dict[str, str]  # each entry's pattern after the close


def write_feed(folder: Path, rows: int, seed: int) -> Feed:
    plan = RowPlan(rows=rows, seed=seed, shuffled=True)
    write_rows(folder, plan)
    write_expected(folder, plan)
    first_tables = folder / "first-tables"
    first_tables.mkdir()
    for name in _FIRST_TABLES:
        shutil.copy(folder / "reference" / name, first_tables)

    header, *entries = _read(folder / "entries.csv")
    corrections = []
    for entry in random.Random(seed).sample(entries, round(rows * _WRONG_SHARE)):
        corrections.append(entry.copy())
        entry[header.index("hours")] = _WRONG_HOURS
    count = max(_MIN_FILES, rows // _ROWS_A_FILE)
    parts = {f"part-{number + 1}.csv": entries[number::count] for number in range(count)}
    files = []
    for name, part in (parts | {"corrections.csv": corrections}).items():
        write_csv(folder / name, header, part)
        files.append(File(folder / name, len(part)))
    expected = {row[0]: row[1] for row in _read(folder / "patterns.csv")[1:]}
    return Feed(first_tables, files, folder / "reference", expected)


def _read(path: Path) -> list[list[str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))
