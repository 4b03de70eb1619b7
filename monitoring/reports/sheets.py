"""Worksheets that are written a row at a time, within Excel's limits, and whose text stays text."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import TypeAlias

from xlsxwriter import Workbook

MAX_ROWS = 1_048_576
MAX_CHARACTERS = 32_767

Value: TypeAlias = str | int | float | date | None

_CUT = " [cut: too long for a cell]"


class Sheet:
    """Past Excel's last row it goes on in a new sheet, under the same headings."""

    def __init__(self, book: Workbook, name: str, widths: Mapping[str, int], filtered: bool = False) -> None:
        self._book, self._name, self._widths, self._filtered = book, name, widths, filtered
        self._heading = book.add_format({"bold": True, "font_color": "#FFFFFF", "bg_color": "#1D3557"})
        self._date = book.add_format({"num_format": "yyyy-mm-dd", "align": "left"})
        self._parts = 0
        self._start()

    def add(self, *values: Value) -> None:
        if self._row == MAX_ROWS:
            self.finish()
            self._start()
        for column, value in enumerate(values):
            if isinstance(value, str):
                self._write_text(column, value)
            elif isinstance(value, date):
                self._write_date(column, value)
            elif value is not None:
                self._sheet.write_number(self._row, column, value)
        self._row += 1

    def add_table(self, headings: Sequence[str], rows: Iterable[Sequence[Value]], left_out: int = 0) -> None:
        self.add()
        self._add_headings(headings)
        for row in rows:
            self.add(*row)
        self.add_left_out(left_out)

    def add_left_out(self, count: int) -> None:
        if count:
            self.add(f"{count:,} more are not listed.")

    def finish(self) -> None:
        if self._filtered:
            self._sheet.autofilter(0, 0, self._row - 1, len(self._widths) - 1)

    def _start(self) -> None:
        self._parts += 1
        self._sheet = self._book.add_worksheet(self._name + (f" {self._parts}" if self._parts > 1 else ""))
        for column, width in enumerate(self._widths.values()):
            self._sheet.set_column(column, column, width)
        self._sheet.freeze_panes(1, 0)
        self._sheet.set_landscape()
        self._sheet.fit_to_pages(1, 0)
        self._row = 0
        self._add_headings(list(self._widths))

    def _add_headings(self, headings: Sequence[str]) -> None:
        for column, heading in enumerate(headings):
            self._sheet.write_string(self._row, column, heading, self._heading)
        self._row += 1

    def _write_text(self, column: int, text: str) -> None:
        if len(text) > MAX_CHARACTERS // 2:
            text = _within_a_cell(text)
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter takes such a string for its own rich-text XML, and would not escape it.
            self._sheet.write_rich_string(self._row, column, text[0], text[1], text[2:])
        else:
            self._sheet.write_string(self._row, column, text)

    def _write_date(self, column: int, day: date) -> None:
        if day.year > 1900:
            self._sheet.write_datetime(self._row, column, day, self._date)
        else:  # Excel has no such dates
            self._write_text(column, day.isoformat())


def _within_a_cell(text: str) -> str:
    units = text.encode("utf-16-le")  # Excel counts in UTF-16
    if len(units) <= 2 * MAX_CHARACTERS:
        return text
    return units[: 2 * (MAX_CHARACTERS - len(_CUT))].decode("utf-16-le", errors="ignore") + _CUT
