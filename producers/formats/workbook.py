"""xlsx workbooks. A sheet is loaded whole, so its size is checked first."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from functools import cache, partial
from pathlib import Path
from typing import IO
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from producers.formats.grid import Grid, Line, Unreadable
from producers.limits import MAX_PACKING_RATIO, MAX_WORKBOOK_BYTES, MAX_WORKBOOK_CELLS

_CHUNK = 1 << 22
_DAMAGED = "it is not a whole xlsx workbook. Open it in a spreadsheet, and save it again as xlsx or CSV."
_SIGNS_OF_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, ElementTree.ParseError, CalamineError),
    *(LookupError, EOFError, RuntimeError, ValueError),  # a missing part, a password, an unknown packing method
)
_COLUMN = re.compile(rb"""r=["']([A-Za-z]{1,7})\d""")
_ROW = re.compile(rb"""r=["'][A-Za-z]{0,7}(\d{1,12})["']""")
_ERROR_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^<>]{0,60} t="e"')

Errors = dict[int, list[int]]  # for each row, the columns that hold an error such as #REF!


def looks_like_workbook(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(4)
    if start == b"\xd0\xcf\x11\xe0":
        raise Unreadable("it is an old or password-protected workbook. Save it as plain xlsx or CSV.")
    return start == b"PK\x03\x04"


def workbook_grids(path: Path) -> list[Grid]:
    """A grid for each sheet that is not hidden."""
    try:
        errors = _look_over(path)
        with path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
    except _SIGNS_OF_DAMAGE:
        raise Unreadable(_DAMAGED) from None
    load = cache(workbook.get_sheet_by_name)

    def lines(name: str) -> Iterator[Line]:
        try:
            sheet = load(name)
        except CalamineError:
            raise Unreadable(_DAMAGED) from None
        return _lines(sheet, errors.get(name, {}))

    return [
        Grid("xlsx", partial(lines, sheet.name), sheet=sheet.name)
        for sheet in workbook.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]


def _look_over(path: Path) -> dict[str, Errors]:
    """Refuses what is too large, and finds each sheet's error cells, which calamine gives as empty."""
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        limit = min(MAX_WORKBOOK_BYTES, max(10_000_000, MAX_PACKING_RATIO * path.stat().st_size))
        if unpacked > limit:
            raise Unreadable(
                f"it unpacks to {unpacked // 10**6:,} MB, past the limit of {limit // 10**6:,} MB "
                "for a workbook of its size. Save it as CSV."
            )
        errors, cells = {}, 0
        for name, member in _sheet_members(archive).items():
            with archive.open(member) as stream:
                errors[name], extent = _scan(stream, MAX_WORKBOOK_CELLS - cells)
            cells += extent
        return errors


def _sheet_members(archive: zipfile.ZipFile) -> dict[str, str]:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: link.attrib["Target"].lstrip("/").removeprefix("xl/") for link in links}
    return {
        sheet.attrib["name"]: f"xl/{targets[value]}"
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for attribute, value in sheet.items()
        if attribute.endswith("}id")
    }


def _scan(stream: IO[bytes], most_cells: int) -> tuple[Errors, int]:
    """A sheet's error cells, and how many cells it spans. It stops as soon as those are too many."""
    errors: Errors = {}
    width = height = 0
    text = b""
    for chunk in iter(partial(stream.read, _CHUNK), b""):
        text = text[-100:] + chunk
        width = max([width, *map(_column_number, set(_COLUMN.findall(text)))])
        height = max([height, *map(int, set(_ROW.findall(text)))])
        if width * height > most_cells:
            raise Unreadable(
                f"its sheets span more than the limit of {MAX_WORKBOOK_CELLS:,} cells. "
                "Delete stray cells far from the table, or save it as CSV."
            )
        for column, row in _ERROR_CELL.findall(text) if b't="e"' in text else ():
            errors.setdefault(int(row), []).append(_column_number(column))
    return errors, width * height


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters.upper())))


def _lines(sheet: CalamineSheet, errors: Errors) -> Iterator[Line]:
    if sheet.start is None:
        return
    first_column = sheet.start[1] + 1
    for number, values in enumerate(sheet.iter_rows(), 1):
        cells = [value if isinstance(value, str) else _text(value) for value in values]
        for column in errors.get(number, ()):
            if 0 <= column - first_column < len(cells):
                cells[column - first_column] = "#ERROR!"
        yield number, cells


def _text(value: float | date | time | timedelta) -> str:
    """A cell as a spreadsheet would show it: 15 digits, and times to the second."""
    if isinstance(value, float):
        return f"{value:.15G}"
    if isinstance(value, time):
        value = datetime.combine(date.min, value) - datetime.min
    if isinstance(value, date) and (value.year, value.month) == (1900, 1):  # 24:00 or more, formatted as a time
        value = datetime.fromisoformat(value.isoformat()) - datetime(1899, 12, 31)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' if value < timedelta() else ''}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, datetime) and value.year < date.max.year:
        return (value + timedelta(milliseconds=500)).isoformat(timespec="seconds")
    return str(value)
